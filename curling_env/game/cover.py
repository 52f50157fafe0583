"""What "guard" and "covered" mean. Nothing curls, so both follow from straight lines.

From Python, pass a `Physics` as the sheet.
"""

import math

from curling_env.support.jit import Struct, inline, inner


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
    radius, length, ahead = sheet.counting_radius, -sheet.delivery_y, y - sheet.delivery_y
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
    x, ahead = xs[stone], ys[stone] - sheet.delivery_y
    guards = 0
    for i in range(count):
        nearer = xs[i] ** 2 + (ys[i] - sheet.delivery_y) ** 2 < x**2 + ahead**2
        guards |= int(i != stone and nearer and is_guard(sheet, xs[i], ys[i])) << i
    if not guards:
        return 0.0
    low, high = shadow(sheet, x, ys[stone])
    angle, seen = low, 0.0
    while angle < high:
        # Either pass to the far side of the shadows on this angle, or on to the next shadow.
        beyond, following = angle, high
        for i in range(count):
            if guards >> i & 1:
                left, right = shadow(sheet, xs[i], ys[i])
                beyond = max(beyond, right) if left <= angle else beyond
                following = min(following, left) if left > angle else following
        if beyond == angle:
            if angle == low and following == high:
                return 0.0
            seen, beyond = seen + following - angle, following
        angle = beyond
    return 1.0 - seen / (high - low)
