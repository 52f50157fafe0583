"""Both games' physics under one set of names.

In a kernel the type of the sheet's record decides the game, so only the game in use is compiled.
The first argument of each compiled function here is a sheet, or any record that holds one.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from curling_env.physics.ice import sheet as ice_sheet
from curling_env.physics.ice import solver as ice_solver
from curling_env.physics.ice import sweep as ice_sweep
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.physics.table import motion as table_motion
from curling_env.physics.table import sheet as table_sheet
from curling_env.physics.table import solver as table_solver
from curling_env.physics.table import sweep as table_sweep
from curling_env.physics.table.sheet import Physics
from curling_env.support.jit import Record, by_field, inline, scratch_by_field

AnyPhysics = Physics | IcePhysics
PHYSICS: dict[str, type[AnyPhysics]] = {"table": Physics, "ice": IcePhysics}
SHEETS = {"table": table_sheet.SHEET, "ice": ice_sheet.SHEET}

by_game = partial(by_field, "curl")
"""One function from the table's and the ice's."""
scratch_by_game = partial(scratch_by_field, "curl")


def read_physics(given: Any) -> AnyPhysics:
    """Pass either game's physics through. Anything else is read as the table's."""
    return given if isinstance(given, IcePhysics) else Physics.or_default(given)


def pack_sheet(physics: AnyPhysics) -> np.ndarray:
    """The record of either game's physics. It is shared, so nobody may change it."""
    return (ice_sheet if isinstance(physics, IcePhysics) else table_sheet).pack_sheet(physics)


new_slide = scratch_by_game(table_motion.SLIDE, ice_solver.SLIDE)
lay = by_game(table_solver.lay, ice_solver.lay)
throw = by_game(table_solver.throw, ice_solver.throw)
put_back = by_game(table_solver.put_back, ice_solver.put_back)
was_hogged = by_game(table_solver.was_hogged, ice_solver.was_hogged)
is_in_front = by_game(table_solver.is_in_front, ice_solver.is_in_front)

new_sweep = scratch_by_game(table_sweep.SWEEP, ice_sweep.SWEEP)
finish_sweep = by_game(table_sweep.finish_sweep, ice_sweep.finish_sweep)


@inline
def _two(sheet: Record, numbers: Any) -> tuple[float, ...]:
    return np.float64(numbers[0]), np.float64(numbers[1])


@inline
def _three(sheet: Record, numbers: Any) -> tuple[float, ...]:
    return np.float64(numbers[0]), np.float64(numbers[1]), np.float64(numbers[2])


shot_in = by_game(_two, _three)
"""The first numbers of an array or a tuple, as a tuple of the size of the game's shots."""

NO_SHOT = (math.nan, math.nan, math.nan)
"""For `shot_in`."""


@inline
def put_shot(shots: np.ndarray, row: int | np.uint64, shot: tuple[float, ...]) -> None:
    """Write a shot into a row of an array."""
    for i in range(len(shot)):
        shots[row, i] = shot[i]
