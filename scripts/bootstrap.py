"""Creating .venv and installing the project in it, for quickstart.py and check.py.

These three files use only the standard library, and syntax that Python 3.7 reads, so that an old
Python gets a sentence.
"""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON, NEWEST_PINNED_PYTHON = (3, 11), (3, 14)

_STAMP = "curling-env-installed.json"
_ASK_VERSIONS = """
import importlib.metadata as m, json, sys
found = {str(d.metadata["Name"]).lower(): d.version for d in m.distributions()}
print(json.dumps([sys.version_info[:2], found]))
"""


class Failure(Exception):
    """Ends a script with one sentence."""


def run_main(main: Callable[[], None]) -> None:
    """Run a script, with a sentence for a failure and no traceback for Ctrl-C."""
    try:
        main()
    except Failure as failure:
        sys.exit(f"Error: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)


def heading(text: str) -> None:
    """Say what comes next, ahead of any output of a child process."""
    print(f"\n== {text}", flush=True)


def call(command: Sequence[object], cwd: Path = ROOT) -> int:
    """Run a command and return its status. After Ctrl-C it is left time to save its work."""
    with subprocess.Popen([str(part) for part in command], cwd=cwd) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            process.wait()
            raise


def program(venv: Path, name: str = "python") -> Path:
    """The path of a program in a virtual environment."""
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def _check_python(version: tuple[int, ...], whose: str, remedy: str) -> None:
    if version < OLDEST_PYTHON:
        needed, found = (".".join(map(str, v)) for v in (OLDEST_PYTHON, version))
        raise Failure(f"curling-env needs Python {needed} or later, but {whose} {found}: {remedy}.")


def inspect_python(python: Path) -> tuple[tuple[int, ...], dict[str, str]]:
    """An environment's Python version, and the versions of its packages."""
    try:
        command = [str(python), "-I", "-c", _ASK_VERSIONS]
        answer = subprocess.run(command, capture_output=True, check=True).stdout
        version, packages = json.loads(answer.splitlines()[-1])
    except (OSError, ValueError, IndexError, subprocess.CalledProcessError):
        raise Failure(
            f"{python.parents[1]} has no working Python: delete it and run this again."
        ) from None
    return tuple(version), packages


def pins(constraints: str, python: tuple[int, ...], torch: str | None) -> list[str]:
    """The lines to install under, given the environment's Python and any torch that it has."""
    lines = constraints.splitlines() if python <= NEWEST_PINNED_PYTHON else []
    if torch is None or f"torch=={torch.split('+')[0]}" in lines:
        return lines
    # Each release of torch wants its own sympy.
    kept = [line for line in lines if not line.startswith(("torch==", "sympy==", "mpmath=="))]
    return [*kept, f"torch=={torch}"]


def _installed_extras(stamp: Path, recipe: str) -> set[str]:
    try:
        return set(json.loads(stamp.read_text(encoding="utf-8"))[recipe])
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def prepare(extras: set[str], root: Path = ROOT) -> Path:
    """Make sure that .venv has the project with some extras, and return its Python."""
    _check_python(sys.version_info[:2], "this is", "run the script with a newer one")
    venv = root / ".venv"
    python = program(venv)
    stamp = venv / _STAMP
    if not (venv / "pyvenv.cfg").exists():
        heading("Creating .venv")
        if call([sys.executable, "-m", "venv", venv], root):
            raise Failure("Could not create .venv (on Debian or Ubuntu, install python3-venv).")
    version, packages = inspect_python(python)
    _check_python(version, ".venv has", "delete .venv and run this again")

    constraints = (root / "constraints.txt").read_text(encoding="utf-8")
    project = (root / "pyproject.toml").read_text(encoding="utf-8")
    recipe = hashlib.sha256(ascii([root, version, project, constraints]).encode()).hexdigest()
    present = _installed_extras(stamp, recipe) if "curling-env" in packages else set()
    if extras <= present or "dev" in present:  # [dev] holds every other extra.
        return python

    target = f".[{','.join(sorted(extras))}]"
    heading(f"Installing {target} in .venv, which takes a few minutes the first time")
    if version > NEWEST_PINNED_PYTHON:
        print("This Python is newer than constraints.txt covers, so versions are not pinned.")
    if "pip" not in packages and call([python, "-m", "ensurepip"], root):
        raise Failure(
            ".venv has no pip: delete it and run this again (on Debian or Ubuntu, install "
            "python3-venv first)."
        )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "constraints.txt")
        lines = pins(constraints, version, packages.get("torch"))
        file.write_text("\n".join(lines), encoding="utf-8")
        if call([python, "-m", "pip", "install", "-c", file, "-e", target], root):
            raise Failure(
                "pip could not install the project, for the reason it gives above; mend that "
                "and run this again."
            )
    stamp.write_text(json.dumps({recipe: sorted(present | extras)}), encoding="utf-8")
    return python


def prepare_and_compile(extras: set[str], *flags: str) -> Path:
    """As `prepare`, while `curling compile` runs with some flags as pip installs torch."""
    python = prepare({"web"})
    command = [str(python), "-m", "curling_env", "compile", *flags]
    # Any kernel that fails here is compiled when it is first needed.
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        prepare(extras)
        heading("Compiling the simulator, which takes up to a minute the first time")
    return python
