"""The CPU time that counts as work: all of it but compiling."""

import threading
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


class _LoadingTime(threading.local):
    """One thread's time under numba's lock, which is held to compile a kernel or to load one."""

    seconds = 0.0
    depth = 0


class _LoadingListener(event.Listener):
    def on_start(self, _: Any) -> None:
        if not _LOADING.depth:
            _LOADING.seconds -= time.thread_time()
        _LOADING.depth += 1

    def on_end(self, _: Any) -> None:
        _LOADING.depth -= 1
        if not _LOADING.depth:
            _LOADING.seconds += time.thread_time()


_LOADING = _LoadingTime()
event.register("numba:compiler_lock", _LoadingListener())


def loading_seconds() -> float:
    """The CPU time that this thread has spent on compiling kernels, and on loading them."""
    return _LOADING.seconds


def cpu_seconds() -> float:
    """This process's CPU time less that of compiling, which only a first run would pay."""
    return time.process_time() - _COMPILING.seconds
