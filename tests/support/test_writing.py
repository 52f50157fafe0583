"""Writing loses nothing: at SIGTERM, on a full disk, or beside a second writer."""

import errno
import os
import signal
import subprocess
import sys
import tracemalloc

import pytest

from curling_env.support.errors import InputError
from curling_env.support.files import (
    atomic,
    atomic_files,
    new_file,
    numbered,
    read_bytes,
    write_text,
    writing,
)
from curling_env.support.stops import stop_requests, stops_postponed

posix = pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def no_room():
    return OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@posix
def test_sigterm_clears_every_partial_file_and_still_ends_the_process(tmp_path):
    (tmp_path / "kept").write_text("old")
    program = """\
import pathlib, signal
from curling_env.support.files import atomic, atomic_files, new_file
with new_file([pathlib.Path("held")]), atomic_files(".") as folder, atomic("kept") as partial:
    partial.write_text("half")
    (folder / "kept").write_text("new")
    signal.raise_signal(signal.SIGTERM)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGTERM, b"")
    assert contents(tmp_path) == {"kept": "old"}


@posix
def test_a_program_that_handles_sigterm_finishes_its_write(tmp_path):
    with stop_requests() as stop, atomic(tmp_path / "checkpoint") as partial:
        signal.raise_signal(signal.SIGTERM)
        partial.write_text("whole")
    assert stop.is_set() and contents(tmp_path) == {"checkpoint": "whole"}
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_postponed_ctrl_c_comes_after_the_block():
    steps = []
    earlier = signal.signal(signal.SIGINT, lambda *_: steps.append("interrupted"))
    try:
        with stops_postponed():
            signal.raise_signal(signal.SIGINT)
            steps.append("finished")
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert steps == ["finished", "interrupted"]


def test_a_full_disk_is_one_sentence_though_a_library_wraps_it():
    expected = r"^Cannot write model\.pt: No space left on device\.$"
    with pytest.raises(InputError, match=expected), writing("model.pt"):
        try:
            raise no_room()
        except OSError as error:
            raise RuntimeError("unexpected position") from error
    with pytest.raises(RuntimeError, match="a bug"), writing("model.pt"):
        raise RuntimeError("a bug")


def test_files_are_replaced_together_or_not_at_all(tmp_path):
    before = {"page": "old", "table": "old", "notes": "the user's"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    outdated = [tmp_path / "page", tmp_path / "table"]
    with pytest.raises(InputError) as caught, atomic_files(tmp_path, outdated) as folder:
        write_text(folder / "page", "new")
        with atomic(folder / "plot"):
            raise no_room()
    assert str(tmp_path / "plot") in str(caught.value)
    assert contents(tmp_path) == before
    with atomic_files(tmp_path, outdated) as folder:
        write_text(folder / "page", "new")
    assert contents(tmp_path) == {"page": "new", "notes": "the user's"}


def test_two_writers_get_two_names_before_either_has_written(tmp_path):
    wanted = tmp_path / "game.json"
    with new_file(numbered(wanted)) as first, new_file(numbered(wanted)) as second:
        write_text(second, "second")
        write_text(first, "first")
    assert contents(tmp_path) == {"game.json": "first", "game-2.json": "second"}
    with pytest.raises(InputError, match="already exists"), new_file([wanted]):
        pass


def test_reading_takes_the_memory_of_the_file_and_not_of_its_limit(tmp_path):
    data = os.urandom(300_000)
    (tmp_path / "small").write_bytes(data)
    tracemalloc.start()
    try:
        assert read_bytes(tmp_path / "small", 10**9) == data
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * len(data)
