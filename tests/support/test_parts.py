"""Parts, tried in new processes on small functions in a copy of the lower packages."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import curling_env

TOY = """
import numba
from curling_env.compiling.parts import part
from curling_env.support.jit import kernel

@part({"table": (numba.int64,)}, numba.int64)
def double(x):
    return 2 * x

@part({"table": (numba.int64,)}, numba.int64, calls=[double])
def odd(x):
    if x < 0:
        raise ValueError("negative")
    return double(x) + 1

@kernel
def call(x):
    return odd(x) if x else 0
"""
PROGRAM = """
import time
from curling_env import toy
from curling_env.compiling import helpers
from curling_env.compiling.parts import link
from curling_env.support import jit

def outcome(x):
    try:
        return toy.call(x)
    except Exception as error:
        return str(error)

helpers.own_cores = lambda: 3
compiled = []
jit.on_compile.append(lambda function: compiled.append(function.__name__))
before = outcome(0), outcome(1)
link("table", toy.odd, meanwhile=lambda: time.sleep(0.5))
print((*before, outcome(20), outcome(-1), compiled))
"""


@pytest.fixture
def run(tmp_path):
    real = Path(curling_env.__file__).parent
    for name in ("support", "parallel", "compiling"):
        copy = tmp_path / "curling_env" / name
        shutil.copytree(real / name, copy, ignore=shutil.ignore_patterns("__py*"))
    (tmp_path / "curling_env" / "__init__.py").touch()
    (tmp_path / "curling_env" / "toy.py").write_text(TOY)
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-P", "-c", PROGRAM]
    return lambda: ast.literal_eval(subprocess.check_output(command, env=env, text=True))


def test_other_processes_compile_parts_which_kernels_then_call_and_fail_through(run):
    results = (0, "curling_env.toy.odd.table was not linked.", 41, "negative")
    assert run() == (*results, ["call"])
    assert run() == (*results, [])
