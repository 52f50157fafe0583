"""What `progress.json` holds: how far a run has come, and its evaluations."""

from typing import Any, Self

from pydantic import Field, model_validator

from curling_env.migrations.runs import PROGRESS_FORMAT
from curling_env.support.fields import Number, Whole
from curling_env.support.settings import Settings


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
        low, high = cell.interval
        return cls(
            opponent=cell.opponent,
            opening=cell.opening,
            games=cell.games,
            score=cell.score,
            low=low,
            high=high,
        )


class Point(Settings):
    """One evaluation. `cpu_seconds` is the time spent in training, the workers' included."""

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
    """How far a run has come.

    Attributes:
        steps, cpu_seconds: at its last checkpoint.
        points: its evaluations.
        best_steps: those of the earlier evaluation whose model beat the latest, if one did.
    """

    format: Whole = PROGRESS_FORMAT
    steps: Whole = Field(0, ge=0)
    cpu_seconds: Number = 0.0
    points: tuple[Point, ...] = ()
    best_steps: Whole | None = None

    @model_validator(mode="after")
    def _best_was_evaluated(self) -> Self:
        if self.best_steps not in (None, *(point.steps for point in self.points)):
            raise ValueError(f"best_steps is {self.best_steps}, but no evaluation has those steps")
        return self

    @property
    def best(self) -> Point:
        """The evaluation of the model by which the run plays."""
        chosen = (point for point in self.points if point.steps == self.best_steps)
        return next(chosen, self.points[-1])

    @property
    def challenger(self) -> Point | None:
        """The earlier evaluation with the highest worst cell, unless the latest's is higher.

        Ties go to the mean, and then to the later.
        """
        *earlier, latest = self.points
        rivals = [point for point in earlier if point.worst >= latest.worst]
        return max(rivals, key=lambda point: (point.worst, point.mean, point.steps), default=None)
