"""What the parts of the program share."""

import contextlib
import gc
import io
import json
import os
import runpy
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

import curling_env as ce
from tests.released.forms import plain

STORED = Path(__file__).parent / "stored"
OTHER_RULES = {
    "stones_per_team": 3,
    "ends": 1,
    "extra_ends": True,
    "hog_rule": True,
    "free_guard_zone": 2,
    "physics": {"deceleration": 185, "restitution": 0.9},
}
POSITION = {
    "end": 2,
    "first": "mint",
    "score": {"coral": 0, "mint": 1},
    "stones": [
        {"team": "mint", "x": 4, "y": -9},
        {"team": "coral", "x": -31, "y": -140},
        {"team": "mint", "x": 52, "y": 20},
    ],
}


def in_empty_folder(part):
    """What a part of the program gives, as JSON holds it."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return plain(part())


def curling(*arguments, status=0):
    """Run the `curling` command in this process, and return what it printed."""
    out, err, threshold = io.StringIO(), io.StringIO(), gc.get_threshold()
    with (
        mock.patch.object(sys, "argv", ["curling", *map(str, arguments)]),
        mock.patch.dict(os.environ, COLUMNS="200"),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            runpy.run_module("curling_env", run_name="__main__")
        except SystemExit as stop:
            assert (stop.code or 0) == status, err.getvalue()
        finally:  # The command tunes the garbage collector for a process of its own.
            gc.unfreeze()
            gc.set_threshold(*threshold)
    return out.getvalue()


def curling_json(*arguments):
    """A command's JSON, less the package's version."""
    result = json.loads(curling(*arguments, "--json"))
    return {key: value for key, value in result.items() if key != "version"}


def actions(*shape):
    """Throws in and around the house, evenly spread, from no library's generator."""
    spread = np.arange(1, np.prod(shape, dtype=int) + 1)[:, None] * [0.754877666, 0.569840291] % 1
    return (spread * [0.5, 0.7] - [0.25, 0.1]).astype(np.float32).reshape(*shape, 2)


def ice_actions(*shape):
    """Draws to the house and some hits, with both turns, from no library's generator."""
    spread = actions(*shape)
    turns = np.where(spread[..., 1] * 1000 % 2 < 1, -1, 1)
    hits = spread[..., 1] > 0.5
    angles = np.where(hits, -0.1, -0.457) * turns + 0.5 * spread[..., 0]
    speeds = np.where(hits, 0.4, -0.65 + 0.15 * spread[..., 1])
    return np.stack([angles, speeds, turns], axis=-1).astype(np.float32)


def positions():
    """The position before each throw of one game."""
    states = [ce.GameState.new(first="mint")]
    for angle, weight in actions(15).tolist():
        states.append(states[-1].play(ce.Shot(0.5 * angle, 0.6 + 0.2 * weight)))
    return states


def shots_of(agent, states):
    shots = (agent.choose(state, np.random.default_rng(n)) for n, state in enumerate(states))
    return [[shot.angle, shot.weight] for shot in shots]
