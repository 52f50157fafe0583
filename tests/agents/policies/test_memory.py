"""A policy's memory and its wrappers last for one episode, and go with a copy of the game."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import wrappers

import curling_env as ce
from curling_env.agents.driver import play_out
from tests.agents.policies.tools import (
    GAME,
    RNG,
    Witness,
    assert_same_game,
    draw,
    in_a_match,
    margins,
    policy_for,
    really_stepped,
    single,
    witnessed,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::UserWarning:gymnasium")


@pytest.mark.parametrize(
    "make",
    [
        lambda: wrappers.TimeLimit(single(), 3),
        lambda: wrappers.Autoreset(wrappers.TimeLimit(single(), 3)),
        *(
            lambda mode=mode: gym.vector.SyncVectorEnv(
                [lambda: wrappers.TimeLimit(single(), 3)], autoreset_mode=mode
            )
            for mode in ("NextStep", "SameStep", "Disabled")
        ),
    ],
)
def test_an_episode_that_ends_before_the_game_starts_the_memory_anew(make):
    counts = []

    def act(observation, count):
        counts.append(count)
        return draw(observation), count + 1

    in_a_match(ce.agent_from_policy(act, env=make(), memory=0))
    assert counts == [0, 1, 2, 0, 1, 2, 0, 1]


def test_each_throw_is_an_episode_for_a_policy_from_a_task():
    counts = []
    agent = ce.agent_from_policy(
        lambda seen, count: (counts.append(count) or draw(seen), count + 1),
        env=gym.make("TableCurlingShot-v0"),
        memory=0,
    )
    in_a_match(agent)
    assert counts == [0] * 8


def running_sum(observation, memory):
    memory = {"sum": memory["sum"] + observation[..., 25:27], "count": memory["count"] + 1}
    return np.sin(memory["sum"] + memory["count"]) / 10, memory


BLANK = {"sum": np.zeros(2), "count": np.zeros(1)}


@pytest.mark.parametrize("batched", [False, True])
def test_a_memory_lasts_for_one_game(batched, tmp_path):
    def in_the_loop(observation):
        action, kept[0] = running_sum(observation, kept[0])
        return action

    kept, options = [BLANK], witnessed()
    expected = really_stepped(gym.make(GAME, **options), in_the_loop, options["opponent"])
    agent = ce.agent_from_policy(running_sum, memory=BLANK, batched=batched)
    ce.save_agent(agent, tmp_path / "saved.agent")
    for each in (agent, agent, ce.make_agent(tmp_path / "saved.agent")):
        assert_same_game(in_a_match(each), expected)
    assert margins(agent) == margins(ce.agent_from_policy(running_sum, memory=BLANK))


def test_a_batched_policy_is_called_once_for_many_games_with_its_memory_as_tensors():
    sizes = []

    def act(observations, memory):
        sizes.append(memory.shape)
        return torch.zeros(len(observations), 2), memory + torch.ones(1, requires_grad=True)

    agent = ce.agent_from_policy(act, memory=torch.zeros(3), batched=True)
    play_out(ce.GameBatch.start(20, {"ends": 1}), (agent, Witness()))
    assert sizes == [(20, 3)] * 4


def test_a_game_goes_on_from_a_copy_and_in_another_thread():
    stacked = wrappers.StickyAction(wrappers.FrameStackObservation(single(), 3), 0.3)
    opponent = ce.agent_from_policy(policy_for(stacked), env=stacked)
    env = gym.make(GAME, opponent=opponent).unwrapped
    env.reset(seed=0)
    for _ in range(3):
        env.step(draw(None))
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]
    with ThreadPoolExecutor(1) as thread:
        for number in range(4):
            expected = env.step(draw(None))[0].tolist()
            assert [each.step(draw(None))[0].tolist() for each in copies[:2]] == [expected] * 2
            step = thread.submit(copies[2].step, draw(None)).result if number % 2 else None
            assert (step() if step else copies[2].step(draw(None)))[0].tolist() == expected


def test_a_turn_at_which_the_policy_raised_can_be_taken_again():
    def act(observation, count):
        if failures:
            raise failures.pop()
        return draw(observation) + count / 50, count + 1

    failures, positions = [], []
    for interrupted in (False, True):
        player = ce.agent_from_policy(act, memory=0).new_game()
        state = ce.GameState.new()
        while state.thrown < 5:
            if interrupted and state.thrown == 2:
                failures.append(KeyboardInterrupt())
                with pytest.raises(KeyboardInterrupt):
                    player.choose(state, RNG)
            shot = ce.Shot(0.1, 0.6) if state.thrown % 2 else player.choose(state, RNG)
            player.inform(state, shot, state := state.play(shot))
        positions.append(state)
    assert positions[0] == positions[1]


def test_a_finished_game_frees_its_copy_of_the_wrappers():
    class Tracked(gym.Wrapper):
        def reset(self, **options):
            alive.add(self)
            return super().reset(**options)

    alive, counts = weakref.WeakSet(), []
    agent = ce.agent_from_policy(
        lambda seen: counts.append(len(alive)) or draw(seen), env=Tracked(single())
    )
    margins(agent)
    gc.collect()
    assert (max(counts), len(alive)) == (1, 0)  # Its games are played one after another.


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda seen, memory: np.zeros((len(seen), 2)), r"must return \(action, memory\)"),
        (lambda seen, memory: (np.zeros((len(seen), 2)), 0), "one memory for each"),
        (lambda seen, memory: (np.zeros(2), memory), "one action for each"),
    ],
)
def test_a_bad_policy_with_a_memory_is_told_why(act, reason):
    with pytest.raises(ce.InputError, match=reason):
        ce.agent_from_policy(act, memory=np.zeros(3), batched=True).choose(ce.GameState.new(), RNG)
