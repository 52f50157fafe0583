"""The single-throw tasks."""

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from tests.envs.tools import AWAY, DRAW, SHOT, make, position

SHEET = ce.Physics()


def throw(task, shot, start=None, **options):
    env = make(SHOT, task=task, **options)
    env.reset(seed=0, options={"position": start})
    action = ce.action_for(ce.Shot(*shot)) if isinstance(shot, tuple) else shot
    _, reward, terminated, _, info = env.step(action)
    assert terminated
    assert "opponent_shot" not in info
    return reward, info["is_success"]


def test_a_draw_is_paid_by_its_distance_from_the_button():
    assert throw("draw", DRAW) == (pytest.approx(1, abs=0.005), True)
    assert throw("draw", SHEET.aim_at(0, 46)) == (pytest.approx(0.6), False)
    assert throw("draw", SHEET.aim_at(0, -120)) == throw("draw", AWAY) == (0, False)


def test_a_guard_must_stop_on_the_line_short_of_the_house():
    start = position(("coral", 42.0, 0.0), thrown=2)
    assert throw("guard", SHEET.aim_at(26, -160), start) == (pytest.approx(1), True)
    reward, success = throw("guard", SHEET.aim_at(-20, -160), start)
    assert (reward, success) == (pytest.approx(0.6, abs=0.01), False)
    for spot in ((36, -60), (13.5, -285), (-130, 10)):
        assert throw("guard", SHEET.aim_at(*spot), start) == (0, False)


def test_a_takeout_pays_more_if_the_thrown_stone_stays():
    start = position(("mint", 0.0, 0.0), first="mint")
    assert throw("take-out", (0.0, 0.95), start) == (1, True)
    assert throw("takeout", (0.045, 1.0), start) == (0.5, True)
    assert throw("takeout", (0.0, 0.66), start) == throw("takeout", AWAY, start) == (0, False)


def test_a_raise_is_paid_for_the_raised_stone():
    start = position(("coral", 0.0, -160.0), thrown=2)
    # It needs sqrt(380 * 160), which is 94% of the thrown stone's speed after 234 units.
    weight = (np.sqrt(380 * 160 / 0.94**2 + 380 * 234) - 120) / 420
    assert throw("raise", (0.0, weight), start) == (pytest.approx(1, abs=1e-4), True)
    assert throw("raise", SHEET.aim_at(60, 0), start) == (0, False)


def test_the_hammer_is_paid_the_ends_points():
    start = position(("mint", 60.0, 0.0), ("mint", -70.0, 0.0), first="mint", thrown=7)
    assert throw("hammer", DRAW, start) == (1, True)
    assert throw("hammer", AWAY, start) == (-2, False)


@pytest.mark.parametrize("task", ["guard", "takeout", "raise", "hammer"])
@pytest.mark.parametrize("each", [2, 4])
def test_positions_are_legal_varied_and_corals_to_throw(task, each):
    envs = gym.make_vec(SHOT, 60, task=task, rules={"stones_per_team": each})
    observations, _ = envs.reset(seed=0)
    assert len(np.unique(observations, axis=0)) > 55
    for state in envs.states:
        assert ce.GameState.from_dict(state.to_dict()) == state
        assert state.to_throw == "coral"
        if task == "hammer":
            assert state.thrown == 2 * each - 1
        else:
            (stone,) = state.stones
            assert (stone.team == "mint") == (task == "takeout")
            assert (stone.distance > 115) == (task == "raise")


@pytest.mark.parametrize("task", ["guard", "takeout", "raise"])
def test_every_position_can_be_solved(task):
    envs = gym.make_vec(SHOT, 40, task=task, autoreset_mode="disabled")
    solved = np.zeros(40, bool)
    for weight in np.linspace(-0.7, 1, 30):
        observations, _ = envs.reset(seed=0)
        bearing = observations[:, 28 if task == "takeout" else 4]
        for aside in np.linspace(-0.08, 0.08, 33):
            envs.reset(seed=0)
            solved |= envs.step(np.stack([bearing + aside, 0 * bearing + weight], 1))[4][
                "is_success"
            ]
    assert solved.all()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"task": "freeze"}, "Unknown task"),
        ({"task": "raise", "opening": "empty", "rules": {"stones_per_team": 1}}, "two stones"),
        ({"reward": "win"}, "whole games"),
        ({"task": "hammer", "positions": [position()]}, "one stone left"),
        ({"task": "takeout", "positions": [position()]}, "must be Mint's"),
        ({"positions": [position(first="mint")]}, "Mint is to throw"),
    ],
)
def test_a_task_that_cannot_be_set_is_refused(options, reason):
    with pytest.raises(ValueError, match=reason):
        make(SHOT, **options)


def test_one_stone_a_team_is_enough_for_a_draw():
    assert throw("draw", DRAW, rules={"stones_per_team": 1})[1]
