import itertools
import operator
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import curling_env
from curling_env.envs import threads
from curling_env.parallel.cores import own_cores
from curling_env.parallel.workers import Workers

LEFT_OUT = """
import sys
from curling_env.cli.main import run
from curling_env.compiling import helpers
from numba.extending import is_jitted

helpers.own_cores = lambda: 1
assert run(["compile"]) == 0
modules = [module for name, module in sys.modules.items() if name.startswith("curling_env")]
values = [value for module in modules for value in vars(module).values()]
print(len({value for value in values if is_jitted(value) and value.signatures}))
"""


def test_curling_compile_reaches_every_kernel():
    sources = Path(curling_env.__file__).parent.rglob("*.py")
    declared = sum(path.read_text("utf-8").count("\n@kernel\n") for path in sources)
    said = subprocess.check_output([sys.executable, "-c", LEFT_OUT], text=True)
    assert int(said.split()[-1]) == declared


@pytest.mark.parametrize(
    ("seconds", "cores", "chunks"), [(1e-4, 8, 1), (1.0, 8, 8), (1.0, 1, 1), (1.0, 64, 20)]
)
def test_a_batch_takes_threads_only_for_long_steps_and_within_its_cores(
    monkeypatch, seconds, cores, chunks
):
    ticks = itertools.count(0, seconds)
    monkeypatch.setattr(threads, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    monkeypatch.setattr(threads, "own_cores", lambda: cores)
    sharing = threads.Threads(20, None)
    calls = [sharing.run(lambda rows: 1, [], [np.zeros(20)], uneven=False) for _ in range(5)]
    assert (calls[0], calls[-1]) == (1, chunks)


def test_a_worker_keeps_to_one_core():
    with Workers(2) as workers:
        assert workers.map(operator.call, [own_cores]) == [1]
