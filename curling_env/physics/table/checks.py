"""What makes stones and shots fit to reach the solver, and the sentence for each way they fail."""

import math

import numpy as np
from numpy.typing import ArrayLike

from curling_env.physics.table.motion import MAX_STONES
from curling_env.physics.table.sheet import Physics, in_play, pack_sheet
from curling_env.physics.table.solver import OVERLAP_TOLERANCE
from curling_env.support.errors import InputError, show
from curling_env.support.jit import Record, inline, kernel

_ROUNDING = 1e-6
"""A shot this far past a limit, as a float32 can be, is clamped and not refused."""


def as_pairs(values: ArrayLike, what: str) -> np.ndarray:
    """Convert to the one array type that the kernels are compiled for: (n, 2) float64."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiuO":
            raise TypeError
        array = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The {what} must be pairs of numbers, not {show(values)}.") from None
    if array.shape == (0,):
        return np.empty((0, 2))
    if array.ndim != 2 or array.shape[1] != 2:
        raise InputError(f"The {what} must have shape (n, 2), not {array.shape}.")
    return array if array.flags.writeable and array.flags.aligned else array.copy()


@inline
def is_legal(sheet: Record, angle: float, weight: float) -> bool:
    """Whether a shot is within the limits. NaN is not."""
    heavy_enough = weight >= sheet.min_weight - _ROUNDING
    return (abs(angle) <= sheet.max_angle + _ROUNDING) & heavy_enough & (weight <= 1.0 + _ROUNDING)


def check_shot(physics: Physics, angle: float, weight: float, name: str = "The shot") -> None:
    """Refuse a shot outside the limits."""
    if is_legal(physics, angle, weight):
        return
    if not abs(angle) <= physics.max_angle + _ROUNDING:
        hint = " (angles are in radians)" if 1.5 < abs(angle) <= 90 else ""
        raise InputError(f"{name} has angle {angle:g}, outside ±{physics.max_angle:g}{hint}.")
    hint = f"; did you mean {weight / 100:g}?" if 2 < weight <= 100 else "."
    raise InputError(f"{name} has weight {weight:g}, outside {physics.min_weight:g} to 1{hint}")


@kernel
def _first_misplaced(sheets: np.ndarray, stones: np.ndarray) -> tuple[int, int]:
    sheet = sheets[0]
    least = (sheet.stone_diameter - OVERLAP_TOLERANCE) ** 2
    for i in range(len(stones)):
        x, y = stones[i, 0], stones[i, 1]
        if not (in_play(sheet, x, y) or (math.isnan(x) and math.isnan(y))):
            return i, i
        for j in range(i):
            dx, dy = x - stones[j, 0], y - stones[j, 1]
            if dx * dx + dy * dy < least:
                return j, i
    return -1, -1


def check_stones(physics: Physics, stones: ArrayLike) -> np.ndarray:
    """Return stones as an (n, 2) array, or refuse any that overlap or lie off the sheet.

    A row of NaN is a stone out of play, so one throw's result can start the next.
    """
    array = as_pairs(stones, "stones")
    if len(array) > MAX_STONES:
        raise InputError(f"{len(array):,} stones are more than the limit of {MAX_STONES}.")
    i, j = _first_misplaced(pack_sheet(physics), array)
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
