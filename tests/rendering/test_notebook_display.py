"""What a notebook shows, asked for through IPython's own formatter."""

import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup
from IPython.core.formatters import DisplayFormatter
from PIL import Image, ImageColor

import curling_env as ce
from curling_env.game.records import RecordedThrow
from curling_env.rendering import pictures, style

HOSTILE = '"><script>alert(1)</script>'
DRAWS = {
    "table": (ce.Rules(), ce.Shot(0.1, 0.66)),
    "ice": (ce.Rules.ice(), ce.IceShot(-0.055, 2.4, 1)),
}


def shown(thing, kind):
    return DisplayFormatter().format(thing)[0][kind]


def page(thing):
    return BeautifulSoup(shown(thing, "text/html"), "html.parser")


def rows(table):
    return [[cell.text for cell in row.find_all(["th", "td"])] for row in table.find_all("tr")]


def coral_on_sheet(image):
    """How many pixels of the left part, which is the sheet, have Coral's colour."""
    sheet = np.array(image.convert("RGB"))[:, : round(image.width * 0.62)]
    return (sheet == ImageColor.getrgb(style.CORAL)).all(axis=-1).sum()


def frames(record):
    encoded = page(record).img["src"].removeprefix("data:image/gif;base64,")
    return Image.open(io.BytesIO(base64.b64decode(encoded)))


@pytest.mark.parametrize("game", DRAWS)
def test_a_position_is_a_picture_of_its_stones_and_a_throw_adds_the_track(game):
    rules, shot = DRAWS[game]
    start = ce.GameState.new(rules)
    things = start.skip(), start.play(shot), start.follow(shot)
    drawn = [coral_on_sheet(ce.render(thing)) for thing in things]
    assert 0 == drawn[0] < drawn[1] < drawn[2]
    for thing in things:
        image = Image.open(io.BytesIO(shown(thing, "image/png")))
        assert np.array_equal(image, ce.render(thing, 0.7))


def test_render_takes_a_dict_and_a_scale_and_refuses_what_it_cannot_draw():
    assert ce.render({}).size == (576, 624)
    assert ce.render(ce.GameState.new(), scale=0.5).size == (288, 312)
    with pytest.raises(ce.InputError, match="A position is a GameState"):
        ce.render("position.json")
    for scale in (0, float("nan"), "big"):
        with pytest.raises(ce.InputError, match="The scale must be"):
            ce.render({}, scale)


def test_a_position_reads_in_a_line_or_two():
    start = ce.GameState.new(ce.Rules(ends=1, stones_per_team=1))
    state = start.play(ce.Shot(*start.rules.physics.aim_at(30, -12.5)))
    assert repr(state) == (
        "<GameState: end 1 of 1, coral 0 mint 0, mint to make throw 2 of 2; coral (30.0, -12.5)>"
    )
    assert repr(state.skip()) == "<GameState: over, coral 1 mint 0>"
    stones = [
        {"team": ("coral", "mint")[i % 2], "x": -1.2345, "y": -0.4321 * i} for i in range(1, 15)
    ]
    crowded = repr(ce.GameState.from_dict({"rules": {"game": "ice"}, "stones": stones}))
    assert len(crowded) < 180 and crowded.endswith("and 11 more>")


def test_a_record_plays_and_its_names_stay_text():
    start = ce.GameState.new(first="mint")
    record = ce.GameRecord(start, (RecordedThrow(None), RecordedThrow(ce.Shot(0, 0.5))), HOSTILE)
    assert [tag.name for tag in page(record).find_all()] == ["img"]
    assert page(record).img["alt"] == f"{HOSTILE} against Mint"
    gif = frames(record)
    assert gif.n_frames > 10 and coral_on_sheet(gif) == 0
    assert len(repr(record)) < 100


def test_a_long_record_says_how_much_of_it_plays(monkeypatch):
    monkeypatch.setattr(pictures, "_MOST_THROWS", 1)
    record = ce.GameRecord(ce.GameState.new(), (RecordedThrow(None),) * 3)
    forfeited = replace(record, about={"forfeit": "mint"})
    assert page(forfeited).p.text.startswith("The first 1 of 3 throws.")
    assert page(forfeited).img == page(replace(record, throws=record.throws[:1])).img


def test_an_evaluation_and_a_comparison_are_tables_whose_names_stay_text():
    results = ce.evaluate("random", "easy", games=6)
    results = replace(results, agent={**results.agent, "name": HOSTILE})
    games, _ = page(results).find_all("table")
    cell = results["easy", "random"]
    assert rows(games)[2][:5] == ["easy", "random", *map(str, (cell.wins, cell.draws, cell.losses))]
    assert page(results).find_all("p")[-1].text.startswith("Worst cell: ")
    gain = ce.compare(results, results)
    assert rows(page(gain).table)[-1][0] == "Mean"
    for html in (page(results), page(gain)):
        assert html.p.text.startswith(HOSTILE) and html.script is None


def test_a_ladder_result_is_a_table_of_rungs_and_its_rating():
    results = ce.evaluate_ladder("random", games=2)
    (table,) = page(results).find_all("table")
    assert [row[0] for row in rows(table)] == ["Rung", *results.rungs]
    assert page(results).find_all("p")[-1].text.startswith("Rating")
