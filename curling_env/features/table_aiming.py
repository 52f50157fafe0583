"""The kernel that turns a target, an offset and a weight into an action on the table.

It is plane geometry on the observation, and simulates nothing.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from curling_env.features.repertoire import (
    DRAW_X,
    DRAW_Y,
    HIT_OFFSETS,
    HIT_SLIDES,
    draw_path,
    hit_path,
)
from curling_env.features.stones import drive_and_glance, partner_of
from curling_env.game.encoding import STONE_FEATURES
from curling_env.game.engine import SLOTS
from curling_env.game.games import shot_to_action
from curling_env.physics.table.sheet import weight_to_slide
from curling_env.support.jit import Struct, inline, inner, kernel, scratch, struct

CLEAR, DRIVE, GLANCE = range(len(HIT_OFFSETS), len(HIT_OFFSETS) + 3)
"""The offsets that depend on the other stones. At the house, the last two are the nearest clear
lines on the left and on the right."""
CHOICES = (GLANCE + 1, len(HIT_SLIDES))
"""After the target: offsets and weights."""

_HOUSE_Y = (DRAW_Y[1], *DRAW_Y[3:7])
"""A guard, and four draws up to the button. So the heaviest weight is sound at any target."""
_CLEARANCE = 1.08
"""A clear line's distance from stones' centres, in diameters, to allow for Hard's hand."""
_THINNEST_HIT = 0.95
_PER_STONE = len(STONE_FEATURES)

_EACH = ("f8", SLOTS)
new_stones = scratch(struct(x=_EACH, ahead=_EACH, bearing=_EACH, length=_EACH))
"""By slot, as seen from the delivery point. An empty slot's length is infinite."""
_new_draws = scratch(struct(actions=("f4", (CLEAR, len(_HOUSE_Y), 2))))
"""By offset and weight, the draws that depend on no stone, or NaN until one is worked out."""


@inline
def locate(sheet: Struct, observation: np.ndarray, i: int, stones: Struct) -> None:
    """Fill in one slot of `new_stones` from an observation."""
    stones.length[i] = math.inf
    if observation[i * _PER_STONE] > 0.0:
        stones.x[i] = observation[i * _PER_STONE + 1] * sheet.counting_radius
        stones.ahead[i] = observation[i * _PER_STONE + 2] * sheet.counting_radius
        stones.ahead[i] -= sheet.delivery_y
        stones.bearing[i], length = draw_path(stones.x[i], stones.ahead[i])
        stones.length[i] = max(length, sheet.stone_diameter)


@inner
def clear_lines(
    diameter: float, stones: Struct, slots: int, bearing: float, length: float
) -> tuple[float, float, float]:
    """The nearest angles to a bearing that miss all stones within a length: either, left, right."""
    left = right = bearing
    moved = True
    while moved:  # Clearing one stone can run into another. Each moves a line at most once.
        moved = False
        for i in range(slots):
            if stones.length[i] < length:
                shadow = math.asin(min(_CLEARANCE * diameter / stones.length[i], 1.0))
                low, high = stones.bearing[i] - shadow, stones.bearing[i] + shadow
                if low < left < high:
                    left = low
                    moved = True
                if low < right < high:
                    right = high
                    moved = True
    return left if bearing - left < right - bearing else right, left, right


@inline
def _at_house(
    sheet: Struct, stones: Struct, slots: int, offset: int, weight: int
) -> tuple[float, float]:
    diameter = sheet.stone_diameter
    ahead = max(_HOUSE_Y[weight] - sheet.delivery_y, 0.0)
    if offset < CLEAR:
        return draw_path(DRAW_X[offset], ahead)
    lines = clear_lines(diameter, stones, slots, 0.0, 0.5 * diameter - sheet.delivery_y)
    angle = lines[offset - CLEAR]
    return angle, ahead * max(math.cos(angle), 0.0)  # As near the centre line's spot as it gets.


@inline
def _at_stone(
    sheet: Struct, stones: Struct, slots: int, i: int, offset: int, weight: int
) -> tuple[float, float]:
    diameter = sheet.stone_diameter
    bearing = stones.bearing[i]
    length = stones.length[i]
    if offset < CLEAR:
        aside = HIT_OFFSETS[offset]
    elif offset == CLEAR:
        angle = clear_lines(diameter, stones, slots, bearing, length)[0]
        aside = min(max((angle - bearing) * length / diameter, -_THINNEST_HIT), _THINNEST_HIT)
    else:
        j = partner_of(i, slots // 2)
        across = 0.0
        along = 0.0
        gap = 0.0
        if j < slots and stones.length[j] < math.inf:
            dx, dy = stones.x[j] - stones.x[i], stones.ahead[j] - stones.ahead[i]
            cut = math.atan2(dx, dy) - bearing
            gap = math.hypot(dx, dy)
            across = math.sin(cut)
            along = math.cos(cut)
        aside = drive_and_glance(diameter, across, along, gap)[offset - DRIVE]
    return hit_path(diameter, bearing, length, aside, HIT_SLIDES[weight])


@inline
def _stones_needed(i: int, offset: int, slots: int) -> int:
    """The bit set of the slots on which an aim depends, at stone i or at the house, which is -1."""
    every = (1 << slots) - 1
    if i < 0:
        return every if offset >= CLEAR else 0
    if offset < CLEAR:
        return 1 << i
    return every if offset == CLEAR else every & (1 << i | 1 << partner_of(i, slots // 2))


@kernel
def aim_all(
    rules: np.ndarray, observations: np.ndarray, choices: np.ndarray, actions: np.ndarray
) -> None:
    """Fill (k, 2) actions from (k, 3) choices. Target 0, or an empty slot, is the house."""
    sheet = rules[0].sheet
    slots = 2 * rules[0].stones_per_team
    stones = new_stones()
    draws = _new_draws().actions
    for offset in range(CLEAR):
        for weight in range(len(_HOUSE_Y)):
            draws[offset, weight, 0] = math.nan
    for row in range(len(choices)):
        seen = observations[row]
        i = choices[row, 0] - 1
        offset = choices[row, 1]
        weight = choices[row, 2]
        at_stone = (i >= 0) & (seen[max(i, 0) * _PER_STONE] > 0.0)
        is_fixed_draw = (not at_stone) & (offset < CLEAR)
        if is_fixed_draw and not math.isnan(draws[offset, weight, 0]):
            actions[row, 0], actions[row, 1] = draws[offset, weight, 0], draws[offset, weight, 1]
            continue
        needed = _stones_needed(i if at_stone else -1, offset, slots)
        while needed:
            locate(sheet, seen, trailing_zeros(needed), stones)
            needed &= needed - 1
        if at_stone:
            angle, slide = _at_stone(sheet, stones, slots, i, offset, weight)
        else:
            angle, slide = _at_house(sheet, stones, slots, offset, weight)
        action = shot_to_action(sheet, (angle, weight_to_slide(sheet, slide)))
        actions[row, 0], actions[row, 1] = action
        if is_fixed_draw:
            draws[offset, weight, 0], draws[offset, weight, 1] = action
