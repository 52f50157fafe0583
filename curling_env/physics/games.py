"""Both games' physics under one set of names.

In a kernel the tag of the sheet's struct decides the game, so only the game in use is compiled.
The first argument of each compiled function here is a sheet, or any struct that holds one.
"""

import math
from typing import Any

import numpy as np

from curling_env.physics.ice import solver as ice_solver
from curling_env.physics.ice import sweep as ice_sweep
from curling_env.physics.table import motion as table_motion
from curling_env.physics.table import solver as table_solver
from curling_env.physics.table import sweep as table_sweep
from curling_env.support.jit import Struct, by_game, inline, scratch_by_game


@inline
def _throw_on_ice(sheet: Struct, slide: Struct, shot: tuple[float, ...]) -> None:
    ice_solver.throw(sheet, slide, shot)  # Given to `by_game` itself, a part would be copied in.


@inline
def _finish_on_table(sheet: Struct, slide: Struct, sweep: Struct) -> None:
    table_sweep.finish_sweep(sheet, slide, sweep)


@inline
def _finish_on_ice(sheet: Struct, slide: Struct, sweep: Struct) -> None:
    ice_sweep.finish_sweep(sheet, slide, sweep)


new_slide = scratch_by_game(table=table_motion.SLIDE, ice=ice_solver.SLIDE)
lay = by_game(table=table_solver.lay, ice=ice_solver.lay)
throw = by_game(table=table_solver.throw, ice=_throw_on_ice)
put_back = by_game(table=table_solver.put_back, ice=ice_solver.put_back)
was_hogged = by_game(table=table_solver.was_hogged, ice=ice_solver.was_hogged)
is_in_front = by_game(table=table_solver.is_in_front, ice=ice_solver.is_in_front)

new_sweep = scratch_by_game(table=table_sweep.SWEEP, ice=ice_sweep.SWEEP)
begin_sweep = by_game(table=table_sweep.begin_sweep, ice=ice_sweep.begin_sweep)
finish_sweep = by_game(table=_finish_on_table, ice=_finish_on_ice)
was_hogged_in_sweep = by_game(table=table_sweep.was_hogged, ice=ice_sweep.was_hogged)

THROW_PARTS = (ice_solver.throw,)
"""The parts to link for a kernel that calls `throw`."""
SWEEP_PARTS = (table_sweep.finish_sweep, ice_sweep.finish_sweep)
"""The parts to link for a kernel that makes a sweep."""


@inline
def _two(sheet: Struct, numbers: Any) -> tuple[float, ...]:
    return np.float64(numbers[0]), np.float64(numbers[1])


@inline
def _three(sheet: Struct, numbers: Any) -> tuple[float, ...]:
    return np.float64(numbers[0]), np.float64(numbers[1]), np.float64(numbers[2])


shot_in = by_game(table=_two, ice=_three)
"""The first numbers of an array or a tuple, as a tuple of the size of the game's shots."""

NO_SHOT = (math.nan, math.nan, math.nan)
"""Numbers that stand for no shot at all, enough for a shot of either game."""


@inline
def put_shot(shots: np.ndarray, row: int | np.uint64, shot: tuple[float, ...]) -> None:
    """Write a shot into a row of an array."""
    for i in range(len(shot)):
        shots[row, i] = shot[i]
