"""Throws of a sweep that hit a stone, from that first contact on.

The next contact of each is sought side by side. Most have none, and the solver finishes the rest.
"""

import math

import numpy as np

from curling_env.physics.ice.detect import NEVER, close_in, keeps_clear, stays_on
from curling_env.physics.ice.first_contacts import find_contacts, new_contacts
from curling_env.physics.ice.many_paths import (
    EACH,
    PATHS,
    WHOLES,
    get_path,
    launch_all,
    put_launch,
    put_motion,
)
from curling_env.physics.ice.paths import beginning, ending, new_path, rebound
from curling_env.physics.ice.sheet import in_play
from curling_env.physics.ice.solver import note_contact, put_back, settle
from curling_env.support.jit import Struct, inline, inner, scratch, struct, whole_vectors

new_hits = scratch(struct(thrown=PATHS, struck=PATHS, throw=WHOLES, stone=WHOLES, count="i8"))
"""The two stones' paths after each hit, its throw's number, and the stone that was struck."""

_new_parting = scratch(struct(apart_until=EACH, plain=WHOLES))
"""A time before which the two do not meet again, and whether both `ends_plainly`."""


@inline
def ends_plainly(sheet: Struct, path: Struct) -> bool:
    """Whether a stone that meets no other is surely in play just if the end of its path is."""
    return (not in_play(sheet, path.x, path.y)) | keeps_clear(sheet, path, ending(path))


@inline
def plain_rest(sheet: Struct, paths: Struct, n: int) -> tuple[float, float]:
    """Where one of some paths ends, or NaN if that is out of play."""
    x, y = paths.x[n], paths.y[n]
    return (x, y) if in_play(sheet, x, y) else (math.nan, math.nan)


@inline
def add_hit(
    sheet: Struct, slide: Struct, hits: Struct, throw: int, time: float, stone: int
) -> None:
    """Add the first contact of the slide's thrown stone."""
    n = np.uint64(hits.count)  # An unsigned index needs no test for counting from the end.
    a, b = slide.paths[slide.count], slide.paths[stone]
    first, second = rebound(sheet, a, b, time, sheet.least_parting_speed)
    put_launch(hits.thrown, n, time, first)
    put_launch(hits.struck, n, time, second)
    hits.throw[n], hits.stone[n] = throw, stone
    hits.count += 1


@inner
def _follow(sheet: Struct, slide: Struct, hits: Struct, paths: Struct, contacts: Struct) -> None:
    """Complete the thrown or the struck stones' paths, and find their contacts with the others."""
    path = new_path()
    launch_all(sheet, paths, hits.count)
    for n in range(whole_vectors(hits.count)):
        paths.time[n] = paths.start[n]
        put_motion(paths, n, beginning(get_path(paths, n, path)))
        paths.spared[n] = hits.stone[n]
    find_contacts(sheet, slide, paths, hits.count, contacts)


@inline
def _part(sheet: Struct, hits: Struct, parting: Struct) -> None:
    """Take the solver's first step towards another contact of each hit's two stones."""
    a = new_path()
    b = new_path()
    for n in range(whole_vectors(hits.count)):
        get_path(hits.struck, n, a)
        get_path(hits.thrown, n, b)
        later, _ = close_in(sheet, a, b, a.start, (beginning(a), beginning(b)))
        later = later if later < max(a.stop, b.stop) else NEVER
        parting.apart_until[n] = later if min(a.stop, b.stop) > a.start else a.start
        parting.plain[n] = ends_plainly(sheet, a) & ends_plainly(sheet, b)


@inner
def finish_hits(sheet: Struct, slide: Struct, hits: Struct, sweep: Struct) -> None:
    """Put the results of the hits into their sweep, and drop them."""
    thrown = slide.count
    of_thrown = new_contacts()
    of_struck = new_contacts()
    parting = _new_parting()
    _follow(sheet, slide, hits, hits.thrown, of_thrown)
    _follow(sheet, slide, hits, hits.struck, of_struck)
    _part(sheet, hits, parting)
    for n in range(hits.count):
        at = np.uint64(hits.throw[n])
        stone = hits.stone[n]
        sweep.hit[at] = True
        time, i, j = (
            of_struck.time[n],
            stone,
            of_struck.stone[n],
        )  # It wins a tie, as in the solver.
        if of_thrown.time[n] < time:
            time, i, j = of_thrown.time[n], thrown, of_thrown.stone[n]
        if parting.plain[n] & (min(time, parting.apart_until[n]) == NEVER):
            sweep.x[thrown, at], sweep.y[thrown, at] = plain_rest(sheet, hits.thrown, n)
            sweep.x[stone, at], sweep.y[stone, at] = plain_rest(sheet, hits.struck, n)
            continue
        get_path(hits.thrown, n, slide.paths[thrown])
        get_path(hits.struck, n, slide.paths[stone])
        slide.struck = slide.contacts = 0
        note_contact(slide, thrown, stone)
        if not (time < parting.apart_until[n] and stays_on(sheet, slide.paths[i], time)):
            time, i, j = hits.thrown.start[n], 0, 0  # The solver must seek the next contact itself.
        settle(sheet, slide, time, i, j)
        for i in range(thrown + 1):
            sweep.x[i, at], sweep.y[i, at] = slide.x[i], slide.y[i]
        put_back(sheet, slide, slide.laid_x, slide.laid_y)
    hits.count = 0
