"""Observations and actions with left and right exchanged, under which the game is the same."""

import numpy as np

from curling_env.game.encoding import STONE_FEATURES
from curling_env.support.jit import inline, inner, kernel, scratch, struct

TIMES = ("random", "left", "always", "best")
"""When a position is mirrored. The `Mirror` wrapper says what each means."""

_PER_STONE = len(STONE_FEATURES)
_X, _Y, _DISTANCE, _BEARING = map(STONE_FEATURES.index, ("x", "y", "distance", "bearing"))
_LEFT, _BEST = TIMES.index("left"), TIMES.index("best")
_AT_ONCE = 64
_new_rows = scratch(struct(row=("u8", _AT_ONCE)))


@inline
def best_is_left(seen: np.ndarray, each: int) -> bool:
    """Whether an observation's nearest stone to the button lies left of the centre line."""
    other = each * _PER_STONE
    own_is_best = (seen[0] > 0.0) & ((seen[other] == 0.0) | (seen[3] < seen[other + 3]))
    return seen[1 if own_is_best else other + 1] < 0.0


@inline
def _first_is_left(seen: np.ndarray, each: int) -> bool:
    for i in range(2 * each):
        if seen[i * _PER_STONE + _X] != 0.0:
            return seen[i * _PER_STONE + _X] < 0.0
    return False


@inline
def _is_tied(seen: np.ndarray, at: int) -> bool:
    """Whether there is a stone at an index, as far from the button as the one before it."""
    return (seen[at] > 0.0) & (seen[at + _DISTANCE] == seen[at + _DISTANCE - _PER_STONE])


@inner
def _order_ties(seen: np.ndarray, each: int) -> None:
    """Put a team's stones that are at one distance in order, by x and then y."""
    for i in range(2 * each):
        at = i * _PER_STONE
        while at % (each * _PER_STONE) and _is_tied(seen, at):
            before = at - _PER_STONE
            if not (seen[at + _X], seen[at + _Y]) < (seen[before + _X], seen[before + _Y]):
                break
            for k in range(before, at):
                seen[k], seen[k + _PER_STONE] = seen[k + _PER_STONE], seen[k]
            at = before


@inline
def _mirror(seen: np.ndarray, each: int) -> None:
    tied = False
    for i in range(2 * each):
        at = i * _PER_STONE
        # Subtracting from 0 makes no negative zero.
        seen[at + _X], seen[at + _BEARING] = 0.0 - seen[at + _X], 0.0 - seen[at + _BEARING]
        tied |= i > 0 and _is_tied(seen, at)
    if tied:
        _order_ties(seen, each)


@kernel
def mirror_observations(
    observations: np.ndarray, each: int, when: int, flipped: np.ndarray
) -> None:
    """Mirror the flipped rows in place. If `when` goes by the position, it sets `flipped`."""
    rows = _new_rows().row
    for start in range(0, len(observations), _AT_ONCE):
        count = 0
        for row in range(start, min(start + _AT_ONCE, len(observations))):
            if when == _LEFT:
                flipped[row] = _first_is_left(observations[row], each)
            elif when == _BEST:
                flipped[row] = best_is_left(observations[row], each)
            # Listing the rows is quicker than a branch that is taken half the time.
            rows[np.uint64(count)] = row
            count += flipped[row]
        for n in range(count):
            _mirror(observations[rows[n]], each)


def mirror_actions(actions: np.ndarray, flipped: np.ndarray) -> None:
    """Mirror the flipped rows of (k, size) actions in place: the angle, and any turn."""
    angles, _, *turns = actions.T
    angles[:] = np.where(flipped, 0.0 - angles, angles)
    for turn in turns:
        turn[flipped] = np.where(turn[flipped] < 0, 1.0, -1.0)
