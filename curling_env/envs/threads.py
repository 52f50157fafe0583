"""Ordinary threads for kernels that release the GIL.

numba's own pool kills a forked child and resets torch's thread count. This one belongs to the
process, not to an environment, so environments copy and pickle, and a fork starts without it.
"""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

MAX_THREADS = 256


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "curling")  # It starts threads only as they are needed.


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def sum_over(work: Callable[[slice], int], chunks: Sequence[slice], threads: int) -> int:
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
