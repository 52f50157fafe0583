"""Other libraries store an environment's spec as JSON, and make the environment again from it."""

import json
import pickle
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode

import curling_env as ce

IDS = sorted(name for name in gym.registry if "Curling" in name and name.endswith("-v0"))
POSITION = ce.GameState.new(first="mint").play(ce.Shot(0.01, 0.66))
WEIGHTS = Path(__file__).parents[1] / "samples" / "policy-1.npz"
OBJECTS = {
    "rules": ("TableCurling-v0", {"rules": ce.Rules(ends=1, physics={"deceleration": 180})}),
    "physics": ("TableCurling-v0", {"rules": {"physics": ce.Physics(restitution=0.7)}}),
    "whole rules on ice": (
        "IceCurlingBenchmark-v0",
        {"rules": ce.Rules.ice(), "opponent": "random"},
    ),
    "hands": ("TableCurling-v0", {"hand": np.array([0.01, 0.02]), "opponent_hand": "easy"}),
    "positions": ("TableCurling-v0", {"positions": (POSITION,), "position_share": np.float32(1)}),
    "weights": ("TableCurling-v0", {"opponent": {"easy": np.int64(1), WEIGHTS: np.float32(2)}}),
    "team": ("TableCurlingSelfPlay-v0", {"first": ce.Team.MINT}),
    "flat": ("TableCurlingAimed-v0", {"flat": np.True_}),
    "drawn": (
        "TableCurling-v0",
        {"randomize": {"restitution": np.array([0.7, 0.9]), "hand": {(0.01, 0.02): 1, "hard": 2}}},
    ),
}


class Drawer:
    name = "hard"

    def __init__(self, y):
        self.y = y

    def choose(self, state, rng):
        return ce.Shot(*state.rules.physics.aim_at(0, self.y))


def through_json(spec):
    return EnvSpec.from_json(spec.to_json())


def game(env):
    """The observations of one game."""
    env.action_space.seed(1)
    seen, terminated = [env.reset(seed=1)[0]], False
    while not np.any(terminated):
        observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
        assert not np.any(truncated)
        seen.append(observation)
    return np.array(seen)


@pytest.mark.parametrize("case", OBJECTS)
def test_options_given_as_objects_come_back_from_json(case):
    env_id, options = OBJECTS[case]
    env, envs = gym.make(env_id, **options), gym.make_vec(env_id, 2, **options)
    np.testing.assert_array_equal(game(gym.make(through_json(env.spec))), game(env))
    np.testing.assert_array_equal(game(gym.make_vec(through_json(envs.spec))), game(envs))


def test_so_do_a_batchs_own_options_and_what_configure_changed():
    mode = AutoresetMode.SAME_STEP
    envs = gym.make_vec("TableCurling-v0", np.int64(2), threads=np.int8(1), autoreset_mode=mode)
    envs.unwrapped.configure(positions=iter([POSITION]), hand=np.array([0.02, 0.01]))
    remade = gym.make_vec(through_json(envs.spec))
    assert remade.metadata["autoreset_mode"] is mode
    np.testing.assert_array_equal(game(remade), game(envs))


def test_so_do_the_settings_of_wrappers():
    inner = gym.make("TableCurling-v0")
    env = ce.wrappers.DiscreteActions(inner, np.int64(5), max_angle=np.float32(0.25))
    np.testing.assert_array_equal(game(gym.make(through_json(env.spec))), game(env))


def test_an_opponent_that_is_an_object_is_kept_here_and_is_never_mistaken_in_json():
    env = gym.make("TableCurling-v0", opponent={Drawer(-50): 1, Drawer(50): 3})
    assert list(json.loads(env.spec.to_json())["kwargs"]["opponent"].values()) == [1, 3]
    played = game(env)
    np.testing.assert_array_equal(game(gym.make(env.spec)), played)
    np.testing.assert_array_equal(game(gym.make(pickle.loads(pickle.dumps(env.spec)))), played)
    with pytest.raises(ce.InputError, match="was an object, which a spec's JSON does not hold"):
        gym.make(through_json(env.spec))


def test_an_opponent_need_not_be_one_that_can_be_copied():
    opponent = Drawer(0)
    opponent.lock = threading.Lock()
    assert "Drawer" in gym.make("TableCurlingAimed-v0", opponent=opponent).spec.to_json()


@pytest.mark.parametrize("env_id", IDS)
def test_every_spec_has_a_limit_of_steps(env_id):
    assert gym.make(env_id).spec.max_episode_steps == 1601
    assert gym.make_vec(env_id, 2).spec.max_episode_steps == 1601


def test_the_limit_does_not_cut_the_longest_game_even_of_other_rules():
    """Nobody scores, so it runs to 100 ends of 16 throws."""
    spec = through_json(gym.make("TableCurlingSelfPlay-v0").spec)
    env = gym.make(spec, rules={"stones_per_team": 8, "extra_ends": True})
    env.reset(seed=0)
    flags = [env.step([1, 1])[2:4] for _ in range(1600)]
    assert flags == [(False, False)] * 1599 + [(True, False)]


def test_a_users_own_limit_holds_or_is_refused():
    env = gym.make("TableCurling-v0", max_episode_steps=1)
    env.reset(seed=0)
    assert env.step([0, 0])[3] and env.spec.max_episode_steps == 1
    with pytest.raises(ce.InputError, match="takes no max_episode_steps"):
        gym.make_vec("TableCurling-v0", 2, max_episode_steps=3)
