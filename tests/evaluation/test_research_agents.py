"""The planner and the self-play learner in the top-level agents/ folder."""

import math
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

import curling_env as ce

FOLDER = Path(__file__).parents[2] / "agents"


@pytest.fixture(scope="module")
def learner():
    return runpy.run_path(str(FOLDER / "self_play.py"))


def test_the_planner_beats_hard_in_both_openings():
    results = ce.evaluate(FOLDER / "planner.py", "hard", games=30, seed=5)
    assert [cell.opening for cell in results if cell.interval[0] > 0.5] == ["empty", "random"]


def test_the_planner_sees_that_an_open_stone_loses_to_the_last_throw():
    code = runpy.run_path(str(FOLDER / "planner.py"))
    stones = [{"team": "coral", "x": 30, "y": 0}]
    games = ce.GameBatch.of([{"end": 2, "thrown": 7, "stones": stones}])
    assert code["rate"](games, 0) > 0
    (rating,) = code["Planner"]().after_best_reply(games, 0, np.random.default_rng(0))
    assert rating == pytest.approx(math.tanh(-2))  # A loss by one.


def test_a_win_counts_for_its_teams_throws_and_against_the_others(learner):
    # Coral, Mint, Mint again and Coral throw. Coral's last wins, and a new game begins.
    rewards, carry = torch.tensor([0.0, 0, 0, 1]), torch.tensor([-1.0, 1, -1, 0])
    advantages = learner["advantages_of"](rewards, torch.tensor([0.0, 0, 0, 0, 9]), carry)
    decay = learner["LAMBDA"]
    assert advantages.tolist() == pytest.approx([decay**3, -(decay**2), -decay, 1])


def test_brief_self_play_beats_easy_and_is_saved_for_the_command(learner, curling, tmp_path):
    cell = {"against": "easy", "opening": "random", "games": 200}
    untrained = ce.evaluate(learner["train"](0, seed=1), **cell).worst
    learner["main"](["--steps", "2e5", "--out", str(tmp_path / "brief.agent")])
    flags = [part for key, value in cell.items() for part in (f"--{key}", value)]
    report = curling("evaluate", tmp_path / "brief.agent", *flags, "--json").json
    assert report["worst"]["interval"][0] > max(untrained.high, 0.7)
    with pytest.raises(ce.InputError, match="trained for other rules"):
        ce.evaluate(tmp_path / "brief.agent", games=2, game="ice")
