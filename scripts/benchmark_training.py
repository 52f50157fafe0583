"""Train the default run and the quickstart's on several seeds, and fill in the manual's scores."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import curling_env as ce
from benchmarking.report import machine
from curling_env.support.files import read_json, write_json
from manual import pages

RESULTS = pages.ROOT / "docs" / "results" / "default-run.json"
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


def _worst_cell(run: Path) -> list[float]:
    return [round(bound, 3) for bound in ce.evaluate(run).worst]


def quickstart_run(run: Path, seed: int) -> dict[str, Any]:
    """The worst cell of the best model of one run of the quickstart's config."""
    _train(run, str(pages.ROOT / "configs" / "quickstart.yaml"), "--seed", str(seed))
    return {"seed": seed, "worst_cell": _worst_cell(run)}


def default_run(run: Path, seed: int) -> dict[str, Any]:
    """One run's seconds, the seconds to the mark, and its best model's worst cell."""
    began = time.time()
    _train(run, "--seed", str(seed))
    seconds = round(time.time() - began)
    return {
        "seed": seed,
        "seconds": seconds,
        "seconds_to_mark": _seconds_to_mark(run, began),
        "worst_cell": _worst_cell(run),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="Keep the runs in this folder, to compare them.")
    parser.add_argument("--seed", type=int, choices=SEEDS, help="Retake only this default run.")
    options = parser.parse_args()
    results = read_json(RESULTS)
    with tempfile.TemporaryDirectory() as scratch:
        _train(Path(scratch, "warm-up"), "--steps", "1", "--set", "evaluation.games=2")
        for row, seed in enumerate(SEEDS):
            if options.seed in (None, seed):
                folder = Path(options.out or scratch, f"seed-{seed}")
                results["runs"][row] = default_run(folder, seed)
                print(results["runs"][row], flush=True)
            if options.seed is None:
                folder = Path(scratch, f"quickstart-{seed}")
                results["quickstart"][row] = quickstart_run(folder, seed)
    write_json(RESULTS, results | {"machine": machine("numba", "torch"), "mark": MARK})
    pages.fill()


if __name__ == "__main__":
    main()
