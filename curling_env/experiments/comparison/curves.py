"""The learning curves of a group of seeds: their mean with its interval, and their small file."""

import math
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import pydantic
from pydantic import Field

from curling_env.game.rules import Rules
from curling_env.game.shots import HandSetting
from curling_env.reporting.intervals import Estimate, student_margin
from curling_env.support.fields import Number, Share, Whole
from curling_env.support.files import PathLike, read_json, write_json
from curling_env.support.settings import Settings, check_format
from curling_env.training.runs import Run

CURVES_FORMAT = 1
MAX_CURVES_BYTES = 50_000_000

Clock = Literal["steps", "cpu_seconds"]


class Curve(Settings):
    """One run's evaluations.

    Attributes:
        scores: for each evaluation and each cell, the match score and the ends of its interval.
    """

    seed: Whole
    steps: tuple[Whole, ...] = Field(min_length=1)
    cpu_seconds: tuple[Number, ...]
    scores: tuple[tuple[tuple[Share, Share, Share], ...], ...]

    @pydantic.model_validator(mode="after")
    def _lines_up(self) -> Self:
        if not len(self.steps) == len(self.cpu_seconds) == len(self.scores):
            raise ValueError("steps, cpu_seconds and scores must be equally long")
        if any(list(clock) != sorted(clock) for clock in (self.steps, self.cpu_seconds)):
            raise ValueError("steps and cpu_seconds may not fall")
        return self

    @classmethod
    def of(cls, run: Run) -> Self:
        """A run's curve, rounded to what a plot can show."""
        scores = [[(c.score, c.low, c.high) for c in point.cells] for point in run.points]
        return cls(
            seed=run.config.seed,
            steps=tuple(point.steps for point in run.points),
            cpu_seconds=tuple(round(point.cpu_seconds, 2) for point in run.points),
            scores=np.round(scores, 3).tolist(),
        )


class LearnerCurves(Settings):
    """The curves of runs that differ only in their seeds. A cell is an opponent and an opening."""

    name: str
    rules: Rules
    hand: HandSetting
    cells: tuple[tuple[str, str], ...] = Field(min_length=1)
    seeds: tuple[Curve, ...] = Field(min_length=1)

    @pydantic.model_validator(mode="after")
    def _every_cell_is_scored(self) -> Self:
        if any(len(point) != len(self.cells) for curve in self.seeds for point in curve.scores):
            raise ValueError("each evaluation must have a score for each cell")
        return self

    @classmethod
    def of(cls, name: str, runs: Sequence[Run]) -> Self:
        """The curves of some runs."""
        config = runs[0].config
        cells = tuple((cell.opponent, cell.opening) for cell in runs[0].points[0].cells)
        seeds = tuple(map(Curve.of, runs))
        return cls(name=name, rules=config.rules, hand=config.hand, cells=cells, seeds=seeds)

    def marks(self, clock: Clock) -> tuple[float, ...]:
        """The steps or times of the mean curve: those of the seed that stopped first."""
        return min((getattr(curve, clock) for curve in self.seeds), key=lambda times: times[-1])

    def mean(self, clock: Clock, opponent: str | None = None) -> list[Estimate]:
        """At each mark, the mean over the seeds and over the cells, or one opponent's cells.

        Other seeds are interpolated to the marks. The seeds' margin is added in quadrature to the
        games'. As they play the same games, that is taken to be no smaller than one cell's.
        """
        cells = [i for i, (name, _) in enumerate(self.cells) if opponent in (None, name)]
        marks = self.marks(clock)
        seeds = []
        for curve in self.seeds:
            columns = np.array(curve.scores)[:, cells].mean(axis=1).T
            seeds.append([np.interp(marks, getattr(curve, clock), column) for column in columns])
        estimates = []
        for scores, lows, highs in np.transpose(seeds):
            value = float(scores.mean())
            margin = student_margin(scores)
            below, above = (math.hypot(margin, ends.mean() - value) for ends in (lows, highs))
            estimates.append(Estimate(value, max(value - below, 0.0), min(value + above, 1.0)))
        return estimates


class CurvesFile(Settings):
    """What curves.json holds."""

    format: Whole = CURVES_FORMAT
    learners: tuple[LearnerCurves, ...] = Field(min_length=1)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a curves.json."""
        data = read_json(path, MAX_CURVES_BYTES)
        check_format(data, CURVES_FORMAT, path)
        return cls.parse(data, f"{path}, read as a comparison's curves.json")

    def save(self, path: PathLike) -> None:
        """Write a curves.json."""
        write_json(path, {"format": self.format, **self.changed()}, indent=None)
