import importlib
import itertools
import operator
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import curling_env
from curling_env.compiling import helpers
from curling_env.envs import threads, warm_up
from curling_env.parallel.cores import own_cores
from curling_env.parallel.workers import Workers
from tests.disks import full_disk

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
TOY = """
from curling_env.support.jit import kernel

@kernel
def twice(number):
    return 2 * number

def job(rules=None):
    twice(1)
"""


def test_curling_compile_reaches_every_kernel():
    sources = Path(curling_env.__file__).parent.rglob("*.py")
    declared = sum(path.read_text("utf-8").count("\n@kernel\n") for path in sources)
    said = subprocess.check_output([sys.executable, "-c", LEFT_OUT], text=True)
    assert int(said.split()[-1]) == declared


def test_curling_compile_says_when_a_kernel_could_not_be_kept(curling, tmp_path, monkeypatch):
    (tmp_path / "never_cached.py").write_text(TOY)
    monkeypatch.syspath_prepend(tmp_path)
    for job in ("_roll", "_choose", "_step", "_throw"):
        monkeypatch.setattr(warm_up, job, importlib.import_module("never_cached").job)
    monkeypatch.setattr(warm_up, "compile_jobs", lambda game: [])
    monkeypatch.setattr(helpers, "own_cores", lambda: 1)
    with full_disk():
        outcome = curling("compile")
    assert "could not be kept" in outcome.error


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
