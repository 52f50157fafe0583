"""Intervals for a match score, for the worst of several, and over seeds and games together."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

TAIL = 0.025
"""The chance of missing on each side of a 95% interval."""

_UNSEEN_GAMES = 3
"""Surprises allowed for in each cell, so that a run of equal results is not taken for certainty."""

Style = Literal["number", "difference", "signed", "share", "signed share"]
_SPECS = {
    "number": "z.3f",
    "difference": "+z.3f",
    "signed": "+z.2f",
    "share": "z.1%",
    "signed share": "+z.1%",
}


class _Bounded(NamedTuple):
    value: float
    low: float
    high: float


class Estimate(_Bounded):
    """A value and its 95% interval, which unpack as three numbers. NaN means no data.

    It prints as `value [low, high]`, in its `style` or by a format such as `f"{estimate:.1%}"`.
    """

    style: Style = "number"

    def __new__(cls, value: float, low: float, high: float, style: Style = "number") -> Self:
        estimate = super().__new__(cls, value, low, high)
        estimate.style = style
        return estimate

    @classmethod
    def exact(cls, value: float, style: Style = "number") -> Self:
        """A value without any doubt, which prints alone."""
        return cls(value, value, value, style)

    def __format__(self, spec: str) -> str:
        if math.isnan(self.value):
            return "no data"
        value, low, high = (format(number, spec or _SPECS[self.style]) for number in self)
        return value if self.low == self.high else f"{value} [{low}, {high}]"

    def __str__(self) -> str:
        return format(self)


class Tally(NamedTuple):
    """Games won, drawn and lost."""

    wins: int
    draws: int
    losses: int

    @classmethod
    def of(cls, margins: ArrayLike) -> "Tally":
        """Count games by the signs of their margins."""
        signs = np.sign(margins)
        return cls(*(int(np.count_nonzero(signs == sign)) for sign in (1, 0, -1)))

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        """The games of one or more tallies together."""
        return cls(*map(sum, zip(*tallies, strict=True)))

    @property
    def games(self) -> int:
        """How many games there were."""
        return self.wins + self.draws + self.losses

    @property
    def score(self) -> float:
        """The match score: wins and half the draws, over games."""
        return (self.wins + self.draws / 2) / self.games

    @property
    def reversed(self) -> "Tally":
        """The same games as the opponent counts them."""
        return Tally(self.losses, self.draws, self.wins)


@functools.lru_cache(maxsize=4096)
def _least_score(tally: Tally, tail: float) -> float:
    """The `tail` quantile of the score under Dirichlet(wins, draws, losses + 1).

    Without draws this is Clopper and Pearson's exact bound. Normal approximations, Wilson's too,
    miss far too often when only a game or two is dropped, which is where strong players are.
    """
    from scipy import optimize, special

    wins = tally.wins
    draws = tally.draws
    losses = tally.losses + 1
    if not wins and not draws:
        return 0.0
    if not wins:
        return float(special.betaincinv(draws, losses, tail)) / 2
    if not draws:
        return float(special.betaincinv(wins, losses, tail))
    # The share drawn and the share won of the rest are independent: sum over the first.
    z = np.linspace(-6, 6, 401)
    drawn = special.betaincinv(draws, wins + losses, special.ndtr(z))
    weights = np.exp(-z * z / 2)

    def excess(score: float) -> float:
        won = np.clip((score - drawn / 2) / (1 - drawn), 0, 1)
        return float(np.average(special.betainc(wins, losses, won), weights=weights)) - tail

    return float(optimize.brentq(excess, 0, 1, xtol=1e-10))


def score_interval(tally: Tally) -> Estimate:
    """A match score with its 95% interval."""
    return worst_interval([tally])


def share_interval(happened: np.ndarray) -> Estimate:
    """The share of some trials that are true, with Clopper and Pearson's 95% interval."""
    return score_interval(Tally.of(2 * happened - 1))


def worst_interval(tallies: Sequence[Tally]) -> Estimate:
    """The least of several match scores, with a 95% interval for the least of the true scores.

    The lower bound is wrong only if the truly worst cell's own bound is, so it needs no
    allowance. One unlucky cell is enough to spoil the upper bound, so the cells share that tail.
    Neither assumes that the cells are independent.
    """
    return Estimate(
        min(tally.score for tally in tallies),
        min(_least_score(tally, TAIL) for tally in tallies),
        min(1 - _least_score(tally.reversed, TAIL / len(tallies)) for tally in tallies),
    )


def student_quantile(count: int, tail: float = TAIL) -> float:
    """How many standard errors the interval for a mean of `count` values reaches on each side."""
    from scipy import special

    return float(special.stdtrit(count - 1, 1 - tail))


def student_margin(values: np.ndarray, tail: float = TAIL) -> float:
    """Half the width of Student's interval for a mean. A single value adds none."""
    if len(values) == 1:
        return 0.0
    return student_quantile(len(values), tail) * float(values.std(ddof=1) / math.sqrt(len(values)))


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean of independent values with Student's 95% interval, which is endless for one."""
    sample = np.asarray(values, float)
    mean = float(sample.mean())
    half = student_margin(sample) if sample.size > 1 else math.inf
    return Estimate(mean, mean - half, mean + half)


def crossed_interval(
    scores: np.ndarray, baseline: np.ndarray | None = None, tail: float = TAIL
) -> Estimate:
    """The mean of (seeds, cells, games) match scores, less any baseline's in the same games.

    Every seed plays the same games, and games of one number share their draws across the cells.
    So seeds and games are crossed: more seeds do not average out the games' luck, nor more games
    the seeds'. Each source of variance gets Student's t for its own sample size, and the margins
    add in quadrature. With one seed, the interval is for that one agent.
    """
    _, cells, games = scores.shape
    sides = [scores.mean(axis=1)]
    if baseline is not None:
        sides.append(-baseline.mean(axis=1))
    by_game = np.sum([side.mean(axis=0) for side in sides], axis=0)
    value = float(by_game.mean())
    margin = math.inf
    if games > 1:
        variance = float(by_game.var(ddof=1))
        for side in sides:
            seeds = len(side)
            if seeds > 1:
                # The luck that one seed alone had in a game is in the seeds' margin already.
                own_luck = (side - side.mean(axis=0)).var(axis=1, ddof=1).sum() / (seeds - 1)
                variance -= own_luck / seeds
        variance = max(variance, 0) + _UNSEEN_GAMES / (cells * games)
        margins = [student_margin(side.mean(axis=1), tail) for side in sides]
        margin = math.hypot(student_quantile(games, tail) * math.sqrt(variance / games), *margins)
    if baseline is None:
        return Estimate(value, max(value - margin, 0.0), min(value + margin, 1.0))
    return Estimate(value, max(value - margin, -1.0), min(value + margin, 1.0), "difference")


def crossed_worst_interval(scores: np.ndarray) -> Estimate:
    """The least cell of (seeds, cells, games) match scores, with a 95% interval.

    One unlucky cell is enough to spoil the upper bound, so the cells share that tail.
    """
    cells = np.split(scores, scores.shape[1], axis=1)
    values, lows, _ = zip(*map(crossed_interval, cells), strict=True)
    highs = (crossed_interval(cell, tail=TAIL / len(cells)).high for cell in cells)
    return Estimate(min(values), min(lows), min(highs))
