"""What makes stones fit to reach the solver, and the sentence for each way they fail."""

import math

import numpy as np
from numpy.typing import ArrayLike

from curling_env.physics.interface import GamePhysics, as_rows
from curling_env.support.errors import InputError
from curling_env.support.jit import kernel


@kernel
def _first_misplaced(
    stones: np.ndarray, side: float, top: float, bottom: float, nearest: float
) -> tuple[int, int]:
    for i in range(len(stones)):
        x, y = stones[i, 0], stones[i, 1]
        if not ((abs(x) < side and bottom < y < top) or (math.isnan(x) and math.isnan(y))):
            return i, i
        for j in range(i):
            dx, dy = x - stones[j, 0], y - stones[j, 1]
            if dx * dx + dy * dy < nearest * nearest:
                return j, i
    return -1, -1


def check_stones(physics: GamePhysics, stones: ArrayLike) -> np.ndarray:
    """Return stones as an (n, 2) array, or refuse any that overlap or lie off the sheet.

    A row of NaN is a stone out of play, so one throw's result can start the next.
    """
    array = as_rows(stones, 2, "stones")
    if len(array) > physics.max_stones:
        raise InputError(f"{len(array):,} stones are more than the limit of {physics.max_stones}.")
    limits = physics.side_limit, physics.top_limit, physics.bottom_limit
    i, j = _first_misplaced(array, *limits, physics.stone_diameter - physics.overlap_tolerance)
    if i < 0:
        return array
    first, second = (f"({array[k, 0]:g}, {array[k, 1]:g})" for k in (i, j))
    if i == j:
        raise InputError(
            f"The stone at {first} is off the sheet: x must be within ±{physics.side_limit:g}, "
            f"and y between {physics.bottom_limit:g} and {physics.top_limit:g}."
        )
    raise InputError(
        f"The stones at {first} and {second} overlap: a stone is {physics.stone_diameter:g} wide, "
        f"and their centres are {math.dist(array[i], array[j]):.8g} apart."
    )
