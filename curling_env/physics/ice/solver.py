"""The event loop. Callers use `lay`, `throw` and `put_back`.

A path holds all that a stone does until it is next struck, its stop included, so the only events
are contacts. A stone that has left the sheet keeps its path, and its contacts are passed over.
"""

import math

import numba
from numba.cpython.unsafe.numbers import trailing_zeros

from curling_env.compiling.parts import part
from curling_env.physics.ice.curve import slowing
from curling_env.physics.ice.detect import NEVER, first_contact, is_outside, may_touch, stays_on
from curling_env.physics.ice.paths import (
    PATH,
    launch,
    lie,
    motion_at,
    rebound,
    release,
)
from curling_env.physics.ice.sheet import SHEET, IcePhysics, in_play
from curling_env.physics.interface import MAX_EVENTS, NO_REST
from curling_env.support.errors import InputError
from curling_env.support.jit import Struct, inline, scratch, struct, whole_vectors

MAX_STONES = IcePhysics.max_stones

_MANY_CONTACTS = 4000
_FIRM_PARTING = 0.02
"""The least parting speed after `_MANY_CONTACTS`, in metres a second. No setting is higher."""

SLIDE = struct(
    x=("f8", whole_vectors(MAX_STONES + 1)),  # NaN when out of play, and to fill the last vector.
    y=("f8", whole_vectors(MAX_STONES + 1)),
    laid_x=("f8", MAX_STONES),
    laid_y=("f8", MAX_STONES),
    paths=(PATH, MAX_STONES + 1),
    count="i8",  # The stones lying on the sheet. The thrown stone has this index.
    struck="i8",  # The bit set of stones that have been in a contact.
    contacts="i8",  # In this throw so far.
    front="f8",  # The least y of the stones that were laid.
)
new_slide = scratch(SLIDE)

Contact = tuple[float, int, int]
"""A time, or NEVER, and two stones."""


@inline
def lay(sheet: Struct, slide: Struct, xs: Struct, ys: Struct, count: int) -> None:
    """Set out the resting stones."""
    slide.count = count
    slide.struck = 0
    slide.front = math.inf
    for i in range(count):
        slide.laid_x[i], slide.laid_y[i] = xs[i], ys[i]
        slide.front = ys[i] if ys[i] < slide.front else slide.front
    for i in range(count, whole_vectors(count + 1)):
        slide.x[i] = slide.y[i] = math.nan
    put_back(sheet, slide, xs, ys)


@inline
def put_back(sheet: Struct, slide: Struct, xs: Struct, ys: Struct) -> None:
    """Return the stones that were laid to their places, after a throw that moved any."""
    for i in range(slide.count):
        slide.x[i], slide.y[i] = xs[i], ys[i]
        lie(slide.paths[i], xs[i], ys[i])


@inline
def time_to_front(sheet: Struct, slide: Struct, speed: float) -> float:
    """A time before which a stone that is thrown at some speed can touch nothing, or NEVER."""
    length = slide.front - sheet.stone_diameter - sheet.delivery_y
    square = speed * speed - 2.0 * slowing(sheet, speed) * length
    return 2.0 * length / (speed + math.sqrt(square)) if square > 0.0 else NEVER


@inline
def begin(sheet: Struct, slide: Struct, shot: tuple[float, ...]) -> float:
    """Release a stone, and return a time before which it can touch nothing, or NEVER."""
    angle, speed, turn = shot
    slide.struck = slide.contacts = 0
    release(sheet, slide.paths[slide.count], angle, speed, turn)
    slide.x[slide.count] = slide.y[slide.count] = math.nan
    return time_to_front(sheet, slide, speed)


@inline
def next_contact(sheet: Struct, slide: Struct, now: float) -> Contact:
    """The earliest contact. In a tie the first one found here wins, which fixes the order."""
    soonest = NEVER
    stone = 0
    met = 0
    movers = 0
    moved = slide.struck | 1 << slide.count
    while moved:
        i = trailing_zeros(moved)
        moved &= moved - 1
        movers |= (slide.paths[i].stop > now) << i
    resting = ~movers
    while movers:
        i = trailing_zeros(movers)
        movers &= movers - 1
        path = slide.paths[i]
        motion = motion_at(sheet, path, now)
        if is_outside(sheet, motion):
            continue
        near = 0
        for j in range(whole_vectors(slide.count + 1)):
            near |= may_touch(sheet, path, motion, slide.x[j], slide.y[j]) << j
        near = near & resting | movers
        while near:
            j = trailing_zeros(near)
            near &= near - 1
            other = slide.paths[j]
            time = first_contact(sheet, path, other, now, soonest)
            if time < NEVER and stays_on(sheet, path, time) and stays_on(sheet, other, time):
                soonest, stone, met = time, i, j
    return soonest, stone, met


@inline
def _least_parting(sheet: Struct, contacts: int) -> float:
    """The least speed at which stones part, which rises once a throw has had very many contacts.

    A column of stones that do not bounce would otherwise be pushed along by millions of taps.
    """
    if contacts < _MANY_CONTACTS:
        return sheet.least_parting_speed
    return max(sheet.least_parting_speed, _FIRM_PARTING)


@inline
def note_contact(slide: Struct, i: int, j: int) -> None:
    """Count the contact of two stones that have been given their new paths."""
    a, b = slide.paths[i], slide.paths[j]
    slide.contacts += 1
    slide.x[i], slide.y[i], slide.x[j], slide.y[j] = a.x, a.y, b.x, b.y
    slide.struck |= 1 << i | 1 << j


@inline
def resolve(sheet: Struct, slide: Struct, contact: Contact) -> None:
    """Give the two stones of a contact their new paths."""
    time, i, j = contact
    a, b = slide.paths[i], slide.paths[j]
    first, second = rebound(sheet, a, b, time, _least_parting(sheet, slide.contacts))
    launch(sheet, a, time, first[0], first[1])
    launch(sheet, b, time, second[0], second[1])
    note_contact(slide, i, j)


@inline
def finish(sheet: Struct, slide: Struct) -> None:
    """Put the stones at the ends of their paths, and remove those that left or are hogged."""
    moved = slide.struck | 1 << slide.count
    while moved:
        i = trailing_zeros(moved)
        moved &= moved - 1
        path = slide.paths[i]
        stays = in_play(sheet, path.x, path.y) and stays_on(sheet, path, NEVER)
        slide.x[i], slide.y[i] = (path.x, path.y) if stays else (math.nan, math.nan)


@part({"ice": (SHEET, SLIDE, numba.float64, numba.int64, numba.int64)})
def settle(sheet: Struct, slide: Struct, now: float, i: int, j: int) -> None:
    """Go on with a throw until all is at rest. Stones i and j touch now, unless they are one."""
    for _ in range(MAX_EVENTS):
        if i != j:
            resolve(sheet, slide, (now, i, j))
        now, i, j = next_contact(sheet, slide, now)
        if now == NEVER:
            finish(sheet, slide)
            return
    raise InputError(NO_REST)


@part({"ice": (SHEET, SLIDE, numba.types.UniTuple(numba.float64, 3))}, calls=(settle,))
def throw(sheet: Struct, slide: Struct, shot: tuple[float, ...]) -> None:
    """Throw a shot that may leave the hand, until all is at rest."""
    settle(sheet, slide, begin(sheet, slide, shot), 0, 0)


@inline
def was_hogged(sheet: Struct, slide: Struct) -> bool:
    """Whether the last throw's stone stopped between the sides, and not past the hog line."""
    path = slide.paths[slide.count]
    return (path.y <= sheet.bottom_limit) & (abs(path.x) < sheet.side_limit)


@inline
def is_in_front(sheet: Struct, x: float, y: float) -> bool:
    """Whether a stone lies where it could be a guard: wholly short of the button's line."""
    return y + 0.5 * sheet.stone_diameter < 0.0
