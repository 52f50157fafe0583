"""The first contact of each of many paths with the stones that were laid, found side by side."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from curling_env.physics.ice.detect import NEVER, close_in_on_place, first_contact, may_touch
from curling_env.physics.ice.many_paths import (
    EACH,
    MAX_PATHS,
    WHOLES,
    find_motions,
    get_motion,
    get_path,
    new_paths,
    put_motion,
    put_way,
)
from curling_env.physics.ice.paths import new_path
from curling_env.support.jit import Struct, inline, inner, scratch, struct, unmasked, whole_vectors

new_contacts = scratch(struct(time=EACH, stone=WHOLES))
"""By path: when it would first touch a stone if the sheet had no edge, or NEVER, and which."""

_FEW = 6
"""Pairs close in side by side until only one in this many is left."""
_new_pairs = scratch(struct(path=WHOLES, stone=WHOLES, x=EACH, y=EACH, sought=WHOLES, count="i8"))
"""Paths, each with a stone that it comes near, and whether their contact is still sought."""


@inline
def _step_all(sheet: Struct, paths: Struct, pairs: Struct) -> int:
    """Take a step in each pair that is still sought, and return how many then are."""
    path = new_path()
    left = 0
    for n in range(whole_vectors(pairs.count)):
        get_path(paths, n, path)
        known = paths.time[n]
        motion = get_motion(paths, n)
        time, last = close_in_on_place(sheet, path, known, motion, pairs.x[n], pairs.y[n])
        time = time if time < path.stop else NEVER
        sought = pairs.sought[n] != 0
        paths.time[n] = unmasked(time if sought else known)
        sought &= (time < NEVER) & (not last)
        pairs.sought[n] = sought
        left += sought
    return left


@inner
def _time_pairs(
    sheet: Struct, slide: Struct, given: Struct, pairs: Struct, contacts: Struct
) -> None:
    """Time and drop some pairs, as `detect.first_contact` would. Keep each path's earliest."""
    paths = new_paths()
    path = new_path()
    count = pairs.count
    for n in range(whole_vectors(count)):  # The last pair fills the last vector.
        listed = np.uint64(min(n, count - 1))
        k = np.uint64(pairs.path[listed])
        stone = np.uint64(pairs.stone[listed])
        put_way(paths, n, get_path(given, k, path))
        put_motion(paths, n, get_motion(given, k))
        paths.time[n] = given.time[k]
        pairs.x[n], pairs.y[n] = slide.x[stone], slide.y[stone]
        pairs.sought[n] = n < count
    while _step_all(sheet, paths, pairs) * _FEW > count:
        find_motions(sheet, paths, count)
    for n in range(count):
        k = np.uint64(pairs.path[n])
        time = paths.time[n]
        if pairs.sought[n]:
            sliding = get_path(given, k, slide.paths[slide.count])
            time = first_contact(sheet, sliding, slide.paths[pairs.stone[n]], time, NEVER)
        known = contacts.time[k], contacts.stone[k]
        earliest = (time, pairs.stone[n]) if time < known[0] else known
        contacts.time[k], contacts.stone[k] = earliest
    pairs.count = 0


@inline
def _near_to(sheet: Struct, slide: Struct, paths: Struct, count: int, stone: int) -> int:
    """The bit set of the paths that may touch a stone, from their `time` on."""
    path = new_path()
    x, y = slide.x[stone], slide.y[stone]
    near = 0
    for n in range(whole_vectors(count)):
        get_path(paths, n, path)
        tried = (n < count) & (paths.time[n] < path.stop) & (paths.spared[n] != stone)
        near |= (tried & may_touch(sheet, path, get_motion(paths, n), x, y)) << n
    return near


@inner
def find_contacts(
    sheet: Struct, slide: Struct, given: Struct, count: int, contacts: Struct
) -> None:
    """Find the first contacts of some paths, going on from their `time` and `motion`."""
    pairs = _new_pairs()
    pairs.count = 0
    for n in range(count):
        contacts.time[n] = NEVER
    for stone in range(slide.count):
        near = _near_to(sheet, slide, given, count, stone)
        while near:
            at = np.uint64(pairs.count)
            pairs.path[at], pairs.stone[at] = trailing_zeros(near), stone
            pairs.count += 1
            near &= near - 1
            if pairs.count == MAX_PATHS:
                _time_pairs(sheet, slide, given, pairs, contacts)
    if pairs.count:
        _time_pairs(sheet, slide, given, pairs, contacts)
