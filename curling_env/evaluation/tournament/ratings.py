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
"""Rating points for each unit of strength, so that 400 are ten wins for every loss."""

PRIOR_GAMES = 0.5
"""Each entry is given this many wins, draws and losses, spread over its opponents. Without them,
an unbeaten entry would have no finite rating."""
RESAMPLES = 1000
_BATCH_CELLS = 20_000
"""Resamples are fitted in batches of about this many pairs, which bounds the memory."""
_MAX_BATCH = 200


def _fit(counts: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """The likeliest parameters of k tournaments, fitted together to save a call for each.

    Args:
        counts: (k, pairs, 3) the wins, draws and losses of the first of each pair of n entries.
        guess: (n + 1,) each entry's strength, and then log nu.

    Returns:
        (k, n + 1) parameters. Only the differences between strengths have a meaning.
    """
    from scipy import optimize, sparse, special

    tournaments = len(counts)
    size = len(guess) - 1
    first, second = np.triu_indices(size, 1)
    parameter = sparse.eye_array(size + 1, format="csr")
    half_gap = (parameter[first] - parameter[second]) / 2
    log_nu = parameter[np.full(len(first), size)]
    to_logits = sparse.vstack([half_gap, log_nu, -half_gap])
    from_logits = to_logits.T.tocsr()
    outcomes = np.ascontiguousarray(counts.T)  # (3, pairs, k)
    games = outcomes.sum(axis=0)

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logits = to_logits @ flat.reshape(size + 1, tournaments)
        log_chances = special.log_softmax(logits.reshape(outcomes.shape), axis=0)
        excess = games * np.exp(log_chances) - outcomes
        gradient = from_logits @ excess.reshape(logits.shape)
        return -(outcomes * log_chances).sum(), gradient.ravel()

    found = optimize.minimize(
        loss_and_gradient,
        np.repeat(guess, tournaments),
        jac=True,
        method="TNC",  # L-BFGS-B takes many more steps here, and stalls in a busy machine's BLAS.
        options={"ftol": 0, "xtol": 1e-6, "gtol": 0, "maxfun": 100_000},
    )
    return found.x.reshape(size + 1, tournaments).T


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
    batch = min(_MAX_BATCH, max(1, _BATCH_CELLS // size**2))
    refits = [
        _fit(rng.gamma(counts, size=(min(batch, resamples - done), *counts.shape)), fitted)
        for done in range(0, resamples, batch)
    ]
    strengths = np.vstack([fitted, *refits])[:, :size]
    ratings = ANCHOR_RATING + POINTS * (strengths - strengths[:, [anchor]])
    bounds = np.quantile(ratings[1:], [TAIL, 1 - TAIL], axis=0)
    return [Estimate(*row) for row in np.column_stack([ratings[0], *bounds]).tolist()]
