"""When a stone next touches another, or leaves the sheet.

Both are approached from below: each step is the longest in which the gap, measured along a fixed
line, could not close. So no graze is stepped over, and the last steps converge as Newton's do. The
bounds rest on two facts: a path bends one way by less than a right angle, and a stone slows ever
faster.
"""

import math

from curling_env.physics.ice.paths import Motion, motion_at
from curling_env.support.jit import Struct, inline, inner

NEVER = math.inf

_TOUCHING = 1e-8
"""A gap that counts as none."""
_STILL = 1e-7
"""A parting speed that counts as none."""
_INSTANT = 1e-4
_BRISK = 0.1
"""A step this short, by stones that close this fast, leaves so small a gap that it is the last."""
_ROUNDING = 1e-12
_MARGIN = 1e-4
"""A gap that the table's error cannot close. A quick test that finds so much may be trusted."""


@inline
def _bounds(
    sheet: Struct, path: Struct, time: float, motion: Motion, nx: float, ny: float
) -> tuple[float, float, float]:
    """In one direction: a stone's speed, the most it can gain a second, and how far it can go."""
    left = path.stop - time
    if left <= 0.0:
        return 0.0, 0.0, 0.0
    x, y, vx, vy = motion
    speed = vx * nx + vy * ny
    turns_back = path.last_x * nx + path.last_y * ny < 0.0
    reach = max((path.x - x) * nx + (path.y - y) * ny, speed * left if turns_back else 0.0, 0.0)
    return speed, sheet.curve.sideways + max(-speed, 0.0) * (1.0 / left), reach


@inline
def _time_to_close(gap: float, speed: float, pull: float) -> float:
    if speed > 0.0 and pull * gap < speed * speed:  # A little less, without waiting for a root.
        return gap * speed / (speed * speed + 0.5 * pull * gap)
    root = math.sqrt(speed * speed + 2.0 * pull * gap)
    if speed > 0.0:
        return 2.0 * gap / (speed + root)
    return (root - speed) / pull if pull > 0.0 else NEVER


@inner
def first_contact(sheet: Struct, a: Struct, b: Struct, time: float, horizon: float) -> float:
    """When two stones next touch from a time on, or NEVER if not before `horizon`."""
    horizon = min(horizon, max(a.stop, b.stop))
    while time < horizon:
        first, second = motion_at(sheet, a, time), motion_at(sheet, b, time)
        dx, dy = second[0] - first[0], second[1] - first[1]
        square = dx * dx + dy * dy
        distance = math.sqrt(square)
        nx, ny = dx / square * distance, dy / square * distance  # These divide during the root.
        gap = max(distance - sheet.stone_diameter, 0.0)
        a_speed, a_pull, a_reach = _bounds(sheet, a, time, first, nx, ny)
        b_speed, b_pull, b_reach = _bounds(sheet, b, time, second, -nx, -ny)
        if a_reach + b_reach <= gap + _ROUNDING:
            break
        # A pair that has just collided touches but is parting, so it passes this test.
        if gap <= _TOUCHING and a_speed + b_speed > -_STILL:
            return time
        step = _time_to_close(gap, a_speed + b_speed, a_pull + b_pull)
        time += step
        if step < _INSTANT and a_speed + b_speed > _BRISK and time < horizon:
            return time
    return NEVER


@inline
def may_touch(sheet: Struct, path: Struct, motion: Motion, x: float, y: float) -> bool:
    """Whether a resting stone is near the wedge between a sliding one's heading and its chord."""
    cx, cy, dx, dy = path.x - motion[0], path.y - motion[1], x - motion[0], y - motion[1]
    square = cx * cx + cy * cy
    near = (sheet.stone_diameter + _MARGIN) * math.sqrt(square)  # All are times the chord's length.
    slope = (motion[2] * cy - motion[3] * cx) / (motion[2] * cx + motion[3] * cy)
    along, across = dx * cx + dy * cy, dx * cy - dy * cx
    bulge = slope * min(along + near, square)
    beside = (across > max(bulge, 0.0) + near) | (across < min(bulge, 0.0) - near)
    return (along >= -near) & (along <= square + near) & (not beside)  # NaN is not.


@inline
def _time_to_edge(
    sheet: Struct, path: Struct, time: float, motion: Motion, nx: float, ny: float, gap: float
) -> float:
    speed, pull, reach = _bounds(sheet, path, time, motion, nx, ny)
    return _time_to_close(gap, speed, pull) if reach >= gap else NEVER


@inner
def exit_time(sheet: Struct, path: Struct, horizon: float) -> float:
    """When a stone touches a side or passes the back line, or NEVER if not before `horizon`."""
    time = path.start
    while time < min(horizon, path.stop):
        motion = motion_at(sheet, path, time)
        left, right = sheet.side_limit + motion[0], sheet.side_limit - motion[0]
        back = sheet.top_limit - motion[1]
        if min(left, right, back) <= _TOUCHING:
            return time
        time += min(
            _time_to_edge(sheet, path, time, motion, -1.0, 0.0, left),
            _time_to_edge(sheet, path, time, motion, 1.0, 0.0, right),
            _time_to_edge(sheet, path, time, motion, 0.0, 1.0, back),
        )
    return NEVER
