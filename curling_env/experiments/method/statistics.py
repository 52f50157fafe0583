"""Intervals that resample source games and allow for the number of comparisons."""

import math

import numpy as np

from curling_env.evaluation.intervals import TAIL
from curling_env.experiments.blocks import Measured, Style

RESAMPLES = 400
_DRAWN_AT_ONCE = 1_000_000


def _resampled_error(sums: np.ndarray, sizes: np.ndarray) -> float:
    """The spread of the mean when whole games are drawn with replacement."""
    count, rng, means = len(sums), np.random.default_rng(0), []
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
) -> Measured:
    """A mean, with an interval such that `comparisons` of them all hold with a chance of 95%.

    The error comes from resampling `games`, the source game of each value, or else the values. It
    is multiplied by Student's t at Bonferroni's level. An interval is never narrower than Wilson's
    for an event that was not seen, so a few identical results do not pass for certainty.
    """
    from scipy import special

    games = np.arange(len(values)) if games is None else games
    if where is not None:
        values, games = values[where], games[where]
    if not len(values):
        return Measured(math.nan, math.nan, math.nan, style)
    source = np.unique(games, return_inverse=True)[1]
    sums, sizes = np.bincount(source, values), np.bincount(source)
    mean, half, tail = float(sums.sum() / sizes.sum()), math.inf, TAIL / comparisons
    if len(sums) > 1:
        half = -float(special.stdtrit(len(sums) - 1, tail)) * _resampled_error(sums, sizes)
        square = float(special.ndtri(tail)) ** 2
        half = max(half, square / (len(sums) + square))
    least, most = {"share": (0, 1), "signed share": (-1, 1)}.get(style, (-math.inf, math.inf))
    return Measured(mean, float(max(mean - half, least)), float(min(mean + half, most)), style)


def share_that_gain(
    gains: np.ndarray, margin: float, games: np.ndarray, comparisons: int
) -> Measured:
    """The share of positions in which an arm is better by `margin`, from (k, play-outs) gains.

    Luck alone lifts some positions past the margin. So the interval's lower end counts only those
    whose gain is also above zero by two of its own standard errors.
    """
    means = gains.mean(axis=1)
    errors = gains.std(axis=1, ddof=1) / math.sqrt(gains.shape[1])
    seen = mean_of(means >= margin, comparisons, "share", games)
    clear = mean_of((means >= margin) & (means > 2 * errors), comparisons, "share", games)
    return Measured(seen.value, clear.low, seen.high, "share")
