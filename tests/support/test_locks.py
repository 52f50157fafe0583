import errno
import os
import time

import pytest

from curling_env import InputError
from curling_env.support import locks
from curling_env.support.locks import locked


def test_a_held_folder_is_refused_and_an_unused_one_is_removed(tmp_path):
    folder = tmp_path / "new" / "folder"
    with locked(folder, "resting") as check_held:
        with (
            pytest.raises(InputError, match="Another process is resting"),
            locked(folder, "resting"),
        ):
            pass
        check_held()
    assert not list(tmp_path.iterdir())


def test_it_needs_no_locks_from_the_disk(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    fcntl = pytest.importorskip("fcntl")
    monkeypatch.setattr(fcntl, "flock", refuse)
    monkeypatch.setattr(fcntl, "lockf", refuse)
    with locked(tmp_path, "resting"):
        assert len(list(tmp_path.iterdir())) == 1


def test_the_lease_of_a_process_killed_on_another_machine_runs_out(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.6)
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("socket.gethostname", lambda: "another-node")
        with locked(tmp_path, "resting"):
            (file,) = tmp_path.iterdir()
            left_behind = file.read_text()
    assert "another-node" in left_behind
    file.write_text(left_behind)
    with locked(tmp_path, "resting"):
        assert "another-node" not in file.read_text()


def test_a_holder_learns_that_its_folder_was_taken(tmp_path):
    with locked(tmp_path, "resting") as check_held:
        (file,) = tmp_path.iterdir()
        file.unlink()
        with pytest.raises(InputError, match="has taken"):
            for _ in range(600):
                time.sleep(0.05)
                check_held()
