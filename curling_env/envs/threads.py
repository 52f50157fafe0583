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


def sum_over(work: Callable[[slice], int], chunks: Sequence[slice]) -> int:
    """Run each chunk on a thread of its own, the first on this one, and add up the results."""
    others = [_pool().submit(work, chunk) for chunk in chunks[1:]]
    try:
        return work(chunks[0]) + sum(other.result() for other in others)
    except BaseException:
        wait(others)  # They must not go on writing to arrays that the caller has taken back.
        raise
