"""Train the default run on several seeds, score each, and fill in docs/results/performance.md."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import curling_env as ce
from benchmarking.report import machine
from curling_env.support.files import write_json
from manual import pages

SEEDS = (2701, 2702, 2703, 2704, 2705)
"""No recipe was chosen on these, and none may be."""
MARK = 0.7
"""A worst cell, by the benchmark's protocol, on games that the run has never seen."""


def _train(out: Path, *options: str) -> None:
    command = [sys.executable, "-m", "curling_env", "train", "--out", str(out), *options]
    subprocess.run(command, check=True, capture_output=True)


def _seconds_to_mark(run: Path, began: float) -> int | None:
    """When the first checkpoint that reaches the mark was saved, or None if none does."""
    _, *trained = sorted(run.glob("checkpoints/*.npz"), key=lambda path: int(path.stem))
    for model in trained:
        if ce.evaluate(model).worst.value >= MARK:
            return round(model.stat().st_mtime - began)
    return None


def default_run(run: Path, seed: int) -> dict[str, Any]:
    """One run's seconds, the seconds to the mark, and its best model's worst cell."""
    began = time.time()
    _train(run, "--seed", str(seed))
    seconds = round(time.time() - began)
    return {
        "seed": seed,
        "seconds": seconds,
        "seconds_to_mark": _seconds_to_mark(run, began),
        "worst_cell": [round(bound, 3) for bound in ce.evaluate(run).worst],
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        _train(Path(folder, "warm-up"), "--steps", "1", "--set", "evaluation.games=2")
        for seed in SEEDS:
            runs.append(default_run(Path(folder, str(seed)), seed))
            print(runs[-1], flush=True)
    results = {"format": 1, "machine": machine("numba", "torch"), "mark": MARK, "runs": runs}
    write_json(pages.ROOT / "docs" / "results" / "default-run.json", results)
    pages.fill()


if __name__ == "__main__":
    main()
