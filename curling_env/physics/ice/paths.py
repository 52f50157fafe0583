"""A stone's path from one contact to the next: a piece of the curve, and then a straight line.

Spin is in radians a second, positive anticlockwise from above. Times are from the release.
"""

import math

from curling_env.physics.ice.curve import (
    CRAWL,
    curling_legs,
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

_LEAST_SPEED = 1e-7


@inline
def lie(path: Struct, x: float, y: float) -> None:
    """Make a path that of a stone that has not been touched."""
    path.x, path.y = x, y
    path.start = 0.0
    path.stop = 0.0
    path.spin = 0.0


@inline
def _curling(sheet: Struct, path: Struct, left: float) -> Motion:
    (a, va), (c, vc) = curling_legs(sheet.curve, left)
    ex, ey = path.along_x, path.along_y
    c = c * path.turn
    vc = vc * path.turn
    x, y = path.curl_x - (a * ex + c * ey), path.curl_y - (a * ey - c * ex)
    return x, y, va * ex + vc * ey, va * ey - vc * ex


@inline
def motion_at(sheet: Struct, path: Struct, time: float) -> Motion:
    """A stone's place and velocity at any time since its path began."""
    left = path.stop - time
    if left <= 0.0:
        return path.x, path.y, 0.0, 0.0
    if time == path.start:
        return path.first[0], path.first[1], path.first[2], path.first[3]
    if left >= path.straight:
        return _curling(sheet, path, left)
    length, speed = straight_leg(sheet.curve, left)
    ux, uy = path.last_x, path.last_y
    return path.x - length * ux, path.y - length * uy, speed * ux, speed * uy


@inner
def launch(sheet: Struct, path: Struct, time: float, motion: Motion, spin: float) -> None:
    """Begin a path. The curve is turned to match the velocity, so place and velocity never jump."""
    x, y, vx, vy = motion
    speed = math.sqrt(vx * vx + vy * vy)
    left, path.level = time_and_spin(sheet, speed)
    path.start = time
    path.spin = abs(spin)
    path.turn = -math.copysign(1.0, spin)
    if speed < _LEAST_SPEED:
        path.x, path.y = x, y
        path.stop = time
        return
    path.first[0], path.first[1], path.first[2], path.first[3] = motion
    (a, va), (c, vc) = curling_legs(sheet.curve, left)
    c, vc = c * path.turn, vc * path.turn
    scale = 1.0 / (va * va + vc * vc)
    ex, ey = (va * vx - vc * vy) * scale, (va * vy + vc * vx) * scale
    path.stop = time + left
    path.along_x, path.along_y = ex, ey
    path.curl_x, path.curl_y = x + (a * ex + c * ey), y + (a * ey - c * ex)
    path.straight = min(time_at_level(sheet.curve, path.level - path.spin), left)
    if path.straight == 0.0:
        path.x, path.y = path.curl_x, path.curl_y
        path.last_x, path.last_y = ex, ey
        return
    x, y, vx, vy = _curling(sheet, path, path.straight)
    length, speed = straight_leg(sheet.curve, path.straight)
    path.last_x, path.last_y = vx / speed, vy / speed
    path.x, path.y = x + length * path.last_x, y + length * path.last_y


@inline
def release(sheet: Struct, path: Struct, angle: float, speed: float, turn: float) -> None:
    """Begin the path of a throw."""
    motion = 0.0, sheet.delivery_y, speed * math.sin(angle), speed * math.cos(angle)
    launch(sheet, path, 0.0, motion, -turn * sheet.spin)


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
def collide(sheet: Struct, a: Struct, b: Struct, time: float, least_parting: float) -> None:
    """Begin new paths for two stones that touch.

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
    launch(sheet, a, time, (ax, ay, avx - px, avy - py), a_spin - unwound)
    launch(sheet, b, time, (bx, by, bvx + px, bvy + py), b_spin - unwound)
