"""The kernel cache, tried in new processes on a copy of `support` with small kernels of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import curling_env

FILES = {
    "__init__.py": "",
    "numbers.py": "STEP = 1\n",
    "callee.py": """
from curling_env.numbers import STEP
from curling_env.support.jit import inner

@inner
def step(x):
    return x + STEP
""",
    "cli/dice.py": """
import typer
from curling_env import callee
from curling_env.support.jit import kernel

app = typer.Typer()

@kernel
def caller(x):
    return callee.step(x)

@app.command()
def command():
    print(caller(10))
""".lstrip(),
}


@pytest.fixture
def install(tmp_path):
    package, real = tmp_path / "curling_env", Path(curling_env.__file__).parent
    shutil.copytree(real / "support", package / "support", ignore=shutil.ignore_patterns("__py*"))
    (package / "cli").mkdir()
    for name in ("__main__.py", "cli/main.py"):
        shutil.copy(real / name, package / name)
    for name, text in FILES.items():
        (package / name).write_text(text)
    return package


def run(package, **variables):
    """The command's answer, and whether it said that it was compiling."""
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-m", "curling_env", "dice"]
    done = subprocess.run(
        command, cwd=package.parent, env=env | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), "Compiling" in done.stderr


def test_only_a_first_changed_or_damaged_kernel_is_compiled(install):
    assert run(install) == (11, True)
    assert run(install) == (11, False)
    numbers = install / "numbers.py"
    stamp = numbers.stat()
    numbers.write_text("STEP = 2\n")  # Two imports away, with the same size and time.
    os.utime(numbers, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert run(install) == (12, True)
    for file in install.rglob("*.kernel"):
        file.write_bytes(file.read_bytes()[:40])
    assert run(install) == (12, True)
    assert run(install) == (12, False)


def test_code_under_the_wrong_name_or_with_a_flipped_bit_is_compiled_again(install):
    run(install)
    (old,) = install.rglob("*.kernel")
    (install / "numbers.py").write_text("STEP = 2\n")
    run(install)
    (new,) = set(install.rglob("*.kernel")) - {old}
    new.write_bytes(old.read_bytes())
    assert run(install) == (12, True)
    code = bytearray(new.read_bytes())
    code[len(code) // 2] ^= 1
    new.write_bytes(code)
    assert run(install) == (12, True)


def test_processors_that_share_a_home_each_keep_their_own_code(install):
    assert run(install) == (11, True)
    assert run(install, NUMBA_CPU_NAME="generic") == (11, True)
    assert run(install) == (11, False)
    assert run(install, NUMBA_CPU_NAME="generic") == (11, False)


def test_a_numba_whose_cache_has_changed_gives_no_cache_and_no_error(install):
    (install / "__init__.py").write_text(
        "import numba.core.caching as caching\ndel caching.CompileResultCacheImpl\n"
    )
    assert run(install) == (11, True)
    assert not list(install.rglob("*.kernel"))


def test_with_nowhere_to_write_kernels_compile_in_memory(install):
    # Permissions do not stop root, but nobody can make a folder where a file is.
    blocked = install / "cli" / "__pycache__"
    blocked.touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(blocked))
    assert run(install, **homes) == (11, True)
    assert not list(install.rglob("*.kernel"))


def test_with_the_compiler_switched_off_the_error_names_the_switch(install):
    with pytest.raises(AssertionError, match="unset NUMBA_DISABLE_JIT"):
        run(install, NUMBA_DISABLE_JIT="1")
