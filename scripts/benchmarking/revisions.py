"""Timing another commit in turns with this one, each in a process of its own."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmarking import workloads
from benchmarking.timing import Work, rate

ROOT = Path(__file__).resolve().parents[2]


def compared() -> dict[str, Work]:
    """The work that is compared. It uses only what release 0.2.0 had."""
    return {
        "hard": workloads.batched(256, "hard", opening="mixed"),
        "normal": workloads.batched(256, "normal", opening="mixed"),
        "random": workloads.batched(4096, "random"),
        "aimed": workloads.aimed(4096),
        "ice": workloads.on_ice(16),
        "master": workloads.decisions("master"),
        "decision": workloads.decisions(),
        "throws": workloads.throws(workloads.sheets(8)),
        "single": workloads.single(),
    }


def _git(*arguments: str) -> bytes:
    try:
        return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        sys.exit(f"--against needs git, a clone, and a commit in it; {arguments[-1]!r} is not one.")


@contextlib.contextmanager
def checked_out(revision: str) -> Iterator[tuple[str, Path]]:
    """A commit's short name, and a folder that holds its files for a while."""
    commit = _git("rev-parse", "--short", "--verify", "--end-of-options", revision).decode().strip()
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(_git("archive", "--format=zip", commit))).extractall(folder)
        yield commit, Path(folder)


def environment(tree: Path) -> dict[str, str]:
    """The variables under which Python imports the package from a folder."""
    return {**os.environ, "PYTHONPATH": os.pathsep.join([str(tree), str(ROOT / "scripts")])}


def rates_in_turns(trees: list[Path], repeats: int, seconds: float) -> list[dict[str, list[float]]]:
    """For the package in each folder, each work's rate a second in each turn."""
    command = [sys.executable, "-P", "-m", "benchmarking.revisions", str(seconds)]
    with contextlib.ExitStack() as stack:
        servers = [
            stack.enter_context(
                subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=environment(tree),
                )
            )
            for tree in trees
        ]
        names = [_answer(server).split() for server in servers]
        rates: list[dict[str, list[float]]] = [{name: [] for name in names[0]} for _ in servers]
        for name in names[0] * repeats:
            for server, found in zip(servers, rates, strict=True):
                print(name, file=server.stdin, flush=True)
                found[name].append(float(_answer(server)))
    return rates


def _answer(server: subprocess.Popen[str]) -> str:
    assert server.stdout
    return server.stdout.readline() or sys.exit("A commit could not run the benchmark's work.")


def _serve(seconds: float) -> None:
    """Warm each work up and name them all. Then answer each name with that work's rate."""
    works = compared()
    for work in works.values():
        work()
    print(*works, flush=True)
    for name in sys.stdin:
        print(rate(works[name.strip()], seconds), flush=True)


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
