"""Intervals that resample source games and allow for the number of comparisons."""

import math

import numpy as np

from curling_env.reporting.intervals import TAIL, Estimate, Style

RESAMPLES = 400
_DRAWN_AT_ONCE = 1_000_000


def _resampled_error(sums: np.ndarray, sizes: np.ndarray) -> float:
    """The spread of the mean when whole games are drawn with replacement."""
    count = len(sums)
    rng = np.random.default_rng(0)
    means = []
    step = max(1, _DRAWN_AT_ONCE // count)
    for done in range(0, RESAMPLES, step):
        drawn = rng.integers(count, size=(min(step, RESAMPLES - done), count), dtype=np.int32)
        totals = sizes.sum() if sizes.min() == sizes.max() else sizes.take(drawn).sum(axis=1)
        means.append(sums.take(drawn).sum(axis=1) / totals)
    return float(np.concatenate(means).std(ddof=1) * math.sqrt(count / (count - 1)))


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
    error = _resampled_error(sums, sizes) if len(sums) > 1 else math.inf
    return _widened(float(sums.sum() / sizes.sum()), error, len(sums), comparisons, style)


def _widened(value: float, error: float, games: int, comparisons: int, style: Style) -> Estimate:
    """A value's interval from its standard error, as one of so many comparisons."""
    from scipy import special

    tail = TAIL / comparisons
    half = -float(special.stdtrit(max(games - 1, 1), tail)) * error
    square = float(special.ndtri(tail)) ** 2
    half = max(half, square / (games + square))
    least, most = {"share": (0, 1), "signed share": (-1, 1)}.get(style, (-math.inf, math.inf))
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
    rng = np.random.default_rng(0)

    def share(times: np.ndarray) -> float:
        """The share when each source game is counted so many times."""
        weights = times[source] / times[source].sum()
        centre = weights @ means
        spread = weights @ (means - centre) ** 2
        kept = math.sqrt(max(1 - weights @ luck / spread, 0)) if spread else 0
        return float(weights @ (centre + kept * (means - centre) >= margin))

    again = [
        share(np.bincount(rng.integers(count, size=count), minlength=count))
        for _ in range(RESAMPLES)
    ]
    error = float(np.std(again, ddof=1)) if count > 1 else math.inf
    return _widened(share(np.ones(count)), error, count, comparisons, "share")
