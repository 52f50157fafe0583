"""The one curve of which every free slide is a piece, tabulated by the time left to the stop.

Slowing and turning depend on the speed alone. So all stones with the same time left have the same
way still to go, but for a rotation and, with the other turn, a reflection.
"""

import math

import numpy as np

from curling_env.physics.ice.quintics import quintics
from curling_env.support.jit import Struct, inline, inner, struct

GRAVITY = 9.80665
CRAWL = 0.001
"""Below this speed a stone loses spin at a fixed rate, and its heading no longer matters."""

_PIECES = 64
_STEPS = 8
_CURLING, _STRAIGHT = range(2)
_ALONG, _ACROSS = range(2)

CURVE = struct(
    pieces=("f8", (_PIECES, 2, 7, 2)),  # For `quintics`: curling or straight, power, and leg.
    starts=("f8", _PIECES),  # The time left at each piece's start, evenly spaced in its root.
    piece_scale="f8",
    spin_times=("f8", (_PIECES + 1, 2)),  # The time left and its slope, by the level of spin.
    least_spin="f8",
    spin_scale="f8",
    extra="f8",  # Three constants of `time_and_spin`.
    unit="f8",
    per_pole="f8",
    crawl_time="f8",  # The time left at the speed `CRAWL`.
    sideways="f8",  # The most that curl can accelerate a stone.
)

Leg = tuple[float, float]
"""A length still to go, and the speed at which it is being covered."""
Legs = tuple[Leg, Leg]
"""The way still to go, along the heading at the stop and to its right, with turn +1."""


@inline
def slowing(sheet: Struct, speed: float) -> float:
    """The deceleration at a speed. Arrays work from Python."""
    return GRAVITY * (sheet.slow_friction / (speed + sheet.slow_speed) + sheet.friction)


@inline
def level_of_spin(sheet: Struct, speed: float, left: float) -> float:
    """The level that `time_and_spin` gives, where the time left is known already."""
    seconds = sheet.curve.unit * (sheet.slow_speed * math.log(max(speed, CRAWL)) + speed) - left
    return sheet.spin_loss * sheet.curve.per_pole * seconds


@inline
def time_and_spin(sheet: Struct, speed: float) -> tuple[float, float]:
    """The time left at a speed, and a level of spin. Both are integrals in closed form.

    The spin lost between two speeds above `CRAWL` is the difference of their levels.
    """
    curve = sheet.curve
    left = curve.unit * (speed - curve.extra * math.log(1.0 + speed * curve.per_pole))
    return left, level_of_spin(sheet, speed, left)


@inner
def _speed_with(sheet: Struct, wanted: float, is_spin: bool, speed: float) -> float:
    """The speed at a time left, or at a level of spin, by Newton's method from a greater speed."""
    for _ in range(40):
        seconds, level = time_and_spin(sheet, speed)
        if is_spin:  # Convex in the logarithm of the speed, as the time is in the speed.
            change = speed * math.expm1((wanted - level) * slowing(sheet, speed) / sheet.spin_loss)
        else:
            change = (wanted - seconds) * slowing(sheet, speed)
        speed += change
        if abs(change) < 1e-12 * speed:
            break
    return speed


@inner
def _rates(sheet: Struct, root: float) -> tuple[float, float]:
    """The turning and the length for each unit of `root`, the speed to the power that is smooth."""
    power = 1.0 - sheet.curl_power
    speed = root ** (1.0 / power)
    seconds = 1.0 / (power * slowing(sheet, speed))
    return sheet.curl * seconds, speed ** (1.0 + sheet.curl_power) * seconds


@inner
def _fit(piece: np.ndarray, leg: int, h: float, a: tuple[float, ...], b: tuple[float, ...]) -> None:
    """The quintic with given values and first two derivatives at both ends of a span."""
    p = (b[0] - a[0] - h * (a[1] + 0.5 * h * a[2])) / h**3
    v = (b[1] - a[1] - h * a[2]) / h**2
    c = (b[2] - a[2]) / h
    piece[0, leg] = a[0]
    piece[1, leg] = a[1]
    piece[2, leg] = 0.5 * a[2]
    piece[3, leg] = 10.0 * p - 4.0 * v + 0.5 * c
    piece[4, leg] = (7.0 * v - 15.0 * p - c) / h
    piece[5, leg] = (6.0 * p - 3.0 * v + 0.5 * c) / h**2


@inner
def tabulate(sheet: Struct, top_speed: float) -> None:
    """Fill a sheet's `curve` from its numbers, back from the stop, by Simpson's rule.

    The coefficients that are always zero must be so already.
    """
    curve = sheet.curve
    power = 1.0 - sheet.curl_power
    curve.extra = sheet.slow_friction / sheet.friction
    curve.unit = 1.0 / (GRAVITY * sheet.friction)
    curve.per_pole = 1.0 / (sheet.slow_speed + curve.extra)
    most_time, most_spin = time_and_spin(sheet, top_speed)
    curve.piece_scale = _PIECES / math.sqrt(most_time)
    curve.sideways = sheet.curl * top_speed**power
    root = turned = start = 0.0
    along = straight = (0.0, 0.0, slowing(sheet, 0.0))
    across = (0.0, 0.0, 0.0)
    for k in range(_PIECES):
        end = ((k + 1) / curve.piece_scale) ** 2
        speed = _speed_with(sheet, end, False, top_speed)
        x, y = along[0], across[0]
        length = straight[0]
        h = (speed**power - root) / _STEPS
        for _ in range(_STEPS):
            t0, s0 = _rates(sheet, root)
            t1, s1 = _rates(sheet, root + 0.5 * h)
            t2, s2 = _rates(sheet, root + h)
            middle = turned + h * (5.0 * t0 + 8.0 * t1 - t2) / 24.0
            last = turned + h * (t0 + 4.0 * t1 + t2) / 6.0
            x += h * (s0 * math.cos(turned) + 4.0 * s1 * math.cos(middle) + s2 * math.cos(last)) / 6
            y -= h * (s0 * math.sin(turned) + 4.0 * s1 * math.sin(middle) + s2 * math.sin(last)) / 6
            length += h * (s0 + 4.0 * s1 + s2) / 6.0
            root = root + h
            turned = last
        c = math.cos(turned)
        s = math.sin(turned)
        a = slowing(sheet, speed)
        side = sheet.curl * root
        ends = (x, speed * c, a * c - side * s), (y, -speed * s, -a * s - side * c)
        _fit(curve.pieces[k, _CURLING], _ALONG, end - start, along, ends[0])
        _fit(curve.pieces[k, _CURLING], _ACROSS, end - start, across, ends[1])
        _fit(curve.pieces[k, _STRAIGHT], _ALONG, end - start, straight, (length, speed, a))
        curve.starts[k] = start
        start = end
        along = ends[0]
        across = ends[1]
        straight = (length, speed, a)
    curve.crawl_time, curve.least_spin = time_and_spin(sheet, CRAWL)
    curve.spin_scale = _PIECES / (most_spin - curve.least_spin)
    speed = top_speed
    for k in range(_PIECES, -1, -1):
        speed = _speed_with(sheet, curve.least_spin + k / curve.spin_scale, True, speed)
        curve.spin_times[k, 0] = time_and_spin(sheet, speed)[0]
        curve.spin_times[k, 1] = speed / (sheet.spin_loss * curve.spin_scale)


@inline
def piece_at(curve: Struct, left: float) -> int:
    """The number of the piece that covers some time left."""
    return min(int(math.sqrt(left) * curve.piece_scale), _PIECES - 1)


@inline
def legs_on(curve: Struct, piece: int, left: float, curls: bool) -> Legs:
    """`legs_at`, where the piece is known already."""
    k = np.uint64(piece)  # An unsigned index needs no test for counting from the end.
    coefficients = curve.pieces[k, np.uint64(_CURLING if curls else _STRAIGHT)]
    along, across, along_speed, across_speed = quintics(coefficients, left - curve.starts[k])
    return (along, along_speed), (across, across_speed)


@inline
def legs_at(curve: Struct, left: float, curls: bool) -> Legs:
    """The way still to go at some time left, for a stone that curls or for one with no spin."""
    return legs_on(curve, piece_at(curve, left), left, curls)


@inline
def straight_leg(curve: Struct, left: float) -> Leg:
    """The way still to go with no spin."""
    return legs_at(curve, left, False)[0]


@inline
def time_at_level(curve: Struct, level: float) -> float:
    """The time left at a level of spin, or 0 if the stone is only crawling by then."""
    place = (level - curve.least_spin) * curve.spin_scale
    if place <= 0.0:
        return 0.0
    k = min(int(place), _PIECES - 1)
    times = curve.spin_times
    u = place - k
    rise = times[k + 1, 0] - times[k, 0]
    first = times[k, 1]
    last = times[k + 1, 1]
    bend = (3.0 * rise - 2.0 * first - last) + u * (first + last - 2.0 * rise)
    return times[k, 0] + u * (first + u * bend)
