"""Settings of the whole process that keep a busy server quick and a quiet one small."""

import contextlib
import ctypes
import gc
import sys


def tune_for_serving(connections: int) -> None:
    """Call once everything is loaded."""
    # A full collection would walk numba's many objects, and stall every room while it did.
    gc.collect()
    gc.freeze()
    # An agent that computes in Python gives way to the event loop this often.
    sys.setswitchinterval(0.001)
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4 * connections if hard < 0 else min(4 * connections, hard)
        if 0 <= soft < wanted:
            with contextlib.suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def hand_memory_back() -> None:
    """Free what closed connections left in cycles, and ask glibc to return it to the system."""
    gc.collect()
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)
