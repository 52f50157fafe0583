"""Mapping a function over tasks: in this process, over several, or on a Ray cluster."""

import collections
import contextlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import partial
from typing import Any, Self, TypeVar

from curling_env.parallel.child import pack_call, unpack_reply
from curling_env.parallel.cluster import Cluster
from curling_env.parallel.cores import allowed_cores
from curling_env.parallel.local import LocalPool
from curling_env.parallel.polling import polling
from curling_env.support.clock import cpu_seconds
from curling_env.support.counts import check_count
from curling_env.support.stops import STOP_PASSED_ON, stop_requests

MAX_WORKERS = 256
ATTEMPTS = 4
"""How often a task is started before the deaths of its workers are blamed on it."""

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def _timed(function: Callable[[_Task], _Result], task: _Task) -> tuple[_Result, float]:
    """In a worker: a task's result, and the CPU time that it took."""
    began = cpu_seconds()
    result = function(task)
    return result, cpu_seconds() - began


def _none_if_stopped(function: Callable[[_Task], _Result], task: _Task) -> _Result | None:
    """In a worker: a task's result, or None if a stop came before it or made it raise."""
    if STOP_PASSED_ON.is_set():
        return None
    try:
        return function(task)
    except KeyboardInterrupt:
        return None


class Workers:
    """Somewhere to run tasks. Use it in a `with` block, and for as many calls as you like.

    A task's result must depend on the task alone, and then it is the same wherever it ran. A task
    whose worker dies is run again, and one that raises raises here. Workers hold BLAS to one
    thread. On Ray they share no disk with the caller, so a task carries all that it needs.
    Workers, and the processes that they start, end when the caller's process does.

    Args:
        count: 1 is this process, and 0 is one process for each core.
        ray: `HOST:PORT` or `auto` for a running Ray cluster, which then takes the place of `count`.

    Attributes:
        count: how many tasks run at once.
        remote: whether tasks may run on machines with another disk.
        cpu_seconds: the CPU time that other processes spent on the results given so far, less
            compiling. It stays 0 where the tasks run in this process.
    """

    def __init__(self, count: int = 1, ray: str | None = None) -> None:
        count = check_count("The number of workers (0 for one a core)", count, MAX_WORKERS, 0)
        self.count = count or allowed_cores()
        self.remote = ray is not None
        self.cpu_seconds = 0.0
        self._backend: LocalPool | Cluster | None = None
        if ray is not None:
            self._backend = Cluster(ray, ATTEMPTS)
            self.count = self._backend.count
        elif self.count > 1:
            self._backend = LocalPool(self.count, ATTEMPTS)

    def _result(self, future: Any) -> Any:
        assert self._backend is not None
        result, seconds = unpack_reply(self._backend.result(future))
        self.cpu_seconds += seconds
        return result

    def imap(
        self, function: Callable[[_Task], _Result], tasks: Iterable[_Task]
    ) -> Iterator[_Result]:
        """Yield `function(task)` for each task in order, as soon as it is known."""
        backend = self._backend
        if backend is None:
            yield from map(function, tasks)
            return
        # Enough ahead that one slow task leaves nobody idle, but not every task's bytes at once.
        ahead = 32 + 4 * self.count
        pending: collections.deque[Any] = collections.deque()
        try:
            for task in tasks:
                pending.append(backend.submit(pack_call(partial(_timed, function), task)))
                if len(pending) > ahead:
                    yield self._result(pending.popleft())
            while pending:
                yield self._result(pending.popleft())
        finally:
            for future in pending:
                backend.cancel(future)

    def imap_stoppable(
        self, function: Callable[[_Task], _Result], tasks: Iterable[_Task]
    ) -> Iterator[_Result | None]:
        """Yield in order the results of long tasks, which save when `stop_requests` tells them to.

        Ctrl-C, SIGTERM or a task's error is passed on to the other tasks as such a request, and is
        raised here only after they have ended. Until then results still come, with None for a task
        that had not begun or that raised. A second Ctrl-C does not wait.
        """
        if self._backend is None:
            yield from map(function, tasks)
            return
        guarded = partial(_timed, partial(_none_if_stopped, function))
        calls = [pack_call(guarded, task) for task in tasks]
        errors: list[Exception] = []
        with stop_requests() as stop:
            futures, pass_stop_on = self._backend.submit_stoppable(calls)
            with polling(lambda: stop.is_set() or bool(errors), pass_stop_on):
                for future in futures:
                    result = None
                    try:
                        result = self._result(future)
                    except CancelledError:
                        pass
                    except Exception as error:
                        errors.append(error)
                    yield result
        if errors:
            raise errors[0]
        if stop.is_set():
            raise KeyboardInterrupt

    def map(self, function: Callable[[_Task], _Result], tasks: Iterable[_Task]) -> list[_Result]:
        """`function(task)` for each task, in order."""
        return list(self.imap(function, tasks))

    def close(self) -> None:
        """Stop the processes, or leave the cluster."""
        if self._backend is not None:
            self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def using(
    workers: int | Workers, ray: str | None = None
) -> contextlib.AbstractContextManager[Workers]:
    """New workers for the length of a `with` block, or the caller's, which stay open after it."""
    if isinstance(workers, Workers):
        return contextlib.nullcontext(workers)
    return Workers(workers, ray)
