"""Aiming on ice: solving for the angle that curls onto a target.

A free throw's path only turns about the release point as its angle changes. So each of these
follows a throw down the centre line to the target's distance, and takes off the angle it curled.
"""

import math

from curling_env.physics.ice.curve import slowing
from curling_env.physics.ice.paths import motion_at, new_path, release
from curling_env.support.jit import Struct, inline, inner

_CLOSE_ENOUGH = 1e-9


@inline
def rough_speed(sheet: Struct, length: float) -> float:
    """The speed of a draw that stops this far from the release, to about 0.1% past the hog line."""
    gained = 2.0 * slowing(sheet, sheet.button_speed) * (length + sheet.delivery_y)
    return math.sqrt(max(sheet.button_speed * sheet.button_speed + gained, 0.0))


@inner
def draw_to(sheet: Struct, length: float) -> tuple[float, float]:
    """The angle that a draw of some length curls through, and its speed, at most `top_speed`."""
    path = new_path()
    curled = 0.0
    speed = min(math.sqrt(2.0 * slowing(sheet, 1.0) * length), sheet.top_speed)
    for _ in range(40):
        release(sheet, path, 0.0, speed, 1.0)
        ahead = path.y - sheet.delivery_y
        curled = math.atan2(path.x, ahead)
        short = length - math.hypot(path.x, ahead)
        if abs(short) < _CLOSE_ENOUGH or (short > 0.0 and speed == sheet.top_speed):
            break
        square = speed * speed + 2.0 * slowing(sheet, speed) * short
        speed = min(math.sqrt(max(square, 0.25 * speed * speed)), sheet.top_speed)
    return curled, speed


@inner
def curl_by(sheet: Struct, length: float, speed: float) -> float:
    """The angle that a throw has curled through when this far from the release, or at its stop."""
    path = new_path()
    time = 0.0
    release(sheet, path, 0.0, speed, 1.0)
    x = path.x
    ahead = path.y - sheet.delivery_y
    if x * x + ahead * ahead > length * length:
        x = 0.0
        ahead = 0.0
        now = speed
        for _ in range(40):
            short = length - math.sqrt(x * x + ahead * ahead)
            if short < 100.0 * _CLOSE_ENOUGH or now == 0.0:
                break
            time += short / now
            x, y, vx, vy = motion_at(sheet, path, time)
            ahead = y - sheet.delivery_y
            now = math.sqrt(vx * vx + vy * vy)
    return math.atan2(x, ahead)


@inline
def polar(sheet: Struct, x: float, y: float) -> tuple[float, float]:
    """The bearing of a point from the release, and its distance."""
    ahead = y - sheet.delivery_y
    return math.atan2(x, ahead), math.sqrt(x * x + ahead * ahead)


@inline
def rough_draw(sheet: Struct, x: float, y: float, turn: float) -> tuple[float, float, float]:
    """A quick shot that stops within about ten centimetres of a point past the hog line."""
    ahead = y - sheet.delivery_y
    speed = rough_speed(sheet, math.sqrt(x * x + ahead * ahead))
    return x / ahead - turn * sheet.button_curl, speed, turn
