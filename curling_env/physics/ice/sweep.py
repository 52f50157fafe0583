"""Many throws at one sheet of ice, with their results side by side for vector loops to read.

Most throws touch nothing, and end where their first path does. The rest go to `hits`. All take the
solver's own steps, and so give the same bits as `solver.throw`.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from curling_env.compiling.parts import part
from curling_env.physics.ice.detect import NEVER, stays_on
from curling_env.physics.ice.first_contacts import find_contacts, new_contacts
from curling_env.physics.ice.hits import add_hit, ends_plainly, finish_hits, new_hits, plain_rest
from curling_env.physics.ice.many_paths import (
    EACH,
    MAX_PATHS,
    PATHS,
    WHOLES,
    find_motions,
    get_path,
    launch_all,
    mirror_paths,
    put_launch,
)
from curling_env.physics.ice.paths import delivery, new_path
from curling_env.physics.ice.sheet import SHEET
from curling_env.physics.ice.solver import MAX_STONES, SLIDE, settle, time_to_front
from curling_env.physics.interface import MAX_THROWS
from curling_env.support.jit import Struct, inline, macro, scratch, struct, whole_vectors

_ROOM = whole_vectors(MAX_THROWS + 1)
SWEEP = struct(
    x=("f8", (MAX_STONES + 1, _ROOM)),  # By stone, the thrown one last, and by throw.
    y=("f8", (MAX_STONES + 1, _ROOM)),
    hit=("i8", _ROOM),  # Whether the throw touched a stone.
    shots=("f8", (MAX_THROWS, 3)),
    count="i8",
    mirrored="?",  # Whether its second half mirrors its first, and is not in `shots`.
)

_new_released = scratch(struct(paths=PATHS, x=EACH, y=EACH, plain=WHOLES, count="i8"))
"""Some throws' first paths, and where each would rest if it met no stone."""


@inline
def begin_sweep(sheet: Struct, sweep: Struct) -> None:
    """Empty a sweep."""
    sweep.count = 0
    sweep.mirrored = False


@inline
def was_hogged(sheet: Struct, sweep: Struct, thrown: int, k: int) -> bool:
    """Whether a hogged stone of throw k is still to be removed. None is, as the solver does it."""
    return False


@inline
def add_shot(sheet: Struct, slide: Struct, sweep: Struct, shot: tuple[float, ...]) -> None:
    """Add a throw that may leave the hand."""
    k = sweep.count
    sweep.shots[k, 0], sweep.shots[k, 1], sweep.shots[k, 2] = shot
    sweep.count = k + 1


@inline
def add_mirror_images(sweep: Struct) -> None:
    """Add every throw again with the opposite angle and turn. No more may be added after that."""
    sweep.count *= 2
    sweep.mirrored = True


@macro
def _release(sheet: Struct, slide: Struct, shots: np.ndarray, released: Struct) -> None:
    """Work out the free paths of the first shots, each with a `time` before any contact."""
    paths = released.paths
    path = new_path()
    count = released.count
    for n in range(whole_vectors(count)):
        paths.time[n] = 0.0
        paths.spared[n] = -1
    for n in range(count):
        put_launch(paths, n, 0.0, delivery(sheet, shots[n, 0], shots[n, 1], shots[n, 2]))
        paths.time[n] = shots[n, 1]
    launch_all(sheet, paths, count)
    for n in range(whole_vectors(count)):
        paths.time[n] = time_to_front(sheet, slide, paths.time[n])
        released.x[n], released.y[n] = plain_rest(sheet, paths, n)
        released.plain[n] = ends_plainly(sheet, get_path(paths, n, path))
    find_motions(sheet, paths, count)
    thrown = slide.paths[slide.count]
    for n in range(count):
        if not (released.plain[n] or stays_on(sheet, get_path(paths, n, thrown), NEVER)):
            released.x[n] = released.y[n] = math.nan


@macro
def _throw_all(
    sheet: Struct, slide: Struct, released: Struct, hits: Struct, sweep: Struct, first: int
) -> None:
    """Put down the free results of some throws from a number on, and add their hits."""
    contacts = new_contacts()
    thrown = slide.count
    find_contacts(sheet, slide, released.paths, released.count, contacts)
    meeting = 0
    for n in range(released.count):
        at = np.uint64(first + n)  # An unsigned index needs no test for counting from the end.
        sweep.x[thrown, at], sweep.y[thrown, at] = released.x[n], released.y[n]
        sweep.hit[at] = False
        meeting |= (contacts.time[n] < NEVER) << n
    while meeting:
        n = trailing_zeros(meeting)
        meeting &= meeting - 1
        if stays_on(sheet, get_path(released.paths, n, slide.paths[thrown]), contacts.time[n]):
            add_hit(sheet, slide, hits, first + n, contacts.time[n], contacts.stone[n])
        if hits.count == MAX_PATHS:
            finish_hits(sheet, slide, hits, sweep)


@part({"ice": (SHEET, SLIDE, SWEEP)}, calls=(settle,))
def finish_sweep(sheet: Struct, slide: Struct, sweep: Struct) -> None:
    """Make each throw that was added, separately, at the stones that were laid."""
    released = _new_released()
    hits = new_hits()
    hits.count = 0
    # The last vector is filled, as leftover bytes might be denormal numbers, which are slow.
    for i in range(slide.count + 1):
        x, y = (slide.x[i], slide.y[i]) if i < slide.count else (0.0, 0.0)
        for k in range(whole_vectors(sweep.count)):
            sweep.x[i, k], sweep.y[i, k] = x, y
    sides = 2 if sweep.mirrored else 1
    shots = sweep.count // sides
    for start in range(0, shots, MAX_PATHS):
        released.count = min(shots - start, MAX_PATHS)
        _release(sheet, slide, sweep.shots[start:], released)
        for side in range(sides):
            if side:
                mirror_paths(released.paths, released.count)
                for n in range(whole_vectors(released.count)):
                    released.x[n] = 0.0 - released.x[n]
            _throw_all(sheet, slide, released, hits, sweep, side * shots + start)
    finish_hits(sheet, slide, hits, sweep)
