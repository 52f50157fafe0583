import io
import re

import pytest
from rich.console import Console

from curling_env.dice import DiceGame, DiceRules, screen
from curling_env.dice.rolls import SeededDice, parse_roll
from curling_env.dice.terminal import Terminal
from curling_env.support.errors import InputError

TEAMS = screen.Lineup(("Ann",)), screen.Lineup(("Bo",))


@pytest.fixture
def play(curling, monkeypatch):
    """Types lines, separated by commas, into a one-end game in which Red has the hammer."""

    def call(typed, *options):
        data = typed if isinstance(typed, bytes) else typed.replace(",", "\n").encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        outcome = curling("dice", "play", "--ends", 1, "--hammer", "Red", "--seed", 1, *options)
        assert (outcome.status, outcome.err) == (0, "")
        return outcome.out

    return call


@pytest.mark.parametrize("text", ["7", " 7\r", "3 4", "3+4", "3 + 4", "6\t1"])
def test_ways_to_type_seven(text):
    assert sum(parse_roll(text)) == 7


@pytest.mark.parametrize(
    "text", ["1", "13", "34", "0 7", "7 1", "3 4 5", "3++4", "3-4", "+7", "7.0", "²", "1_0", "x"]
)
def test_anything_else_is_not_a_roll(text):
    with pytest.raises(InputError, match="not a roll"):
        parse_roll(text)


def test_typed_rolls_decide_the_game(play):
    out = play("9,3 4,2,6+5,x,13,2,2,2,2,", "--red", "Ann, Bo", "--yellow", "Cy")
    assert out.count("is not a roll") == 2
    assert "Ann rolls 6+5 = 11: takes out the 9 and lands on 11." in out
    assert "Bo, stone 3 of 4" in out
    assert "2 points to ● Ann & Bo. Won by ● Ann & Bo, 2 to 0." in out


def test_the_running_chance_is_shown(play):
    last_board = play("2," * 8 + "9," + "2," * 6).split("Chance to win")[-1]
    assert re.findall(r"[\d.]+%", last_board) == ["16.7%", "72.2%", "11.1%"]


def test_even_the_winning_roll_can_be_undone(play):
    out = play("u,9,2,2,2,2,2,2,10,UNDO,8,")
    assert "no roll to undo" in out
    assert re.findall(r"Won by . (\w+)", out) == ["Red", "Yellow"]


def test_enter_rolls_the_same_dice_as_auto_and_undoing_does_not_reroll(play):
    def rolls(out):
        return re.findall(r"rolls (\d\+\d)", out)

    auto = rolls(play("", "--auto"))
    assert len(auto) >= 8
    assert rolls(play(",u," + "," * 20)) == [auto[0], *auto]
    assert rolls(play("", "--auto", "--seed", 2)) != auto


@pytest.mark.parametrize("typed", ["7,q,7,", "7", b"\xef\xbb\xbf7\r\n\xff\r\n"])
def test_quitting_or_the_end_of_input_stops_the_game(play, typed):
    out = play(typed)
    assert out.count(" rolls 7") == 1
    assert out.endswith("Stopped in end 1.\n")


def test_names_and_typing_stay_text(play):
    out = play("[/x]\x1b[2J,", "--red", "[/b]:smile:", "--yellow", "\x1b[31mBo")
    assert "[/b]:smile:" in out
    assert "\x1b" not in out


def test_the_house_shows_each_stone_on_its_ring():
    lines = [line.plain for line in screen.house(((12,) * 5, (12, 7, 7)))]
    assert len({len(line) for line in lines}) == 1
    drawn = [(re.search(r"\d+", row)[0], row.count("●"), row.count("○")) for row in lines[:8]]
    assert [ring for ring in drawn if ring[1:] != (0, 0)] == [("7", 0, 2), ("12", 5, 1)]


@pytest.mark.parametrize("columns", [50, 80])
def test_a_long_game_with_long_names_fits_the_terminal(columns):
    teams = screen.Lineup(("氷" * 40,)), screen.Lineup(("B" * 40,) * 4)
    lines = screen.board(DiceGame(DiceRules(ends=20)), teams, columns)
    assert max(line.cell_len for line in lines) <= columns
    headings = " ".join(line.plain for line in lines if line.plain.startswith("End  "))
    assert re.findall(r"\d+", headings) == [str(end) for end in range(1, 21)]


def test_a_terminal_without_unicode_gets_plain_characters():
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    Terminal(Console(file=stream), TEAMS, SeededDice(0)).watch(DiceGame(DiceRules(ends=1)))
    assert b"X Ann rolls" in stream.buffer.getvalue()
