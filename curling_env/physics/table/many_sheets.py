"""One throw on each of many sheets, side by side in the processor's vector lanes.

Each sheet has its own stones and its own physics. A throw that touches nothing, or one stone and
no more, is solved here with the same bits as `solver.throw`. Any other is left to that.
"""

import math

from curling_env.physics.table.detect import NEVER, length_to_stone
from curling_env.physics.table.lanes import STONES
from curling_env.physics.table.motion import Mover, direction
from curling_env.physics.table.one_contact import after_hit, may_meet, slide_apart
from curling_env.physics.table.sheet import SHEET, launch_speed
from curling_env.physics.table.solver import blocks_delivery, first_stop
from curling_env.support.jit import Struct, inline, inner, scratch, struct, unmasked

MAX_SHEETS = 64

_REALS, _WHOLES = ("f8", MAX_SHEETS), ("i8", MAX_SHEETS)
_MOVERS = struct(x=_REALS, y=_REALS, ux=_REALS, uy=_REALS, speed=_REALS)
SHEETS = struct(
    x=("f8", (STONES, MAX_SHEETS)),  # The caller fills these six, by stone and then by sheet.
    y=("f8", (STONES, MAX_SHEETS)),
    stones=_WHOLES,  # How many lie on each.
    angle=_REALS,
    weight=_REALS,
    physics=("f8", (10, MAX_SHEETS)),  # By `set_physics`.
    solved=_WHOLES,  # Where this is 0, the next two mean nothing.
    target=_WHOLES,  # The stone that was hit, or -1.
    rest=("f8", (4, MAX_SHEETS)),  # The thrown stone's x and y, then the target's. NaN if out.
    length=_REALS,  # The rest is working space.
    thrown=_MOVERS,
    struck=_MOVERS,
)
_new_sheet = scratch(SHEET)


@inline
def set_physics(sheets: Struct, n: int, sheet: Struct) -> None:
    """Give one of the sheets the numbers by which stones move."""
    p = sheets.physics
    p[0, n], p[1, n], p[2, n] = sheet.side_limit, sheet.top_limit, sheet.bottom_limit
    p[3, n], p[4, n], p[5, n] = sheet.delivery_y, sheet.base_speed, sheet.speed_per_weight
    p[6, n], p[7, n] = sheet.stone_diameter, sheet.deceleration
    p[8, n], p[9, n] = sheet.restitution, sheet.least_parting_speed


@inline
def _physics(sheets: Struct, n: int, sheet: Struct) -> Struct:
    """Fill a struct with lane n's physics. The compiler keeps it in registers."""
    p = sheets.physics
    sheet.side_limit, sheet.top_limit, sheet.bottom_limit = p[0, n], p[1, n], p[2, n]
    sheet.delivery_y, sheet.base_speed, sheet.speed_per_weight = p[3, n], p[4, n], p[5, n]
    sheet.stone_diameter, sheet.deceleration = p[6, n], p[7, n]
    sheet.restitution, sheet.least_parting_speed = p[8, n], p[9, n]
    return sheet


@inline
def _mover(movers: Struct, n: int) -> Mover:
    return movers.x[n], movers.y[n], movers.ux[n], movers.uy[n], movers.speed[n]


@inline
def _release(sheets: Struct, count: int, most: int) -> int:
    """Carry each thrown stone to its first event, and return how many hit a stone."""
    a = sheets.thrown
    b = sheets.struck
    numbers = _new_sheet()
    hits = 0
    for n in range(count):
        a.ux[n], a.uy[n] = direction(sheets.angle[n])
        sheets.length[n] = NEVER
        sheets.target[n] = -1
        sheets.solved[n] = 1
        b.x[n] = b.y[n] = math.nan
    for i in range(most):
        for n in range(count):
            sheet = _physics(sheets, n, numbers)
            x, y = sheets.x[i, n], sheets.y[i, n]
            sheets.x[i, n] = x = unmasked(x if i < sheets.stones[n] else math.nan)
            sheets.solved[n] &= not blocks_delivery(sheet, x, y)
            length = length_to_stone(sheet, x - 0.0, y - sheet.delivery_y, a.ux[n], a.uy[n])
            known = sheets.length[n], sheets.target[n], b.x[n], b.y[n]
            length, target, x, y = (length, i, x, y) if length < known[0] else known
            sheets.length[n], sheets.target[n] = unmasked(length), unmasked(target)
            b.x[n], b.y[n] = unmasked(x), unmasked(y)
    for n in range(count):
        sheet = _physics(sheets, n, numbers)
        target = sheets.target[n]
        a.speed[n] = launch_speed(sheet, sheets.weight[n])
        x, y, hit = first_stop(sheet, a.ux[n], a.uy[n], sheets.length[n], a.speed[n])
        sheets.rest[0, n], sheets.rest[1, n] = x, y
        sheets.target[n] = unmasked(target if hit else -1)
        a.x[n], a.y[n] = x, y
        hits += hit
    return hits


@inner
def throw_on_each(sheets: Struct, count: int, most: int) -> None:
    """Solve what can be solved of `count` legal throws, on sheets of at most `most` stones."""
    if not _release(sheets, count, most):
        return
    a = sheets.thrown
    b = sheets.struck
    numbers = _new_sheet()
    for n in range(count):
        sheet = _physics(sheets, n, numbers)
        thrown, struck = after_hit(sheet, _mover(a, n), sheets.length[n], b.x[n], b.y[n])
        _, _, a.ux[n], a.uy[n], a.speed[n] = thrown
        _, _, b.ux[n], b.uy[n], b.speed[n] = struck
    for n in range(count):
        free = sheets.target[n] < 0
        stop = (a.x[n], a.y[n])
        parted, rest = slide_apart(_physics(sheets, n, numbers), _mover(a, n), _mover(b, n))
        sheets.solved[n] &= free | parted
        sheets.rest[0, n], sheets.rest[1, n] = stop if free else (rest[0], rest[1])
        sheets.rest[2, n], sheets.rest[3, n] = rest[2], rest[3]
    for i in range(most):
        for n in range(count):
            sheet = _physics(sheets, n, numbers)
            x, y = sheets.x[i, n], sheets.y[i, n]
            meets = may_meet(sheet, _mover(a, n), x, y) | may_meet(sheet, _mover(b, n), x, y)
            sheets.solved[n] &= (sheets.target[n] < 0) | (sheets.target[n] == i) | (not meets)
