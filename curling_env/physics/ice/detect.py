"""When a stone next touches another, or leaves the sheet.

Both are approached from below: each step is the longest in which the gap, measured along a fixed
line, could not close. So no graze is stepped over, and the last steps converge as Newton's do. The
bounds rest on two facts: a path bends one way by less than a right angle, and a stone slows ever
faster.
"""

import math

from curling_env.physics.ice.paths import Motion, beginning, ending, motion_at
from curling_env.support.jit import Struct, inline, inner

NEVER = math.inf

Step = tuple[float, bool]
"""A time before which two stones do not touch, or NEVER, and whether they touch then."""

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
def _sliding_bounds(
    sheet: Struct, path: Struct, time: float, motion: Motion, nx: float, ny: float
) -> tuple[float, float, float]:
    """In one direction: a stone's speed, the most it can gain a second, and how far it can go."""
    left = path.stop - time
    x, y, vx, vy = motion
    speed = vx * nx + vy * ny
    turns_back = path.last_x * nx + path.last_y * ny < 0.0
    reach = max((path.x - x) * nx + (path.y - y) * ny, speed * left if turns_back else 0.0, 0.0)
    return speed, sheet.curve.sideways + max(-speed, 0.0) * (1.0 / left), reach


@inline
def _bounds(
    sheet: Struct, path: Struct, time: float, motion: Motion, nx: float, ny: float
) -> tuple[float, float, float]:
    """`_sliding_bounds`, for a stone that may have stopped."""
    if path.stop <= time:
        return 0.0, 0.0, 0.0
    return _sliding_bounds(sheet, path, time, motion, nx, ny)


@inline
def _time_to_close(gap: float, speed: float, pull: float) -> float:
    """It has one division for all its cases, as a vector loop must work out every one."""
    if (speed > 0.0) & (pull * gap < speed * speed):  # A little less, without waiting for a root.
        above, below = gap * speed, speed * speed + 0.5 * pull * gap
    else:
        root = math.sqrt(speed * speed + 2.0 * pull * gap)
        above, below = (2.0 * gap, speed + root) if speed > 0.0 else (root - speed, pull)
    time = above / below
    return time if below > 0.0 else NEVER


@inline
def _gap(sheet: Struct, motion: Motion, x: float, y: float) -> tuple[float, float, float]:
    """The gap between a stone and one at some place, and the direction of that one."""
    dx, dy = x - motion[0], y - motion[1]
    square = dx * dx + dy * dy
    distance = math.sqrt(square)
    nx, ny = dx / square * distance, dy / square * distance  # These divide during the root.
    return max(distance - sheet.stone_diameter, 0.0), nx, ny


@inline
def _step(time: float, gap: float, speed: float, pull: float, reach: float) -> Step:
    """Take a step, given two stones' `_bounds` added together."""
    step = _time_to_close(gap, speed, pull)
    # A pair that has just collided touches but is parting, so it passes this test.
    touching = (gap <= _TOUCHING) & (speed > -_STILL)
    later = time if touching else time + step
    last = touching | (step < _INSTANT) & (speed > _BRISK)
    return NEVER if reach <= gap + _ROUNDING else later, last


@inline
def close_in_on_place(
    sheet: Struct, path: Struct, time: float, motion: Motion, x: float, y: float
) -> Step:
    """The step that `close_in` takes where the first stone slides and the second rests."""
    gap, nx, ny = _gap(sheet, motion, x, y)
    speed, pull, reach = _sliding_bounds(sheet, path, time, motion, nx, ny)
    return _step(time, gap, speed, pull, reach)


@inline
def close_in(
    sheet: Struct, a: Struct, b: Struct, time: float, motions: tuple[Motion, Motion]
) -> Step:
    """Take one step towards the contact of two stones, from a time when they have some motions."""
    first, second = motions
    gap, nx, ny = _gap(sheet, first, second[0], second[1])
    a_speed, a_pull, a_reach = _bounds(sheet, a, time, first, nx, ny)
    b_speed, b_pull, b_reach = _bounds(sheet, b, time, second, -nx, -ny)
    return _step(time, gap, a_speed + b_speed, a_pull + b_pull, a_reach + b_reach)


@inner
def first_contact(sheet: Struct, a: Struct, b: Struct, time: float, horizon: float) -> float:
    """When two stones next touch from a time on, or NEVER if not before `horizon`."""
    horizon = min(horizon, max(a.stop, b.stop))
    touching = False
    while time < horizon:
        if touching:
            return time
        motions = motion_at(sheet, a, time), motion_at(sheet, b, time)
        time, touching = close_in(sheet, a, b, time, motions)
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
    speed, pull, reach = _sliding_bounds(sheet, path, time, motion, nx, ny)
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


@inline
def is_outside(sheet: Struct, motion: Motion) -> bool:
    """Whether a stone is surely past a side or the back line."""
    return (abs(motion[0]) > sheet.side_limit + _MARGIN) | (motion[1] > sheet.top_limit + _MARGIN)


@inline
def keeps_clear(sheet: Struct, path: Struct, reached: Motion) -> bool:
    """Whether a path is surely clear of the edges, as far as some motion.

    It lies in the circle on its chord, and in the triangle between that and its two headings.
    """
    x0, y0, vx0, vy0 = beginning(path)
    x, y, vx, vy = reached
    side, top = sheet.side_limit - _MARGIN, sheet.top_limit - _MARGIN
    across = abs(x - x0) + abs(y - y0)  # No less than the circle's diameter.
    circle_clear = (abs(x + x0) + across < 2.0 * side) & (y + y0 + across < 2.0 * top)
    forwards = (vy0 > 0.0) & (vy > 0.0)
    ends_clear = (abs(x0) < side) & (abs(x) < side) & (y < top)
    # If it turns back from a side, the triangle's third corner is `bulge / scale` nearer to that.
    outwards = math.copysign(1.0, vx0)
    bulge = abs(vx0) * (outwards * (x - x0) * vy + abs(vx) * (y - y0))
    scale = abs(vx0) * vy + abs(vx) * vy0
    corner_clear = (vx0 * vx >= 0.0) | (bulge < (side - outwards * x0) * scale)
    return circle_clear | forwards & ends_clear & corner_clear


@inner
def stays_on(sheet: Struct, path: Struct, time: float) -> bool:
    """Whether a stone is on the sheet until some time. It is `exit_time`, with a short cut."""
    if min(time, path.stop) <= path.start:
        return True
    reached = motion_at(sheet, path, time) if time < path.stop else ending(path)
    return keeps_clear(sheet, path, reached) or exit_time(sheet, path, time) == NEVER
