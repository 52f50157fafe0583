"""Our wrappers when a step is one throw, by whichever team is next."""

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from curling_env.wrappers import AimedActions, CountShaping, Mirror, StoneFeatures
from tests.envs.tools import actions, same

SELF_PLAY = "TableCurlingSelfPlay-v0"
OPTIONS = {"opening": "random", "hand": "normal"}


def corals_count(state):
    return 0 if state.is_over else ce.observe(state)[-1] * (1 - 2 * state.to_throw.number)


def test_shaping_follows_each_teams_own_count():
    plain = gym.make(SELF_PLAY, **OPTIONS)
    shaped, twice_running = CountShaping(gym.make(SELF_PLAY, **OPTIONS), 0.9, 2), 0
    for seed in range(10):
        plain.reset(seed=seed)
        team, done = shaped.reset(seed=seed)[1]["team"], False
        for action in actions(12, seed=seed):
            before = corals_count(plain.unwrapped.state)
            points = plain.step(action)[4]["rewards"][0]
            corals = points + 2 * (0.9 * corals_count(plain.unwrapped.state) - before)
            _, reward, done, _, info = shaped.step(action)
            assert info["rewards"] == pytest.approx([corals, -corals])
            assert reward == info["rewards"][team]
            twice_running += not done and team == info["team"]
            team = info["team"]
        assert done
    assert twice_running


@pytest.mark.parametrize("form", ["next_step", "same_step", "sb3"])
def test_every_form_shapes_alike(form):
    singles = [CountShaping(gym.make(SELF_PLAY, **OPTIONS)) for _ in range(6)]
    for seed, env in enumerate(singles):
        env.reset(seed=seed)
    if form == "sb3":
        envs = CountShaping(ce.make_sb3_env(6, SELF_PLAY, seed=0, **OPTIONS))
        envs.reset()
    else:
        envs = CountShaping(gym.make_vec(SELF_PLAY, 6, autoreset_mode=form, **OPTIONS))
        envs.reset(seed=0)
    for throws in actions(30, 6):
        _, rewards, done, *_, info = envs.step(throws)
        both = [each["rewards"] for each in info] if form == "sb3" else info["rewards"]
        expected = [env.step(throw) for env, throw in zip(singles, throws, strict=True)]
        np.testing.assert_allclose(rewards, [step[1] for step in expected], atol=1e-6)
        np.testing.assert_allclose(both, [step[4]["rewards"] for step in expected], atol=1e-6)
        if done.all():
            for env in singles:
                env.reset()
            if form == "next_step":
                same(envs.step(throws)[4]["rewards"], np.zeros((6, 2)))


def test_each_team_aims_at_the_others_stone():
    envs = gym.make_vec(SELF_PLAY, 8, opening="empty", hand="exact")
    envs = StoneFeatures(AimedActions(Mirror(envs, "best")))
    envs.reset(seed=0)
    first = envs.step(np.tile([0, 1, 4], (8, 1)))[4]["team"]
    for throw in range(1, 4):
        team = envs.step(np.tile([5, 5, 4], (8, 1)))[4]["team"]
        same(team, (first + throw) % 2)
        for state in envs.unwrapped.states:
            assert [stone.team for stone in state.stones] == [state.to_throw.other]
