"""The programs in docs/how-to/recipes.md, run as they are printed but for their sizes."""

import re
from pathlib import Path

import numpy as np
import pytest

PAGE = (Path(__file__).parents[1] / "docs/how-to/recipes.md").read_text("utf-8")


def run(heading, smaller):
    code = re.search(rf"^## {heading}$.*?```python\n(.*?)```", PAGE, re.S | re.M)[1]
    for size, less in smaller.items():
        assert size in code
        code = code.replace(size, less)
    exec(code, names := {})
    return names


def test_planning_finds_the_hit():
    names = run("Planning", {", 200": ", 20"})
    angles, scores = names["angles"], names["scores"]
    hits = abs(angles - np.arctan2(20, 420)) < 0.03
    assert scores[hits].mean() > scores[angles < -0.03].mean() + 0.1
    assert hits[names["values"].argmax()]


def test_both_seats_plays_whole_games_whose_points_sum_to_zero():
    names = run("Both seats", {"= 1000,": "= 200,"})
    leads = names["envs"].unwrapped.games.lead
    assert names["terminated"].all() and leads.mean() > 0
    np.testing.assert_array_equal(names["totals"], np.stack([leads, -leads], axis=1))


def test_changing_conditions_ends_against_hard_and_measures_each_ice():
    names = run("Changing conditions", {"100_000": "4096", "games=1000": "games=50"})
    actions = np.zeros((256, 3), int)
    infos = [info for _ in range(8) for info in names["venv"].step(actions)[3] if "score" in info]
    assert {info["opponent"] for info in infos} == {"hard"}
    assert np.ptp([info["deceleration"] for info in infos]) == pytest.approx(40, abs=2)
    assert list(names["results"]) == [210, 190, 170]
    assert len(set(names["results"].values())) > 1


def test_a_clone_of_a_few_games_beats_easy():
    less = {"10_000": "150", "6000": "300", "batched=True))": "batched=True), 'easy', games=100)"}
    results = run("Data sets", less)["results"]
    assert results.worst.low > 0.5
