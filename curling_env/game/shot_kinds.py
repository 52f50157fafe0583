"""What a shot would do if it were thrown exactly: its kind, and the house that it leaves."""

import math

import numpy as np

from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.cover import counts, cover, is_guard, straight_sheet
from curling_env.game.rules import pack_rules
from curling_env.physics.table.motion import new_slide
from curling_env.support.jit import Struct, inline, inner, kernel, struct

KINDS = ("draw", "guard", "take-out", "raise", "freeze", "throw-away")
"""A throw that shifts an opposing stone by more than its width is a take-out, and else one that so
shifts an own stone is a raise. Any other is named by where it stops: in the house, a freeze if
within a quarter of a stone of one behind it and else a draw; as a guard; or anywhere else.
"""
DRAW, GUARD, TAKE_OUT, RAISE, FREEZE, THROW_AWAY = range(6)

PLACE = struct(x="f8", y="f8", cover="f8")
"""Where a stone lies, and its cover. All are NaN where there is no such stone."""

OUTCOME = struct(
    thrown=PLACE,
    best=PLACE,  # The thrower's counting stone nearest the button.
    kind="i1",
    lies="i1",  # The points that the thrower lies, or minus the opponent's.
    touches="?",  # Whether the thrown stone meets another.
)


@inline
def _kind(sheet: Struct, game: Struct, house: Struct) -> int:
    """The kind of the throw that turned a game's stones into this house."""
    thrown = game.count
    width = sheet.stone_diameter
    x, y = house.x[thrown], house.y[thrown]
    raised = False
    frozen = False
    for i in range(thrown):
        stays = (house.x[i] - game.x[i]) ** 2 + (house.y[i] - game.y[i]) ** 2 <= width * width
        if not stays and house.team[i] != house.team[thrown]:
            return TAKE_OUT
        raised |= not stays
        dx, dy = house.x[i] - x, house.y[i] - y
        frozen |= dy > abs(dx) and dx * dx + dy * dy <= (1.25 * width) ** 2
    if raised:
        return RAISE
    if counts(sheet, x, y):
        return FREEZE if frozen else DRAW
    return GUARD if is_guard(sheet, x, y) else THROW_AWAY


@inner
def _place(sheet: Struct, house: Struct, stone: int, place: Struct) -> None:
    """Fill a `PLACE` for one stone of a house, or for none if `stone` is negative."""
    place.x = place.y = place.cover = math.nan
    if stone >= 0 and not math.isnan(house.x[stone]):
        place.x, place.y = house.x[stone], house.y[stone]
        place.cover = cover(sheet, house.x, house.y, house.count, stone)


@inner
def _describe(rules: Struct, game: Struct, house: Struct, outcome: Struct) -> None:
    """Fill an outcome's `best` and `lies` from a house, for the game's thrower."""
    team = engine.thrower(game.first, game.thrown)
    best = -1
    nearest = math.inf
    for i in range(house.count):
        own = house.team[i] == team and counts(rules.sheet, house.x[i], house.y[i])
        if own and house.square[i] < nearest:
            best = i
            nearest = house.square[i]
    _place(rules.sheet, house, best, outcome.best)
    points = engine.house_points(rules, house)  # As Coral sees them.
    outcome.lies = points if team == 0 else -points


@kernel
def _foresee(packed: np.ndarray, games: np.ndarray, shots: np.ndarray, out: np.ndarray) -> None:
    rules = packed[0]
    slide = new_slide()
    house = engine.new_house()
    for row in range(len(games)):
        game = games[row]
        engine.set_out(rules, game, slide, house)
        for k in range(shots.shape[1]):
            shot = shots[row, k, 0], shots[row, k, 1]
            outcome = out[row, k]
            engine.try_throw(rules, game, slide, house, shot)
            _describe(rules, game, house, outcome)
            _place(rules.sheet, house, house.count - 1, outcome.thrown)
            outcome.kind = _kind(rules.sheet, game, house)
            outcome.touches = slide.struck != 0


def foresee(games: GameBatch, shots: np.ndarray) -> np.ndarray:
    """The (k, m) `OUTCOME` of each of (k, m, 2) legal shots in k games, which stay as they are."""
    straight_sheet(games.rules)
    shots = np.require(shots, np.float64, ["C", "W"])
    out = np.zeros(shots.shape[:2], OUTCOME)
    _foresee(pack_rules(games.rules), games.records, shots, out)
    return out


@kernel
def _survey(packed: np.ndarray, games: np.ndarray, out: np.ndarray) -> None:
    house = engine.new_house()
    for row in range(len(games)):
        engine.view_house(games[row], house)
        _describe(packed[0], games[row], house, out[row])


def survey(games: GameBatch) -> np.ndarray:
    """A (k,) `OUTCOME` of which only `best` and `lies` are filled: the houses before the throw."""
    straight_sheet(games.rules)
    out = np.zeros(len(games), OUTCOME)
    _survey(pack_rules(games.rules), games.records, out)
    return out
