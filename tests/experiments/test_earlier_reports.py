"""A command that cannot finish its report leaves the earlier one as it was."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from curling_env.experiments.comparison.curves import CurvesFile
from curling_env.support.locks import locked

CURVES = Path(__file__).parents[1] / "samples" / "curves-1.json"
CELL = ("--against", "random", "--opening", "empty", "--games", "2")
STUDY = ("experiment", "decisive", "--set", "players=[random]", "--set", "games=2")
STOPPED_AT_THE_PAGE = """
import os, signal, sys
from curling_env.cli.main import run
from curling_env.reporting import pages

pages.render = lambda *_, **__: os.kill(os.getpid(), signal.SIGTERM)
run(sys.argv[1:])
"""


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(params=["compare", "experiment"])
def again(request, curling, tmp_path):
    """A command that would replace the report that is now in the folder."""
    if request.param == "compare":
        assert curling("compare", "random", CURVES, *CELL, "--out", tmp_path).status == 0
        return "compare", "easy", f"Old={tmp_path / 'curves.json'}", *CELL, "--out", tmp_path
    assert curling(*STUDY, "--out", tmp_path).status == 0
    for name in ("results.json", "decisive.csv"):
        (tmp_path / name).write_text("From an earlier version.")
    return *STUDY, "--out", tmp_path


def test_a_full_disk_or_a_second_copy_changes_nothing(curling, tmp_path, monkeypatch, again):
    before, write_text = contents(tmp_path), Path.write_text

    def full_at_the_page(path, text, **options):
        if path.suffix == ".html":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write_text(path, text, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", full_at_the_page)
        said = curling(*again).err.splitlines()[-1]
    assert said == f"Error: Cannot write {tmp_path / 'report.html'}: No space left on device."
    assert contents(tmp_path) == before
    with locked(tmp_path, "making a report"):
        assert "Another process is making a report" in curling(*again).error
    assert contents(tmp_path) == before

    assert curling(*again).status == 0
    assert contents(tmp_path) != before
    if again[0] == "compare":
        assert CurvesFile.load(tmp_path / "curves.json").learners[0].name.startswith("Old ")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without asking it")
def test_sigterm_changes_nothing(tmp_path, again):
    before = contents(tmp_path)
    stopped = subprocess.run([sys.executable, "-c", STOPPED_AT_THE_PAGE, *again], check=False)
    assert stopped.returncode == -signal.SIGTERM
    assert contents(tmp_path) == before
