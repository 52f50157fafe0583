"""The result of a climb: the cells of an evaluation, and the rating that they give."""

import functools
import math
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from curling_env.evaluation.benchmark import OPENINGS
from curling_env.evaluation.ladder.protocol import LADDER, LADDERS, Ladder
from curling_env.evaluation.ladder.rating import Rating, Scale
from curling_env.evaluation.results import Evaluation
from curling_env.reporting.intervals import Estimate, Tally, crossed_interval
from curling_env.reporting.tables import Table
from curling_env.support.errors import InputError
from curling_env.support.settings import check_format

LADDER_FORMAT = 1


@dataclass(frozen=True)
class RungResult:
    """The agent's games against one rung, from both openings.

    Attributes:
        rating: the rung's own.
        expected: the score that the agent's rating predicts.
        weight: how much the rung counts at that rating, from 0 to 1.
    """

    rating: int
    tally: Tally
    score: Estimate
    expected: float
    weight: float


def _finite(number: float) -> int | None:
    return int(number) if math.isfinite(number) else None


@dataclass(frozen=True, repr=False)
class LadderEvaluation(Evaluation):
    """What `evaluate_ladder` returns: an evaluation against the rungs played, with a `rating`.

    Attributes:
        departures: whatever was not as the protocol has it, in words.
    """

    ladder: Ladder = field(default=LADDER, kw_only=True)
    departures: tuple[str, ...] = field(default=(), kw_only=True)

    @classmethod
    def of(
        cls, cells: Evaluation, ladder: Ladder, departures: tuple[str, ...]
    ) -> "LadderEvaluation":
        """The ladder's result, from an evaluation against its first rungs."""
        plain = (getattr(cells, one.name) for one in fields(Evaluation))
        return cls(*plain, ladder=ladder, departures=departures)

    @property
    def _by_rung(self) -> np.ndarray:
        """(rungs, openings, games) match scores."""
        return self.scores.reshape(-1, len(OPENINGS), self[0].games)

    @functools.cached_property
    def rating(self) -> Rating:
        """The agent's rating and its interval, on the tournament's scale."""
        return Scale(self.ladder).rate(self._by_rung)

    @functools.cached_property
    def rungs(self) -> dict[str, RungResult]:
        """By name, each rung that was played."""
        scale = Scale(self.ladder)
        expected = scale.expected(self.rating.value).tolist()
        weights = scale.weights(self.rating.value).tolist()
        results = {}
        for number, scores in enumerate(self._by_rung):
            rung = self.ladder.rungs[number]
            results[rung.name] = RungResult(
                rating=rung.rating,
                tally=Tally.of(scores - 0.5),
                score=crossed_interval(scores[None]),
                expected=expected[number],
                weight=weights[number],
            )
        return results

    @property
    def skipped(self) -> list[str]:
        """The rungs that were too far above the agent to count, and so were not played."""
        return [rung.name for rung in self.ladder.rungs[len(self.rungs) :]]

    def to_dict(self, times: bool = False) -> dict[str, Any]:
        """The results, ready for JSON: an evaluation's keys, and `ladder`."""
        value, *interval = map(_finite, self.rating)
        rungs = [
            {
                "opponent": name,
                "rating": rung.rating,
                **rung.tally._asdict(),
                "score": rung.score.value,
                "interval": [rung.score.low, rung.score.high],
                "expected": rung.expected,
                "weight": rung.weight,
            }
            for name, rung in self.rungs.items()
        ]
        return super().to_dict(times) | {
            "ladder": {
                "format": LADDER_FORMAT,
                "protocol": self.ladder.name,
                "departures": list(self.departures),
                "rating": value,
                "rating_interval": interval,
                "rungs": rungs,
                "skipped": self.skipped,
            }
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any], source: object = "The results") -> "LadderEvaluation":
        """The results that `to_dict` stored. The rating is worked out again from the games."""
        cells = Evaluation.from_dict(data, source)
        stored = data.get("ladder", {})
        check_format(stored, LADDER_FORMAT, source)
        ladder = LADDERS[cells.rules.game]
        wanted = [(rung.name, opening) for rung in ladder.rungs for opening in OPENINGS]
        played = [(cell.opponent, cell.opening) for cell in cells]
        rungs = max(len(played) // len(OPENINGS), ladder.always)
        whole = played == wanted[: rungs * len(OPENINGS)]
        if stored.get("protocol") == ladder.name and whole:
            results = cls.of(cells, ladder, tuple(stored.get("departures", ())))
            if not Scale(ladder).needs_more(results._by_rung):
                return results
        raise InputError(f"{source}: this is not a whole result of {ladder.name}.")

    @property
    def summary(self) -> str:
        """The rating, under the protocol's name unless the games departed from it."""
        protocol = "not by the protocol" if self.departures else f"on {self.ladder.name}"
        return f"rating {self.rating}, {protocol}"

    @property
    def headline(self) -> str:
        """The rating in words, with any departures from the protocol."""
        if self.departures:
            return f"Rating: {self.rating}, NOT by {self.ladder.name}: {'; '.join(self.departures)}"
        return f"Rating on {self.ladder.name}: {self.rating}"

    def tables(self) -> tuple[Table, ...]:
        """A table with a row a rung, and a line for any rungs that were not played."""
        columns = ["Rung", "Rating", "Wins", "Draws", "Losses", *map(str.title, OPENINGS)]
        columns += ["Score", "95% interval", "Expected", "Weight"]
        rows = [
            (
                name,
                rung.rating,
                *rung.tally,
                *(self[name, opening].score for opening in OPENINGS),
                rung.score.value,
                f"{rung.score.low:.3f} to {rung.score.high:.3f}",
                rung.expected,
                f"{rung.weight:.2f}",
            )
            for name, rung in self.rungs.items()
        ]
        tables = [Table(columns, rows, f"{self.agent['name']}: {self.conditions}")]
        if self.skipped:
            note = f"Not played, as too far above it to count: {', '.join(self.skipped)}"
            tables.append(Table((), [], title=note))
        return tuple(tables)
