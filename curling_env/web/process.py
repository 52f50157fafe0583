"""Settings of the whole process that keep a busy server quick and a quiet one small."""

import contextlib
import ctypes
import gc
import os
import sys
import sysconfig

ALLOCATOR = {"PYTHONMALLOC": "malloc"}
"""The environment in which a server can give its memory back. Python's own allocator keeps a whole
megabyte for as long as one small object in it lives, and the C library's keeps only a page.
"""


def restart_with_allocator() -> None:
    """On Linux, run this process's command again under `ALLOCATOR`, unless the user chose one."""
    # A program that has set `sys.argv` itself is not ours to start again.
    typed = sys.orig_argv[1 - len(sys.argv) :] == sys.argv[1:]
    # A free-threaded Python has no choice of allocator.
    can = sys.platform == "linux" and not sysconfig.get_config_var("Py_GIL_DISABLED")
    if typed and can and ALLOCATOR.keys().isdisjoint(os.environ):
        with contextlib.suppress(OSError):
            os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | ALLOCATOR)


def tune_for_serving(connections: int) -> None:
    """Call once everything is loaded."""
    # A full collection would walk numba's many objects, and stall every room while it did.
    gc.collect()
    gc.freeze()
    gc.set_threshold(700)  # Small and frequent collections, whatever start-up had set.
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
    # The cache of attribute look-ups holds on to the names, which are often new strings.
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)
