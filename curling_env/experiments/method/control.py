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
    """A comparison, or the part of it `where` true, and the words that start its rows."""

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
        arms = [(one, arm) for one in comparisons for arm in one.result.trial.restricted]
        return cls(
            name,
            [
                (columns, arm, result.gain(arm, result.trial.free, len(arms), measure, where))
                for (columns, result, measure, where), arm in arms
            ],
        )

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
        """Its result in a sentence, and its table."""
        rows: list[dict[str, Any]] = [
            {**columns, "Arm": arm, "Flag": "beats a free choice" * (gain.low > 0), GAIN: gain}
            for columns, arm, gain in self.checks
            if not np.isnan(gain.value)
        ]
        if not rows:
            return []
        return [
            "Control: a free choice may play any shot, so no restricted arm should beat it beyond "
            f"its interval. Checks that fail: {len(self.flags)} of {len(rows)}.",
            DataTable(self.name, "Each arm against a free choice", rows, folded=not self.flags),
        ]
