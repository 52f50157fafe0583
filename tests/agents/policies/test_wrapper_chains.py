"""Wrappers that depend on one another, and models that have lost one."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import PPO

import curling_env as ce
from tests.agents.policies.tools import assert_plays_as_in_env, margins, single, throw

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::UserWarning:gymnasium")


class Keep(gym.ObservationWrapper):
    def observation(self, observation):
        self.last = observation
        return observation


class KeepInPlace(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.last = np.zeros(env.observation_space.shape, np.float32)

    def observation(self, observation):
        self.last[:] = observation
        return observation


def aim(observation):
    return np.float32([observation[28] / 2, 0.2 * observation[-1] / 4])


class Aim(gym.ActionWrapper):
    def action(self, action):
        return aim(self.get_wrapper_attr("last"))


def idle(_):
    return np.zeros(2, np.float32)


def test_a_wrapper_reads_what_one_inside_it_noted_of_the_same_game(tmp_path):
    inner = gym.wrappers.ClipAction(Keep(single(opening="random")))
    env = Aim(gym.wrappers.RecordEpisodeStatistics(inner))
    agent = ce.agent_from_policy(idle, env=env)
    ce.save_agent(agent, tmp_path / "aim.agent")
    copies = [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))]
    agents = [agent, *copies, ce.make_agent(tmp_path / "aim.agent")]
    assert_plays_as_in_env(agents, env, idle)
    assert margins(agent) == margins(ce.agent_from_policy(aim))


def test_notes_that_all_games_would_share_are_refused():
    with pytest.raises(ce.InputError, match=r"Aim cannot be applied.*every game shares"):
        ce.agent_from_policy(idle, env=Aim(KeepInPlace(single())))


def test_a_model_trained_under_mirror_is_refused_without_it(tmp_path):
    def mirrored():
        return ce.wrappers.Mirror(ce.make_sb3_env(2), "always")

    model = PPO("MlpPolicy", mirrored(), n_steps=8, batch_size=16, seed=0)
    model.policy.action_net.bias.data[0] = 0.1
    model.save(file := tmp_path / "model.zip")
    with pytest.raises(ce.InputError, match="trained under Mirror"):
        ce.agent_from_policy(PPO.load(file, env=ce.make_sb3_env(2)))
    again = ce.agent_from_policy(PPO.load(file, env=mirrored()))
    assert throw(again) == throw(ce.agent_from_policy(model))
