"""Install the oldest versions that pyproject.toml allows, and train, measure and play under them.

Run it with Python 3.11 after changing a dependency, since the oldest releases have no wheels for
later Pythons. On Linux, PyPI's torch brings gigabytes of CUDA libraries. To do without them, make
an environment with a CPU build of the oldest torch, and name its Python with --python.
"""

import argparse
import re
import shutil
import sys
import tempfile
import tomllib
import venv
from pathlib import Path
from typing import Any

from bootstrap import ROOT, Failure, call, heading, inspect_python, program, run_main

TRIALS = ("commands", "core", "libraries", "web", "train", "tournament")
"""The trials of smoke.py that are run under the oldest libraries."""
TESTS = (
    "agents/files/test_onnx.py",
    "agents/policies/test_draws.py",
    "agents/policies/test_memory.py",
    "agents/policies/test_refusals.py",
    "agents/policies/test_seat.py",
    "agents/policies/test_stepping.py",
    "envs/test_specs.py",
    "evaluation/test_minari.py",
    "evaluation/test_ratings.py",
    "evaluation/test_ray.py",  # Only the test starts Ray so that it keeps to this machine.
    "reporting/test_intervals.py",
    "reporting/test_plot_text.py",
    "reporting/test_tables.py",
    "support/test_locks.py",
    "support/test_readers.py",
)
"""The tests that lean on a library which the trials hardly use."""
_FOR_TESTS = ("pytest", "hypothesis", "onnxscript", "minari[create]", "sb3-contrib")


def oldest_versions(project: dict[str, Any]) -> dict[str, str]:
    """The floor of everything that users install, by name."""
    extras = [lines for name, lines in project["optional-dependencies"].items() if name != "dev"]
    floors = {}
    for line in (line for lines in (project["dependencies"], *extras) for line in lines):
        if match := re.match(r"([\w.-]+)(?:\[.*\])?>=([\w.]+)", line):
            floors[match[1].lower()] = match[2]
        elif not line.startswith(project["name"]):
            raise Failure(f"{line} has no oldest version in pyproject.toml; give it one with >=.")
    return floors


def _install(python: Path, folder: Path) -> dict[str, str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    versions = oldest_versions(project)
    versions["torch"] = inspect_python(python)[1].get("torch", versions["torch"])
    pins = [f"{name}=={version}" for name, version in versions.items()]
    heading(f"Installing {' '.join(pins)}")
    extras = ",".join(name for name in project["optional-dependencies"] if name != "dev")
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    if call([*pip, *pins, *_FOR_TESTS, f"{ROOT}[{extras}]"], folder):
        raise Failure("pip could not install the oldest versions together; raise a floor.")
    return versions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--python", type=Path, help="change this Python's environment, but for any torch in it"
    )
    chosen = parser.parse_args().python
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        if chosen is None:
            venv.create(folder / "venv", symlinks=sys.platform != "win32")
        python = chosen.expanduser().absolute() if chosen else program(folder / "venv")
        if not python.is_file():
            raise Failure(f"There is no Python at {python}.")
        versions = _install(python, folder)
        shutil.copy(ROOT / "scripts" / "smoke.py", folder)
        heading("Using them")
        failed = [trial for trial in TRIALS if call([python, "-I", "smoke.py", trial], folder)]
        for part in ("tests", "configs", "docs"):
            shutil.copytree(ROOT / part, folder / part)
        tests = [f"tests/{file}" for file in TESTS]
        if call([python, "-m", "pytest", "-q", "--import-mode=importlib", *tests], folder):
            failed.append("the tests")
    if failed:
        raise Failure(f"Under the oldest versions, these failed: {', '.join(failed)}.")
    heading(f"The oldest versions work, with torch {versions['torch']}")


if __name__ == "__main__":
    run_main(main)
