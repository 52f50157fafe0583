"""Start-up and memory."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import gymnasium as gym
import numpy as np

from benchmarking import workloads

_OURS = """
import gymnasium, curling_env
env = gymnasium.make("TableCurling-v0")
env.reset(seed=0)
env.step([0.0, 0.1])
"""
_FLOOR = """
import gymnasium, numba
@numba.njit(cache=True)
def kernel(x):
    return x + 1.0
kernel(1.0)
"""


_COMMANDS = (
    "dice odds",
    "dice odds --guard --double-takeout --mixed-doubles --ends 20",
    "dice simulate --games 1000000",
)


def _seconds(*arguments: Path | str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - start


def start_up(repeats: int) -> tuple[list[float], list[float]]:
    """Seconds to the first step with cached kernels, and to start Gymnasium and numba alone."""
    with tempfile.TemporaryDirectory() as folder:
        ours, floor = Path(folder, "ours.py"), Path(folder, "floor.py")
        ours.write_text(_OURS)
        floor.write_text(_FLOOR)
        _seconds(floor)  # Ours is in the cache already.
        turns = [(_seconds(ours), _seconds(floor)) for _ in range(repeats)]
    return [turn[0] for turn in turns], [turn[1] for turn in turns]


def commands(repeats: int) -> dict[str, list[float]]:
    """The seconds that some commands take, once their kernels are compiled."""
    _seconds("-m", "curling_env", "dice", "simulate", "--games", "10")
    return {
        line: [_seconds("-m", "curling_env", *line.split()) for _ in range(repeats)]
        for line in _COMMANDS
    }


def bytes_an_environment(count: int) -> int:
    """The peak of all allocations while a batch is made and plays a game, over its size."""
    actions = np.zeros((count, 2), np.float32)
    tracemalloc.start()
    try:
        envs = gym.make_vec(workloads.ENV_ID, count, opponent="random", threads=1)
        result: object = envs.reset(seed=0)
        for _ in range(9):
            result = envs.step(actions)  # noqa: F841 (a caller holds one step's arrays)
        return round(tracemalloc.get_traced_memory()[1] / count)
    finally:
        tracemalloc.stop()


def _bytes_in_use() -> int:
    """Resident memory on Linux. Elsewhere, what Python and numpy hold."""
    if sys.platform == "linux":
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return tracemalloc.get_traced_memory()[0]


def growth_in_bytes(steps: int) -> int:
    """How much memory grows over some learner steps of 4,096 environments."""
    work = workloads.batched(4096, "random")
    if sys.platform != "linux":
        tracemalloc.start()
    work()
    before = _bytes_in_use()
    while steps > 0:
        steps -= work()
    growth = _bytes_in_use() - before
    tracemalloc.stop()
    return growth
