"""What the value network is told about a house: geometry only, with no simulation.

The house is first turned so that the stone nearest the button lies on the right, which makes a
network give a position and its mirror image the same value.
"""

import math

import numpy as np

from curling_env.game import engine
from curling_env.game.encoding import rank_of
from curling_env.support.jit import Record, inline, inner, record, scratch

SEEN = 4
"""The stones of a team that are described, nearest the button first. All of them give cover."""
STAGES = 8
"""The throws left in the end, 1 to 8. Beyond that only whose hammer it is tells them apart."""
MAX_LEAD = 3
CONTEXTS = 2 * MAX_LEAD + 2
"""What is at stake: the lead in the last end, from -3 to 3, or else any earlier end."""

PER_STONE = 13
_HOUSE = 2 * SEEN * PER_STONE
STAGE_INPUTS = _HOUSE + 9
_CONTEXT = STAGE_INPUTS + STAGES
_HAND = _CONTEXT + CONTEXTS
INPUTS = _HAND + 2

_EACH = ("f8", engine.SLOTS)
VIEW = record(
    house=engine.HOUSE,  # Only the stones in play, turned. Team 0 is the viewer.
    bearing=_EACH,  # As a tangent.
    shadow=_EACH,  # Half the width of the bearings at which a throw would touch the stone.
    range=_EACH,
    slot=("i8", engine.SLOTS),  # Where the stone is described, or -1.
    side="f8",  # -1 if the house was turned, or else 1.
)
new_view = scratch(VIEW)


@inline
def stage_of(throws_left: int) -> int:
    """From 0 to STAGES - 1."""
    return throws_left - 1 if throws_left <= STAGES else STAGES - 1 - throws_left % 2


@inline
def context_of(rules: Record, end: int, lead: int) -> int:
    """From 0 to CONTEXTS - 1."""
    return min(max(lead, -MAX_LEAD), MAX_LEAD) + MAX_LEAD if end >= rules.ends else CONTEXTS - 1


@inline
def _ramp(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@inner
def look(sheet: Record, house: Record, viewer: int, view: Record) -> None:
    """Fill a view of a house from one team's side."""
    nearest, side, seen, count = math.inf, 1.0, view.house, 0
    for i in range(house.count):
        if house.square[i] < nearest and house.x[i] != 0.0:
            nearest, side = house.square[i], math.copysign(1.0, house.x[i])
    for i in range(house.count):
        ahead = house.y[i] - sheet.delivery_y
        if ahead > sheet.stone_diameter:  # Not NaN, and not behind the thrower.
            seen.x[count], seen.y[count] = side * house.x[i], house.y[i]
            seen.square[count], seen.team[count] = house.square[i], house.team[i] != viewer
            view.range[count] = math.sqrt(house.x[i] * house.x[i] + ahead * ahead)
            near = 1.0 / ahead
            view.bearing[count] = seen.x[count] * near
            view.shadow[count] = sheet.stone_diameter * view.range[count] * near * near
            count += 1
    seen.count, view.side = count, side
    for i in range(count):
        rank = rank_of(seen, i)
        view.slot[i] = rank + SEEN * seen.team[i] if rank < SEEN else -1


@inline
def _describe_stone(sheet: Record, view: Record, i: int, scoring: bool, out: np.ndarray) -> None:
    seen, bearing, shadow = view.house, view.bearing[i], view.shadow[i]
    scale = 1.0 / sheet.counting_radius
    left = right = 1.0  # How much of each half of the stone a throw can reach.
    own_cover = other_cover = own_backing = other_backing = 0.0
    inverse = 1.0 / shadow
    for j in range(seen.count):
        aside, behind = (view.bearing[j] - bearing) * inverse, view.range[j] - view.range[i]
        clear = abs(aside) - view.shadow[j] * inverse if behind < 0.0 else 1.0
        left, right = (min(left, clear), right) if aside < 0.0 else (left, min(right, clear))
        cover = _ramp(0.5 - 0.4 * clear) * _ramp(1.0 + 0.4 * behind * scale) * (behind < 0.0)
        backing = _ramp(1.0 - 0.4 * abs(aside)) * _ramp(1.0 - 0.8 * behind * scale) * (behind > 0.0)
        own = seen.team[j] == 0
        own_cover, other_cover = max(own_cover, cover * own), max(other_cover, cover * (not own))
        own_backing = max(own_backing, backing * own)
        other_backing = max(other_backing, backing * (not own))
    distance, k = math.sqrt(seen.square[i]) * scale, view.slot[i] * PER_STONE
    out[k] = 1.0
    out[k + 1] = seen.x[i] * scale
    out[k + 2] = abs(seen.x[i]) * scale
    out[k + 3] = seen.y[i] * scale
    out[k + 4] = distance <= 1.0
    out[k + 5] = 2.0 * _ramp(1.0 - distance)
    out[k + 6] = scoring
    out[k + 7] = 1.0 - _ramp(0.5 * (left + right))
    out[k + 8] = 1.0 - max(min(left, right), -1.0)
    out[k + 9] = 2.0 * own_cover
    out[k + 10] = 2.0 * other_cover
    out[k + 11] = 2.0 * own_backing
    out[k + 12] = 2.0 * other_backing


@inline
def _best_draw(sheet: Record, view: Record) -> float:
    """Roughly how near the button a throw can stop without touching anything."""
    seen, length = view.house, -sheet.delivery_y
    left = right = 0.0
    straight = 0.0
    for _ in range(2):  # The second pass follows a shadow that runs on into another.
        for j in range(seen.count):
            if seen.y[j] < 0.5 * sheet.stone_diameter:
                low, high = view.bearing[j] - view.shadow[j], view.bearing[j] + view.shadow[j]
                left = low if low < left <= high else left
                right = high if low <= right < high else right
                if low < 0.0 < high:
                    straight = max(straight, sheet.stone_diameter - seen.y[j])
    return min(min(-left, right) * length, straight)


@inner
def describe(
    rules: Record,
    game: Record,
    view: Record,
    throws_left: int,
    hand: tuple[float, float],
    out: np.ndarray,
) -> None:
    """Write the features of a view by the game's thrower, with some throws left in the end."""
    sheet, seen, radius = rules.sheet, view.house, rules.sheet.counting_radius
    own = other = radius * radius * 1.0001
    for i in range(seen.count):
        own = min(own, seen.square[i]) if seen.team[i] == 0 else own
        other = min(other, seen.square[i]) if seen.team[i] != 0 else other
    points = engine.house_points(rules, seen)
    for k in range(len(out)):
        out[k] = 0.0
    for i in range(seen.count):
        if view.slot[i] >= 0:
            _describe_stone(sheet, view, i, seen.square[i] < max(own, other), out)
    own, other = math.sqrt(own) / radius, math.sqrt(other) / radius
    draw = min(_best_draw(sheet, view) / radius, 1.0)
    out[_HOUSE] = min(max(points, 0), 3)
    out[_HOUSE + 1] = min(max(-points, 0), 3)
    out[_HOUSE + 2] = points > 0
    out[_HOUSE + 3] = points < 0
    out[_HOUSE + 4] = 3.0 * draw
    out[_HOUSE + 5] = _ramp(0.5 + 5.0 * (draw - own))
    out[_HOUSE + 6] = _ramp(0.5 + 5.0 * (draw - other))
    out[_HOUSE + 7] = _ramp(5.0 * (own - other))
    out[_HOUSE + 8] = _ramp(5.0 * (other - own))
    thrower = engine.thrower(game.first, game.thrown)
    lead = game.score[thrower] - game.score[1 - thrower]
    out[STAGE_INPUTS + stage_of(throws_left)] = 1.0
    out[_CONTEXT + context_of(rules, game.end, lead)] = 1.0
    out[_HAND] = math.sqrt(min(hand[0], 0.05) / 0.01)
    out[_HAND + 1] = math.sqrt(min(hand[1], 0.075) / 0.015)
