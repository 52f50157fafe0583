"""Ordinary threads for kernels that release the GIL.

numba's own pool kills a forked child and resets torch's thread count. This one belongs to the
process, not to an environment, so environments copy and pickle, and a fork starts without it.
"""

import functools
import itertools
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from curling_env.parallel.cores import own_cores
from curling_env.support.counts import check_count

MAX_THREADS = 256
_SECONDS_A_THREAD = 0.0004
"""The least work that is worth waking a thread for."""
_NEWEST_STEP = 0.25
"""The weight of the latest step in the running mean of their times."""


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "curling")  # It starts threads only as they are needed.


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


@functools.lru_cache(maxsize=64)
def _chunks(rows: int, threads: int, uneven: bool) -> list[slice]:
    """A chunk a thread, or many small ones if rows differ in cost, so that all finish together."""
    count = min(16 * threads, max(threads, rows // 8)) if uneven else threads
    edges = [rows * chunk // count for chunk in range(count + 1)]
    return [slice(*pair) for pair in itertools.pairwise(edges)]


def _sum_over(work: Callable[[slice], int], chunks: Sequence[slice], threads: int) -> int:
    """Add up the results of the chunks, which this thread and the others take as they come free."""
    waiting = iter(chunks)

    def take() -> int:
        return sum(map(work, waiting))

    others = [_pool().submit(take) for _ in range(threads - 1)]
    try:
        return take() + sum(other.result() for other in others)
    except BaseException:
        wait(others)  # They must not go on writing to arrays that the caller has taken back.
        raise


class Threads:
    """Shares a batch's rows among a given number of threads, or as many as its steps are worth."""

    def __init__(self, rows: int, given: int | None) -> None:
        self._rows = rows
        self._given = None if given is None else check_count("threads", given, MAX_THREADS)
        self._seconds_a_step = 0.0  # On one thread.

    def _count(self) -> int:
        if self._given is not None:
            return min(self._given, self._rows)
        worth = min(int(self._seconds_a_step / _SECONDS_A_THREAD), self._rows, MAX_THREADS)
        return min(worth, own_cores()) if worth > 1 else 1

    def run(
        self,
        kernel: Callable[..., int],
        shared: Sequence[np.ndarray],
        by_row: Sequence[np.ndarray],
        uneven: bool,
    ) -> int:
        """Call a kernel with the shared arrays and then those by row, and add up its results."""
        threads = self._count()
        began = time.perf_counter()
        if threads == 1:
            total = kernel(*shared, *by_row)
        else:
            total = _sum_over(
                lambda rows: kernel(*shared, *[array[rows] for array in by_row]),
                _chunks(self._rows, threads, uneven),
                threads,
            )
        seconds = threads * (time.perf_counter() - began)
        self._seconds_a_step += _NEWEST_STEP * (seconds - self._seconds_a_step)
        return total
