"""The shipped players are as strong as the leaderboard says."""

import pytest

import curling_env as ce

# The published worst cells, each of 2,000 games on seed 0. These games are others.
PUBLISHED = {"champion": 0.977, "points": 0.919, "policy": 0.811, "ppo": 0.727}


@pytest.mark.parametrize(("name", "published"), PUBLISHED.items())
def test_each_beats_hard_in_both_openings_as_published(name, published):
    results = ce.evaluate(name, "hard", games=80, seed=5)
    assert [cell.opening for cell in results if cell.interval[0] > 0.5] == ["empty", "random"]
    assert results.worst.low < published < results.worst.high
