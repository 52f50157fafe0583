"""What `progress.json` holds: how far a run has come, and its evaluations."""

from typing import Any, Self

from pydantic import Field

from curling_env.support.fields import Number, Whole
from curling_env.support.settings import Settings

RUN_FORMAT = 1


class CellScore(Settings):
    """A match score in one cell, with the ends of its 95% interval."""

    opponent: str
    opening: str
    games: Whole
    score: Number
    low: Number
    high: Number

    @classmethod
    def of(cls, cell: Any) -> Self:
        """The score in a cell of an `Evaluation`."""
        same = {key: getattr(cell, key) for key in ("opponent", "opening", "games", "score")}
        return cls(**same, low=cell.interval[0], high=cell.interval[1])


class Point(Settings):
    """One evaluation. `cpu_seconds` is this process's time in training, evaluations left out."""

    steps: Whole = Field(ge=0)
    cpu_seconds: Number
    cells: tuple[CellScore, ...] = Field(min_length=1)

    @property
    def worst(self) -> float:
        """The least match score among the cells."""
        return min(cell.score for cell in self.cells)

    @property
    def mean(self) -> float:
        """The mean match score over the cells."""
        return sum(cell.score for cell in self.cells) / len(self.cells)

    def __str__(self) -> str:
        return f"match score {self.mean:.2f}, worst cell {self.worst:.2f}"

    def metrics(self) -> dict[str, float]:
        """The scores by their names in TensorBoard."""
        cells = {f"score/{cell.opponent}, {cell.opening}": cell.score for cell in self.cells}
        return {"score/worst cell": self.worst, **cells}


class Progress(Settings):
    """How far a run has come: the steps at its last checkpoint, and its evaluations."""

    format: Whole = RUN_FORMAT
    steps: Whole = Field(0, ge=0)
    cpu_seconds: Number = 0.0
    points: tuple[Point, ...] = ()

    @property
    def best(self) -> Point:
        """The evaluation with the highest worst cell. Ties go to the mean, then to the later."""
        return max(self.points, key=lambda point: (point.worst, point.mean, point.steps))
