"""Mapping a function over tasks: in this process, over several, or on a Ray cluster."""

import collections
import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from curling_env.parallel.child import Child, ChildDiedError, pack_call, unpack_reply
from curling_env.parallel.cluster import Cluster
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError

MAX_WORKERS = 256
ATTEMPTS = 4
"""How often a task is started before the deaths of its workers are blamed on it."""

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class _LocalPool:
    """Each thread drives one child, which it starts when it first has a task."""

    def __init__(self, count: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._children: dict[int, Child] = {}
        self._lock = threading.Lock()
        self._closed = False

    def _run(self, call: bytes) -> bytes:
        thread = threading.get_ident()
        for _ in range(ATTEMPTS):
            with self._lock:
                if self._closed:
                    raise RuntimeError("The workers were closed.")
                child = self._children[thread] = self._children.get(thread) or Child()
            try:
                return child.call(call)
            except ChildDiedError as death:
                status = death.args[0]
                with self._lock:
                    del self._children[thread]
        raise InputError(
            f"A worker died {ATTEMPTS} times on the same task (exit status {status}); "
            "if memory ran out, use fewer workers."
        )

    def submit(self, call: bytes) -> Future[bytes]:
        return self._threads.submit(self._run, call)

    def result(self, future: Future[bytes]) -> bytes:
        while True:  # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
            with contextlib.suppress(TimeoutError):
                return future.result(1.0)

    def cancel(self, future: Future[bytes]) -> None:
        future.cancel()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            children = list(self._children.values())
        for child in children:
            child.kill()
        self._threads.shutdown(cancel_futures=True)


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
    """

    def __init__(self, count: int = 1, ray: str | None = None) -> None:
        count = check_count("The number of workers (0 for one a core)", count, MAX_WORKERS, 0)
        self.count, self.remote = count or _cores(), ray is not None
        self._backend: _LocalPool | Cluster | None = None
        if ray is not None:
            self._backend = Cluster(ray, ATTEMPTS)
            self.count = self._backend.count
        elif self.count > 1:
            self._backend = _LocalPool(self.count)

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
                pending.append(backend.submit(pack_call(function, task)))
                if len(pending) > ahead:
                    yield unpack_reply(backend.result(pending.popleft()))
            while pending:
                yield unpack_reply(backend.result(pending.popleft()))
        finally:
            for future in pending:
                backend.cancel(future)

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
    return (
        contextlib.nullcontext(workers) if isinstance(workers, Workers) else Workers(workers, ray)
    )


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1
