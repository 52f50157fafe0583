"""Runs that take a moment."""

import numpy as np

from curling_env.game.batch import GameBatch
from curling_env.game.shots import HANDS
from curling_env.training.config import change_config

SMALL = {
    "steps": 256,
    "env.count": 16,
    "env.opponent": "random",
    "network.layers": [16],
    "network.stone_layers": [8],
    "ppo.n_steps": 4,
    "evaluation.times": 1,
    "evaluation.games": 4,
    "evaluation.against": "random",
    "evaluation.opening": "empty",
}
OFF_POLICY = {"learning_starts": 32, "gradient_steps": 1, "batch_size": 16, "buffer_size": 160}
SMALL_FLAGS = [part for key, value in SMALL.items() for part in ("--set", f"{key}={value}")]


def small(**changes):
    """`env__count=4` changes `env.count`."""
    dotted = {key.replace("__", "."): value for key, value in changes.items()}
    keys, algo = dict(SMALL), changes.get("algo", "ppo")
    if algo != "ppo":
        del keys["ppo.n_steps"]
    if algo in ("sac", "td3"):
        keys[algo] = OFF_POLICY
    return change_config({}, {**keys, **dotted}.items(), "small")


def games_in_play(rules, count=64):
    """Games at every stage of an end, thrown towards the house so that stones crowd."""
    games, rng = GameBatch.new(rules, 5, np.arange(count), 0), np.random.default_rng(5)
    throws = np.arange(count) % (2 * rules.stones_per_team * rules.ends)
    for throw in range(throws.max()):
        rows = np.flatnonzero(throws > throw)
        games.throw(rows, rng.uniform((-0.2, 0.5), (0.2, 0.75), (len(rows), 2)), HANDS["exact"])
    return games
