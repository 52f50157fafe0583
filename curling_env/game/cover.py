"""What "guard" and "covered" mean. Nothing curls, so both follow from straight lines.

From Python, the sheet to pass is what `straight_sheet` gives for the rules.
"""

import math

from curling_env.game.games import game_of
from curling_env.game.rules import Rules, table_physics
from curling_env.physics.table.sheet import Physics
from curling_env.support.errors import InputError
from curling_env.support.jit import Struct, inline, inner


def straight_sheet(rules: Rules) -> Physics:
    """The sheet on which to measure cover. A game whose stones curl has none, and is refused."""
    game = game_of(rules)
    if game.curls:
        raise InputError(
            "Guards and kinds of shot are defined for the table game only, as stones curl "
            f"{game.place}."
        )
    return table_physics(rules, "Cover")


@inline
def shadow(sheet: Struct, x: float, y: float) -> tuple[float, float]:
    """The least and the greatest angle at which a throw would touch a stone lying here."""
    ahead = y - sheet.delivery_y
    bearing = math.atan2(x, ahead)
    half = math.asin(min(sheet.stone_diameter / math.sqrt(x * x + ahead * ahead), 1.0))
    return bearing - half, bearing + half


@inline
def counts(sheet: Struct, x: float, y: float) -> bool:
    """Whether a stone is in the house. NaN, out of play, is not. Arrays work from Python."""
    return x * x + y * y <= sheet.counting_radius * sheet.counting_radius


@inline
def is_guard(sheet: Struct, x: float, y: float) -> bool:
    """Whether a stone lies short of the house, in the way of some throw into it."""
    radius = sheet.counting_radius
    length = -sheet.delivery_y
    ahead = y - sheet.delivery_y
    tangent = math.sqrt(max(length * length - radius * radius, 0.0))
    beyond = (abs(x) * tangent - ahead * radius) / length  # The widest line into the house.
    in_the_way = (ahead > 0.0) & (beyond < sheet.stone_diameter)
    short = x * x + ahead * ahead < tangent * tangent
    return in_the_way & short & (x * x + y * y > radius * radius)


@inner
def cover(sheet: Struct, xs: Struct, ys: Struct, count: int, stone: int) -> float:
    """The share of a stone's shadow that lies in the shadows of nearer guards, of either team.

    A stone is covered at 1, when no throw can touch it first, and exposed at 0.
    """
    x = xs[stone]
    ahead = ys[stone] - sheet.delivery_y
    guards = 0  # A bit for each stone.
    for i in range(count):
        nearer = xs[i] ** 2 + (ys[i] - sheet.delivery_y) ** 2 < x**2 + ahead**2
        if i != stone and nearer and is_guard(sheet, xs[i], ys[i]):
            guards |= 1 << i
    if not guards:
        return 0.0
    low, high = shadow(sheet, x, ys[stone])
    angle = low
    seen = 0.0
    while angle < high:
        # Either pass to the far side of the shadows on this angle, or on to the next shadow.
        beyond = angle
        following = high
        for i in range(count):
            if guards >> i & 1:
                left, right = shadow(sheet, xs[i], ys[i])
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
