"""When the next thing happens: a stone meets a resting stone, a moving stone or a bumper."""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from curling_env.physics.interface import BUMPER, STOP
from curling_env.physics.table.motion import Mover
from curling_env.physics.table.sheet import in_play, slide_length
from curling_env.support.jit import Struct, inline, inner

NEVER = math.inf

MARGIN = 1e-6
"""A gap that rounding cannot close. A quick test that finds so much room may be trusted."""

_TOUCHING = 1e-10
"""A gap that counts as none."""
_GRAZE = 1e-9
"""A path must cut this much off a squared half-chord to be a hit and not rounding error."""
_STILL = 1e-6
"""A parting speed that counts as none."""


@inline
def length_to_stone(sheet: Struct, dx: float, dy: float, ux: float, uy: float) -> float:
    """How far a stone slides along a ray before it touches one at (dx, dy) from it, or NEVER."""
    ahead, aside = dx * ux + dy * uy, dx * uy - dy * ux
    half_chord = sheet.stone_diameter * sheet.stone_diameter - aside * aside
    if min(ahead, half_chord - _GRAZE) > 0.0:  # One rare branch is quicker than two common ones.
        return max(ahead - math.sqrt(half_chord), 0.0)
    return NEVER


@inline
def first_on_path(
    sheet: Struct, slide: Struct, among: int, x: float, y: float, ux: float, uy: float
) -> tuple[int, float]:
    """The first stone in the bit set `among` that a stone sliding along a ray would touch.

    Returns its index and the length slid, or -1 and NEVER. The lowest index wins a tie.
    """
    nearest = -1
    length = NEVER
    while among:
        j = trailing_zeros(among)
        among &= among - 1
        reached = length_to_stone(sheet, slide.x[j] - x, slide.y[j] - y, ux, uy)
        if reached < length:
            nearest, length = j, reached
    return nearest, length


@inline
def length_to_bumper(sheet: Struct, x: float, y: float, ux: float, uy: float) -> float:
    """How far a stone can slide along a ray before it touches an edge."""
    sideways = (math.copysign(sheet.side_limit, ux) - x) / ux if ux != 0.0 else NEVER
    to_top, to_bottom = sheet.top_limit - y, sheet.bottom_limit - y
    lengthways = (to_top if uy > 0.0 else to_bottom) / uy if uy != 0.0 else NEVER
    return max(min(sideways, lengthways), 0.0)


@inline
def speed_after(sheet: Struct, speed: float, length: float) -> float:
    """The speed left after sliding a length."""
    return math.sqrt(max(speed * speed - 2.0 * sheet.deceleration * length, 0.0))


@inline
def time_to_slide(sheet: Struct, speed: float, length: float) -> float:
    """How long a length takes, which must be within the stone's reach."""
    return 2.0 * length / (speed + speed_after(sheet, speed, length))


@inline
def own_event(sheet: Struct, stone: Mover, target: int, length: float) -> tuple[float, int]:
    """When a stone stops, leaves, or meets the first resting stone on its path, and which."""
    x, y, ux, uy, speed = stone
    reach = slide_length(sheet, speed)
    slid = min(reach, length)
    stays = in_play(sheet, x + slid * ux, y + slid * uy)
    if stays & (length >= reach):
        return speed / sheet.deceleration, STOP
    slid = slid if stays else min(length_to_bumper(sheet, x, y, ux, uy), slid)
    return time_to_slide(sheet, speed, slid), target if stays else BUMPER


@inline
def _relative(sheet: Struct, a: Mover, b: Mover) -> tuple[float, float, float, float, float, float]:
    """The place, velocity and acceleration of one sliding stone as seen from another."""
    (ax, ay, aux, auy, a_speed), (bx, by, bux, buy, b_speed) = a, b
    vx, vy = b_speed * bux - a_speed * aux, b_speed * buy - a_speed * auy
    slowing = sheet.deceleration
    return bx - ax, by - ay, vx, vy, slowing * (aux - bux), slowing * (auy - buy)


@inline
def keep_parting(sheet: Struct, a: Mover, b: Mover, horizon: float) -> bool:
    """Whether the gap of two sliding stones along their line of centres stays wider than now."""
    x, y, vx, vy, ax, ay = _relative(sheet, a, b)
    parting, pull = x * vx + y * vy, x * ax + y * ay
    return min(parting, parting + 0.5 * pull * horizon) > _STILL * sheet.stone_diameter


@inline
def stay_apart(sheet: Struct, a: Mover, b: Mover, horizon: float) -> bool:
    """Whether two sliding stones are too far apart to meet in time. If so there is no contact."""
    x, y, vx, vy, ax, ay = _relative(sheet, a, b)
    closing = min(x * vx + y * vy, 0.0) + 0.5 * horizon * min(x * ax + y * ay, 0.0)
    square = x * x + y * y
    near = sheet.stone_diameter + MARGIN
    least = square + closing * horizon  # The gap's least projection, times the distance.
    return (least > 0.0) & (least * least > square * near * near)


@inner
def moving_contact(sheet: Struct, a: Mover, b: Mover, horizon: float) -> float:
    """When two moving stones next touch, or NEVER if not before `horizon`.

    Their squared distance is a quartic in time. Its projection on the present line of centres is
    a quadratic that never exceeds the distance, so the quadratic's first root never passes the
    contact. Repeating from that root converges on the quartic's first root as Newton's method
    does, and cannot step over a graze as a general root finder can.
    """
    x, y, vx, vy, ax, ay = _relative(sheet, a, b)
    t = 0.0
    while t < horizon:
        dx, dy = x + (vx + 0.5 * ax * t) * t, y + (vy + 0.5 * ay * t) * t
        distance = math.sqrt(dx * dx + dy * dy)
        gap = max(distance - sheet.stone_diameter, 0.0)
        parting = (dx * (vx + ax * t) + dy * (vy + ay * t)) / distance
        pull = (dx * ax + dy * ay) / distance
        # A pair that has just collided touches but is parting, so it passes this test.
        if gap <= _TOUCHING and (parting < 0.0 or (parting < _STILL and pull < 0.0)):
            return t
        discriminant = parting * parting - 2.0 * pull * gap
        if discriminant < 0.0 or (parting >= 0.0 and pull >= 0.0):
            break
        root = math.sqrt(discriminant)
        later = t + (2.0 * gap / (root - parting) if parting < 0.0 else -(root + parting) / pull)
        if later <= t:  # As near as floating point can get.
            return t
        t = later
    return NEVER
