"""Both seats in one batch."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import curling_env as ce
from tests.envs.tools import AWAY, DRAW, SELF_PLAY, actions, make, position, same


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_has_no_complaint():
    check_env(make(SELF_PLAY), skip_render_check=True)


@pytest.mark.parametrize("rules", [{}, {"stones_per_team": 2, "ends": 3, "hog_rule": True}])
def test_a_step_is_one_throw_by_the_next_team_seen_from_its_side(rules):
    envs = gym.make_vec(SELF_PLAY, 70, hand="easy", rules=rules, autoreset_mode="disabled")
    observations, info = envs.reset(seed=0)
    states, twice_running = envs.states, 0
    assert {state.first for state in states} == {"coral", "mint"}
    for step in actions(2 * envs.rules.stones_per_team * envs.rules.ends, 70):
        same(observations, [ce.observe(state) for state in states])
        same(info["team"], [state.to_throw.number for state in states])
        threw, before = info["team"], states
        observations, rewards, finished, _, info = envs.step(step)
        states = [
            s.play(ce.Shot(*shot)) for s, shot in zip(states, info["delivered_shot"], strict=True)
        ]
        points = [
            b.score.lead("coral") - a.score.lead("coral")
            for a, b in zip(before, states, strict=True)
        ]
        same(info["rewards"], [[float(p), float(-p)] for p in points])
        same(rewards, info["rewards"][np.arange(70), threw])
        twice_running += (info["team"] == threw)[~finished].sum()
    assert finished.all()
    assert twice_running > 10
    same(info["score"], [[state.score.coral, state.score.mint] for state in states])
    same(
        info["is_success"],
        [s.winner == ("coral", "mint")[t] for s, t in zip(states, threw, strict=True)],
    )


def test_the_last_rewards_are_not_lost_when_a_game_restarts_in_the_same_step():
    options = {"rules": {"stones_per_team": 1, "ends": 1}, "reward": "win", "first": "mint"}
    envs = gym.make_vec(SELF_PLAY, 2, autoreset_mode="same_step", **options)
    envs.reset(seed=0)
    envs.step([DRAW, AWAY])
    _, rewards, finished, _, info = envs.step([AWAY, DRAW])
    assert (rewards.tolist(), finished.tolist()) == ([-1, 1], [True, True])
    assert info["rewards"].tolist() == info["final_info"]["rewards"].tolist() == [[-1, 1], [1, -1]]
    assert (info["team"].tolist(), info["final_info"]["team"].tolist()) == ([1, 1], [1, 0])


def test_either_team_may_have_the_last_throw_of_a_position():
    env = make(SELF_PLAY)
    assert env.reset(options={"position": position(end=2, thrown=7)})[1]["team"] == 1
    assert env.step(DRAW)[1:3] == (1, True)


def test_a_mirror_changes_no_teams_result():
    plain = gym.make_vec(SELF_PLAY, 8)
    mirrored = ce.wrappers.Mirror(gym.make_vec(SELF_PLAY, 8), "always")
    same(plain.reset(seed=0)[1], mirrored.reset(seed=0)[1])
    for step in actions(16, 8):
        same(plain.step(step)[4]["rewards"], mirrored.step(step)[4]["rewards"])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"opponent": "hard"}, "Self-play has no 'opponent'"),
        ({"task": "draw"}, "Self-play has no 'task'"),
        ({"first": "agent"}, "coral, mint, random"),
    ],
)
def test_what_needs_an_opponent_is_refused(options, reason):
    with pytest.raises(ValueError, match=reason):
        gym.make_vec(SELF_PLAY, 2, **options)
