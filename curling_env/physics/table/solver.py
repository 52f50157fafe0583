"""The event loop: the one solver behind every throw.

Callers use `lay`, `throw` and `put_back`. A throw is `aim`, `release` and `settle`, and throws in
a row at one angle share the first.
"""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from curling_env.physics.interface import BUMPER, MAX_EVENTS, NO_REST, STOP
from curling_env.physics.table.detect import (
    NEVER,
    first_on_path,
    keep_parting,
    moving_contact,
    own_event,
    speed_after,
)
from curling_env.physics.table.motion import collide, direction, glide, mover, take_out_of_play
from curling_env.physics.table.sheet import Physics, in_play, launch_speed, slide_length
from curling_env.support.errors import InputError
from curling_env.support.jit import Struct, inline, inner

_TOLERANCE = Physics.overlap_tolerance
_STONES_IN_A_GAME = 16
_MOST_PAIRS = 200_000_000
"""The most pairs of stones to look at, over all of a throw's events. It takes about a second."""

Ray = tuple[float, float, int, float]
"""The path of a delivery: its direction, the first stone on it (or -1), and the length to that."""

Event = tuple[float, int, int]
"""The seconds since the last event, a stone, and what it met: a stone, STOP or BUMPER."""


@inline
def blocks_delivery(sheet: Struct, x: float, y: float) -> bool:
    """Whether a stone lies where the next one must be put down."""
    reach = sheet.stone_diameter - _TOLERANCE
    return x * x + (y - sheet.delivery_y) * (y - sheet.delivery_y) < reach * reach


@inline
def lay(sheet: Struct, slide: Struct, xs: Struct, ys: Struct, count: int) -> None:
    """Set out the resting stones. One that blocks the delivery point is lifted out of play."""
    slide.count = count
    slide.struck = 0
    slide.aimed = math.nan
    put_back(sheet, slide, xs, ys)


@inline
def put_back(sheet: Struct, slide: Struct, xs: Struct, ys: Struct) -> None:
    """Return the stones that were laid to their places, after a throw that moved any."""
    for i in range(slide.count):
        lifted = blocks_delivery(sheet, xs[i], ys[i])
        slide.x[i] = math.nan if lifted else xs[i]
        slide.y[i] = math.nan if lifted else ys[i]


@inline
def aim(sheet: Struct, slide: Struct, angle: float) -> Ray:
    """Find what a throw at an angle meets first, whatever its weight."""
    if angle != slide.aimed or angle == 0.0:  # Zero has two signs, which compare equal.
        ux, uy = direction(angle)
        everyone = (1 << slide.count) - 1
        met = first_on_path(sheet, slide, everyone, 0.0, sheet.delivery_y, ux, uy)
        slide.aimed, slide.aimed_x, slide.aimed_y = angle, ux, uy
        slide.target, slide.target_length = met
    return slide.aimed_x, slide.aimed_y, slide.target, slide.target_length


@inline
def first_stop(
    sheet: Struct, ux: float, uy: float, length: float, speed: float
) -> tuple[float, float, bool]:
    """Where a delivery ends, or NaN at a bumper, and whether it meets the stone `length` away."""
    reach = slide_length(sheet, speed)
    slid = min(reach, length)
    x, y = slid * ux, sheet.delivery_y + slid * uy
    # The sheet is convex, so a path that ends in play never touched a bumper.
    stays = in_play(sheet, x, y)
    return x if stays else math.nan, y if stays else math.nan, stays & (length < reach)


@inline
def release(sheet: Struct, slide: Struct, ray: Ray, weight: float) -> int:
    """Carry the thrown stone to its first event, and return what it met.

    A contact is left for the caller to `collide`, with the thrown stone still moving.
    """
    ux, uy, target, length = ray
    speed = launch_speed(sheet, weight)
    i = slide.count
    slide.moving = slide.struck = 0
    slide.x[i], slide.y[i], hit = first_stop(sheet, ux, uy, length, speed)
    if hit:
        slide.ux[i], slide.uy[i] = ux, uy
        slide.speed[i] = speed_after(sheet, speed, length)
        slide.moving = 1 << i
        return target
    return BUMPER if math.isnan(slide.x[i]) else STOP


@inline
def _next_event(sheet: Struct, slide: Struct) -> Event:
    """The earliest event. In a tie the first one found here wins, which fixes the order."""
    soonest = NEVER
    stone = 0
    met = STOP
    resting = ((2 << slide.count) - 1) & ~slide.moving
    movers = slide.moving
    while movers:
        i = trailing_zeros(movers)
        movers &= movers - 1
        x, y, ux, uy, _ = mover(slide, i)
        target, length = first_on_path(sheet, slide, resting, x, y, ux, uy)
        seconds, what = own_event(sheet, mover(slide, i), target, length)
        if seconds < soonest:
            soonest, stone, met = seconds, i, what
    movers = slide.moving
    while movers:
        i = trailing_zeros(movers)
        movers &= movers - 1
        others = movers
        while others:
            j = trailing_zeros(others)
            others &= others - 1
            a, b = mover(slide, i), mover(slide, j)
            if keep_parting(sheet, a, b, soonest):  # Most pairs.
                continue
            seconds = moving_contact(sheet, a, b, soonest)
            if seconds < soonest:
                soonest, stone, met = seconds, i, j
    return soonest, stone, met


@inline
def advance(sheet: Struct, slide: Struct) -> Event:
    """Carry the moving stones to the next event. A contact is left for the caller to `collide`."""
    seconds, stone, met = _next_event(sheet, slide)
    movers = slide.moving
    while movers:
        glide(sheet, slide, trailing_zeros(movers), seconds)
        movers &= movers - 1
    if met == STOP:
        slide.moving &= ~(1 << stone)
    elif met == BUMPER:
        take_out_of_play(slide, stone)
    return seconds, stone, met


@inline
def most_events(stones: int) -> int:
    """How many events a throw may have. With more stones than a game has, each costs far more."""
    return MAX_EVENTS if stones <= _STONES_IN_A_GAME else _MOST_PAIRS // (stones * stones)


@inner
def settle(sheet: Struct, slide: Struct, met: int) -> None:
    """Go on from the thrown stone's first contact until nothing moves."""
    stone = slide.count
    for _ in range(most_events(slide.count)):
        if met >= 0:
            collide(sheet, slide, stone, met)
        if not slide.moving:
            return
        _, stone, met = advance(sheet, slide)
    raise InputError(NO_REST)


@inline
def throw(sheet: Struct, slide: Struct, shot: tuple[float, ...]) -> None:
    """Throw a legal shot until all is at rest."""
    met = release(sheet, slide, aim(sheet, slide, shot[0]), shot[1])
    if met >= 0:
        settle(sheet, slide, met)


@inline
def is_hogged(sheet: Struct, hit: bool, y: float) -> bool:
    """Whether a thrown stone that rests at y is short of the hog line, having hit no other."""
    return (not hit) & (y < sheet.hog_line)


@inline
def was_hogged(sheet: Struct, slide: Struct) -> bool:
    """Whether the last throw's stone stopped short of the hog line, touching no other."""
    return is_hogged(sheet, slide.struck != 0, slide.y[slide.count])


@inline
def is_in_front(sheet: Struct, x: float, y: float) -> bool:
    """Whether a stone lies where it could be a guard. One lifted for a delivery is none."""
    return y < 0.0 and not blocks_delivery(sheet, x, y)
