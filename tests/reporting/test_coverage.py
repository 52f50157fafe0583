"""Intervals over seeds and games, on simulated learners whose true scores are known."""

import numpy as np
import pytest
from scipy import stats

from curling_env.reporting.intervals import crossed_interval, crossed_worst_interval

REPEATS, CELLS, DRAWN = 400, 6, 0.3


def learner(rng, luck, seeds, skill, seed_spread):
    """(seeds, cells, games) scores, from a seed's skill, the games' shared luck and its own."""
    lead = skill + seed_spread * rng.normal(size=(seeds, 1, 1)) + luck
    lead = lead + 0.7 * rng.normal(size=lead.shape)
    return (lead > DRAWN) / 2 + (lead > -DRAWN) / 2


def shared_luck(rng, games):
    return 0.5 * rng.normal(size=games) + 0.5 * rng.normal(size=(CELLS, games))


def truth(skill, seed_spread):
    spread = np.sqrt(seed_spread**2 + 0.5**2 + 0.5**2 + 0.7**2)
    return stats.norm.cdf([(skill - DRAWN) / spread, (skill + DRAWN) / spread]).mean()


def coverage(estimates, value):
    _, low, high = np.transpose(estimates)
    return np.mean((low <= value) & (value <= high))


@pytest.mark.parametrize(
    ("seeds", "games", "skill", "seed_spread"),
    [
        (3, 40, -1.4, 0.0),  # Seeds alike, and few games.
        (2, 400, 0.0, 0.3),
        (5, 1000, 0.5, 0.3),  # The seeds are nearly all of the doubt.
        (20, 40, 0.0, 0.05),  # The games are.
        (1, 200, 2.5, 0.0),  # Hardly a game is dropped.
        (1, 400, 0.0, 0.0),
    ],
)
def test_the_intervals_cover_the_truth(seeds, games, skill, seed_spread):
    rng, found = np.random.default_rng(0), []
    for _ in range(REPEATS):
        luck = shared_luck(rng, games)
        ours, theirs = (learner(rng, luck, seeds, s, seed_spread) for s in (skill, skill - 0.3))
        mean, cell = crossed_interval(ours), crossed_interval(ours[:, :1])
        found.append([mean, cell, crossed_worst_interval(ours), crossed_interval(ours, theirs)])
    true = truth(skill, seed_spread)
    truths = [true, true, true, true - truth(skill - 0.3, seed_spread)]
    kinds = zip(np.swapaxes(found, 0, 1), truths, strict=True)
    covered = [coverage(*kind) for kind in kinds]
    assert min(covered) >= 0.93  # Two standard errors below 0.95.


@pytest.mark.parametrize(("seeds", "games", "seed_spread"), [(10, 1000, 0.3), (20, 300, 0.0)])
def test_the_intervals_are_not_much_wider_than_they_must_be(seeds, games, seed_spread):
    rng = np.random.default_rng(1)
    samples = (learner(rng, shared_luck(rng, games), seeds, 0, seed_spread) for _ in range(200))
    values, low, high = np.transpose([crossed_interval(scores) for scores in samples])
    assert np.mean(high - low) < 1.3 * 2 * 1.96 * values.std()


def test_resampling_the_seeds_alone_would_not_do():
    rng, bounds = np.random.default_rng(2), []
    for _ in range(REPEATS):
        seeds = learner(rng, shared_luck(rng, 40), 3, -1.4, 0).mean(axis=(1, 2))
        means = rng.choice(seeds, (200, 3)).mean(axis=1)
        bounds.append((seeds.mean(), *np.quantile(means, [0.025, 0.975])))
    covered = coverage(bounds, truth(-1.4, 0))
    assert covered < 0.6
