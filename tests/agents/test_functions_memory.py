"""Plain functions that keep something between throws."""

import itertools

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.sides import OneGame
from curling_env.evaluation.match import play_match


def sways(observation, count):
    return [np.sin(3 * count) / 30, 0.108], count + 1


@pytest.mark.parametrize("wrap", [lambda env: env, gym.wrappers.ClipAction])
def test_a_function_that_keeps_its_own_count_sees_each_game_whole(wrap):
    calls = itertools.count()

    def counting(observation):
        return sways(observation, next(calls) % 8)[0]

    def shots(agent):
        records = play_match(agent, "random", games=3, record=3).records
        return [throw.shot for record in records for throw in record.throws]

    env = wrap(gym.make("TableCurling-v0"))
    expected = shots(ce.agent_from_policy(sways, env=env, memory=0))
    assert shots(ce.agent_from_policy(counting, env=env)) == expected


class Delegates:
    def __init__(self, agent):
        self.agent = agent

    def new_game(self):
        return self.agent.new_game()


class InOneGame:
    """Is asked as a tournament's entry is in its own process."""

    def __init__(self, agent):
        self.agent = agent

    def new_game(self):
        self.game = OneGame(self.agent)

    def inform(self, before, shot, after):
        self.game.inform(before, shot, after)

    def choose_batch(self, games):
        return np.array([tuple(self.game.choose_in(games))])


@pytest.mark.parametrize("holder", [Delegates, InOneGame])
@pytest.mark.parametrize("opening", ["empty", "random"])
def test_a_policys_memory_passes_over_the_opening_however_it_is_asked(holder, opening):
    def shots(agent):
        records = play_match(agent, "random", games=2, opening=opening, record=2).records
        return [throw.shot for record in records for throw in record.throws]

    policy = ce.agent_from_policy(sways, memory=0)
    held = holder(policy)
    held.choose = policy.choose
    assert shots(held) == shots(policy)


@pytest.mark.parametrize(("act", "memory"), [(sways, None), (lambda observation: [0, 0], 0)])
def test_a_policy_whose_parameters_do_not_fit_its_memory_is_refused_at_once(act, memory):
    with pytest.raises(ce.InputError, match="memory="):
        ce.agent_from_policy(act, memory=memory)
