"""The computer's grid on the table: evenly spaced angles, by evenly spaced weights."""

import numpy as np

from curling_env.agents.rating import rate_sweep
from curling_env.game import engine
from curling_env.game.grids import MAX_GRID
from curling_env.physics.games import new_slide, new_sweep
from curling_env.physics.interface import MAX_THROWS
from curling_env.physics.table.sheet import clamp_shot
from curling_env.physics.table.sweep import add_throws, begin_sweep
from curling_env.support.jit import Struct, inline, inner, scratch, struct, whole_vectors

_new_column = scratch(struct(weights=("f8", MAX_GRID)))


@inline
def _shot_at(sheet: Struct, computer: Struct, column: int, row: int) -> tuple[float, float]:
    # Counting columns from the middle makes the grid exactly symmetric.
    angle = computer.max_angle * (2 * column - (computer.angles - 1)) / (computer.angles - 1)
    step = (computer.max_weight - computer.min_weight) / (computer.weights - 1)
    return clamp_shot(sheet, angle, computer.min_weight + step * row)


@inner
def rate_grid(rules: Struct, game: Struct, computer: Struct, ratings: np.ndarray) -> None:
    """Rate every throw of the grid for the thrower, angle by angle and within that by weight."""
    sheet = rules.sheet
    slide = new_slide(rules)
    sweep = new_sweep(rules)
    engine.set_out(rules, game, slide, engine.new_house())
    rows = computer.weights
    weights = _new_column().weights
    for row in range(whole_vectors(rows) + 8):
        weights[row] = _shot_at(sheet, computer, 0, row)[1]
    size = computer.angles * rows
    for start in range(0, size, MAX_THROWS):
        begin_sweep(sheet, sweep)
        stop = min(start + MAX_THROWS, size)
        for column in range(start // rows, (stop - 1) // rows + 1):
            first = max(start - column * rows, 0)
            last = min(stop - column * rows, rows)
            angle = _shot_at(sheet, computer, column, 0)[0]
            add_throws(sheet, slide, sweep, angle, weights[first:], last - first)
        engine.try_sweep(rules, game, slide, sweep)
        rate_sweep(rules, game, computer, sweep, ratings[start:])


@inline
def grid_shot(sheet: Struct, computer: Struct, index: int) -> tuple[float, ...]:
    """A throw of the grid, which runs angle by angle."""
    return _shot_at(sheet, computer, index // computer.weights, index % computer.weights)
