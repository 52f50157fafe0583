"""How many cores this process may use."""

import multiprocessing
import os
import threading

RUNS_TASKS = threading.Event()
"""Set in a process that runs tasks for another, whether on this machine or for Ray."""


def allowed_cores() -> int:
    """How many cores the system lets this process run on."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def own_cores() -> int:
    """How many cores it may fill unasked. A worker has one, as its fellows have the others."""
    if RUNS_TASKS.is_set() or multiprocessing.parent_process() is not None:
        return 1
    return allowed_cores()
