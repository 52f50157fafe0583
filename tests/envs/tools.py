"""What the environments' tests share."""

import copy

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import check_env

import curling_env as ce

GAME, BENCHMARK, SHOT = "TableCurling-v0", "TableCurlingBenchmark-v0", "TableCurlingShot-v0"
SELF_PLAY = "TableCurlingSelfPlay-v0"

VARIED = {"opponent": ["random", "easy", "hard"], "opening": "mixed", "hand": "normal"}
"""Options under which every kind of draw matters, and games differ in length."""

DRAW = np.array([0.0, 0.108], np.float32)
"""Weight 0.6655, which the game's guide gives for the button."""

AWAY = np.array([1.0, 1.0], np.float32)
"""Straight into the side bumper."""


class Waster:
    """Throws every stone off the sheet."""

    def choose(self, state, rng):
        return ce.Shot(0.65, 1.0)


class Drawer:
    """Draws near the button, with a spread from its generator."""

    def choose(self, state, rng):
        return ce.Shot(rng.uniform(-0.1, 0.1), rng.uniform(0.6, 0.72))


def actions(*shape, seed=0):
    """Throws that mostly finish in or near the house."""
    spread = np.random.default_rng(seed).uniform(-1, 1, (*shape, 2))
    return (spread * (0.2, 0.35) + (0.0, 0.2)).astype(np.float32)


def make(env_id=GAME, **options):
    return gym.make(env_id, **options).unwrapped


def position(*stones, **fields):
    return {"stones": [{"team": team, "x": x, "y": y} for team, x, y in stones], **fields}


def play(env, throws):
    """Each step's results, with a reset's after every finish."""
    history = []
    for action in throws:
        history.append(env.step(action))
        if history[-1][2]:
            history.append(env.reset())
    return history


def play_game(env, action, **reset):
    """The steps of one game in which every action is the same."""
    env.reset(**reset)
    steps = [env.step(action)]
    while not steps[-1][2]:
        steps.append(env.step(action))
    return steps


def same(first, second):
    np.testing.assert_equal(first, second)


def check_and_remake(env):
    """Run the checker, play alike in a remake from the spec and in a copy, and return the copy."""
    check_env(env, skip_render_check=True)
    remade = gym.make(env.spec)
    same(env.reset(seed=1), remade.reset(seed=1))
    twin, throws = copy.deepcopy(env), [env.action_space.sample() for _ in range(12)]
    history = play(env, throws)
    same(history, play(remade, throws))
    same(history, play(twin, throws))
    return twin


def unbatch(info, row):
    """One row of a vector environment's info."""
    keys = [key for key in info if not key.startswith("_") and info[f"_{key}"][row]]
    return {key: unbatch(info[key], row) if key == "final_info" else info[key][row] for key in keys}


def rows_of_result(result):
    """A vector step's or reset's results, with the info row by row."""
    *arrays, info = result
    rows = len(next(iter(arrays[0].values())) if isinstance(arrays[0], dict) else arrays[0])
    return [*arrays, [unbatch(info, row) for row in range(rows)]]


def _dict_grid(env):
    wrappers = ce.wrappers
    return wrappers.DictObservation(wrappers.DiscreteActions(wrappers.Mirror(env), 5, weights=4))


def _shaped_image(env):
    wrappers = ce.wrappers
    return wrappers.ImageObservation(wrappers.CountShaping(wrappers.Mirror(env, "left"), gamma=0.5))


STACKS = {"dict and grid": _dict_grid, "shaped image": _shaped_image}
"""Between them, every wrapper of ours that fits all three forms."""
