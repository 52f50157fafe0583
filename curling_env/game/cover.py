"""What "guard" and "covered" mean, in both games.

A stone's shadow is the range of angles at which a throw would touch it. On the table that follows
from straight lines. On ice the curl shifts each shadow by an angle that grows with the distance, so
a guard's shadow slides off the stone behind it: one way for each turn, and further at less weight.
"""

import math
from collections.abc import Sequence

import numpy as np

from curling_env.game.rules import Rules, table_physics
from curling_env.physics.ice.aiming import curl_by, polar, rough_speed
from curling_env.physics.ice.solver import is_in_front
from curling_env.physics.solvers import SOLVERS, AnyPhysics
from curling_env.physics.table.sheet import Physics
from curling_env.support.jit import Struct, by_game, inline, inner, kernel

TAKE_OUT_WEIGHT = 15.0
"""On ice, cover is against a throw that would slide about this many metres past the button."""
MOSTLY = 0.5
"""A stone is said to be behind cover once this share of it is hidden."""

_Span = tuple[float, float]


def straight_sheet(rules: Rules) -> Physics:
    """The physics, for work that takes every path to be straight. The ice is refused."""
    return table_physics(rules, "A study of straight throws")


@inline
def shadow(sheet: Struct, x: float, y: float) -> _Span:
    """The least and the greatest angle at which a straight throw would touch a stone lying here."""
    ahead = y - sheet.delivery_y
    bearing = math.atan2(x, ahead)
    half = math.asin(min(sheet.stone_diameter / math.sqrt(x * x + ahead * ahead), 1.0))
    return bearing - half, bearing + half


@inline
def _straight_shadow(sheet: Struct, x: float, y: float, strength: float, turn: float) -> _Span:
    return shadow(sheet, x, y)


@inner
def _curled_shadow(sheet: Struct, x: float, y: float, speed: float, turn: float) -> _Span:
    low, high = shadow(sheet, x, y)
    curled = turn * curl_by(sheet, polar(sheet, x, y)[1], speed)
    return low - curled, high - curled


shadow_for = by_game(table=_straight_shadow, ice=_curled_shadow)
"""A stone's shadow for throws of one strength and turn. The table ignores both."""


@inline
def counts(sheet: Struct, x: float, y: float) -> bool:
    """Whether a stone is in the house. NaN, out of play, is not. Arrays work from Python."""
    return x * x + y * y <= sheet.counting_radius * sheet.counting_radius


@inline
def _guards_on_table(sheet: Struct, x: float, y: float) -> bool:
    radius = sheet.counting_radius
    length = -sheet.delivery_y
    ahead = y - sheet.delivery_y
    tangent = math.sqrt(max(length * length - radius * radius, 0.0))
    beyond = (abs(x) * tangent - ahead * radius) / length  # The widest line into the house.
    in_the_way = (ahead > 0.0) & (beyond < sheet.stone_diameter)
    short = x * x + ahead * ahead < tangent * tangent
    return in_the_way & short & (x * x + y * y > radius * radius)


@inline
def _guards_on_ice(sheet: Struct, x: float, y: float) -> bool:
    return is_in_front(sheet, x, y) and not counts(sheet, x, y)


is_guard = by_game(table=_guards_on_table, ice=_guards_on_ice)
"""Whether a stone lies short of the house, in the way of some throw into it.

Throws on ice come in from both sides, so there that is the whole free guard zone.
"""


@inner
def _shaded(
    sheet: Struct, xs: Struct, ys: Struct, stone: int, screens: int, strength: float, turn: float
) -> float:
    """The share of a stone's shadow that lies in the shadows of `screens`, a bit for each stone."""
    low, high = shadow_for(sheet, xs[stone], ys[stone], strength, turn)
    angle = low
    seen = 0.0
    while angle < high:
        # Either pass to the far side of the shadows on this angle, or on to the next shadow.
        beyond = angle
        following = high
        for i in range(len(xs)):
            if screens >> i & 1:
                left, right = shadow_for(sheet, xs[i], ys[i], strength, turn)
                if left <= angle:
                    beyond = max(beyond, right)
                else:
                    following = min(following, left)
        if beyond == angle:
            if angle == low and following == high:
                return 0.0
            seen = seen + following - angle
            beyond = following
        angle = beyond
    return 1.0 - seen / (high - low)


@inline
def _hidden_on_table(
    sheet: Struct, xs: Struct, ys: Struct, stone: int, screens: int, past: float
) -> float:
    return _shaded(sheet, xs, ys, stone, screens, 1.0, 1.0)


@inline
def _hidden_on_ice(
    sheet: Struct, xs: Struct, ys: Struct, stone: int, screens: int, past: float
) -> float:
    speed = min(rough_speed(sheet, past - sheet.delivery_y), sheet.max_speed)
    in_turn = _shaded(sheet, xs, ys, stone, screens, speed, 1.0)
    out_turn = _shaded(sheet, xs, ys, stone, screens, speed, -1.0)
    return min(in_turn, out_turn)


_hidden = by_game(table=_hidden_on_table, ice=_hidden_on_ice)


@inline
def is_nearer(sheet: Struct, xs: Struct, ys: Struct, one: int, other: int) -> bool:
    """Whether one stone lies nearer to the thrower than another."""
    square = xs[one] ** 2 + (ys[one] - sheet.delivery_y) ** 2
    return square < xs[other] ** 2 + (ys[other] - sheet.delivery_y) ** 2


@inner
def cover(sheet: Struct, xs: Struct, ys: Struct, count: int, stone: int) -> float:
    """The share of a stone's shadow that lies in the shadows of nearer guards, of either team.

    A stone is covered at 1, when no throw can touch it first, and exposed at 0. On ice it is for a
    take-out with whichever turn sees more of the stone. Python can call this for the table, and
    has `hidden_by` for both games.
    """
    guards = 0  # A bit for each stone.
    for i in range(count):
        if is_nearer(sheet, xs, ys, i, stone) and is_guard(sheet, xs[i], ys[i]):
            guards |= 1 << i
    if not guards:
        return 0.0
    return _hidden(sheet, xs, ys, stone, guards, TAKE_OUT_WEIGHT)


@kernel
def _first_hidden(sheets: np.ndarray, xs: np.ndarray, ys: np.ndarray, past: float) -> float:
    screens = 0
    for i in range(len(xs)):
        if is_nearer(sheets[0], xs, ys, i, 0):
            screens |= 1 << i
    return _hidden(sheets[0], xs, ys, 0, screens, past)


def hidden_by(
    physics: AnyPhysics, stone: _Span, others: Sequence[_Span], past: float = TAKE_OUT_WEIGHT
) -> float:
    """The cover of a stone at (x, y) from the nearer of some others, be they guards or not.

    On ice it is against throws that would slide about `past` metres beyond the button.
    """
    xs, ys = np.array([stone, *others], float).T.copy()
    return _first_hidden(SOLVERS[physics.game].pack_sheet(physics), xs, ys, float(past))
