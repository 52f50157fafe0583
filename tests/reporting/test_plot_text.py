import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from curling_env.reporting import plots
from curling_env.reporting.plot_text import short_names

PRIVATE = "\U000f1234"
"""A character that no real font has."""


@pytest.fixture
def only_our_font(monkeypatch):
    own = [font for font in font_manager.fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)


def draw(path, name):
    """A plot with the name in a title, a tick and the legend, and those three as drawn."""
    with plots.figure(path, 2, 1.5) as figure:
        axes = figure.subplots()
        axes.plot([0, 1], label=name)
        axes.set_yticks([0], [name])
        title, legend = axes.set_title(name), axes.legend()
    return title, axes.get_yticklabels()[0], legend.get_texts()[0]


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["short", "tab\there"], ["short", "tab\\there"]),
        (["PPO, tuned for long", "SAC, tuned for long"], ["PPO,…or long", "SAC,…or long"]),
        (["runs/first/best.npz", "runs/other/best.npz"], ["…st/best.npz", "…er/best.npz"]),
        (["runs/a/seed-0/best.npz", "runs/b/seed-0/best.npz"], ["runs/a/seed…", "runs/b/seed…"]),
        (["x" * 20 + n + "x" * 20 for n in "ab"], ["1. xxxxxxxxxxx…", "2. xxxxxxxxxxx…"]),
    ],
)
def test_long_names_stay_apart(names, labels):
    assert list(short_names(names, 12).values()) == labels


def test_letters_that_no_font_has_are_spelt_in_latin_ones(tmp_path, only_our_font):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        warnings.filterwarnings("ignore", ".* deprecated")  # Of an old matplotlib's own calls.
        texts = draw(tmp_path / "plot.png", f"北京 Ж {PRIVATE}")
    assert [text.get_text() for text in texts] == ["BeiJing Ж U+F1234"] * 3
    assert [str(one.message)[:26] for one in said] == ["No installed font can draw"]


@pytest.mark.filterwarnings("error")
def test_an_installed_font_draws_the_letters_that_ours_lacks(tmp_path, only_our_font):
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "own"])
    font.setupCharacterMap({ord(PRIVATE): "own"})
    font.setupGlyf(dict.fromkeys((".notdef", "own"), TTGlyphPen(None).glyph()))
    font.setupHorizontalMetrics(dict.fromkeys((".notdef", "own"), (500, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Made Here", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "own.ttf")
    font_manager.fontManager.addfont(tmp_path / "own.ttf")
    for text in draw(tmp_path / "plot.png", PRIVATE):
        assert (text.get_text(), text.get_fontfamily()) == (PRIVATE, ["DejaVu Sans", "Made Here"])
