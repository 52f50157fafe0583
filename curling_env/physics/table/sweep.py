"""A grid of throws at one sheet, side by side in the processor's vector lanes.

Most throws touch nothing, or hit one stone after which both slide free. Those have at most three
events, in a known order, so they need no event loop. The rest go to `lanes`. Every loop here takes
the solver's own steps, and so gives the same bits as `solver.throw` on any processor.
"""

import math

import numpy as np

from curling_env.compiling.parts import part
from curling_env.physics.interface import MAX_THROWS
from curling_env.physics.table.lanes import LANES, STONES, WIDTH, settle_lanes
from curling_env.physics.table.motion import SLIDE, Mover
from curling_env.physics.table.one_contact import after_hit, may_meet, slide_apart
from curling_env.physics.table.sheet import SHEET, launch_speed
from curling_env.physics.table.solver import aim, first_stop, is_hogged
from curling_env.support.jit import Struct, inline, macro, scratch, struct, whole_vectors

_ROOM = whole_vectors(MAX_THROWS + 1)
_REALS, _WHOLES = ("f8", _ROOM), ("i8", _ROOM)
_MOVERS = struct(x=_REALS, y=_REALS, ux=_REALS, uy=_REALS, speed=_REALS)
_HITS = struct(
    throw=_WHOLES,
    target=_WHOLES,
    simple=_WHOLES,  # Whether the two stones meet nothing more.
    length=_REALS,  # From the delivery point to the contact.
    thrown=_MOVERS,
    struck=_MOVERS,
    rest=("f8", (4, _ROOM)),  # The thrown stone's x and y, and then the struck one's.
)
SWEEP = struct(
    x=("f8", (STONES, _ROOM)),  # By stone, the thrown one last, and by throw. NaN if out of play.
    y=("f8", (STONES, _ROOM)),
    hit=_WHOLES,  # Whether the throw touched a stone.
    first_x=_REALS,  # The rest is working space. Where the thrown stone stops or first hits.
    first_y=_REALS,
    hits=_HITS,
    lanes=LANES,
    count="i8",  # Of throws.
    hit_count="i8",
)
new_sweep = scratch(SWEEP)


@inline
def begin_sweep(sheet: Struct, sweep: Struct) -> None:
    """Empty a sweep."""
    sweep.count = sweep.hit_count = 0


@inline
def add_throws(
    sheet: Struct, slide: Struct, sweep: Struct, angle: float, weights: np.ndarray, count: int
) -> None:
    """Add legal throws at one angle. `weights` has at least `whole_vectors(count)` numbers."""
    ux, uy, target, length = aim(sheet, slide, angle)
    start = sweep.count
    hits = sweep.hits
    known = sweep.hit_count
    for k in range(whole_vectors(count)):
        at = np.uint64(start + k)  # An unsigned index needs no test for counting from the end.
        stop = first_stop(sheet, ux, uy, length, launch_speed(sheet, weights[k]))
        sweep.first_x[at], sweep.first_y[at], sweep.hit[at] = stop
    sweep.count = start + count
    if target < 0:
        return
    thrown = hits.thrown
    struck = hits.struck
    n = known
    for k in range(count):
        hits.throw[np.uint64(n)] = start + k
        thrown.speed[np.uint64(n)] = launch_speed(sheet, weights[k])
        n += sweep.hit[np.uint64(start + k)]
    sweep.hit_count = n
    if n == known:
        return
    # Every weight that reaches the stone meets it at the same place.
    x, y = sweep.first_x[hits.throw[known]], sweep.first_y[hits.throw[known]]
    target_x, target_y = slide.x[target], slide.y[target]
    for k in range(whole_vectors(n - known)):
        at = np.uint64(known + k)
        thrown.x[at], thrown.y[at], thrown.ux[at], thrown.uy[at] = x, y, ux, uy
        struck.x[at], struck.y[at] = target_x, target_y
        hits.target[at], hits.length[at] = target, length


@inline
def was_hogged(sheet: Struct, sweep: Struct, thrown: int, k: int) -> bool:
    """Whether throw k's stone, whose index is `thrown`, stopped short of the hog line untouched."""
    return is_hogged(sheet, sweep.hit[k] != 0, sweep.y[thrown, k])


@inline
def _mover(movers: Struct, n: int) -> Mover:
    return movers.x[n], movers.y[n], movers.ux[n], movers.uy[n], movers.speed[n]


@inline
def _collide(sheet: Struct, hits: Struct, count: int) -> None:
    a, b = hits.thrown, hits.struck
    for n in range(count):
        thrown, struck = after_hit(sheet, _mover(a, n), hits.length[n], b.x[n], b.y[n])
        _, _, a.ux[n], a.uy[n], a.speed[n] = thrown
        _, _, b.ux[n], b.uy[n], b.speed[n] = struck


@inline
def _slide_apart(sheet: Struct, hits: Struct, count: int) -> None:
    for n in range(count):
        hits.simple[n], rest = slide_apart(sheet, _mover(hits.thrown, n), _mover(hits.struck, n))
        hits.rest[0, n], hits.rest[1, n], hits.rest[2, n], hits.rest[3, n] = rest


@macro
def _settle_the_rest(sheet: Struct, slide: Struct, sweep: Struct, count: int) -> None:
    """Play out the hits that `hits.simple` now lists by index, some at a time."""
    hits = sweep.hits
    lanes = sweep.lanes
    thrown = slide.count
    for start in range(0, count, WIDTH):
        used = min(count - start, WIDTH)
        moving = 1 << thrown
        lanes.count = thrown + 1
        lanes.width = whole_vectors(used)
        for i in range(thrown + 1):
            x, y = slide.x[i], slide.y[i]
            for k in range(WIDTH):
                lanes.x[i, k], lanes.y[i, k] = x, y
                lanes.ux[i, k] = lanes.uy[i, k] = lanes.speed[i, k] = 0.0
        for k in range(used):
            n = hits.simple[start + k]
            i = thrown
            j = hits.target[n]
            _, _, lanes.ux[j, k], lanes.uy[j, k], lanes.speed[j, k] = _mover(hits.struck, n)
            x, y, lanes.ux[i, k], lanes.uy[i, k], lanes.speed[i, k] = _mover(hits.thrown, n)
            lanes.x[i, k], lanes.y[i, k] = x, y
            moving |= 1 << j
        settle_lanes(sheet, lanes, moving)
        for k in range(used):
            throw = np.uint64(hits.throw[hits.simple[start + k]])
            for i in range(thrown + 1):
                sweep.x[i, throw], sweep.y[i, throw] = lanes.x[i, k], lanes.y[i, k]


@part({"table": (SHEET, SLIDE, SWEEP)})
def finish_sweep(sheet: Struct, slide: Struct, sweep: Struct) -> None:
    """Make each throw that was added, separately, at the stones that were laid."""
    hits = sweep.hits
    count = sweep.hit_count
    thrown = slide.count
    padded = whole_vectors(count)
    for n in range(count, padded):  # Leftover bytes might be denormal numbers, which are slow.
        hits.thrown.speed[n] = hits.length[n] = math.nan
    for k in range(whole_vectors(sweep.count)):
        sweep.x[thrown, k], sweep.y[thrown, k] = sweep.first_x[k], sweep.first_y[k]
    _collide(sheet, hits, padded)
    _slide_apart(sheet, hits, padded)
    for j in range(thrown):
        x, y = slide.x[j], slide.y[j]
        for k in range(whole_vectors(sweep.count)):
            sweep.x[j, k], sweep.y[j, k] = x, y
        for n in range(padded):
            meets = may_meet(sheet, _mover(hits.thrown, n), x, y)
            meets |= may_meet(sheet, _mover(hits.struck, n), x, y)
            hits.simple[n] &= (hits.target[n] == j) | (not meets)
    others = 0
    for n in range(count):
        at = np.uint64(hits.throw[n])
        target = np.uint64(hits.target[n])
        simple = hits.simple[n]
        sweep.x[thrown, at], sweep.y[thrown, at] = hits.rest[0, n], hits.rest[1, n]
        sweep.x[target, at], sweep.y[target, at] = hits.rest[2, n], hits.rest[3, n]
        hits.simple[others] = n
        others += 1 - simple
    _settle_the_rest(sheet, slide, sweep, others)
