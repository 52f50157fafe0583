"""The anchored policy's fine shots, which allow for the other stones, and the inputs beside them.

The rough shots of `features.anchors` leave a learner to stumble on the raise and the roll. These
start from both. They are still formulas on the observation: lines that miss stones, and the weight
that slides a length. No throw is simulated, and nothing here says which shot is good.

A path's *room* is 1 where it passes every stone by half a diameter or more, 0 where it grazes one,
and -1 where it hits one by half or more.
"""

import math

import numpy as np

from curling_env.features import anchors
from curling_env.features.repertoire import hit_path
from curling_env.features.stones import STONE_INPUTS, checked_observations, drive_and_glance
from curling_env.features.table_aiming import clear_lines, locate, new_stones
from curling_env.game.games import bearing_and_range
from curling_env.game.rules import Rules, pack_rules
from curling_env.support.jit import Struct, inline, inner, kernel

SHOTS = 7
"""At a stone: take it out by the part that shows, drive it at its partner, glance off it to its
partner, raise it to the button, roll off it to the button, draw up to it, and guard it.

At the house: draw by the nearest clear line on either side of the button, draw wide on either
side, and stop short on the centre line at three distances.
"""

STONE_EXTRAS = SHOTS + 9
"""The room of each shot's path, and what `_at_stone` adds."""
_HOUSE_EXTRAS = SHOTS + 6
GAME_EXTRAS = _HOUSE_EXTRAS + 2 * STONE_EXTRAS
"""The house's extra inputs, and then those of each team's best stone."""

_HIT_WEIGHT = 0.96
_HOUSE_UNIT = 0.1

# These are offsets from a stone's centre, in diameters.
_THINNEST_TAKEOUT = 0.95
_THINNEST_RAISE = 0.78
_THINNEST_ROLL = 0.85
_THINNEST_FREEZE = 0.6
_FULL_HIT = 0.3

# These are in counting radii.
_WIDE = 0.65
_SHORT = (0.0, 0.0, 0.0, 0.0, 0.6, 1.15, 1.8)
_GUARD_LINE = 0.9
_NO_STONE = 1.5

_Pair = tuple[float, float]


@inline
def _clip(value: float, bound: float) -> float:
    return min(max(value, -bound), bound)


@inline
def _cosine(sine: float) -> float:
    return math.sqrt(1.0 - sine * sine)


@inner
def _room(
    diameter: float, stones: Struct, slots: int, skip: int, start: _Pair, line: _Pair, length: float
) -> float:
    """The room of a path of some length along a unit vector, among all stones but one."""
    least = 4.0 * diameter * diameter
    for j in range(slots):
        if j == skip or stones.length[j] == math.inf:
            continue
        dx, dy = stones.x[j] - start[0], stones.ahead[j] - start[1]
        along = dx * line[0] + dy * line[1]
        if along > 0.0:
            across = dx * line[1] - dy * line[0]
            beyond = max(along - length, 0.0)
            least = min(least, across * across + beyond * beyond)
    return _clip(2.0 * (math.sqrt(least) / diameter - 1.0), 1.0)


@inline
def _turned(line: _Pair, sine: float, cosine: float) -> _Pair:
    """A unit vector, turned to the right by an angle."""
    return line[0] * cosine + line[1] * sine, line[1] * cosine - line[0] * sine


@inline
def _raise(diameter: float, across: float, ahead: float) -> _Pair:
    """The sine of the turn and the length of a stone's slide to a button `across` and `ahead`.

    One that is level with the button or behind it is only tapped back.
    """
    distance = math.hypot(across, ahead)
    if ahead <= 0.3 * distance:
        return 0.0, 2.0 * diameter
    sine = _clip(across / distance, _THINNEST_RAISE)
    return sine, across * sine + ahead * _cosine(sine)


@inline
def _roll(across: float, ahead: float, most_past: float) -> _Pair:
    """The offset of a hit whose shooter rolls to a button `across` and `ahead`, and how far it is.

    The shooter leaves along a tangent, with the share of its slide that is the offset squared.
    """
    distance = max(math.hypot(across, ahead), 1e-6)
    offset = max(ahead / distance, math.sqrt(abs(across) / most_past), 0.05)
    offset = min(offset, _THINNEST_ROLL)
    length = max(abs(across) * _cosine(offset) + ahead * offset, abs(across))
    return math.copysign(offset, across), length


@inner
def _at_stone(
    sheet: Struct, stones: Struct, slots: int, i: int, inputs: np.ndarray, shots: np.ndarray
) -> None:
    """Write a stone's (2, `SHOTS`) shots, and the extras after its own `inputs`."""
    diameter = sheet.stone_diameter
    bearing = stones.bearing[i]
    length = stones.length[i]
    spot = stones.x[i], stones.ahead[i]
    line = spot[0] / length, spot[1] / length
    # Where the button lies from the stone, against the line of the throw.
    across = sheet.delivery_y * line[0]
    ahead = -sheet.delivery_y * line[1] - length
    distance = max(math.hypot(across, ahead), 1e-6)
    # A weight is given by how far past the point of contact a free throw would slide.
    speed = sheet.base_speed + sheet.speed_per_weight * _HIT_WEIGHT
    hard = max(speed * speed / (2.0 * sheet.deceleration) - length + diameter, diameter)

    takeout = (clear_lines(diameter, stones, slots, bearing, length)[0] - bearing) * length
    takeout /= diameter
    hidden = abs(takeout) > _THINNEST_TAKEOUT
    if hidden:
        takeout = 0.0
    drive, glance = drive_and_glance(diameter, inputs[16], inputs[17], inputs[18])
    turn, raised = _raise(diameter, across, ahead)
    tap = -turn * (1.0 + _cosine(turn) * diameter / length)  # The shooter's line turns as well.
    tap = _clip(tap, _THINNEST_TAKEOUT)
    tap_past = raised / (0.5 * (1.0 + sheet.restitution) * _cosine(tap)) ** 2
    roll, rolled = _roll(across, ahead, hard)
    roll_past = hard if abs(roll) < _FULL_HIT else min(rolled / (roll * roll), hard)
    to_guard_line = length + sheet.delivery_y + _GUARD_LINE * sheet.counting_radius
    guard_past = -min(max(to_guard_line, 2.5 * diameter), 5.0 * diameter)

    offsets = (takeout, drive, glance, tap, roll, _clip(takeout, _THINNEST_FREEZE), 0.0)
    pasts = (hard, hard, hard, tap_past, roll_past, 0.1 * diameter, guard_past)
    extras = inputs[STONE_INPUTS:]
    for shot in range(SHOTS):
        angle, slide = hit_path(diameter, bearing, length, offsets[shot], pasts[shot])
        shots[0, shot], shots[1, shot] = bearing_and_range(sheet, angle, max(slide, 0.0))
        aim = _turned(line, angle - bearing, _cosine(angle - bearing))
        reach = slide - max(pasts[shot], 0.0)
        extras[shot] = _room(diameter, stones, slots, i, (0.0, 0.0), aim, reach)

    raise_line = _turned(line, turn, _cosine(turn))
    roll_line = _turned(line, math.copysign(_cosine(roll), roll), abs(roll))
    extras[SHOTS] = abs(takeout)
    extras[SHOTS + 1] = hidden
    extras[SHOTS + 2] = ahead / distance
    extras[SHOTS + 3] = abs(across) / distance
    extras[SHOTS + 4] = _room(diameter, stones, slots, i, spot, raise_line, raised)
    extras[SHOTS + 5] = _room(diameter, stones, slots, i, spot, line, hard)
    extras[SHOTS + 6] = _room(diameter, stones, slots, i, spot, roll_line, rolled)
    extras[SHOTS + 7] = roll
    extras[SHOTS + 8] = min(distance / diameter, 2.0) - 1.0


@inline
def _from_button(sheet: Struct, stones: Struct, i: int) -> float:
    """A stone's distance from the button, in counting radii."""
    if stones.length[i] == math.inf:
        return _NO_STONE
    return math.hypot(stones.x[i], stones.ahead[i] + sheet.delivery_y) / sheet.counting_radius


@inner
def _at_house(
    sheet: Struct, stones: Struct, slots: int, extras: np.ndarray, shots: np.ndarray
) -> None:
    """Write the house's (2, `SHOTS`) shots, and its extra inputs."""
    diameter = sheet.stone_diameter
    radius = sheet.counting_radius
    button = -sheet.delivery_y
    reach = button + 0.5 * diameter
    _, left, right = clear_lines(diameter, stones, slots, 0.0, reach)
    wide_left = clear_lines(diameter, stones, slots, -_WIDE * radius / button, reach)[0]
    wide_right = clear_lines(diameter, stones, slots, _WIDE * radius / button, reach)[0]
    angles = (left, right, wide_left, wide_right, 0.0, 0.0, 0.0)
    for shot in range(SHOTS):
        aim = math.sin(angles[shot]), math.cos(angles[shot])
        slide = max(button * aim[1] - _SHORT[shot] * radius, 0.0)
        shots[0, shot], shots[1, shot] = bearing_and_range(sheet, angles[shot], slide)
        extras[shot] = _room(diameter, stones, slots, -1, (0.0, 0.0), aim, slide)

    # How near a free draw can get, beside how near each team's best stone lies.
    by_left = abs(math.sin(left)) * button / radius
    by_right = abs(math.sin(right)) * button / radius
    nearest = min(by_left, by_right)
    own = _from_button(sheet, stones, 0)
    other = _from_button(sheet, stones, slots // 2)
    extras[SHOTS] = 2.0 * min(by_left, 1.0)
    extras[SHOTS + 1] = 2.0 * min(by_right, 1.0)
    extras[SHOTS + 2] = 2.0 * min(nearest, 1.0)
    extras[SHOTS + 3] = _clip(5.0 * (own - nearest), 1.0)
    extras[SHOTS + 4] = _clip(5.0 * (other - nearest), 1.0)
    extras[SHOTS + 5] = _clip(3.0 * (other - own), 1.0)


@kernel
def _refine(rules: np.ndarray, seen: np.ndarray, out: anchors.Targets) -> None:
    sheet = rules[0].sheet
    each = rules[0].stones_per_team
    slots = 2 * each
    stones = new_stones()
    target = len(seen)
    for row in range(len(seen)):
        for i in range(slots):
            locate(sheet, seen[row], i, stones)
            stones.x[i] *= out.side[row]
            stones.bearing[i] *= out.side[row]
        extras = out.inputs[row, -GAME_EXTRAS:]
        _at_house(sheet, stones, slots, extras, out.anchors[:, :, row])
        out.unit[row] = _HOUSE_UNIT
        while target < len(out.rows) and out.rows[target] == row:
            i = out.slots[target] - 1
            inputs = out.stones[target - len(seen)]
            _at_stone(sheet, stones, slots, i, inputs, out.anchors[:, :, target])
            if i % each == 0:
                first = _HOUSE_EXTRAS + i // each * STONE_EXTRAS
                for k in range(STONE_EXTRAS):
                    extras[first + k] = inputs[STONE_INPUTS + k]
            target += 1


def find_targets(rules: Rules, observations: np.ndarray) -> anchors.Targets:
    """The targets of (k, size) observations, in new arrays."""
    seen = checked_observations(rules, observations)
    out = anchors.find_targets(rules, seen, SHOTS, GAME_EXTRAS, STONE_EXTRAS)
    _refine(pack_rules(rules), seen, out)
    return out
