"""Really train with the RL Zoo, RLlib, TorchRL, Tianshou and d3rlpy, each in its own environment.

RLlib pins gymnasium 1.2.2, so the environments' tests are run under that version too.
"""

import argparse
import sys
import tempfile
import venv
from pathlib import Path

from bootstrap import ROOT, Failure, call, heading, pins, program, run_main

STACKS = {
    "zoo": ["rl-zoo3"],
    "rllib": [
        "ray[rllib]",
        "gymnasium==1.2.2",
        *("pygame-ce", "moviepy", "pytest", "hypothesis"),
    ],
    "torchrl": ["torchrl"],
    "tianshou": ["tianshou>=2"],
    "d3rlpy": ["minari[hdf5]"],
}
_FIRST = {"d3rlpy": ["d3rlpy"]}
"""What pins an older gymnasium than ours, and so is installed before curling-env upgrades it."""
_PINNED = ("numba==", "numpy==", "ray==", "stable_baselines3==")
"""The pins kept from constraints.txt. The rest are left to each stack, which has its own limits."""
_OLD_GYMNASIUM_TESTS = (
    *(f"tests/envs/test_{name}.py" for name in ("single", "cases", "vector", "wrappers", "aimed")),
    *(f"tests/envs/test_{name}.py" for name in ("rendering", "golden")),
    "tests/agents/policies/test_from_policy.py",
)


def _install(stack: str, folder: Path) -> Path:
    """Make or update the stack's environment, and return its Python."""
    heading(f"Installing {stack}")
    if not (folder / "pyvenv.cfg").exists():
        venv.create(folder, symlinks=sys.platform != "win32")
    lines = pins((ROOT / "constraints.txt").read_text("utf-8"), sys.version_info[:2], None)
    constraints = folder / "constraints.txt"
    python = program(folder)
    kept = [line for line in lines if line.startswith(_PINNED)]
    constraints.write_text("\n".join(kept), "utf-8")
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-compile"]
    for packages in (_FIRST.get(stack, []), ["-e", ROOT, *STACKS[stack]]):
        if packages and call([*pip, "-c", constraints, "torch==2.13.0", *packages]):
            raise Failure(f"pip could not install the {stack} stack.")
    return python


def _check(stack: str, folder: Path) -> None:
    python = _install(stack, folder)
    heading(f"Training with {stack}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if call([python, ROOT / "scripts" / "stack_trials.py", stack], Path(scratch)):
            raise Failure(f"Training with {stack} failed.")
    if stack == "rllib":
        heading("Testing the environments under gymnasium 1.2.2")
        if call([python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *_OLD_GYMNASIUM_TESTS]):
            raise Failure("The environments' tests fail under gymnasium 1.2.2.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=STACKS, help="check one stack")
    parser.add_argument("--venvs", type=Path, help="keep the environments here, for another run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = (arguments.venvs or Path(scratch)).expanduser().resolve()
        for stack in [arguments.only] if arguments.only else STACKS:
            _check(stack, home / stack)
    heading("Every stack trained")


if __name__ == "__main__":
    run_main(main)
