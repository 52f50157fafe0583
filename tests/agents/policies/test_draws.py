"""A wrapper's random draws follow from the game's seed, whichever generator it uses."""

# ruff: noqa: NPY002

import collections
import random

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import wrappers

import curling_env as ce
from curling_env.agents.driver import play_out
from tests.agents.policies.tools import (
    Witness,
    draw,
    margins,
    policy_for,
    single,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::UserWarning:gymnasium")


MODULE_RNG = np.random.default_rng(0)


class Noisy(gym.ActionWrapper):
    def __init__(self, env, source):
        super().__init__(env)
        self.source = source
        self.rng = np.random.default_rng()
        self.legacy = np.random.RandomState()
        self.python = random.Random()

    def action(self, action):
        sources = {
            "np_random": lambda: self.np_random.uniform(),
            "its own generator": lambda: self.rng.uniform(),
            "its own RandomState": lambda: self.legacy.uniform(),
            "its own Random": lambda: self.python.random(),
            "its space": lambda: self.action_space.sample()[0],
            "np.random": lambda: np.random.uniform(),
            "random": lambda: random.random(),
            "torch": lambda: torch.rand(()).item(),
            "its module's generator": lambda: MODULE_RNG.uniform(),
        }
        return action + np.float32([sources[self.source]() / 10, 0])


@pytest.mark.parametrize(
    "source",
    [
        *("np_random", "its own generator", "its own RandomState", "its own Random", "its space"),
        *("np.random", "random", "torch", "its module's generator"),
    ],
)
def test_a_wrapper_draws_by_the_games_seed_alone_and_disturbs_no_generator(source):
    def others_draw():
        return np.random.normal(), random.random(), torch.rand(()).item(), MODULE_RNG.uniform()

    def played(rows):
        games = ce.GameBatch.start(4, seed=3).take(rows)
        angles = collections.defaultdict(list)

        def watch(ply):
            for row, shot, team in zip(ply.rows, ply.intended, ply.before.to_throw, strict=True):
                angles[rows[row]] += [shot[0]] if team == 0 else []

        play_out(games, (agent, Witness()), watch=watch)
        return angles

    def seed_others():
        np.random.seed(1), random.seed(1), torch.manual_seed(1)
        MODULE_RNG.bit_generator.state = np.random.PCG64(1).state
        others_draw()

    agent = ce.agent_from_policy(draw, env=Noisy(single(), source))
    seed_others()
    undisturbed = others_draw()
    seed_others()
    together = played([0, 1, 2, 3])
    assert others_draw() == undisturbed
    assert played([2])[2] == together[2]
    assert len({angle for each in together.values() for angle in each}) == 32


def test_workers_score_the_games_that_one_process_does():
    env = wrappers.StickyAction(wrappers.FrameStackObservation(Noisy(single(), "random"), 2), 0.3)
    agent = ce.agent_from_policy(policy_for(env), env=env)
    assert margins(agent, workers=2) == margins(agent)
