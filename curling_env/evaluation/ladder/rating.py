"""From an agent's scores on the rungs to its rating. No games are played here.

The rating is the least at which the agent's scores, summed over the rungs, are no more than the
tournament's model expects. With equal weights that is the model's likeliest rating. But a rung far
above a rating has no weight at that rating. So a climb can stop below such a rung, and still give
the very rating and interval that playing on would have given, however those games had gone.
"""

import math

import numpy as np

from curling_env.evaluation.ladder.protocol import Ladder
from curling_env.evaluation.tournament.ratings import expected_score
from curling_env.reporting.intervals import Estimate, student_quantile

_BEYOND = 3000
"""How far past the first and the last rung ratings are told apart."""
_UNSEEN_GAMES = 4
"""Surprises allowed for, so that a run of equal results is not taken for certainty."""


class Rating(Estimate):
    """A rating and its 95% interval, in whole points. What the games do not bound is infinite."""

    def __format__(self, spec: str) -> str:
        value, low, high = (format(number, spec or ".0f") for number in self)
        if self.value == math.inf and math.isfinite(self.low):
            return f"above {low}"
        if self.value == -math.inf and math.isfinite(self.high):
            return f"below {high}"
        return f"{value} [{low}, {high}]" if math.isfinite(self.value) else "unknown"


def _covariance(scores: np.ndarray) -> np.ndarray:
    """The covariance of the rungs' mean scores, from (rungs, games) scores.

    Games of one number share their luck, and their first thrower.
    """
    games = scores.shape[1]
    seats = (scores[:, seat::2] for seat in (0, 1))
    luck = np.hstack([part - part.mean(axis=1, keepdims=True) for part in seats])
    return luck @ luck.T / (games * (games - 2))


class Scale:
    """What a ladder expects of each whole rating, and how much each rung then counts."""

    def __init__(self, ladder: Ladder) -> None:
        self.ladder = ladder
        rungs = ladder.rungs
        self._ratings = np.arange(rungs[0].rating - _BEYOND, rungs[-1].rating + _BEYOND)
        self._weights = self.weights(self._ratings)
        self._expected = self.expected(self._ratings)

    def _gaps(self, rating: float | np.ndarray) -> np.ndarray:
        """(rungs, ...) how far some ratings are above each rung's."""
        return -np.subtract.outer([rung.rating for rung in self.ladder.rungs], rating)

    def weights(self, rating: float | np.ndarray) -> np.ndarray:
        """(rungs, ...) how much each rung counts at some ratings, from 0 to 1."""
        near, reach = self.ladder.near, self.ladder.reach
        weights = np.clip((reach + self._gaps(rating)) / (reach - near), 0, 1)
        weights[: self.ladder.always] = 1
        return weights

    def expected(self, rating: float | np.ndarray) -> np.ndarray:
        """(rungs, ...) the match score that the model expects of some ratings against each rung."""
        return expected_score(self._gaps(rating), self.ladder.nu)

    def _least(self, surplus: np.ndarray) -> float:
        """The least rating at which some surplus is used up."""
        if surplus[0] <= 0:
            return -math.inf
        spent = np.flatnonzero(surplus <= 0)
        return float(self._ratings[spent[0]]) if len(spent) else math.inf

    def rate(self, scores: np.ndarray) -> Rating:
        """The rating of (rungs, openings, games) match scores on the first rungs.

        The bounds come from the same sum, less and plus its margin of error. That is taken from
        the games' own spread, so it does not assume that the model fits.
        """
        rungs, openings, games = scores.shape
        weights = self._weights[:rungs]
        by_game = scores.mean(axis=1)
        surplus = (weights * (by_game.mean(axis=1)[:, None] - self._expected[:rungs])).sum(axis=0)
        margin = math.inf
        if games > 2:
            variance = (weights * (_covariance(by_game) @ weights)).sum(axis=0)
            variance += _UNSEEN_GAMES / (openings * games) ** 2
            margin = student_quantile(games - 1) * np.sqrt(variance)
        value, low, high = map(self._least, (surplus, surplus - margin, surplus + margin))
        return Rating(value, min(low, float(self._ratings[-1])), max(high, float(self._ratings[0])))

    def needs_more(self, scores: np.ndarray) -> bool:
        """Whether the next rung would count for any rating in the interval of the scores so far."""
        left = self.ladder.rungs[len(scores) :]
        return bool(left) and self.rate(scores).high > left[0].rating - self.ladder.reach
