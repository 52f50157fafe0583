import re
from pathlib import Path

import pytest
from PIL import Image

from curling_env.dice import DiceRules, exact_odds
from curling_env.dice.wording import percent

ALL = "--guard", "--double-takeout", "--mixed-doubles", "--skins", "--until-decided", "--ends", 20
DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "how-to/dice-curling.md").read_text(encoding="utf-8")
ODDS = (DOCS / "results/dice.md").read_text(encoding="utf-8")


def test_odds_as_text(curling):
    out = curling("dice", "odds").out
    for line in r"7 +Ring 7 +6/36", r"Blank end +13.03%", r"Level.* 9.48%", r"wins +50.08%":
        assert re.search(line, out)


def test_odds_as_json(curling):
    report = curling("dice", "odds", "--until-decided", "--json").json
    assert list(report["end"]) == [str(points) for points in range(-4, 5)]
    assert sum(report["end"].values()) == pytest.approx(1, abs=1e-15)
    figures = [report[name] for name in ("level", "drawn", "first_hammer_wins")]
    assert figures == pytest.approx([0.094814, 0, 0.506953], abs=5e-7)


@pytest.mark.parametrize("flag", ALL[:5])
def test_each_flag_sets_its_own_rule(curling, flag):
    rules = curling("dice", "odds", flag, "--json").json["rules"]
    assert [name for name, value in rules.items() if value is True] == [flag[2:].replace("-", "_")]


def test_a_plot_leaves_only_json_on_standard_output(curling, tmp_path):
    file = tmp_path / "new" / "odds.PNG"
    assert curling("dice", "odds", *ALL, "--plot", file, "--json").json["rules"]["ends"] == 20
    with Image.open(file) as picture:
        assert len(picture.getcolors(10**6)) > 100


def test_simulate_sets_samples_beside_the_exact_odds(curling):
    wins = curling("dice", "simulate", "--games", 5000, "--json").json["first_hammer_wins"]
    assert wins["exact"] == pytest.approx(0.5008, abs=5e-5)
    assert wins["interval"] == pytest.approx(
        [wins["count"] / 5000 + d for d in (-0.01386, 0.01386)], abs=1e-4
    )
    out = curling("dice", "simulate", "--games", 5000).out
    assert re.search(rf"wins +{wins['share']:.3%} .* to .* 50.077%", out)


def test_the_sheet_is_one_page_with_the_chosen_rules(curling, tmp_path, monkeypatch):
    from matplotlib.figure import Figure

    words, save = [], Figure.savefig

    def spy(figure, *args, **options):
        words.extend(text.get_text() for text in figure.axes[0].texts)
        save(figure, *args, **options)

    monkeypatch.setattr(Figure, "savefig", spy)
    file = tmp_path / "sheet.pdf"
    assert curling("dice", "sheet", "--out", file, "--paper", "Letter", *ALL).status == 0
    assert re.findall(rb"/MediaBox \[ 0 0 (\d+)\S* (\d+)", file.read_bytes()) == [(b"612", b"792")]
    assert {"20", "Prizes", "start", "Guard on\nring 5", "6/36"} <= set(words)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["odds", "--ends", 21], "from 1 to 20"),
        (["odds", "--ends", 0], "from 1 to 20"),
        (["odds", "--plot", "odds.txt"], ".png"),
        (["simulate", "--games", 0], "games"),
        (["simulate", "--seed", -1], "seed"),
        (["sheet", "--out", "sheet.png"], ".pdf"),
        (["sheet", "--out", "sheet.pdf", "--paper", "a3"], "paper"),
        (["play", "--red", " "], "names"),
        (["play", "--red", "a,b,c,d,e"], "1 to 4"),
        (["play", "--yellow", "x" * 41], "40"),
        (["play", "--hammer", "blue"], "red, yellow"),
    ],
)
def test_mistakes_get_one_sentence(curling, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in curling("dice", *arguments).error
    assert not list(tmp_path.iterdir())


def test_without_matplotlib_the_extra_is_named(curling, tmp_path, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert "[plot]" in curling("dice", "sheet", "--out", tmp_path / "sheet.pdf").error


def test_only_a_certainty_reads_as_one():
    shown = [percent(chance, 1) for chance in (0, 1e-9, 0.5, 1 - 1e-9, 1)]
    assert shown == ["0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%"]


def test_the_manuals_tables_are_current(curling):
    rows = re.findall(r"^\| (?:`(--[^`]*)`|plain) \|(.*%.*)\|$", ODDS, re.MULTILINE)
    assert len(rows) == 16
    for flags, cells in rows:
        rules = DiceRules(**{flag[2:].replace("-", "_"): True for flag in flags.split()})
        odds, played_on = exact_odds(rules), exact_odds(rules.replace(until_decided=True))
        chances = odds.level, odds.drawn, odds.first_hammer_wins, played_on.first_hammer_wins
        expected = [percent(odds.hammer_scores), percent(odds.steal)]
        expected += [f"{float(odds.points_per_end):.3f}", *map(percent, chances)]
        assert [cell.strip() for cell in cells.split("|")] == expected


def test_the_manuals_example_prints_what_it_says(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print.*  # (.*)", code)
