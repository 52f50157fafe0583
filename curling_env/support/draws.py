"""Random draws as a pure function of seed, game, throw and purpose.

No generator is advanced, so results do not depend on threads, workers or batch size, and two
agents under one seed meet the same openings and the same errors of the hand.
"""

import math
import numbers

import numpy as np
from numpy.typing import ArrayLike

from curling_env.support.errors import InputError, show
from curling_env.support.jit import inline

# Every stream of draws has its number here. Released games depend on them, so none may change.

SET_UP, OPENING, HAND, CHOICE = range(4)
"""What a draw is for. A game has one key for its set-up, and one for the others at each throw."""

KIND_OF_OPENING, FIRST_THROWER, WHICH_OPPONENT, FROM_A_POSITION, WHICH_POSITION = range(5)
"""The first of the draws under a game's set-up key."""
TASK_STONE = 5
"""The first of two set-up draws that place a task's stone."""
MIRROR_SIDE = 16
"""The set-up draw that says whether the `Mirror` wrapper turns a game."""
CONDITIONS = 32
"""The set-up draw of the hand under `randomize`. Each number of the physics has one of the next."""

COPIES = 2**32
"""A copy's key is a child of its game's key, numbered from here, past any that the game draws."""
STUDY_PLAY_OUTS, STUDY_FINAL, STUDY_RETRIES = 2**41, 2**42, 2**43
"""Children of a position's key, for the stages in which an experiment chooses its shot."""

SEARCH_NEIGHBOURS, SEARCH_VARIETY, SEARCH_REPLIES = 2**40, 2**41, 2**42
"""Children of a throw's `CHOICE` key, past those that a search's first scatter takes."""

SELF_PLAY_BRANCHES = 1
"""Beside a self-play task's seed, what seeds the keys of the games that it branches into."""
SELF_PLAY_SCOREBOARDS = 2
"""Beside a self-play task's seed, what seeds the scoreboards of its single ends."""

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)

Key = np.uint64


@inline
def derive(key: Key, index: int) -> Key:
    """The `index`-th child of a key, by the SplitMix64 generator. Arrays work from Python."""
    one = (key ^ key) + np.uint64(1)  # Shaped like the key: numpy warns when a scalar wraps.
    z = key + (np.uint64(index) + one) * _STEP
    z = (z ^ (z >> np.uint64(30))) * _MIX_1
    z = (z ^ (z >> np.uint64(27))) * _MIX_2
    return z ^ (z >> np.uint64(31))


@inline
def uniform(key: Key, index: int) -> float:
    """The `index`-th draw under a key, in [0, 1). Arrays of keys work from Python."""
    return np.int64(derive(key, index) >> np.uint64(11)) * 2.0**-53


@inline
def symmetric(key: Key, index: int) -> float:
    """The `index`-th draw under a key, in [-1, 1)."""
    return 2.0 * uniform(key, index) - 1.0


@inline
def normal_pair(key: Key) -> tuple[float, float]:
    """Two independent standard normal numbers, from the first two draws under a key."""
    size = math.sqrt(-2.0 * math.log(1.0 - uniform(key, 0)))
    angle = math.pi * symmetric(key, 1)
    return size * math.cos(angle), size * math.sin(angle)


def check_seed(seed: object) -> int:
    """Return a seed as an int, or refuse it."""
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral) or int(seed) < 0:
        raise InputError(f"A seed must be a whole number, 0 or more, not {show(seed)}.")
    return int(seed)


def child_keys(keys: ArrayLike, indices: ArrayLike) -> np.ndarray:
    """The numbered children of some keys. The arrays broadcast, to at least one dimension."""
    pair = (np.atleast_1d(np.asarray(part, dtype=np.uint64)) for part in (keys, indices))
    return np.asarray(derive(*pair))  # type: ignore[arg-type]


def seed_key(seed: int) -> Key:
    """The root key of a seed of any size."""
    seed = check_seed(seed)
    key = child_keys(seed % 2**64, 0)
    while seed := seed >> 64:
        key = child_keys(key, seed % 2**64)
    return key[0]


def game_keys(seed: int, games: ArrayLike) -> np.ndarray:
    """The key of each numbered game under a seed."""
    return child_keys(seed_key(seed), games)
