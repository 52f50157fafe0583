"""A throw that hits one stone, after which both slide free.

It has at most three events, in a known order, so it needs no event loop and can run in vector
lanes. These are the solver's own steps, and so give the same bits as `solver.throw`.
"""

import math

from curling_env.physics.table.detect import (
    MARGIN,
    NEVER,
    STOP,
    keep_parting,
    own_event,
    speed_after,
)
from curling_env.physics.table.motion import Mover, after_contact, after_gliding, heading
from curling_env.support.jit import Struct, inline


@inline
def after_hit(
    sheet: Struct, thrown: Mover, length: float, x: float, y: float
) -> tuple[Mover, Mover]:
    """The thrown stone and the one resting at (x, y), as they part.

    `thrown` is at the contact, `length` from the delivery point, but has its speed at release.
    """
    speed = speed_after(sheet, thrown[4], length)
    vx, vy = speed * thrown[2], speed * thrown[3]
    ax, ay, bx, by = after_contact(sheet, x - thrown[0], y - thrown[1], vx, vy, 0.0, 0.0)
    (a_speed, aux, auy), (b_speed, bux, buy) = heading(ax, ay), heading(bx, by)
    return (thrown[0], thrown[1], aux, auy, a_speed), (x, y, bux, buy, b_speed)


@inline
def may_meet(sheet: Struct, stone: Mover, x: float, y: float) -> bool:
    """Whether a sliding stone would touch one that rests at a place, or all but touch it."""
    dx, dy = x - stone[0], y - stone[1]
    ux, uy = stone[2], stone[3]
    ahead, aside = dx * ux + dy * uy, dx * uy - dy * ux
    reach = stone[4] * stone[4] * (0.5 / sheet.deceleration)
    beyond = ahead - min(max(ahead, 0.0), reach)
    near = sheet.stone_diameter + MARGIN
    return aside * aside + beyond * beyond < near * near


@inline
def _slide_out(sheet: Struct, stone: Mover, seconds: float, met: int) -> tuple[float, float]:
    x, y, _ = after_gliding(sheet, stone, seconds)
    return (x, y) if met == STOP else (math.nan, math.nan)


@inline
def slide_apart(
    sheet: Struct, a: Mover, b: Mover
) -> tuple[bool, tuple[float, float, float, float]]:
    """Take a thrown and a struck stone to the end of one's slide, and then the other to its own.

    Returns whether they surely did not meet again, and the x and y of each, NaN if out of play.
    """
    a_event, b_event = own_event(sheet, a, -1, NEVER), own_event(sheet, b, -1, NEVER)
    a_first = a_event[0] < b_event[0]  # In a tie the struck stone, of lower index, is first.
    (seconds, met), first, last = (a_event, a, b) if a_first else (b_event, b, a)
    first_x, first_y = _slide_out(sheet, first, seconds, met)
    x, y, speed = after_gliding(sheet, last, seconds)
    last = x, y, last[2], last[3], speed
    parted = keep_parting(sheet, b, a, seconds) & (not may_meet(sheet, last, first_x, first_y))
    met = own_event(sheet, last, -1, NEVER)[1]
    x, y = _slide_out(sheet, last, speed / sheet.deceleration, met)
    rest = (first_x, first_y, x, y) if a_first else (x, y, first_x, first_y)
    return parted & (first[4] > 0.0) & (speed > 0.0), rest
