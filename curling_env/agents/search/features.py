"""What the value network is told about a house: geometry only, with no simulation.

The house is first turned so that the stone nearest the button lies on the right, which makes a
network give a position and its mirror image the same value. Houses are described several at a
time, one in each of the processor's vector lanes: `k` is always the lane, and `i` and `j` stones.
"""

import math

import numba
import numpy as np

from curling_env.compiling.parts import part
from curling_env.game import engine
from curling_env.physics.solvers import SOLVERS
from curling_env.support.jit import Struct, inline, scratch, struct, unmasked, whole_vectors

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

WIDTH = 32
"""The houses that are described at once."""

_EACH, _LANE = ("f8", (engine.SLOTS, WIDTH)), ("f8", WIDTH)
HOUSES = struct(
    x=_EACH,  # By stone and then by lane. NaN where there is no stone.
    y=_EACH,
    own=_EACH,  # 1 for the viewer's stones, and otherwise 0.
    slot=("i8", (engine.SLOTS, WIDTH)),  # From `describe`: where a stone is described, or -1.
    side=_LANE,  # From `describe`: -1 if it turned the house, or else 1.
    left=_EACH,  # From `describe`: how much of each half of a stone a throw can reach, at most 1.
    right=_EACH,
    stones="i8",
    count="i8",
)
new_houses = scratch(HOUSES)
DESCRIBING = {
    game: (solver.sheet, HOUSES, numba.float32[:, ::1]) for game, solver in SOLVERS.items()
}
"""The arguments of a part that describes houses."""

# Working space. As structs apart, LLVM can see that they do not overlap, and so can vectorise.
_new_view = scratch(
    struct(
        x=_EACH,  # Turned. These are all NaN for a stone that is out of play or behind the thrower.
        y=_EACH,
        square=_EACH,
        range=_EACH,
        bearing=_EACH,  # As a tangent.
        shadow=_EACH,  # Half the width of the bearings at which a throw would touch the stone.
    )
)
_new_sums = scratch(
    struct(
        **dict.fromkeys(("nearest", "side", "own", "other", "points", "rank", "inverse"), _LANE),
        **dict.fromkeys(("own_cover", "other_cover", "own_backing", "other_backing"), _LANE),
        **dict.fromkeys(("left", "right", "straight"), _LANE),
    )
)
_new_columns = scratch(struct(features=("f4", (PER_STONE, WIDTH))))


@inline
def stage_of(throws_left: int) -> int:
    """The stage of an end with some throws left, from 0 to STAGES - 1."""
    return throws_left - 1 if throws_left <= STAGES else STAGES - 1 - throws_left % 2


@inline
def context_of(rules: Struct, end: int, lead: int) -> int:
    """What is at stake in an end, as a number from 0 to CONTEXTS - 1."""
    return min(max(lead, -MAX_LEAD), MAX_LEAD) + MAX_LEAD if end >= rules.ends else CONTEXTS - 1


@inline
def ramp(value: float) -> float:
    """A value clipped to the range from 0 to 1."""
    return min(max(value, 0.0), 1.0)


@inline
def _look(sheet: Struct, houses: Struct, view: Struct, sums: Struct, width: int) -> None:
    """Turn the houses, and find each team's best squared distance and the viewer's points."""
    limit = sheet.counting_radius * sheet.counting_radius
    for k in range(width):
        sums.nearest[k] = math.inf  # This and the side are of the nearest off the centre line.
        sums.side[k] = 1.0
        sums.own[k] = sums.other[k] = limit * 1.0001
        sums.points[k] = 0.0
    for i in range(houses.stones):
        for k in range(width):
            x, y = houses.x[i, k], houses.y[i, k]
            nearest = sums.nearest[k]
            side = sums.side[k]
            square = x * x + y * y
            nearer = (square < nearest) & (x != 0.0)
            sums.nearest[k] = unmasked(square if nearer else nearest)
            sums.side[k] = unmasked(math.copysign(1.0, x) if nearer else side)
    for k in range(width):
        houses.side[k] = sums.side[k]
    for i in range(houses.stones):
        for k in range(width):
            x, y = houses.x[i, k], houses.y[i, k]
            own = houses.own[i, k] > 0.0
            y = y if y - sheet.delivery_y > sheet.stone_diameter else math.nan
            ahead = y - sheet.delivery_y
            square = x * x + y * y
            length = math.sqrt(x * x + ahead * ahead)
            near = 1.0 / ahead
            turned = sums.side[k] * x
            view.x[i, k], view.y[i, k], view.square[i, k] = turned, y, square
            view.range[i, k] = length
            view.bearing[i, k] = turned * near
            view.shadow[i, k] = sheet.stone_diameter * length * near * near
            best, rival = sums.own[k], sums.other[k]
            sums.own[k] = unmasked(square if own & (square < best) else best)
            sums.other[k] = unmasked(square if (not own) & (square < rival) else rival)
    # This is `scoring.end_points` in a form for vector lanes, so the two must change together.
    for i in range(houses.stones):
        for k in range(width):
            square = view.square[i, k]
            scores = (square <= limit) & (square < max(sums.own[k], sums.other[k]))
            sums.points[k] += scores * (2.0 * houses.own[i, k] - 1.0)


@inline
def _compare(scale: float, houses: Struct, view: Struct, sums: Struct, i: int, width: int) -> None:
    """Find stone i's rank in its team, what covers and backs it, and how open each half is."""
    for k in range(width):
        sums.left[k] = sums.right[k] = 1.0
        sums.own_cover[k] = sums.other_cover[k] = sums.own_backing[k] = sums.other_backing[k] = 0.0
        sums.rank[k] = 0.0
        sums.inverse[k] = 1.0 / view.shadow[i, k]
    for j in range(houses.stones):
        if j == i:
            continue
        for k in range(width):
            inverse = sums.inverse[k]
            own = houses.own[j, k]
            aside = (view.bearing[j, k] - view.bearing[i, k]) * inverse
            behind = view.range[j, k] - view.range[i, k]
            clear = abs(aside) - view.shadow[j, k] * inverse
            shelter = ramp(0.5 - 0.4 * clear) * ramp(1.0 + 0.4 * behind * scale)
            backing = ramp(1.0 - 0.4 * abs(aside)) * ramp(1.0 - 0.8 * behind * scale)
            clear, shelter = (clear, shelter) if behind < 0.0 else (1.0, 0.0)
            backing = backing if behind > 0.0 else 0.0
            sums.left[k] = unmasked(min(sums.left[k], clear if aside < 0.0 else 1.0))
            sums.right[k] = unmasked(min(sums.right[k], 1.0 if aside < 0.0 else clear))
            sums.own_cover[k] = unmasked(max(sums.own_cover[k], shelter * own))
            sums.other_cover[k] = unmasked(max(sums.other_cover[k], shelter * (1.0 - own)))
            sums.own_backing[k] = unmasked(max(sums.own_backing[k], backing * own))
            sums.other_backing[k] = unmasked(max(sums.other_backing[k], backing * (1.0 - own)))
            a = view.square[j, k], view.x[j, k], view.y[j, k]
            b = view.square[i, k], view.x[i, k], view.y[i, k]
            before = (a[0] < b[0]) | (a[0] == b[0]) & (
                (a[1] < b[1]) | (a[1] == b[1]) & (a[2] < b[2])
            )
            sums.rank[k] += before & (own == houses.own[i, k])


@inline
def _describe_stone(
    scale: float, view: Struct, sums: Struct, i: int, width: int, columns: Struct
) -> None:
    for k in range(width):
        out = columns.features
        x = view.x[i, k]
        square = view.square[i, k]
        distance = math.sqrt(square) * scale
        left = sums.left[k]
        right = sums.right[k]
        out[0, k] = 1.0
        out[1, k] = x * scale
        out[2, k] = abs(x) * scale
        out[3, k] = view.y[i, k] * scale
        out[4, k] = distance <= 1.0
        out[5, k] = 2.0 * ramp(1.0 - distance)
        out[6, k] = square < max(sums.own[k], sums.other[k])
        out[7, k] = 1.0 - ramp(0.5 * (left + right))
        out[8, k] = 1.0 - max(min(left, right), -1.0)
        out[9, k] = 2.0 * sums.own_cover[k]
        out[10, k] = 2.0 * sums.other_cover[k]
        out[11, k] = 2.0 * sums.own_backing[k]
        out[12, k] = 2.0 * sums.other_backing[k]


@inline
def _describe_house(
    sheet: Struct, view: Struct, sums: Struct, stones: int, width: int, columns: Struct
) -> None:
    radius, diameter = sheet.counting_radius, sheet.stone_diameter
    for k in range(width):
        sums.left[k] = sums.right[k] = sums.straight[k] = 0.0
    for _ in range(2):  # The second pass follows a shadow that runs on into another.
        for j in range(stones):
            for k in range(width):
                left, right, y = sums.left[k], sums.right[k], view.y[j, k]
                low = view.bearing[j, k] - view.shadow[j, k]
                high = view.bearing[j, k] + view.shadow[j, k]
                in_front = y < 0.5 * diameter
                sums.left[k] = unmasked(low if in_front & (low < left) & (left <= high) else left)
                widens = in_front & (low <= right) & (right < high)
                sums.right[k] = unmasked(high if widens else right)
                blocks = in_front & (low < 0.0) & (high > 0.0)
                sums.straight[k] = max(sums.straight[k], diameter - y if blocks else 0.0)
    for k in range(width):
        # Roughly how near the button a throw can stop without touching anything.
        draw = min(min(-sums.left[k], sums.right[k]) * -sheet.delivery_y, sums.straight[k])
        out = columns.features
        draw = min(draw / radius, 1.0)
        points = sums.points[k]
        own, other = math.sqrt(sums.own[k]) / radius, math.sqrt(sums.other[k]) / radius
        out[0, k] = min(max(points, 0.0), 3.0)
        out[1, k] = min(max(-points, 0.0), 3.0)
        out[2, k] = points > 0.0
        out[3, k] = points < 0.0
        out[4, k] = 3.0 * draw
        out[5, k] = ramp(0.5 + 5.0 * (draw - own))
        out[6, k] = ramp(0.5 + 5.0 * (draw - other))
        out[7, k] = ramp(5.0 * (own - other))
        out[8, k] = ramp(5.0 * (other - own))


@part(DESCRIBING)
def describe(sheet: Struct, houses: Struct, out: np.ndarray) -> None:
    """Write the first `STAGE_INPUTS` features of each house into its row of `out`."""
    view = _new_view()
    sums = _new_sums()
    columns = _new_columns()
    width = whole_vectors(houses.count)
    scale = 1.0 / sheet.counting_radius
    _look(sheet, houses, view, sums, width)
    for k in range(houses.count):
        for feature in range(_HOUSE):
            out[k, feature] = 0.0
    for i in range(houses.stones):
        _compare(scale, houses, view, sums, i, width)
        _describe_stone(scale, view, sums, i, width, columns)
        for k in range(width):
            houses.left[i, k], houses.right[i, k] = sums.left[k], sums.right[k]
        for k in range(houses.count):
            described = (sums.rank[k] < SEEN) & (not math.isnan(view.y[i, k]))
            slot = int(sums.rank[k] + SEEN * (1.0 - houses.own[i, k]))
            houses.slot[i, k] = slot if described else -1
            if described:
                for feature in range(PER_STONE):
                    out[k, np.uint64(slot * PER_STONE + feature)] = columns.features[feature, k]
    _describe_house(sheet, view, sums, houses.stones, width, columns)
    for k in range(houses.count):
        for feature in range(STAGE_INPUTS - _HOUSE):
            out[k, _HOUSE + feature] = columns.features[feature, k]


@inline
def describe_game(
    rules: Struct, game: Struct, throws_left: int, hand: tuple[float, float], out: np.ndarray
) -> None:
    """Write the rest of a row: the throws left in the end, what is at stake, and the hand."""
    for feature in range(STAGE_INPUTS, len(out)):
        out[feature] = 0.0
    thrower = engine.thrower(game.first, game.thrown)
    lead = game.score[thrower] - game.score[1 - thrower]
    out[STAGE_INPUTS + stage_of(throws_left)] = 1.0
    out[_CONTEXT + context_of(rules, game.end, lead)] = 1.0
    out[_HAND] = math.sqrt(min(hand[0], 0.05) / 0.01)
    out[_HAND + 1] = math.sqrt(min(hand[1], 0.075) / 0.015)
