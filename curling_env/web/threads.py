"""Threads for slow work, so that the event loop never waits for it."""

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from curling_env.web.limits import Refusal

_T = TypeVar("_T")
_MAX_JOBS = 1000


class ThreadPool:
    """Up to `size` threads, started as they are needed.

    `ThreadPoolExecutor` and anyio both wait for their threads at exit, so one agent that never
    answers would keep the server from stopping, and anyio starts a new thread for each that is
    given up. These are daemons, and never more than `size`.
    """

    def __init__(self, name: str, size: int) -> None:
        self._name = name
        self._size = size
        self._queue: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._threads = 0
        self._jobs = 0

    async def run(self, job: Callable[[], _T], seconds: float) -> _T:
        """The job's result. A job that is given up before it starts is never run."""
        future: Future[_T] = Future()
        with self._lock:
            if self._jobs >= _MAX_JOBS:
                raise Refusal("busy", f"{self._name} is too busy; try again shortly.", 503)
            self._jobs += 1
            if self._threads < min(self._jobs, self._size):
                self._threads += 1
                threading.Thread(target=self._work, name=self._name, daemon=True).start()
        self._queue.put((future, job))
        try:
            return await asyncio.wait_for(asyncio.wrap_future(future), seconds)
        except TimeoutError:
            message = f"{self._name} did not answer within {seconds:g} seconds."
            raise Refusal("too_slow", message, 504) from None

    def _work(self) -> None:
        while True:
            self._do(*self._queue.get())
            with self._lock:
                self._jobs -= 1

    @staticmethod
    def _do(future: Future[Any], job: Callable[[], Any]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
