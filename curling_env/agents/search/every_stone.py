"""Further inputs for a network on ice: a map of every stone, and cover that allows for curl.

`features` describes four stones a team, and measures cover along straight lines. A slow stone comes
in from one side, so it can pass a guard that is far enough out, and is stopped by one that lies off
the line. As in `features`, `k` is the vector lane, and `i` and `j` are stones.
"""

import math

import numpy as np

from curling_env.agents.search.combinations import COMBINATION_INPUTS
from curling_env.agents.search.features import DESCRIBING, INPUTS, SEEN, WIDTH, ramp
from curling_env.compiling.parts import part
from curling_env.game import engine
from curling_env.physics.ice.solver import is_in_front
from curling_env.support.jit import (
    Struct,
    by_game,
    inline,
    scratch,
    struct,
    unmasked,
    whole_vectors,
)

_COLUMNS = 7
_ROWS = 8
"""The nodes of a team's map. Three rows lie in front of the house, and five across it."""
_PER_STONE = 4

MAP_INPUTS = INPUTS + COMBINATION_INPUTS
COVER_INPUTS = MAP_INPUTS + 2 * _ROWS * _COLUMNS
COUNT_INPUTS = COVER_INPUTS + 2 * SEEN * _PER_STONE
DRAW_INPUTS = COUNT_INPUTS + 6
SITUATION_INPUTS = DRAW_INPUTS + 7
"""Where each group of inputs begins. The last is written by `situation`."""

_USUAL_CURL = 0.0548
"""The angle that a draw to the button curls through on the competition's ice."""
_TARGETS = 7
"""Draws are tried to this many places along the button's line, a stone's width apart."""

_EACH, _LANE = ("f8", (engine.SLOTS, WIDTH)), ("f8", WIDTH)
# How far each way in is blocked, from 0 to 1, for a stone that curls to the left or to the right.
_new_blocks = scratch(struct(hit_left=_EACH, hit_right=_EACH, draw_left=_EACH, draw_right=_EACH))
_new_draws = scratch(struct(left=("f8", (_TARGETS, WIDTH)), right=("f8", (_TARGETS, WIDTH))))
_new_path = scratch(struct(aside=_LANE, x=_LANE, share=_LANE))


@inline
def _draw_aside(sheet: Struct, short: float) -> float:
    """How far a draw is from the straight line to its place, some metres short of it."""
    return sheet.button_curl * (0.17 / _USUAL_CURL) * short / (1.0 + 0.165 * short)


@inline
def _hit_aside(sheet: Struct, short: float) -> float:
    """How far a gentle take-out is from the straight line to its stone, some metres short of it."""
    return sheet.button_curl * (0.055 / _USUAL_CURL) * short


@inline
def _find_blocks(sheet: Struct, houses: Struct, blocks: Struct, i: int, width: int) -> None:
    """Find what stands in the way of a gentle take-out of stone i, and of a freeze to it."""
    scale = 1.0 / (1.5 * sheet.stone_diameter)
    narrowing = 1.0 / sheet.delivery_y
    for k in range(width):
        blocks.hit_left[i, k] = blocks.hit_right[i, k] = 0.0
        blocks.draw_left[i, k] = blocks.draw_right[i, k] = 0.0
    for j in range(houses.stones):
        if j == i:
            continue
        for k in range(width):
            short = houses.y[i, k] - houses.y[j, k]
            in_front = short > 0.3 * sheet.stone_diameter
            short = short if in_front else 0.0
            gap = houses.x[j, k] - houses.x[i, k] * (1.0 + short * narrowing)
            gap = gap if in_front else math.inf
            hit = _hit_aside(sheet, short)
            draw = _draw_aside(sheet, short)
            hit_left = 1.0 - abs(gap - hit) * scale
            hit_right = 1.0 - abs(gap + hit) * scale
            draw_left = 1.0 - abs(gap - draw) * scale
            draw_right = 1.0 - abs(gap + draw) * scale
            blocks.hit_left[i, k] = unmasked(max(blocks.hit_left[i, k], hit_left))
            blocks.hit_right[i, k] = unmasked(max(blocks.hit_right[i, k], hit_right))
            blocks.draw_left[i, k] = unmasked(max(blocks.draw_left[i, k], draw_left))
            blocks.draw_right[i, k] = unmasked(max(blocks.draw_right[i, k], draw_right))


@inline
def _find_draws(sheet: Struct, houses: Struct, draws: Struct, width: int) -> None:
    """Find how far the way to each target is blocked. It is 0 or less where the way is safe."""
    diameter = sheet.stone_diameter
    scale = 1.0 / diameter
    path = _new_path()
    for target in range(_TARGETS):
        for k in range(width):
            draws.left[target, k] = draws.right[target, k] = 0.0
    for j in range(houses.stones):
        for k in range(width):
            in_front = houses.y[j, k] < 0.5 * diameter
            short = max(-houses.y[j, k], 0.0) if in_front else 0.0
            path.aside[k] = _draw_aside(sheet, short)
            path.x[k] = houses.x[j, k] if in_front else math.inf
            path.share[k] = 1.0 + short / sheet.delivery_y
        for target in range(_TARGETS):
            x = (target - _TARGETS // 2) * diameter
            for k in range(width):
                gap = path.x[k] - x * path.share[k]
                left = 1.6 - abs(gap - path.aside[k]) * scale
                right = 1.6 - abs(gap + path.aside[k]) * scale
                draws.left[target, k] = unmasked(max(draws.left[target, k], left))
                draws.right[target, k] = unmasked(max(draws.right[target, k], right))


@inline
def _put_on_map(sheet: Struct, x: float, y: float, team: int, row: np.ndarray) -> None:
    """Share a stone among the four nodes around it."""
    scale = 1.0 / sheet.counting_radius
    across = min(max(3.0 + 3.6 * x * scale, 0.0), _COLUMNS - 1.001)
    into_house = y * scale + 1.0
    along = min(max(3.0 + into_house * (2.0 if into_house > 0.0 else 1.4), 0.0), _ROWS - 1.001)
    right = across - int(across)
    beyond = along - int(along)
    node = MAP_INPUTS + (team * _ROWS + int(along)) * _COLUMNS + int(across)
    row[np.uint64(node)] += 2.0 * (1.0 - right) * (1.0 - beyond)
    row[np.uint64(node + 1)] += 2.0 * right * (1.0 - beyond)
    row[np.uint64(node + _COLUMNS)] += 2.0 * (1.0 - right) * beyond
    row[np.uint64(node + _COLUMNS + 1)] += 2.0 * right * beyond


@inline
def _write_cover(blocks: Struct, i: int, k: int, out: np.ndarray) -> None:
    """A stone's cover from the better turn and from the worse."""
    out[0] = 2.0 * min(blocks.hit_left[i, k], blocks.hit_right[i, k])
    out[1] = max(blocks.hit_left[i, k], blocks.hit_right[i, k])
    out[2] = 2.0 * min(blocks.draw_left[i, k], blocks.draw_right[i, k])
    out[3] = max(blocks.draw_left[i, k], blocks.draw_right[i, k])


@inline
def _write_draws(
    sheet: Struct, draws: Struct, k: int, own: float, other: float, out: np.ndarray
) -> None:
    """How near the button a draw can come, beside each team's best distance from it."""
    diameter = sheet.stone_diameter
    middle = _TARGETS // 2
    nearest = math.inf  # In stones' widths.
    for target in range(_TARGETS):
        blocked = min(draws.left[target, k], draws.right[target, k])
        nearest = min(nearest, abs(target - middle) + 4.0 * ramp(blocked))
    out[0] = 2.0 * ramp(min(draws.left[middle, k], draws.right[middle, k]))
    out[1] = ramp(max(draws.left[middle, k], draws.right[middle, k]))
    out[2] = 0.7 * nearest
    out[3] = 2.0 * ramp(1.0 - 0.4 * (own / diameter - nearest))
    out[4] = 2.0 * ramp(1.0 - 0.4 * (other / diameter - nearest))
    out[5] = 2.0 * ramp(1.0 - 0.7 * own / diameter)
    out[6] = 2.0 * ramp(1.0 - 0.7 * other / diameter)


@part({"ice": DESCRIBING["ice"]})
def describe_on_ice(sheet: Struct, houses: Struct, out: np.ndarray) -> None:
    """After `features.describe`, write each house's inputs up to `SITUATION_INPUTS`."""
    blocks = _new_blocks()
    draws = _new_draws()
    width = whole_vectors(houses.count)
    for i in range(houses.stones):
        _find_blocks(sheet, houses, blocks, i, width)
    _find_draws(sheet, houses, draws, width)
    for k in range(houses.count):
        row = out[k]
        for feature in range(MAP_INPUTS, DRAW_INPUTS):
            row[feature] = 0.0
        own = other = math.inf
        for i in range(houses.stones):
            x, y = houses.side[k] * houses.x[i, k], houses.y[i, k]
            if math.isnan(y):
                continue
            team = 1 - int(houses.own[i, k])
            _put_on_map(sheet, x, y, team, row)
            if houses.slot[i, k] >= 0:
                _write_cover(blocks, i, k, row[COVER_INPUTS + houses.slot[i, k] * _PER_STONE :])
            distance = math.sqrt(x * x + y * y)
            own = own if team else min(own, distance)
            other = min(other, distance) if team else other
            if distance <= sheet.counting_radius:
                row[COUNT_INPUTS + team] += 0.5
            elif is_in_front(sheet, x, y):
                row[COUNT_INPUTS + 2 + team] += 1.0
                row[COUNT_INPUTS + 4 + team] += abs(x) <= 0.5 * sheet.stone_diameter
        _write_draws(sheet, draws, k, own, other, row[DRAW_INPUTS:])


@inline
def _on_ice(sheet: Struct, houses: Struct, out: np.ndarray) -> None:
    describe_on_ice(sheet, houses, out)


@inline
def _on_table(sheet: Struct, houses: Struct, out: np.ndarray) -> None:
    """No design for the table has these inputs."""


describe_every_stone = by_game(table=_on_table, ice=_on_ice)
