"""A stone's path from one contact to the next: a piece of the curve, and then a straight line.

Spin is in radians a second, positive anticlockwise from above. Times are from the release.
"""

import math

from curling_env.physics.ice.curve import (
    CRAWL,
    Legs,
    legs_at,
    level_of_spin,
    straight_leg,
    time_and_spin,
    time_at_level,
)
from curling_env.support.jit import Struct, inline, inner, scratch, struct

PATH = struct(
    x="f8",  # Where it would rest, if it met nothing and the sheet had no edge.
    y="f8",
    start="f8",
    stop="f8",  # The next eight mean something only if this is after the start.
    first=("f8", 4),  # Its `Motion` at the start.
    straight="f8",  # The time left when its spin runs out.
    last_x="f8",  # Its last heading.
    last_y="f8",
    curl_x="f8",  # Where it would rest if it curled all the way,
    curl_y="f8",
    along_x="f8",  # and its last heading then.
    along_y="f8",
    turn="f8",  # +1 is clockwise.
    spin="f8",  # Its size at the start.
    level="f8",  # Of spin, at the start.
)
new_path = scratch(PATH)

Motion = tuple[float, float, float, float]
"""A stone's x and y, and the two parts of its velocity."""

End = tuple[float, float, float, float]
"""The x and y at which a stone stops, and the two parts of its last heading."""
Launch = tuple[Motion, float]
"""How a stone begins a path: its motion and its spin."""

LEAST_SPEED = 1e-7
"""A stone that is set off more slowly stays where it is."""


@inline
def lie(path: Struct, x: float, y: float) -> None:
    """Make a path that of a stone that has not been touched."""
    path.x, path.y = x, y
    path.start = 0.0
    path.stop = 0.0
    path.spin = 0.0


@inline
def beginning(path: Struct) -> Motion:
    """A stone's motion at the start of its path."""
    return path.first[0], path.first[1], path.first[2], path.first[3]


@inline
def ending(path: Struct) -> End:
    """How a path ends."""
    return path.x, path.y, path.last_x, path.last_y


@inline
def curled_ending(path: Struct) -> End:
    """How a path would end if its stone curled all the way."""
    return path.curl_x, path.curl_y, path.along_x, path.along_y


@inline
def back_from(end: End, turn: float, legs: Legs) -> Motion:
    """The motion of a stone that has some legs to go."""
    x, y, ex, ey = end
    (a, va), (c, vc) = legs
    c = c * turn
    vc = vc * turn
    return x - (a * ex + c * ey), y - (a * ey - c * ex), va * ex + vc * ey, va * ey - vc * ex


@inline
def _curling(sheet: Struct, path: Struct, left: float) -> Motion:
    return back_from(curled_ending(path), path.turn, legs_at(sheet.curve, left, True))


@inline
def motion_at(sheet: Struct, path: Struct, time: float) -> Motion:
    """A stone's place and velocity at any time since its path began."""
    left = path.stop - time
    if left <= 0.0:
        return path.x, path.y, 0.0, 0.0
    if time == path.start:
        return beginning(path)
    if left >= path.straight:
        return _curling(sheet, path, left)
    length, speed = straight_leg(sheet.curve, left)
    ux, uy = path.last_x, path.last_y
    return path.x - length * ux, path.y - length * uy, speed * ux, speed * uy


@inline
def set_off(path: Struct, time: float, motion: Motion, spin: float) -> None:
    """Fill in how a path begins."""
    path.start = time
    path.first[0], path.first[1], path.first[2], path.first[3] = motion
    path.spin = abs(spin)
    path.turn = -math.copysign(1.0, spin)


@inline
def curl_end(path: Struct, legs: Legs) -> End:
    """How a stone that was set off, with some legs to go, would end if it curled all the way.

    The curve is turned to match the velocity, so place and velocity never jump.
    """
    x, y, vx, vy = beginning(path)
    (a, va), (c, vc) = legs
    c, vc = c * path.turn, vc * path.turn
    scale = 1.0 / (va * va + vc * vc)
    ex, ey = (va * vx - vc * vy) * scale, (va * vy + vc * vx) * scale
    return x + (a * ex + c * ey), y + (a * ey - c * ex), ex, ey


@inline
def time_unspun(sheet: Struct, path: Struct, left: float) -> float:
    """How much of the time left a stone that was set off will slide without spin."""
    return min(time_at_level(sheet.curve, path.level - path.spin), left)


@inline
def straight_end(sheet: Struct, path: Struct) -> End:
    """How a stone ends whose spin runs out on the way."""
    x, y, vx, vy = _curling(sheet, path, path.straight)
    length, speed = straight_leg(sheet.curve, path.straight)
    ux, uy = vx / speed, vy / speed
    return x + length * ux, y + length * uy, ux, uy


@inner
def launch(sheet: Struct, path: Struct, time: float, motion: Motion, spin: float) -> None:
    """Begin a path. `many_paths.launch_all` takes the same steps, so the two change together."""
    x, y, vx, vy = motion
    speed = math.sqrt(vx * vx + vy * vy)
    left, path.level = time_and_spin(sheet, speed)
    set_off(path, time, motion, spin)
    if speed < LEAST_SPEED:
        path.x, path.y = x, y
        path.stop = time
        return
    path.stop = time + left
    end = curl_end(path, legs_at(sheet.curve, left, True))
    path.curl_x, path.curl_y, path.along_x, path.along_y = end
    path.straight = time_unspun(sheet, path, left)
    if path.straight != 0.0:
        end = straight_end(sheet, path)
    path.x, path.y, path.last_x, path.last_y = end


@inline
def delivery(sheet: Struct, angle: float, speed: float, turn: float) -> Launch:
    """How a thrown stone leaves the hand."""
    motion = 0.0, sheet.delivery_y, speed * math.sin(angle), speed * math.cos(angle)
    return motion, -turn * sheet.spin


@inline
def release(sheet: Struct, path: Struct, angle: float, speed: float, turn: float) -> None:
    """Begin the path of a throw."""
    motion, spin = delivery(sheet, angle, speed, turn)
    launch(sheet, path, 0.0, motion, spin)


@inline
def spin_at(sheet: Struct, path: Struct, time: float, motion: Motion) -> float:
    """A stone's spin at a time when it has some motion."""
    if path.spin == 0.0:
        return 0.0
    speed = math.sqrt(motion[2] * motion[2] + motion[3] * motion[3])
    level = level_of_spin(sheet, speed, max(path.stop - time, 0.0))
    crawled = max(time - max(path.stop - sheet.curve.crawl_time, path.start), 0.0)
    lost = max(path.level - level, 0.0) + crawled * sheet.spin_loss / CRAWL
    return -path.turn * max(path.spin - lost, 0.0)


@inner
def rebound(
    sheet: Struct, a: Struct, b: Struct, time: float, least_parting: float
) -> tuple[Launch, Launch]:
    """How two stones that touch begin their new paths.

    They part along the line of centres at the restitution times their closing speed, but never
    slower than `least_parting`. Their edges rub until they roll on each other, or as far as
    `stone_friction` allows, which trades sideways speed for spin.
    """
    first, second = motion_at(sheet, a, time), motion_at(sheet, b, time)
    (ax, ay, avx, avy), (bx, by, bvx, bvy) = first, second
    a_spin, b_spin = spin_at(sheet, a, time, first), spin_at(sheet, b, time, second)
    dx, dy = bx - ax, by - ay
    radius = 0.5 * sheet.stone_diameter
    scale = 1.0 / math.sqrt(dx * dx + dy * dy)
    nx, ny = dx * scale, dy * scale
    closing = (avx - bvx) * nx + (avy - bvy) * ny
    passed = 0.5 * (closing + max(sheet.restitution * closing, least_parting))
    slip = ((avy - bvy) * nx - (avx - bvx) * ny) + radius * (a_spin + b_spin)
    grip = sheet.stone_friction * passed
    rub = min(max(slip / 6.0, -grip), grip)
    px, py = passed * nx - rub * ny, passed * ny + rub * nx
    unwound = 2.0 * rub / radius
    a_launch = (ax, ay, avx - px, avy - py), a_spin - unwound
    b_launch = (bx, by, bvx + px, bvy + py), b_spin - unwound
    return a_launch, b_launch
