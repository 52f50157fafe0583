"""That the manual cannot drift from its data and the code, and that a dead link is caught."""

import re
import shutil
import subprocess
import sys

import jinja2
import pytest

import curling_env as ce
from curling_env import dice
from curling_env.support.files import write_text
from manual import figures, pages

DOCS = pages.ROOT / "docs"


@pytest.fixture
def manual(tmp_path):
    write_text(
        tmp_path / "docs/results/board.csv", "Player,Score,Score low,Score high\nppo,.5,.4,.61"
    )
    page = 'It scores {{ data("board.csv") | one(Player="ppo") | interval("Score", ".2f") }}.'
    write_text(tmp_path / "docs/templates/README.md.jinja", page)
    assert pages.fill(root=tmp_path) == ["README.md"]
    return tmp_path


def test_a_figure_is_filled_into_its_sentence(manual):
    assert (manual / "README.md").read_text().startswith("It scores 0.50 [0.40, 0.61].\n")
    assert pages.fill(check=True, root=manual) == []


@pytest.mark.parametrize("changed", ["README.md", "docs/results/board.csv"])
def test_a_change_to_the_page_or_its_data_is_noticed(manual, changed):
    (manual / changed).write_text((manual / changed).read_text().replace("61", "71"))
    page = (manual / "README.md").read_text()
    assert pages.fill(check=True, root=manual) == ["README.md"]
    assert (manual / "README.md").read_text() == page


@pytest.mark.parametrize(
    "expression",
    ["rows | one(Player='sac')", "(rows * 2) | one(Player='ppo')", "rows[0].Points"],
)
def test_a_figure_that_is_missing_or_ambiguous_is_an_error(manual, expression):
    page = f"{{% set rows = data('board.csv') %}}{{{{ {expression} }}}}"
    write_text(manual / "docs/templates/README.md.jinja", page)
    with pytest.raises((LookupError, jinja2.UndefinedError)):
        pages.fill(root=manual)


def test_numbers_are_rounded_as_a_reader_expects():
    rounded = [figures.rounded(value) for value in (11_530_000, 999.9, 0.8609, 1.0)]
    assert rounded == ["11,500,000", "1,000", "0.861", "1.00"]
    assert [figures.number(value, "+.2f") for value in (-0.001, -0.01)] == ["+0.00", "-0.01"]


def test_the_reference_has_every_public_name():
    listed = re.findall(r"^### `(\w+)`$", (DOCS / "reference/api.md").read_text("utf-8"), re.M)
    assert {*ce.__all__, *ce.wrappers.__all__, *dice.__all__} - {*listed} == {"wrappers"}


def test_the_site_names_each_dead_link_and_no_live_one(tmp_path):
    shutil.copytree(pages.ROOT / "scripts/manual", tmp_path / "scripts/manual")
    config = (pages.ROOT / "mkdocs.yml").read_text("utf-8").split("\nnav:")[0]
    write_text(tmp_path / "mkdocs.yml", config)
    write_text(tmp_path / "agents/mine.py", "WEIGHT = 0.66\n")
    links = ["../agents", "../agents/mine.py", "#home", "../agents/gone.py", "gone.md", "#nowhere"]
    write_text(tmp_path / "docs/index.md", "# Home\n" + " ".join(f"[a]({to})" for to in links))
    command = [sys.executable, "-m", "mkdocs", "build"]
    built = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert built.returncode
    assert sorted(re.findall(r"contains a link '(.*?)'", built.stderr)) == sorted(links[3:])
    assert "0.66" in (tmp_path / "build/site/repository/agents/mine.py.html").read_text("utf-8")
