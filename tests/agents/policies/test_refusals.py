"""Wrappers and policies that cannot be played truly are refused with the reason."""

import copy

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from tests.agents.policies.tools import (
    Nudged,
    draw,
    single,
    throw,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::UserWarning:gymnasium")


class LooksAhead(gym.ActionWrapper):
    def action(self, action):
        copy.deepcopy(self.env).step(action)
        return action


class Choosy(gym.Wrapper):
    def reset(self, **options):
        while True:
            super().reset(**options)


class NeverThrows(gym.Wrapper):
    def step(self, action):
        return np.zeros(54, np.float32), 0.0, False, False, {}


class Broken(gym.Wrapper):
    def step(self, action):
        return {}["missing"]


class Gentle(type(single().unwrapped)):
    def step(self, action):
        return super().step(0.3 * action)


def with_a_generator():
    env = Nudged(single())
    env.schedule = (number for number in range(9))
    return env


def with_different_rows():
    return gym.vector.SyncVectorEnv([single, lambda: ce.wrappers.Mirror(single(), "always")])


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: LooksAhead(single()), "copies its environment during a game"),
        (lambda: Choosy(single()), "resets again and again"),
        (lambda: NeverThrows(single()), "without making a throw"),
        (lambda: Broken(single()), "wrappers fail in play .KeyError: 'missing'"),
        (Gentle, "Gentle changes the step or reset of an environment"),
        (with_a_generator, "running generator"),
        (with_different_rows, "different wrappers"),
        (lambda: gym.make("CartPole-v1"), "must be a curling environment"),
    ],
)
def test_what_cannot_be_played_truly_is_refused(make, reason):
    with pytest.raises(ce.InputError, match=reason):
        throw(ce.agent_from_policy(draw, env=make()))


@pytest.mark.parametrize("what", ["position", "action_masks"])
def test_a_policy_that_reads_a_live_environment_is_refused(what):
    env = gym.make("TableCurlingAimed-v0", flat=True)
    env.reset(seed=0)
    read = {"position": lambda: env.unwrapped.state, "action_masks": env.env.action_masks}[what]
    with pytest.raises(ce.InputError, match=f"reads the {what} of a live environment"):
        throw(ce.agent_from_policy(lambda _: read() is None, env=env))
    read()
