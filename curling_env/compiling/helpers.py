"""Compiling in this process and in others at once. They meet in the cache on disk."""

import collections
import contextlib
import operator
import threading
from collections.abc import Callable, Sequence

from curling_env.parallel.child import Child, ChildDiedError, pack_call
from curling_env.parallel.cores import own_cores

Job = Callable[[], object]
"""Compiles something into the cache. It can be pickled, and so can its result."""


def _serve(child: Child, jobs: collections.deque[Job]) -> None:
    """Give a child jobs until none is left. What it fails at is compiled when it is needed."""
    with contextlib.suppress(IndexError, ChildDiedError):
        while True:
            child.call(pack_call(operator.call, jobs.popleft()))


def side_by_side(own_job: Job, jobs: Sequence[Job]) -> None:
    """Do one job in this process, and share the others among all its cores. List the longest first.

    Another process takes about two seconds to start, so each job should be longer than that.
    """
    waiting = collections.deque(jobs)
    helpers = []
    with contextlib.ExitStack() as stack:
        for _ in range(min(own_cores() - 1, len(jobs))):
            try:
                child = Child(quiet=True)
            except OSError:  # The system allows no more processes, so this one does the rest.
                break
            stack.callback(child.kill)
            helpers.append(threading.Thread(target=_serve, args=(child, waiting), daemon=True))
            helpers[-1].start()
        own_job()
        while waiting:
            try:
                job = waiting.popleft()
            except IndexError:  # A helper has just taken the last.
                break
            job()
        for helper in helpers:
            helper.join()
