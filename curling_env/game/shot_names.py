"""The kinds of shot, and the finer names that curlers give to shots and turns."""

import math

from curling_env.game.cover import MOSTLY, counts, is_guard, is_nearer, shadow_for
from curling_env.support.jit import Struct, inline, inner

KINDS = ("draw", "guard", "take-out", "raise", "freeze", "throw-away")
"""A throw that shifts an opposing stone by more than its width is a take-out, and else one that so
shifts an own stone is a raise. Any other is named by where it stops: in the house, a freeze if
within a quarter of a stone of one behind it and else a draw; as a guard; or anywhere else.
"""
DRAW, GUARD, TAKE_OUT, RAISE, FREEZE, THROW_AWAY = range(6)

NAMES = (
    *KINDS,
    "centre guard",
    "corner guard",
    "come-around",
    "tap",
    "hit and roll",
    "peel",
    "tick",
    "run-back",
    "double take-out",
)
"""What curlers would call a shot. One that has no finer name keeps that of its kind."""
CENTRE_GUARD, CORNER_GUARD, COME_AROUND, TAP, HIT_AND_ROLL, PEEL, TICK, RUN_BACK, DOUBLE = range(
    len(KINDS), len(NAMES)
)

TURNS = {1: "in-turn", -1: "out-turn"}
"""For a right-handed thrower, whose in-turn spins clockwise and curls to the right."""

_CENTRE = 1 / 3
"""A centre guard lies within this share of the house's radius of the centre line."""
_ROLL = 1.5
"""A stone rolls if it ends up more than this many widths to the side of the one that it hit."""


@inline
def _shifted(sheet: Struct, game: Struct, house: Struct, i: int) -> bool:
    """Whether a throw moved a stone by more than its width, or out of play."""
    square = (house.x[i] - game.x[i]) ** 2 + (house.y[i] - game.y[i]) ** 2
    return not square <= sheet.stone_diameter * sheet.stone_diameter


@inline
def _removed(sheet: Struct, game: Struct, house: Struct, i: int) -> bool:
    """Whether a throw put a stone out of play, or shifted it out of the house."""
    if counts(sheet, game.x[i], game.y[i]) and _shifted(sheet, game, house, i):
        return not counts(sheet, house.x[i], house.y[i])
    return math.isnan(house.x[i])


@inline
def kind_of(sheet: Struct, game: Struct, house: Struct) -> int:
    """The kind of the throw that turned a game's stones into this house."""
    thrown = game.count
    x, y = house.x[thrown], house.y[thrown]
    raised = False
    frozen = False
    for i in range(thrown):
        shifted = _shifted(sheet, game, house, i)
        if shifted and house.team[i] != house.team[thrown]:
            return TAKE_OUT
        raised |= shifted
        dx, dy = house.x[i] - x, house.y[i] - y
        frozen |= dy > abs(dx) and dx * dx + dy * dy <= (1.25 * sheet.stone_diameter) ** 2
    if raised:
        return RAISE
    if counts(sheet, x, y):
        return FREEZE if frozen else DRAW
    return GUARD if is_guard(sheet, x, y) else THROW_AWAY


@inline
def front_stone(sheet: Struct, game: Struct, house: Struct) -> int:
    """The stone that a throw hit: of those that moved, the nearest to the thrower. Else -1."""
    front = -1
    for i in range(game.count):
        moved = house.x[i] != game.x[i] or house.y[i] != game.y[i]
        if moved and (front < 0 or is_nearer(sheet, game.x, game.y, i, front)):
            front = i
    return front


@inline
def _is_run_back(
    sheet: Struct, game: Struct, house: Struct, shot: tuple[float, ...], front: int
) -> bool:
    """Whether the front stone was driven at an opposing one in the house, which was then removed.

    The thrown stone glances off at a right angle to it, so whichever of the two went nearer to that
    stone's direction is the one that hit it.
    """
    low, high = shadow_for(sheet, game.x[front], game.y[front], shot[1], shot[-1])
    off_centre = (2.0 * shot[0] - low - high) / (high - low)
    driven = shot[0] - math.asin(min(max(off_centre, -1.0), 1.0))
    for i in range(game.count):
        opposing = house.team[i] != house.team[game.count]
        target = i != front and opposing and counts(sheet, game.x[i], game.y[i])
        if target and _removed(sheet, game, house, i):
            direction = math.atan2(game.x[i] - game.x[front], game.y[i] - game.y[front])
            if abs(direction - driven) < math.pi / 4:
                return True
    return False


@inner
def _name_of_hit(
    sheet: Struct, game: Struct, house: Struct, shot: tuple[float, ...], kind: int
) -> int:
    """The name of a take-out or a raise."""
    thrown = game.count
    front = front_stone(sheet, game, house)
    is_own = house.team[front] == house.team[thrown]
    was_guard = is_guard(sheet, game.x[front], game.y[front])
    removed = 0
    for i in range(thrown):
        removed += house.team[i] != house.team[thrown] and _removed(sheet, game, house, i)
    if (is_own or was_guard) and _is_run_back(sheet, game, house, shot, front):
        return RUN_BACK
    if removed > 1:
        return DOUBLE
    if _removed(sheet, game, house, front):
        if math.isnan(house.x[thrown]):
            return PEEL
        rolled = abs(house.x[thrown] - game.x[front]) > _ROLL * sheet.stone_diameter
        return HIT_AND_ROLL if rolled and not is_own else kind
    if removed:
        return kind
    if counts(sheet, game.x[front], game.y[front]):
        return TAP
    is_in_house = counts(sheet, house.x[front], house.y[front])
    return TICK if was_guard and not is_own and not is_in_house else kind


@inline
def name_of(
    sheet: Struct, game: Struct, house: Struct, shot: tuple[float, ...], kind: int, cover: float
) -> int:
    """The index in `NAMES` of a shot of some kind, whose stone stopped with some cover."""
    if kind in (TAKE_OUT, RAISE):
        return _name_of_hit(sheet, game, house, shot, kind)
    if kind == GUARD:
        is_central = abs(house.x[game.count]) <= _CENTRE * sheet.counting_radius
        return CENTRE_GUARD if is_central else CORNER_GUARD
    return COME_AROUND if kind == DRAW and cover >= MOSTLY else kind
