import re

from curling_env import GameState, Rules
from curling_env.rendering.text import draw_text

STONES = [{"team": "coral", "x": 0, "y": 0}, {"team": "mint", "x": -40, "y": -160}]
STATE = GameState.from_dict({"stones": STONES, "end": 2, "score": {"mint": 3}})


def test_text_places_the_stones_and_tells_the_state():
    text = draw_text(STATE)
    sheet = [line[:37] for line in text.splitlines()]
    found = {c: (row, line.index(c)) for row, line in enumerate(sheet) for c in "Cm" if c in line}
    assert found == {"C": (8, 18), "m": (16, 14)}  # A cell is 10 wide and 20 long.
    for phrase in ("End 2 of 2", "Mint   3  3 left, hammer", "Coral lies 1", "Coral to throw"):
        assert phrase in text


def test_colour_adds_only_escape_codes():
    coloured = draw_text(STATE, color=True)
    assert "\x1b" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == draw_text(STATE)


def test_a_finished_game_names_its_winner():
    text = draw_text(GameState.from_dict({"end": 3, "score": {"coral": 2, "mint": 1}}))
    assert "Coral wins" in text
    assert "to throw" not in text


def test_stones_in_the_corners_of_an_odd_sheet_are_shown():
    rules = Rules(physics={"sheet_width": 2000})
    corners = [("coral", 986.9, 146.9), ("mint", -986.9, -486.9)]
    stones = [{"team": team, "x": x, "y": y} for team, x, y in corners]
    text = draw_text(GameState.from_dict({"rules": rules, "stones": stones}))
    assert "c|" in text
    assert "|m" in text
