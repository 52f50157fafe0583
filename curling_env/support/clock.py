"""The CPU time that counts as work: all of it but compiling."""

import time
from typing import Any

from numba.core import event


class _CompileTime(event.Listener):
    """Adds up compiles. They nest, and numba lets only one thread compile at a time."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._starts: list[float] = []

    def on_start(self, _: Any) -> None:
        self._starts.append(time.thread_time())

    def on_end(self, _: Any) -> None:
        began = self._starts.pop()
        if not self._starts:
            self.seconds += time.thread_time() - began


_COMPILING = _CompileTime()
event.register("numba:compile", _COMPILING)


def cpu_seconds() -> float:
    """This process's CPU time less that of compiling, which only a first run would pay."""
    return time.process_time() - _COMPILING.seconds
