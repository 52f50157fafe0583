"""Bradley-Terry ratings with Davidson's treatment of draws.

Between strengths a and b, a win, a draw and a loss have chances in the proportion
exp((a - b) / 2) : nu : exp((b - a) / 2), with one nu for the whole tournament.
"""

import math
from collections.abc import Mapping

import numpy as np

from curling_env.evaluation.intervals import TAIL, Estimate, Tally

ANCHOR_RATING = 1500.0
POINTS = 400 / math.log(10)
"""For each unit of strength, so that 400 points are ten wins for every loss."""

PRIOR_GAMES = 0.5
"""Each entry is given this many wins, draws and losses, spread over its opponents. Without them,
an unbeaten entry would have no finite rating."""
RESAMPLES = 1000


class _Model:
    """The parameters are each entry's strength and then log nu. `counts` is (pairs, 3)."""

    def __init__(self, size: int, anchor: int) -> None:
        self.first, self.second = np.triu_indices(size, 1)
        self.size = size
        self.free = np.arange(size + 1) != anchor

    def log_chances(self, parameters: np.ndarray) -> np.ndarray:
        half = (parameters[self.first] - parameters[self.second]) / 2
        logits = np.stack([half, np.full_like(half, parameters[-1]), -half], axis=1)
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def _by_entry(self, values: np.ndarray) -> np.ndarray:
        """Sum something that counts for each pair's first entry and against its second."""
        credit, debit = (np.bincount(side, values, self.size) for side in (self.first, self.second))
        return credit - debit

    def newton_step(self, parameters: np.ndarray, counts: np.ndarray) -> np.ndarray:
        chances, games = np.exp(self.log_chances(parameters)), counts.sum(axis=1)
        win, draw, loss = chances.T
        more_wins, more_draws, more_losses = (counts - games[:, None] * chances).T
        gradient = np.append(self._by_entry((more_wins - more_losses) / 2), more_draws.sum())
        information = np.zeros((self.size + 1, self.size + 1))
        information[self.first, self.second] = -games * (draw * (win + loss) / 4 + win * loss)
        information += information.T
        information -= np.diag(information.sum(axis=1))
        information[-1, :-1] = information[:-1, -1] = self._by_entry(
            games * draw * (loss - win) / 2
        )
        information[-1, -1] = np.sum(games * draw * (win + loss))
        step = np.zeros_like(parameters)
        curvature = information[self.free][:, self.free] + 1e-9 * np.eye(self.size)
        step[self.free] = np.linalg.solve(curvature, gradient[self.free])
        return step

    def fit(self, counts: np.ndarray, parameters: np.ndarray) -> np.ndarray:
        """The likeliest parameters, from a guess. The log-likelihood is concave."""
        best = np.vdot(counts, self.log_chances(parameters))
        for _ in range(200):
            step = self.newton_step(parameters, counts)
            step /= max(1.0, np.abs(step).max() / 4)
            while np.abs(step).max() > 1e-5:
                likelihood = np.vdot(counts, self.log_chances(parameters + step))
                if likelihood > best:
                    break
                step /= 2
            else:
                break
            parameters, best = parameters + step, likelihood
        return parameters


def fit_ratings(
    size: int, tallies: Mapping[tuple[int, int], Tally], anchor: int, resamples: int = RESAMPLES
) -> list[Estimate]:
    """Each of `size` entries' rating, given the games of each pair (i, j), i < j, as i counts them.

    The intervals come from a Bayesian bootstrap of each pair's games. So they do not assume that
    the model fits, and they have a width even where every game went one way.
    """
    model = _Model(size, anchor)
    pairs = zip(model.first.tolist(), model.second.tolist(), strict=True)
    counts = np.array([tallies.get(pair, (0, 0, 0)) for pair in pairs]) + PRIOR_GAMES / (size - 1)
    fitted = model.fit(counts, np.zeros(size + 1))
    rng = np.random.default_rng(0)  # The same games always give the same intervals.
    refits = [model.fit(rng.gamma(counts), fitted) for _ in range(resamples)]
    columns = np.vstack([fitted, np.quantile(refits, [TAIL, 1 - TAIL], axis=0)])[:, :size]
    return [Estimate(*row) for row in (ANCHOR_RATING + POINTS * columns.T).tolist()]
