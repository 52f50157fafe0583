"""A tiny process beside each child, which kills the child if its parent ends in any way.

The child cannot do that itself: none of its Python runs while a C call holds the GIL. Nor can the
parent, which is not told of SIGKILL. But the system always closes an ended process's pipes.
"""

import contextlib
import os
import subprocess
import sys
import weakref
from typing import IO

_PROGRAM = """\
import os, signal, sys
for name in signal.SIGINT, signal.SIGTERM:
    signal.signal(name, signal.SIG_IGN)
os.read(0, 1)
if os.name == "nt":
    os.system(f"taskkill /f /t /pid {sys.argv[1]}")
else:
    os.killpg(int(sys.argv[1]), signal.SIGKILL)
"""


class Watchdog:
    """Kills a process that leads a process group, and so all that it has started."""

    def __init__(self, pid: int) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _PROGRAM, str(pid)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,  # A signal to the parent's whole group must leave it running.
        )
        assert self._process.stdin
        self._pipe = self._process.stdin
        _open_pipes.add(self._pipe)

    def kill_now(self) -> None:
        """Kill the process group, without waiting for this process to end."""
        with contextlib.suppress(OSError, ValueError), self._pipe:  # It may have done so already.
            self._pipe.write(b"\n")
        self._process.wait()


def _close_pipes() -> None:
    """In a fork, close the watchdogs' pipes, which would otherwise stay open after the parent."""
    for pipe in list(_open_pipes):
        pipe.close()


_open_pipes: weakref.WeakSet[IO[bytes]] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_pipes)
