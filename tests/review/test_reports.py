"""What `curling review` writes, for an agent and for recorded games, and what it refuses."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import curling_env as ce
from curling_env.game.position_files import load_positions
from curling_env.game.records import RecordedThrow
from tests.disks import full_disk

SAMPLES = Path(__file__).parents[1] / "samples"
JUDGE = "master@budget=100"
SMALL = ("--games", 4, "--play-outs", 400, "--judge", JUDGE, "--against", "easy")
AWAY, DRAW = ce.Shot(0.65, 1), ce.Shot(0, 0.665)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shape(data):
    """The keys of some JSON, at every depth, by the first item of each list."""
    if isinstance(data, dict):
        return {key: shape(value) for key, value in data.items() if key != "rules"}
    return [shape(item) for item in data[:1]] if isinstance(data, list) else None


def test_the_command_writes_its_three_files_and_replaces_none(curling):
    printed = curling("review", "random", *SMALL, "--json").json
    folder = Path("runs/review")
    assert json.loads((folder / "review.json").read_text("utf-8")) == printed
    stored = json.loads((SAMPLES / "review-1.json").read_text("utf-8"))
    assert printed.keys() == stored.keys() and printed["format"] == 1
    for key in ("total", "by_throw", "by_situation", "by_kind", "by_change", "judge"):
        assert shape(printed[key]) == shape(stored[key])
    assert printed["worst"][0].keys() == stored["worst"][0].keys()
    for part in ("by_throw", "by_situation", "by_kind", "by_change"):
        assert sum(one["value"] for one in printed[part]) == pytest.approx(
            printed["total"]["value"]
        )
    page = (folder / "report.html").read_text("utf-8")
    assert page.count("data:image/png") == 2 * len(printed["worst"] + printed["slips"])
    assert {state.to_throw for state in load_positions(folder / "positions.json")} == {"coral"}
    assert "already holds report.html" in curling("review", "random", "--out", folder).error
    with full_disk():
        assert "Cannot write" in curling("review", "random", *SMALL).error
    assert not list(Path("runs/review-2").iterdir())


def test_workers_change_nothing_and_a_notebook_gets_tables():
    sizes = {"games": 4, "play_outs": 400, "judge": "normal"}
    one, two = (ce.review("random", "easy", workers=count, **sizes) for count in (1, 2))
    assert one.to_dict() == two.to_dict()
    assert '<td class="text">End 2, throw 8</td>' in one._repr_html_()


@pytest.mark.filterwarnings("ignore:This search was trained")
def test_an_agent_is_reviewed_on_ice():
    rules = {"ends": 1, "stones_per_team": 2}
    sizes = {"games": 6, "play_outs": 300, "judge": "ice-master@budget=100", "rules": rules}
    found = ce.review("random", "easy", "empty", game="ice", **sizes)
    worst = found.worst[0]
    assert found.total.value > 0 and isinstance(worst.better, ce.IceShot)
    assert "-turn " in found.html()


def blunder_game(last=AWAY, intended=None):
    """Mint's last stone would win the game by a draw into the empty house."""
    start = ce.GameState.from_dict({"end": 2, "thrown": 6})
    throws = RecordedThrow(AWAY), RecordedThrow(last, intended)
    return ce.GameRecord(start, throws, "Ada", "<b>Bo</b>", {"seat_hands": ["hard", "hard"]})


def test_a_records_costs_are_the_falls_in_its_chances():
    found = ce.review(blunder_game(), judge=JUDGE, player="<B>bo</b>")
    first, last = found.recorded[0].throws
    assert first.after == last.before == pytest.approx((0, 0, 1))
    assert (last.after, last.cost) == ((0, 1, 0), pytest.approx(0.5))
    assert found.by_throw == {(2, 8): pytest.approx((0.5, 0.5, 0.5))}
    (worst,) = found.worst
    assert worst.position.play(worst.better).winner == "mint"
    assert worst.sentence.startswith("The choice was to throw the stone away, to finish level. ")
    (position,) = found.positions
    assert (position.to_throw, position.play(worst.better).winner) == ("coral", "coral")
    page = found.html()
    assert "own values" in page and "<svg" in page and "<b>Bo" not in page


def test_a_record_tells_the_hand_from_the_choice():
    found = ce.review(blunder_game(AWAY, intended=DRAW), judge=JUDGE, player="mint")
    assert (found.total.value, found.hand.value) == pytest.approx((0, 0.5), abs=1e-6)
    assert not found.worst and (found.slips[0].thrown, found.slips[0].better) == (AWAY, DRAW)


def test_a_folder_gives_its_games_and_passes_over_other_files(curling):
    Path("games/more").mkdir(parents=True)
    blunder_game().save("games/a.json")
    blunder_game(DRAW).save("games/more/b.json")
    shutil.copy(SAMPLES / "positions-1.json", "games")
    found = curling("review", "games", "--judge", JUDGE, "--player", "mint", "--json").json
    assert [game["name"] for game in found["recorded"]] == ["a.json", "more/b.json"]
    assert (found["values"], found["total"]["value"]) == ("search", pytest.approx(0.25))
    assert "did you mean 'Ada'" in curling("review", "games", "--player", "Adda").error
    assert "recorded already" in curling("review", "games", "--against", "easy").error
    assert "search player" in curling("review", "games", "--judge", "hard").error


@pytest.mark.filterwarnings("ignore:This search was trained")
def test_a_log_is_judged_in_its_own_positions():
    log = ce.GameRecord.load(SAMPLES / "ice-game.dcl2")
    states = log.states()
    last = replace(log, start=states[-4], throws=log.throws[-3:])
    found = ce.review(last, judge="ice-master@budget=100")
    throws = found.recorded[0].throws
    assert [throw.state for throw in throws] == states[-4:-1]
    assert throws[0].hand == log.server_hand(states[-4])
    assert "End 2" in found.html()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((".",), "holds no game records"),
        (("nothing.json",), "Cannot read"),
        ((SAMPLES / "position-1.json",), "not a game record"),
        (("easy", "--games", 1), "number of games"),
        (("easy", "--minutes", "nan"), "minutes must be"),
        (("easy", "--player", "mint"), "this is an agent"),
        (("easy", "--game", "ice", "--judge", "master"), "only the table"),
    ],
)
def test_a_mistake_gets_one_sentence_and_leaves_nothing(curling, arguments, words):
    assert words in curling("review", *arguments).error
    assert not list(Path().iterdir())
