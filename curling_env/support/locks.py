"""Keeping a second process out of a folder, on any disk and from any machine.

Clusters' disks often give no file locks, so this is a lease: a file that its holder keeps touching.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from curling_env.support.errors import InputError
from curling_env.support.files import writing

LEASE_SECONDS = 20.0
"""A lease that is untouched for this long is taken over. A dead local process's is, at once."""

_TOUCH_SECONDS = 0.5


def _touched_at(file: Path) -> int | None:
    with contextlib.suppress(FileNotFoundError):
        return file.stat().st_mtime_ns
    return None


def _acquire(lease: Any, file: Path) -> bool:
    """Wait until the lease is ours, or return False as soon as its holder shows that it lives."""
    import filelock

    touched = _touched_at(file)
    while _touched_at(file) in (touched, None):
        with contextlib.suppress(filelock.Timeout):
            lease.acquire(timeout=_TOUCH_SECONDS / 2)
            return True
    return False


@contextlib.contextmanager
def locked(folder: Path, activity: str) -> Iterator[Callable[[], None]]:
    """Hold a folder, or refuse: "Another process is {activity} in {folder}."

    The folder is made if need be, and is removed again if it stays empty. Yields a function to call
    before important writes. It refuses if this process slept for so long that another took over.
    """
    import filelock

    file = folder / ".lease"
    lease = filelock.SoftFileLease(
        file, lease_duration=LEASE_SECONDS, heartbeat_interval=_TOUCH_SECONDS, thread_local=False
    )

    def check_held() -> None:
        if lease.compromise is not None:
            raise InputError(f"Another process has taken {folder} over, or it was moved.")

    new_folders = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    try:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            if not _acquire(lease, file):
                raise InputError(f"Another process is {activity} in {folder}.")
        yield check_held
    finally:
        lease.release()
        for each in new_folders:
            with contextlib.suppress(OSError):
                each.rmdir()
