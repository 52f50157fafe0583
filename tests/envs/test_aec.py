"""Both seats, through PettingZoo."""

import copy
import functools

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import curling_env as ce
from curling_env.rendering.window import Window
from tests.envs.tools import AWAY, DRAW, actions, make, position, same


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("first", ["coral", "mint", "random"])
def test_pettingzoos_own_tests_have_no_complaint(first):
    maker = functools.partial(ce.make_aec_env, first=first, hand="easy", opening="mixed")
    api_test(maker(), num_cycles=30)
    seed_test(maker, num_cycles=30)


def test_pettingzoos_render_test(monkeypatch):
    monkeypatch.setattr(Window, "show", lambda window, frame: None)  # It would wait for each frame.
    monkeypatch.setattr("curling_env.envs.screen.FPS", 1)
    render_test(functools.partial(ce.make_aec_env, rules={"stones_per_team": 3, "ends": 1}))


def test_it_can_be_put_in_pettingzoos_registry(monkeypatch):
    monkeypatch.setattr("pettingzoo.env_registry.registration.aec_registry", {})
    pettingzoo.register("aec", "table_curling-v0", ce.make_aec_env)
    assert pettingzoo.make("aec", "table_curling-v0", rules={"ends": 3}).rules.ends == 3


def test_each_seat_sees_the_game_from_its_side():
    env = ce.make_aec_env(first="mint")
    env.reset(seed=0)
    state = ce.GameState.new(first="mint")
    for action in actions(16):
        assert env.agent_selection == f"{state.to_throw}_0"
        same(env.last()[0], ce.observe(state))
        seat = env.agent_selection
        env.step(action)
        state = state.play(ce.Shot(*env.infos[seat]["delivered_shot"]))
        assert env.game_state == state
    assert all(env.terminations.values())
    same(env.infos["mint_0"]["score"], [state.score.mint, state.score.coral])


@pytest.mark.parametrize(("reward", "total"), [("points", 3), ("win", 1)])
def test_rewards_sum_to_zero(reward, total):
    env = ce.make_aec_env(reward=reward, rules={"stones_per_team": 1, "ends": 3})
    env.reset(seed=0)
    totals, won = dict.fromkeys(env.agents, 0), {}
    for seat in env.agent_iter():
        _, paid, terminated, _, info = env.last()
        totals[seat] += paid
        won[seat] = info.get("is_success")
        env.step(None if terminated else DRAW if seat == "mint_0" else AWAY)
    assert totals == {"coral_0": -total, "mint_0": total}
    assert won == {"coral_0": False, "mint_0": True}
    with pytest.raises(gym.error.ResetNeeded, match="game is over"):
        env.step(DRAW)


@pytest.mark.parametrize("start", [None, position(("mint", 0.0, -150.0), first="mint")])
def test_a_seed_gives_the_gymnasium_environments_games(start):
    class Steady:
        def choose(self, state, rng):
            return ce.Shot(0.0, 0.625)

    options = {"hand": "easy", "opening": "mixed"}
    both, one = ce.make_aec_env(**options), make(opponent=Steady(), opponent_hand="easy", **options)
    for seed in (3, None, None, None):
        both.reset(seed, {"position": start})
        one.reset(seed=seed, options={"position": start})
        while not one.state.is_over:
            if both.agent_selection == "coral_0":
                assert both.game_state == one.state
                one.step([0, 0])
            both.step([0, 0])
        while not both.game_state.is_over:
            both.step([0, 0])
        assert both.game_state == one.state


def test_bad_input_moves_nothing():
    env = ce.make_aec_env(hand="easy")
    with pytest.raises(gym.error.ResetNeeded):
        env.step(DRAW)
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    for action in ([np.nan, 0], None, [0, 0, 0]):
        with pytest.raises(ValueError, match="action"):
            env.step(action)
    with pytest.raises(ValueError, match="is over"):
        env.reset(seed=1, options={"position": position(end=3)})
    for each in (env, twin):
        each.step(DRAW)
    assert env.game_state == twin.game_state
    with pytest.raises(ValueError, match="Unknown option 'opponent'"):
        ce.make_aec_env(opponent="hard")
