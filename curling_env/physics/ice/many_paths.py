"""Many paths side by side, for loops that run in the processor's vector lanes.

Each loop takes the solver's own steps, on a `PATH` that the compiler keeps in registers, and so
gives the same bits. Logarithms and reading the curve do not vectorise, so they have loops apart.
"""

import math

import numpy as np

from curling_env.physics.ice.curve import Legs, legs_on, piece_at, time_and_spin
from curling_env.physics.ice.paths import (
    LEAST_SPEED,
    PATH,
    End,
    Launch,
    Motion,
    back_from,
    curl_end,
    curled_ending,
    ending,
    new_path,
    set_off,
    straight_end,
    time_unspun,
)
from curling_env.support.jit import Struct, inline, inner, scratch, struct, unmasked, whole_vectors

MAX_PATHS = 64
"""Sets of paths are the bits of one integer."""

EACH, WHOLES = ("f8", MAX_PATHS), ("i8", MAX_PATHS)
PATHS = struct(
    **{name: ("f8", (*PATH[name].shape, MAX_PATHS)) for name in PATH.names or ()},
    time=EACH,  # A moment on each path,
    motion=("f8", (4, MAX_PATHS)),  # and its `Motion` then.
    spared=WHOLES,  # A stone that it is not to be tried against, or -1.
    left=EACH,  # The rest is working space.
    curls=WHOLES,
    piece=WHOLES,
    legs=("f8", (4, MAX_PATHS)),
)
"""The fields of a `PATH`, each by path."""
new_paths = scratch(PATHS)


@inline
def get_path(paths: Struct, n: int | np.uint64, path: Struct) -> Struct:
    """Fill a `PATH` with one of the paths."""
    path.x, path.y = paths.x[n], paths.y[n]
    path.start, path.stop = paths.start[n], paths.stop[n]
    path.first[0], path.first[1] = paths.first[0, n], paths.first[1, n]
    path.first[2], path.first[3] = paths.first[2, n], paths.first[3, n]
    path.straight = paths.straight[n]
    path.last_x, path.last_y = paths.last_x[n], paths.last_y[n]
    path.curl_x, path.curl_y = paths.curl_x[n], paths.curl_y[n]
    path.along_x, path.along_y = paths.along_x[n], paths.along_y[n]
    path.turn = paths.turn[n]
    path.spin, path.level = paths.spin[n], paths.level[n]
    return path


@inline
def put_way(paths: Struct, n: int, path: Struct) -> None:
    """Copy as much of a `PATH` as tells where the stone is after its start."""
    paths.x[n], paths.y[n] = path.x, path.y
    paths.stop[n] = path.stop
    paths.straight[n] = path.straight
    paths.last_x[n], paths.last_y[n] = path.last_x, path.last_y
    paths.curl_x[n], paths.curl_y[n] = path.curl_x, path.curl_y
    paths.along_x[n], paths.along_y[n] = path.along_x, path.along_y
    paths.turn[n] = path.turn


@inline
def get_motion(paths: Struct, n: int | np.uint64) -> Motion:
    """One stone's motion at its `time`."""
    return paths.motion[0, n], paths.motion[1, n], paths.motion[2, n], paths.motion[3, n]


@inline
def put_motion(paths: Struct, n: int, motion: Motion) -> None:
    """Keep one stone's motion at its `time`."""
    paths.motion[0, n], paths.motion[1, n], paths.motion[2, n], paths.motion[3, n] = motion


@inline
def _get_legs(paths: Struct, n: int) -> Legs:
    return (paths.legs[0, n], paths.legs[1, n]), (paths.legs[2, n], paths.legs[3, n])


@inner
def _find_legs(sheet: Struct, paths: Struct, count: int) -> None:
    """Read the curve at each path's `left`, by whether it `curls` then."""
    legs = paths.legs
    for n in range(whole_vectors(count)):
        paths.piece[n] = piece_at(sheet.curve, paths.left[n])
    for n in range(whole_vectors(count)):
        along, across = legs_on(sheet.curve, paths.piece[n], paths.left[n], paths.curls[n] != 0)
        legs[0, n], legs[1, n] = along
        legs[2, n], legs[3, n] = across


@inline
def _either(test: bool, a: End, b: End) -> End:
    """One of two, after reading both. Left alone, the compiler chooses what to read by lane."""
    a = unmasked(a[0]), unmasked(a[1]), unmasked(a[2]), unmasked(a[3])
    b = unmasked(b[0]), unmasked(b[1]), unmasked(b[2]), unmasked(b[3])
    return a if test else b


@inner
def find_motions(sheet: Struct, paths: Struct, count: int) -> None:
    """Work out each path's `motion`. It holds where its `time` is between its start and stop."""
    path = new_path()
    for n in range(whole_vectors(count)):
        left = paths.stop[n] - paths.time[n]
        paths.left[n] = left if left > 0.0 else 0.0
        paths.curls[n] = left >= paths.straight[n]
    _find_legs(sheet, paths, count)
    for n in range(whole_vectors(count)):
        get_path(paths, n, path)
        end = _either(paths.curls[n] != 0, curled_ending(path), ending(path))
        put_motion(paths, n, back_from(end, path.turn, _get_legs(paths, n)))


@inline
def put_launch(paths: Struct, n: int | np.uint64, time: float, launch: Launch) -> None:
    """Say how one of the paths begins, for `launch_all`."""
    path = new_path()
    set_off(path, time, launch[0], launch[1])
    paths.start[n] = time
    paths.first[0, n], paths.first[1, n], paths.first[2, n], paths.first[3, n] = launch[0]
    paths.spin[n], paths.turn[n] = path.spin, path.turn


@inner
def launch_all(sheet: Struct, paths: Struct, count: int) -> None:
    """Complete the first `count` paths, as `paths.launch` would, and fill the last vector."""
    path = new_path()
    padded = whole_vectors(count)
    for n in range(count, padded):  # Leftover bytes might be denormal numbers, which are slow.
        put_launch(paths, n, 0.0, ((0.0, 0.0, 0.0, 0.0), 0.0))
        paths.left[n] = paths.level[n] = paths.straight[n] = 0.0
    for n in range(count):
        vx, vy = paths.first[2, n], paths.first[3, n]
        speed = math.sqrt(vx * vx + vy * vy)
        left, paths.level[n] = time_and_spin(sheet, speed)
        paths.left[n] = 0.0 if speed < LEAST_SPEED else left
    for n in range(padded):
        paths.curls[n] = True
    _find_legs(sheet, paths, count)
    for n in range(padded):
        left = paths.left[n]
        x, y, ex, ey = curl_end(get_path(paths, n, path), _get_legs(paths, n))
        x, y = (x, y) if left > 0.0 else (path.first[0], path.first[1])
        paths.stop[n] = path.start + left
        paths.curl_x[n], paths.curl_y[n], paths.along_x[n], paths.along_y[n] = x, y, ex, ey
        paths.x[n], paths.y[n], paths.last_x[n], paths.last_y[n] = x, y, ex, ey
    for n in range(count):
        get_path(paths, n, path)
        paths.straight[n] = path.straight = time_unspun(sheet, path, paths.left[n])
        if path.straight != 0.0:
            paths.x[n], paths.y[n], paths.last_x[n], paths.last_y[n] = straight_end(sheet, path)


@inline
def mirror_paths(paths: Struct, count: int) -> None:
    """Exchange left and right. Subtracting from 0 makes no negative zero."""
    for n in range(whole_vectors(count)):
        paths.x[n] = 0.0 - paths.x[n]
        paths.first[0, n], paths.first[2, n] = 0.0 - paths.first[0, n], 0.0 - paths.first[2, n]
        paths.last_x[n] = 0.0 - paths.last_x[n]
        paths.curl_x[n], paths.along_x[n] = 0.0 - paths.curl_x[n], 0.0 - paths.along_x[n]
        paths.turn[n] = -paths.turn[n]
        paths.motion[0, n], paths.motion[2, n] = 0.0 - paths.motion[0, n], 0.0 - paths.motion[2, n]
