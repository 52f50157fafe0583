"""Commands keep what was there: on a full disk, beside a second copy, and over other files."""

import errno
import io
import sys
from pathlib import Path

import pytest
from PIL import Image

import curling_env as ce
from curling_env.cli.main import run
from tests.disks import full_disk

SAMPLES = Path(__file__).parent / "samples"
SMALL = "--games 2 --rules ends=1,stones_per_team=2"
RIVAL = """\
import pathlib
import curling_env as ce

class Agent:
    def choose(self, state, rng):
        for name in {names!r}:
            pathlib.Path(name).parent.mkdir(exist_ok=True)
            pathlib.Path(name).write_text("the other copy's")
        return ce.Shot(0, 0.66)
"""


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_record(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record = ce.GameRecord.load(SAMPLES / "record-1.json")
    ce.GameRecord(record.start, record.throws[:1]).save("game.json")


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "replay game.json --scale 0.25",
        f"tournament easy {SMALL} --csv a.csv",
        f"tournament easy {SMALL} --html a.html",
        f"evaluate easy {SMALL} --against easy --plot a.png",
        "dice sheet --out a.pdf",
    ],
)
def test_a_command_replaces_its_own_file_but_not_on_a_full_disk(curling, command):
    for _ in range(2):
        assert curling(*command.split()).status == 0
    before = files()
    with full_disk():
        outcome = curling(*command.split())
    assert "Cannot write" in outcome.error
    assert files() == before


@pytest.mark.parametrize(
    "command", [f"collect easy {SMALL} --out a.npz", f"evaluate easy {SMALL} --record games"]
)
def test_a_new_file_that_cannot_be_written_leaves_nothing(curling, command):
    before = files()
    with full_disk():
        outcome = curling(*command.split())
    assert "Cannot write" in outcome.error
    assert files() == before


def test_a_full_disk_under_standard_output_is_one_sentence(capsys, monkeypatch):
    class Full(io.StringIO):
        def flush(self):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Full())
        assert run(["dice", "odds", "--json"]) == 2
    assert capsys.readouterr().err == "Error: Cannot write the output: No space left on device.\n"


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ("replay game.json", "game.gif", "notes"),
        ("replay game.json", "game.gif", None),
        ("tournament easy --csv class.csv", "class.csv", "name,mark\nZoë,17\n"),
        ("tournament easy --csv class.csv", "class.csv", "rank,entry,rating,vs easy,mark\n"),
        ("tournament easy --html index.html", "index.html", "<!doctype html><h1>My course</h1>"),
    ],
)
def test_a_file_of_another_kind_is_not_overwritten(curling, command, name, text):
    if text is None:
        Image.linear_gradient("L").save(name)
    else:
        Path(name).write_text(text, encoding="utf-8")
    before = files()
    assert f"{name} exists and is not" in curling(*command.split()).error
    assert files() == before


def test_a_name_that_is_taken_during_the_games_is_left_to_whoever_took_it(curling):
    taken = ["a.npz", *(f"games/easy-empty-0000-{end}.json" for end in ("win", "draw", "loss"))]
    Path("rival.py").write_text(RIVAL.format(names=taken[:1]))
    assert "Wrote a-2.npz" in curling(*f"collect rival.py {SMALL} --out a.npz".split()).err
    assert len(ce.Dataset.load("a-2.npz").returns) == 2
    Path("rival.py").write_text(RIVAL.format(names=taken[1:]))
    curling(*f"evaluate rival.py {SMALL} --against easy --opening empty --record games".split())
    assert len(list(Path("games").iterdir())) == 3 + 2
    assert {Path(name).read_text() for name in taken} == {"the other copy's"}
