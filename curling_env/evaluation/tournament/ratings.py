"""Bradley-Terry ratings with Davidson's treatment of draws.

Between strengths a and b, a win, a draw and a loss have chances in the proportion
exp((a - b) / 2) : nu : exp((b - a) / 2), with one nu for the whole tournament.
"""

import itertools
import math
from collections.abc import Mapping

import numpy as np

from curling_env.reporting.intervals import TAIL, Estimate, Tally

ANCHOR_RATING = 1500.0
POINTS = 400 / math.log(10)
"""For each unit of strength, so that 400 points are ten wins for every loss."""

PRIOR_GAMES = 0.5
"""Each entry is given this many wins, draws and losses, spread over its opponents. Without them,
an unbeaten entry would have no finite rating."""
RESAMPLES = 1000
_BATCH_CELLS = 20_000


def _log_chances(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of a win and of a draw, as (k, n, n), from (k, n + 1): each strength, and then log nu."""
    half = (parameters[:, :-1, None] - parameters[:, None, :-1]) / 2
    level = parameters[:, -1, None, None]
    total = np.log(2 * np.cosh(half) + np.exp(level))
    return half - total, level - total


def _log_likelihood(parameters: np.ndarray, wins: np.ndarray, draws: np.ndarray) -> np.ndarray:
    win, draw = _log_chances(parameters)
    return (wins * win + draws * draw / 2).sum(axis=(1, 2))


def _newton_step(parameters: np.ndarray, wins: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Towards the likeliest parameters, leaving the first entry's strength as it is."""
    win, draw = map(np.exp, _log_chances(parameters))
    loss, losses = win.swapaxes(1, 2), wins.swapaxes(1, 2)
    games, size = wins + draws + losses, wins.shape[1]
    gradient = np.column_stack(
        [
            (wins - losses - games * (win - loss)).sum(axis=2) / 2,
            (draws - games * draw).sum(axis=(1, 2)) / 2,
        ]
    )
    shared = games * (draw * (win + loss) / 4 + win * loss)
    information = np.empty((len(wins), size + 1, size + 1))
    information[:, :-1, :-1] = np.eye(size) * shared.sum(axis=2, keepdims=True) - shared
    information[:, -1, :-1] = information[:, :-1, -1] = (games * draw * (loss - win)).sum(
        axis=2
    ) / 2
    information[:, -1, -1] = (games * draw * (win + loss)).sum(axis=(1, 2)) / 2
    step = np.linalg.solve(information[:, 1:, 1:] + 1e-9 * np.eye(size), gradient[:, 1:, None])
    return np.pad(step[:, :, 0], ((0, 0), (1, 0)))


def _fit(counts: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """The likeliest (k, n + 1) parameters for k tournaments' (k, pairs, 3) games."""
    size = len(guess) - 1
    first, second = np.triu_indices(size, 1)
    wins, draws = np.zeros((2, len(counts), size, size))
    wins[:, first, second], wins[:, second, first] = counts[:, :, 0], counts[:, :, 2]
    draws[:, first, second] = draws[:, second, first] = counts[:, :, 1]
    parameters = np.tile(guess, (len(counts), 1))
    best = _log_likelihood(parameters, wins, draws)
    # The log-likelihood is concave, so shortening any step that does not raise it is enough.
    reach, going = np.full(len(counts), 4.0), np.arange(len(counts))
    while len(going):
        step = _newton_step(parameters[going], wins[going], draws[going])
        length = np.abs(step).max(axis=1) + 1e-12
        taken = np.minimum(length, reach[going])
        moved = parameters[going] + step * (taken / length)[:, None]
        likelihood = _log_likelihood(moved, wins[going], draws[going])
        better = likelihood > best[going]
        parameters[going[better]], best[going[better]] = moved[better], likelihood[better]
        reach[going] = np.where(better, 4.0, taken / 2)
        going = going[taken > 1e-4]
    return parameters


def _counts(size: int, tallies: Mapping[tuple[int, int], Tally]) -> np.ndarray:
    """(pairs, 3) each pair's games, with its share of the prior ones."""
    pairs = itertools.combinations(range(size), 2)
    return np.array([tallies.get(pair, (0, 0, 0)) for pair in pairs]) + PRIOR_GAMES / (size - 1)


def fit_nu(size: int, tallies: Mapping[tuple[int, int], Tally]) -> float:
    """The nu that goes with `fit_ratings`: between equals, the draws for each win of one side."""
    (fitted,) = _fit(_counts(size, tallies)[None], np.zeros(size + 1))
    return math.exp(fitted[-1])


def expected_score(gap: np.ndarray, nu: float) -> np.ndarray:
    """The match score of a player that is rated `gap` points above its opponent."""
    half = gap / POINTS / 2
    return 0.5 + np.tanh(half) / (2 + nu / np.cosh(half))


def fit_ratings(
    size: int, tallies: Mapping[tuple[int, int], Tally], anchor: int, resamples: int = RESAMPLES
) -> list[Estimate]:
    """Each of `size` entries' rating, given the games of each pair (i, j), i < j, as i counts them.

    The intervals come from a Bayesian bootstrap of each pair's games. So they do not assume that
    the model fits, and they have a width even where every game went one way.
    """
    counts = _counts(size, tallies)
    (fitted,) = _fit(counts[None], np.zeros(size + 1))
    rng = np.random.default_rng(0)  # The same games always give the same intervals.
    batch = max(1, _BATCH_CELLS // size**2)
    refits = [
        _fit(rng.gamma(counts, size=(min(batch, resamples - done), *counts.shape)), fitted)
        for done in range(0, resamples, batch)
    ]
    strengths = np.vstack([fitted, *refits])[:, :size]
    ratings = ANCHOR_RATING + POINTS * (strengths - strengths[:, [anchor]])
    bounds = np.quantile(ratings[1:], [TAIL, 1 - TAIL], axis=0)
    return [Estimate(*row) for row in np.column_stack([ratings[0], *bounds]).tolist()]
