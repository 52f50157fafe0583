"""When the next thing happens: a stone meets a resting stone, a moving stone or a bumper."""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from curling_env.support.jit import Record, inline, inner

NEVER = math.inf

_TOUCHING = 1e-10
"""A gap that counts as none."""
_GRAZE = 1e-9
"""A path must cut this much off a squared half-chord to be a hit and not rounding error."""
_STILL = 1e-6
"""A parting speed that counts as none."""


@inline
def first_on_path(
    sheet: Record, slide: Record, among: int, x: float, y: float, ux: float, uy: float
) -> tuple[int, float]:
    """The first stone in the bit set `among` that a stone sliding along a ray would touch.

    Returns its index and the length slid, or -1 and NEVER. The lowest index wins a tie.
    """
    nearest, length = -1, NEVER
    while among:
        j = trailing_zeros(among)
        among &= among - 1
        dx, dy = slide.x[j] - x, slide.y[j] - y
        ahead, aside = dx * ux + dy * uy, dx * uy - dy * ux
        half_chord = sheet.stone_diameter * sheet.stone_diameter - aside * aside
        if (ahead > 0.0) & (half_chord > _GRAZE):
            reached = max(ahead - math.sqrt(half_chord), 0.0)
            if reached < length:
                nearest, length = j, reached
    return nearest, length


@inline
def length_to_bumper(sheet: Record, x: float, y: float, ux: float, uy: float) -> float:
    """How far a stone can slide along a ray before it touches an edge."""
    sideways = (math.copysign(sheet.side_limit, ux) - x) / ux if ux != 0.0 else NEVER
    limit = sheet.top_limit if uy > 0.0 else sheet.bottom_limit
    lengthways = (limit - y) / uy if uy != 0.0 else NEVER
    return max(min(sideways, lengthways), 0.0)


@inline
def speed_after(sheet: Record, speed: float, length: float) -> float:
    """The speed left after sliding a length."""
    return math.sqrt(max(speed * speed - 2.0 * sheet.deceleration * length, 0.0))


@inline
def time_to_slide(sheet: Record, speed: float, length: float) -> float:
    """How long a length takes, which must be within the stone's reach."""
    return 2.0 * length / (speed + speed_after(sheet, speed, length))


@inner
def moving_contact(sheet: Record, slide: Record, i: int, j: int, horizon: float) -> float:
    """When two moving stones next touch, or NEVER if not before `horizon`.

    Their squared distance is a quartic in time. Its projection on the present line of centres is
    a quadratic that never exceeds the distance, so the quadratic's first root never passes the
    contact. Repeating from that root converges on the quartic's first root as Newton's method
    does, and cannot step over a graze as a general root finder can.
    """
    ax = sheet.deceleration * (slide.ux[i] - slide.ux[j])
    ay = sheet.deceleration * (slide.uy[i] - slide.uy[j])
    vx = slide.speed[j] * slide.ux[j] - slide.speed[i] * slide.ux[i]
    vy = slide.speed[j] * slide.uy[j] - slide.speed[i] * slide.uy[i]
    x, y = slide.x[j] - slide.x[i], slide.y[j] - slide.y[i]
    parting, pull = x * vx + y * vy, x * ax + y * ay
    if min(parting, parting + 0.5 * pull * horizon) > _STILL * sheet.stone_diameter:
        return NEVER  # Most pairs: the projection never falls back to where it is now.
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
