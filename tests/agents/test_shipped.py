"""The shipped players are as strong as the leaderboard says."""

import csv
from pathlib import Path

import pytest

import curling_env as ce

LEADERBOARD = Path(__file__).parents[2] / "docs/results/leaderboard.csv"


@pytest.mark.parametrize("name", ["master", "champion", "points", "policy", "ppo"])
def test_each_beats_hard_in_both_openings_as_published(name):
    """The leaderboard has 2,000 games a cell on seed 0. These games are others."""
    (row,) = (
        r for r in csv.DictReader(LEADERBOARD.read_text().splitlines()) if r["Player"] == name
    )
    published = min(float(row["hard, empty"]), float(row["hard, random"]))
    results = ce.evaluate(name, "hard", games=80, seed=5)
    assert [cell.opening for cell in results if cell.interval[0] > 0.5] == ["empty", "random"]
    assert results.worst.low < published < results.worst.high
