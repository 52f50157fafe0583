"""The control: a free choice includes every arm's shots, so no arm should beat it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from curling_env.experiments.blocks import Block, DataTable
from curling_env.experiments.method.trials import Measure, TrialResult
from curling_env.reporting.intervals import Estimate

GAIN = "Gain over a free choice"


class Compared(NamedTuple):
    """A comparison for the control to check.

    Attributes:
        columns: the words that start each of its rows in the control's table.
        where: (k,) which of its positions count, if not all.
    """

    columns: Mapping[str, str]
    result: TrialResult
    measure: Measure = "points"
    where: np.ndarray | None = None


@dataclass(frozen=True)
class Control:
    """Each restricted arm's gain over a free choice.

    Attributes:
        name: of its table.
        checks: the words that start a row, the arm, and the gain.
        meaning: what follows if an arm does beat a free choice.
    """

    name: str
    checks: Sequence[tuple[Mapping[str, str], str, Estimate]]
    meaning: str = (
        "So the shots there were not chosen well enough, and that comparison should not be trusted."
    )

    @classmethod
    def of(cls, name: str, comparisons: Sequence[Compared]) -> "Control":
        """The control of some comparisons, with intervals that hold together."""
        count = sum(len(one.result.trial.restricted) for one in comparisons)
        checks = []
        for columns, result, measure, where in comparisons:
            for arm in result.trial.restricted:
                gain = result.gain(arm, result.trial.free, count, measure, where)
                checks.append((columns, arm, gain))
        return cls(name, checks)

    @property
    def flags(self) -> list[str]:
        """A warning for each arm that beats a free choice beyond its interval."""
        return [
            f"“{arm}” beats a free choice by {gain} ({', '.join(columns.values())}). {self.meaning}"
            for columns, arm, gain in self.checks
            if gain.low > 0
        ]

    @property
    def blocks(self) -> list[Block]:
        """For a report: how many checks fail, and the table of them all."""
        rows: list[dict[str, Any]] = []
        for columns, arm, gain in self.checks:
            if not np.isnan(gain.value):
                flag = "beats a free choice" if gain.low > 0 else ""
                rows.append({**columns, "Arm": arm, "Flag": flag, GAIN: gain})
        if not rows:
            return []
        return [
            "Control: a free choice may play any shot, so no restricted arm should beat it beyond "
            f"its interval. Checks that fail: {len(self.flags)} of {len(rows)}.",
            DataTable(self.name, "Each arm against a free choice", rows, folded=not self.flags),
        ]
