"""Further inputs for the value network: the raises, caroms and doubles that a house offers.

A struck stone leaves along the line of centres, and the thrown one at a right angle to it. So each
pair of stones has one point of contact that drives the first into the second, a raise, and one that
glances off the first into the second, a carom. A combination is as good as that point is open, and
as far as a throw at full weight would send the second stone. What lies between the two is ignored.
As in `features`, `k` is the vector lane, and `i` and `j` are stones.
"""

import math

import numpy as np

from curling_env.agents.search.features import DESCRIBING, INPUTS, SEEN, WIDTH, ramp
from curling_env.compiling.parts import part
from curling_env.game import engine
from curling_env.physics.ice.curve import straight_leg, time_and_spin
from curling_env.physics.table.sheet import launch_speed
from curling_env.support.jit import Struct, by_game, inline, scratch, struct, whole_vectors

_PER_STONE = 12
COMBINATION_INPUTS = 2 * SEEN * _PER_STONE
"""How many of the network's inputs describe combinations. They follow the first `INPUTS`."""

_EACH, _LANE = ("f8", (engine.SLOTS, WIDTH)), ("f8", WIDTH)
# The stone that is hit first, as turned: the direction to it, and the slide left when it is met.
_new_first = scratch(
    struct(**dict.fromkeys(("x", "y", "ux", "uy", "reach", "left", "right", "own"), _LANE))
)
_new_pair = scratch(struct(raised=_LANE, carom=_LANE, double=_LANE))
# The best of each kind, by whose stone is the other one of the pair: the viewer's, or not.
_new_best = scratch(
    struct(
        **dict.fromkeys(("raised_own", "raised_other", "carom_own", "carom_other"), _EACH),
        **dict.fromkeys(("double_own", "double_other", "drives_own", "drives_other"), _EACH),
        **dict.fromkeys(("raised_in", "rolls_in"), _EACH),
    )
)


@inline
def _openness(first: Struct, k: int, offset: float, slack: float) -> float:
    """Whether a throw can reach a point of contact, from -1 at the left edge to 1 at the right."""
    return ramp(0.5 + 3.0 * (min(offset + first.left[k], first.right[k] - offset) + slack))


@inline
def _rate(
    sheet: Struct, first: Struct, k: int, x: float, y: float, size: float
) -> tuple[float, float, float]:
    """The raise, carom and double, from 0 to 1, off the first stone to a target at (x, y).

    `size` is how near the target a stone's centre must come.
    """
    passed = (0.5 + 0.5 * sheet.restitution) ** 2
    scale = 1.0 / sheet.counting_radius
    dx, dy = x - first.x[k], y - first.y[k]
    distance = math.sqrt(dx * dx + dy * dy)
    inverse = 1.0 / distance
    reach = first.reach[k]
    along = (dx * first.ux[k] + dy * first.uy[k]) * inverse
    across = (dx * first.uy[k] - dy * first.ux[k]) * inverse
    width = min(sheet.stone_diameter * inverse, 1.0)
    ease = ramp(0.35 + 2.0 * width)
    slack = 0.5 * width * size / sheet.stone_diameter

    sent = passed * (passed * along * along * reach - distance + size) * scale
    raised = ease * ramp(0.5 * sent) * _openness(first, k, -across, slack * along)

    tangent = math.sqrt(1.0 - width * width)
    thin, full = along * tangent + abs(across) * width, abs(across) * tangent - along * width
    sent = passed * (thin * thin * reach - distance * tangent + size) * scale
    glance = ease * _openness(first, k, math.copysign(thin, across), slack * full)
    double = glance * ramp(0.7 * min(sent, passed * full * full * reach * scale))
    glances = (thin > 0.0) & (full > 0.0)
    return (
        raised if along > 0.0 else 0.0,
        glance * ramp(0.5 * sent) if glances else 0.0,
        double if glances else 0.0,
    )


@inline
def _longest_on_table(sheet: Struct) -> float:
    return launch_speed(sheet, 1.0) ** 2 / (2.0 * sheet.deceleration)


@inline
def _longest_on_ice(sheet: Struct) -> float:
    return straight_leg(sheet.curve, time_and_spin(sheet, sheet.max_speed)[0])[0]


_longest_slide = by_game(table=_longest_on_table, ice=_longest_on_ice)


@inline
def _aim_at(sheet: Struct, houses: Struct, i: int, first: Struct, width: int) -> None:
    longest = _longest_slide(sheet)
    for k in range(width):
        x, y = houses.side[k] * houses.x[i, k], houses.y[i, k]
        ahead = y - sheet.delivery_y
        length = math.sqrt(x * x + ahead * ahead) if ahead > sheet.stone_diameter else math.nan
        inverse = 1.0 / length
        first.x[k], first.y[k] = x, y
        first.ux[k], first.uy[k] = x * inverse, ahead * inverse
        first.reach[k] = longest - length + sheet.stone_diameter
        first.own[k] = houses.own[i, k]
        first.left[k], first.right[k] = houses.left[i, k], houses.right[i, k]


@inline
def _keep_best(
    houses: Struct, first: Struct, pair: Struct, best: Struct, i: int, j: int, width: int
) -> None:
    for k in range(width):
        own = first.own[k]
        other = 1.0 - own
        best.raised_own[j, k] = max(best.raised_own[j, k], pair.raised[k] * own)
        best.raised_other[j, k] = max(best.raised_other[j, k], pair.raised[k] * other)
        best.carom_own[j, k] = max(best.carom_own[j, k], pair.carom[k] * own)
        best.carom_other[j, k] = max(best.carom_other[j, k], pair.carom[k] * other)
        best.double_own[j, k] = max(best.double_own[j, k], pair.double[k] * own)
        best.double_other[j, k] = max(best.double_other[j, k], pair.double[k] * other)
    for k in range(width):
        own = houses.own[j, k]
        other = 1.0 - own
        best.drives_own[i, k] = max(best.drives_own[i, k], pair.raised[k] * own)
        best.drives_other[i, k] = max(best.drives_other[i, k], pair.raised[k] * other)


@part(DESCRIBING)
def describe_combinations(sheet: Struct, houses: Struct, out: np.ndarray) -> None:
    """After `features.describe`, write each house's `COMBINATION_INPUTS` into its row of `out`."""
    first = _new_first()
    pair = _new_pair()
    best = _new_best()
    width = whole_vectors(houses.count)
    for i in range(houses.stones):
        for k in range(width):
            best.raised_own[i, k] = best.raised_other[i, k] = 0.0
            best.carom_own[i, k] = best.carom_other[i, k] = 0.0
            best.double_own[i, k] = best.double_other[i, k] = 0.0
            best.drives_own[i, k] = best.drives_other[i, k] = 0.0
    for i in range(houses.stones):
        _aim_at(sheet, houses, i, first, width)
        for k in range(width):
            best.raised_in[i, k], best.rolls_in[i, k], _ = _rate(sheet, first, k, 0.0, 0.0, 0.0)
        for j in range(houses.stones):
            if j != i:
                for k in range(width):
                    x, y = houses.side[k] * houses.x[j, k], houses.y[j, k]
                    rated = _rate(sheet, first, k, x, y, sheet.stone_diameter)
                    pair.raised[k], pair.carom[k], pair.double[k] = rated
                _keep_best(houses, first, pair, best, i, j, width)
    for k in range(houses.count):
        for feature in range(COMBINATION_INPUTS):
            out[k, INPUTS + feature] = 0.0
        for i in range(houses.stones):
            if houses.slot[i, k] >= 0:
                row = out[k, np.uint64(INPUTS + houses.slot[i, k] * _PER_STONE) :]
                row[0], row[1] = best.raised_own[i, k], best.raised_other[i, k]
                row[2], row[3] = best.carom_own[i, k], best.carom_other[i, k]
                row[4], row[5] = best.double_own[i, k], best.double_other[i, k]
                row[6], row[7] = best.drives_own[i, k], best.drives_other[i, k]
                row[8], row[9] = best.raised_in[i, k], best.rolls_in[i, k]
                row[10] = ramp(0.5 - 0.5 * houses.left[i, k])
                row[11] = ramp(0.5 - 0.5 * houses.right[i, k])
