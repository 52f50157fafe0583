"""How long `curling train` with no config takes to reach a given strength."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import curling_env as ce
from benchmarking.revisions import environment

MARKS = (0.6, 0.7)
"""Worst cells, by the benchmark protocol, on games that the run has never seen."""


def _train(tree: Path, out: Path, *options: str) -> None:
    command = [sys.executable, "-P", "-m", "curling_env", "train", "--out", str(out), *options]
    subprocess.run(command, env=environment(tree), check=True, capture_output=True)


def default_run(tree: Path) -> dict[str, Any]:
    """The run's seconds, its best model's worst cell, and the seconds to each mark or None."""
    with tempfile.TemporaryDirectory() as folder:
        _train(tree, Path(folder, "warm-up"), "--steps", "1", "--set", "evaluation.games=2")
        run = Path(folder, "run")
        began = time.time()
        _train(tree, run)
        seconds = time.time() - began
        reached: dict[str, float | None] = dict.fromkeys(map(str, MARKS))
        for model in sorted(run.glob("checkpoints/*.npz"), key=lambda path: int(path.stem))[1:]:
            if None in reached.values():
                worst = ce.evaluate(model).worst.value
                taken = round(model.stat().st_mtime - began)
                reached |= {str(m): taken for m in MARKS if worst >= m and not reached[str(m)]}
        worst_cell = [round(bound, 3) for bound in ce.evaluate(run).worst]
    return {"seconds": round(seconds), "worst_cell": worst_cell, "seconds_to": reached}
