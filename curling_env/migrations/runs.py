"""The files of a run's folder, as earlier releases wrote them."""

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from curling_env.support.settings import check_format

PROGRESS_FORMAT = 2


def _rank(point: Mapping[str, Any]) -> tuple[float, float, int]:
    scores = [cell["score"] for cell in point["cells"]]
    return min(scores), sum(scores) / len(scores), point["steps"]


def upgrade_progress(progress: Any, source: object) -> dict[str, Any]:
    """`progress.json` in today's format.

    Format 1 did not name its best model. That was the one with the highest worst cell.
    """
    if check_format(progress, PROGRESS_FORMAT, source) == PROGRESS_FORMAT:
        return progress
    upgraded = {**progress, "format": PROGRESS_FORMAT}
    with contextlib.suppress(KeyError, TypeError, ValueError):  # Validation will name the damage.
        upgraded["best_steps"] = max(progress["points"], key=_rank)["steps"]
    return upgraded


def upgrade_replay(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays of `replay.npz`. Release 0.1.0 marked no game as cut short."""
    return {"timeouts": np.zeros_like(arrays["dones"]), **arrays}
