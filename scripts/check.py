"""Install the project and run every check. With CI=true, anything skipped is a failure."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from bootstrap import ROOT, Failure, call, heading, prepare, prepare_and_compile, program, run_main


class Skipped(Exception):
    """All or part of a check could not run. The message says what, and how to get it."""


def _all_pass(*commands: list[object]) -> bool:
    """Run every command, even after one fails."""
    return [call(command) for command in commands].count(0) == len(commands)


def _lint(python: Path) -> bool:
    return _all_pass([python, "-m", "ruff", "check"], [python, "-m", "ruff", "format", "--check"])


def _types(python: Path) -> bool:
    return not call([python, "-m", "mypy"])


def _imports(python: Path) -> bool:
    # The console script names the folder that .venv was made in, and would not survive a move.
    script = program(python.parents[1], "lint-imports")
    return not call([script] if os.name == "nt" else [python, script])


def _page(python: Path) -> bool:
    npm = shutil.which("npm")
    if npm is None:
        raise Skipped("eslint and tsc need Node.js 20 or later, with npm on PATH")
    if call([npm, "install", "--no-audit", "--no-fund"]):
        return False
    return _all_pass([npm, "run", "--silent", "lint"], [npm, "run", "--silent", "typecheck"])


def _docs(python: Path) -> bool:
    filled_in: list[object] = [python, ROOT / "scripts" / "docs.py", "--check"]
    return _all_pass(filled_in, [python, "-m", "mkdocs", "build"])


def skip_reasons(report: Path) -> list[str]:
    """Why each skipped test in a JUnit report was skipped."""
    skips = ElementTree.parse(report).iter("skipped")
    return [skip.get("message", "") for skip in skips if skip.get("type") != "pytest.xfail"]


def _tests(python: Path) -> bool:
    print("Checking that the kernels are compiled, so that no worker need do it.", flush=True)
    warm_up: list[object] = [python, "-m", "curling_env", "compile"]
    workers = ["-n", "2", "--dist", "loadfile"] if (os.cpu_count() or 1) > 1 else []
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        options = ["-q", "--durations=10", "--junitxml", report, *workers]
        if not _all_pass(warm_up, [python, "-m", "pytest", *options]):
            return False
        reasons = skip_reasons(report)
    if reasons:
        raise Skipped(f"{len(reasons)} tests, and the rest passed: {'; '.join(set(reasons))}")
    return True


def _wheel(python: Path) -> bool:
    has_git = shutil.which("git") and (ROOT / ".git").exists()
    command = [python, ROOT / "scripts" / "check_wheel.py"]
    # It runs beside the other checks, so its output is held back, and shown only if it fails.
    done = subprocess.run(
        command if has_git else [*command, "--no-git"],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode:
        print(done.stdout.decode(errors="replace"), flush=True)
        return False
    if not has_git:
        raise Skipped("the wheel passed, but installing by a git URL needs git and a clone")
    return True


CHECKS: dict[str, Callable[[Path], bool]] = {
    "ruff": _lint,
    "mypy": _types,
    "imports": _imports,
    "page": _page,
    "docs": _docs,
    "tests": _tests,
    "wheel": _wheel,
}
"""Each is given the Python of .venv, and says whether it passed or raises `Skipped`."""


def run_checks(checks: dict[str, Callable[[Path], bool]], python: Path, strict: bool) -> None:
    """Run all the checks, even after a failure, and end with a line for each."""
    lines, failed = [], []
    for name, check in checks.items():
        heading(name)
        start = time.monotonic()
        try:
            passed = check(python)
            result = "passed" if passed else "FAILED"
        except Skipped as reason:
            passed = not strict
            result = f"{'FAILED, as CI may skip nothing' if strict else 'skipped'}: {reason}"
        lines.append(f"{name:8} {time.monotonic() - start:4.0f} s  {result}")
        failed += [] if passed else [name]
    heading("Summary")
    print("\n".join(lines), flush=True)
    if failed:
        raise Failure(f"These checks failed: {', '.join(failed)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help=f"only these: {', '.join(CHECKS)}")
    names = parser.parse_args().checks or list(CHECKS)
    unknown = [name for name in names if name not in CHECKS]
    if unknown:
        raise Failure(f"Unknown check {unknown[0]!r}; the choices are {', '.join(CHECKS)}.")
    python = prepare_and_compile({"dev"}) if "tests" in names else prepare({"dev"})
    for library in ("OMP", "OPENBLAS"):  # The test workers already fill the cores.
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    strict = os.environ.get("CI", "").lower() in ("true", "1")
    checks = {name: CHECKS[name] for name in names}
    with ThreadPoolExecutor(1) as beside:
        if "wheel" in checks:  # It and the linters each keep only one core busy.
            wheel = beside.submit(_wheel, python)
            checks["wheel"] = lambda _: wheel.result()
        run_checks(checks, python, strict)


if __name__ == "__main__":
    run_main(main)
