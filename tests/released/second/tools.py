"""What the parts of the second release's program share."""

from pathlib import Path

import numpy as np

import curling_env as ce
from tests.released.tools import ice_actions

SOURCES = Path(__file__).parent / "sources"
STORED = Path(__file__).parent / "stored"


def ice_positions():
    """The position before each throw of the first of two ends."""
    states = [ce.GameState.new(ce.Rules.ice(ends=2, extra_ends=False), first="mint")]
    for angle, speed, turn in ice_actions(15).tolist():
        states.append(states[-1].play(ce.IceShot(0.12 * angle, 3 + speed, int(turn))))
    return states


def numbers_of(shot):
    names = ("angle", "speed", "turn") if isinstance(shot, ce.IceShot) else ("angle", "weight")
    return [getattr(shot, name) for name in names]


def throws_of(agent, states):
    rngs = map(np.random.default_rng, range(len(states)))
    return [numbers_of(agent.choose(*turn)) for turn in zip(states, rngs, strict=True)]
