"""Observations and actions with left and right exchanged, under which the game is the same."""

import numpy as np

from curling_env.game.encoding import STONE_FEATURES
from curling_env.support.jit import inline, kernel

TIMES = ("random", "left", "always", "best")
"""When a position is mirrored. The `Mirror` wrapper says what each means."""

_PER_STONE = len(STONE_FEATURES)
_X, _Y, _DISTANCE, _BEARING = map(STONE_FEATURES.index, ("x", "y", "distance", "bearing"))
_LEFT, _BEST = TIMES.index("left"), TIMES.index("best")


@inline
def best_is_left(seen: np.ndarray, each: int) -> bool:
    """Whether an observation's nearest stone to the button lies left of the centre line."""
    other = each * _PER_STONE
    own_is_best = seen[0] > 0.0 and (seen[other] == 0.0 or seen[3] < seen[other + 3])
    return seen[1 if own_is_best else other + 1] < 0.0


@inline
def _first_is_left(seen: np.ndarray, each: int) -> bool:
    for i in range(2 * each):
        if seen[i * _PER_STONE + _X] != 0.0:
            return seen[i * _PER_STONE + _X] < 0.0
    return False


@inline
def _comes_first(seen: np.ndarray, a: int, b: int) -> bool:
    """Whether the stone at index a belongs before that at b: at one distance, by x and then y."""
    tied = seen[a] > 0.0 and seen[a + _DISTANCE] == seen[b + _DISTANCE]
    return tied and (seen[a + _X], seen[a + _Y]) < (seen[b + _X], seen[b + _Y])


@kernel
def mirror_observations(
    observations: np.ndarray, each: int, when: int, flipped: np.ndarray
) -> None:
    """Mirror the flipped rows in place. If `when` goes by the position, it sets `flipped`."""
    for row in range(len(observations)):
        seen = observations[row]
        if when in (_LEFT, _BEST):
            flipped[row] = _first_is_left(seen, each) if when == _LEFT else best_is_left(seen, each)
        if not flipped[row]:
            continue
        for i in range(2 * each):
            at = i * _PER_STONE
            # Subtracting from 0 makes no negative zero.
            seen[at + _X], seen[at + _BEARING] = 0.0 - seen[at + _X], 0.0 - seen[at + _BEARING]
            while at % (each * _PER_STONE) and _comes_first(seen, at, at - _PER_STONE):
                at -= _PER_STONE
                for k in range(at, at + _PER_STONE):
                    seen[k], seen[k + _PER_STONE] = seen[k + _PER_STONE], seen[k]


def mirror_actions(actions: np.ndarray, flipped: np.ndarray) -> None:
    """Mirror the flipped rows of (k, size) actions in place: the angle, and any turn."""
    angles, _, *turns = actions.T
    np.subtract(0.0, angles, out=angles, where=flipped)
    for turn in turns:
        turn[flipped] = np.where(turn[flipped] < 0, 1.0, -1.0)
