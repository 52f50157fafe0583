"""Intervals that resample source games and allow for the number of comparisons."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from curling_env.reporting.intervals import TAIL, Estimate, Style

RESAMPLES = 400
_DRAWN_AT_ONCE = 1_000_000


def _bootstrap_error(statistic: Callable[..., Any], games: int) -> float:
    """The standard error of a function of games' indices, as games are drawn with replacement."""
    from scipy import stats

    if games < 2:
        return math.inf
    result = stats.bootstrap(
        [np.arange(games)],
        statistic,
        n_resamples=RESAMPLES,
        batch=max(1, _DRAWN_AT_ONCE // games),
        method="percentile",
        rng=0,
    )
    return float(result.standard_error)


def mean_of(
    values: np.ndarray,
    comparisons: int,
    style: Style = "signed",
    games: np.ndarray | None = None,
    where: np.ndarray | None = None,
) -> Estimate:
    """A mean, with an interval such that `comparisons` of them all hold with a chance of 95%.

    The error comes from resampling `games`, the source game of each value, or else the values. It
    is multiplied by Student's t at Bonferroni's level. An interval is never narrower than Wilson's
    for an event that was not seen, so a few identical results do not pass for certainty.
    """
    games = np.arange(len(values)) if games is None else games
    if where is not None:
        values, games = values[where], games[where]
    if not len(values):
        return Estimate(math.nan, math.nan, math.nan, style)
    source = np.unique(games, return_inverse=True)[1]
    sums, sizes = np.bincount(source, values), np.bincount(source)
    count = len(sums)

    def mean(drawn: np.ndarray, axis: int) -> np.ndarray:
        return sums.take(drawn).sum(axis) / sizes.take(drawn).sum(axis)

    # A bootstrap's variance is short by a factor of (count - 1) / count.
    error = _bootstrap_error(mean, count) * math.sqrt(count / max(count - 1, 1))
    return _widened(float(sums.sum() / sizes.sum()), error, count, comparisons, style)


def _widened(value: float, error: float, games: int, comparisons: int, style: Style) -> Estimate:
    """A value's interval from its standard error, as one of so many comparisons."""
    from scipy import special

    tail = TAIL / comparisons
    half = -float(special.stdtrit(max(games - 1, 1), tail)) * error
    square = float(special.ndtri(tail)) ** 2
    half = max(half, square / (games + square))
    least, most = {"share": (0, 1), "signed share": (-1, 1)}.get(style, (-math.inf, math.inf))
    value = float(np.clip(value, least, most))  # A share less its luck can stray outside.
    return Estimate(value, float(max(value - half, least)), float(min(value + half, most)), style)


def share_that_gain(
    gains: np.ndarray, margin: float, games: np.ndarray, comparisons: int
) -> Estimate:
    """The share of positions where an arm is truly better by `margin`, from (k, play-outs) gains.

    Luck spreads the positions' means, and would lift many past the margin. So they are first drawn
    in towards their common mean, until only the spread that luck cannot explain is left.
    """
    if not len(gains):
        return Estimate(math.nan, math.nan, math.nan, "share")
    means = gains.mean(axis=1)
    luck = gains.var(axis=1, ddof=1) / gains.shape[1]
    source = np.unique(games, return_inverse=True)[1]
    count = int(source.max()) + 1

    def share(drawn: np.ndarray) -> float:
        """The share among the source games that were drawn, some of them more than once."""
        times = np.bincount(drawn, minlength=count)
        weights = times[source] / times[source].sum()
        centre = weights @ means
        spread = weights @ (means - centre) ** 2
        kept = math.sqrt(max(1 - weights @ luck / spread, 0)) if spread else 0
        return float(weights @ (centre + kept * (means - centre) >= margin))

    error = _bootstrap_error(share, count)
    return _widened(share(np.arange(count)), error, count, comparisons, "share")
