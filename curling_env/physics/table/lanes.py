"""The event loop for several throws at once, one in each of the processor's vector lanes.

It takes the steps of `solver.settle` in the same order, so it gives the same bits. Each loop over
lanes has no branch that would keep it from vectorising. It pays when the throws are alike, as a
stone that rests in every lane costs nothing.
"""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from curling_env.physics.interface import BUMPER, MAX_EVENTS, NO_REST, STOP
from curling_env.physics.table.detect import (
    NEVER,
    keep_parting,
    length_to_stone,
    moving_contact,
    own_event,
    stay_apart,
)
from curling_env.physics.table.motion import Mover, after_contact, after_gliding, heading
from curling_env.support.errors import InputError
from curling_env.support.jit import Struct, inline, scratch, struct, unmasked

WIDTH = 16
STONES = 16
"""The most on the sheet, with the thrown one."""

_EACH, _REALS, _WHOLES = ("f8", (STONES, WIDTH)), ("f8", WIDTH), ("i8", WIDTH)
LANES = struct(
    x=_EACH,  # By stone and then by lane. NaN when out of play.
    y=_EACH,
    ux=_EACH,
    uy=_EACH,
    speed=_EACH,  # 0 at rest.
    count="i8",  # Of stones.
    width="i8",  # The lanes in use.
)

# Each lane's next event, and the first stone on one path. As a struct apart from the stones, LLVM
# can see that they do not overlap, which it must to vectorise such short loops.
_new_events = scratch(
    struct(seconds=_REALS, stone=_WHOLES, met=_WHOLES, length=_REALS, found=_WHOLES)
)


@inline
def _mover(lanes: Struct, i: int, k: int) -> Mover:
    return lanes.x[i, k], lanes.y[i, k], lanes.ux[i, k], lanes.uy[i, k], lanes.speed[i, k]


@inline
def _find_own_event(sheet: Struct, lanes: Struct, events: Struct, i: int) -> None:
    """Where stone i stops, leaves or meets a resting stone before a lane's event, note that."""
    width = lanes.width
    for k in range(width):
        events.length[k] = NEVER
        events.found[k] = -1
    for j in range(lanes.count):
        if j == i:
            continue
        for k in range(width):
            dx, dy = lanes.x[j, k] - lanes.x[i, k], lanes.y[j, k] - lanes.y[i, k]
            length = length_to_stone(sheet, dx, dy, lanes.ux[i, k], lanes.uy[i, k])
            nearest, found = events.length[k], events.found[k]
            nearer = (lanes.speed[j, k] == 0.0) & (length < nearest)
            events.length[k] = unmasked(length if nearer else nearest)
            events.found[k] = unmasked(j if nearer else found)
    for k in range(width):
        seconds, met = own_event(sheet, _mover(lanes, i, k), events.found[k], events.length[k])
        known = events.seconds[k], events.stone[k], events.met[k]
        sooner = (lanes.speed[i, k] > 0.0) & (seconds < known[0])
        seconds, stone, met = (seconds, i, met) if sooner else known
        events.seconds[k], events.stone[k] = unmasked(seconds), unmasked(stone)
        events.met[k] = unmasked(met)


@inline
def _find_contact(sheet: Struct, lanes: Struct, events: Struct, i: int, j: int) -> None:
    """Where stones i and j meet while both move, before a lane's event, note that."""
    doubts = 0
    for k in range(lanes.width):
        a = _mover(lanes, i, k)
        b = _mover(lanes, j, k)
        horizon = events.seconds[k]
        safe = keep_parting(sheet, a, b, horizon) | stay_apart(sheet, a, b, horizon)
        doubts |= ((a[4] > 0.0) & (b[4] > 0.0) & (not safe)) << k
    while doubts:
        k = trailing_zeros(doubts)
        doubts &= doubts - 1
        seconds = moving_contact(sheet, _mover(lanes, i, k), _mover(lanes, j, k), events.seconds[k])
        if seconds < events.seconds[k]:
            events.seconds[k], events.stone[k], events.met[k] = seconds, i, j


@inline
def _glide(sheet: Struct, lanes: Struct, events: Struct, i: int) -> bool:
    """Carry stone i to each lane's event, and return whether it still moves in any."""
    moving = 0
    for k in range(lanes.width):
        before = _mover(lanes, i, k)
        x, y, speed = after_gliding(sheet, before, events.seconds[k])
        own = events.stone[k] == i
        met = events.met[k]
        x, y = (math.nan, math.nan) if own & (met == BUMPER) else (x, y)
        x, y = (x, y) if before[4] > 0.0 else (before[0], before[1])
        lanes.x[i, k], lanes.y[i, k] = unmasked(x), unmasked(y)
        goes_on = (before[4] > 0.0) & (speed > 0.0) & (not own & (met < 0))
        lanes.speed[i, k] = speed if goes_on else 0.0
        moving += goes_on
    return moving > 0


@inline
def _velocity(lanes: Struct, i: int, k: int) -> tuple[float, float]:
    _, _, ux, uy, speed = _mover(lanes, i, k)
    return (speed * ux, speed * uy) if speed > 0.0 else (0.0, 0.0)


@inline
def _collide(sheet: Struct, lanes: Struct, events: Struct) -> int:
    """Resolve the events that are contacts, and return the bit set of the stones in them."""
    contacts = struck = 0
    for k in range(lanes.width):
        contacts |= (events.met[k] >= 0) << k
    while contacts:
        k = trailing_zeros(contacts)
        contacts &= contacts - 1
        i, j = events.stone[k], events.met[k]
        dx, dy = lanes.x[j, k] - lanes.x[i, k], lanes.y[j, k] - lanes.y[i, k]
        (ix, iy), (jx, jy) = _velocity(lanes, i, k), _velocity(lanes, j, k)
        ix, iy, jx, jy = after_contact(sheet, dx, dy, ix, iy, jx, jy)
        lanes.speed[i, k], lanes.ux[i, k], lanes.uy[i, k] = heading(ix, iy)
        lanes.speed[j, k], lanes.ux[j, k], lanes.uy[j, k] = heading(jx, jy)
        struck |= 1 << i | 1 << j
    return struck


@inline
def settle_lanes(sheet: Struct, lanes: Struct, moving: int) -> None:
    """Go on until nothing moves. `moving` is the bit set of the stones that move in any lane."""
    events = _new_events()
    for _ in range(MAX_EVENTS):
        if not moving:
            return
        for k in range(lanes.width):
            events.seconds[k] = NEVER
            events.stone[k] = 0
            events.met[k] = STOP
        movers = moving
        while movers:
            _find_own_event(sheet, lanes, events, trailing_zeros(movers) % STONES)
            movers &= movers - 1
        movers = moving
        while movers:
            i = trailing_zeros(movers) % STONES
            others = movers = movers & (movers - 1)
            while others:
                _find_contact(sheet, lanes, events, i, trailing_zeros(others) % STONES)
                others &= others - 1
        movers = moving
        moving = 0
        while movers:
            i = trailing_zeros(movers) % STONES
            moving |= _glide(sheet, lanes, events, i) << i
            movers &= movers - 1
        moving |= _collide(sheet, lanes, events)
    raise InputError(NO_REST)
