"""What a shot would do if it were thrown exactly: its kind, and the house that it leaves."""

import math

import numpy as np

from curling_env.compiling.parts import link
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.cover import counts, cover
from curling_env.game.games import game_of
from curling_env.game.house_rules import puts_stones_back
from curling_env.game.rules import pack_rules
from curling_env.game.shot_names import (
    DRAW,
    FREEZE,
    GUARD,
    KINDS,
    NAMES,
    RAISE,
    TAKE_OUT,
    THROW_AWAY,
    TURNS,
    front_stone,
    kind_of,
    name_of,
)
from curling_env.game.shots import AnyShot
from curling_env.game.state import GameState
from curling_env.physics.games import THROW_PARTS, new_slide, shot_in
from curling_env.support.jit import Struct, inner, kernel, struct

__all__ = [
    "DRAW",
    "FREEZE",
    "GUARD",
    "KINDS",
    "NAMES",
    "OUTCOME",
    "PLACE",
    "RAISE",
    "TAKE_OUT",
    "THROW_AWAY",
    "TURNS",
    "foresee",
    "shot_name",
    "survey",
]

PLACE = struct(x="f8", y="f8", cover="f8")
"""Where a stone lies, and its cover. All are NaN where there is no such stone."""

OUTCOME = struct(
    thrown=PLACE,
    best=PLACE,  # The thrower's counting stone nearest the button.
    hit=PLACE,  # The stone that the thrown one moves first, as it lay before.
    kind="i1",  # An index in `KINDS`,
    name="i1",  # and in `NAMES`.
    lies="i1",  # The points that the thrower lies, or minus the opponent's.
    touches="?",  # Whether the thrown stone meets another.
    foul="?",  # Whether it breaks a rule that puts the stones back.
)


@inner
def _place(sheet: Struct, house: Struct, stone: int, place: Struct) -> None:
    """Fill a `PLACE` for one stone of a house or a game, or for none if `stone` is negative."""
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
    slide = new_slide(rules)
    house = engine.new_house()
    for row in range(len(games)):
        game = games[row]
        engine.set_out(rules, game, slide, house)
        for k in range(shots.shape[1]):
            shot = shot_in(rules.sheet, shots[row, k])
            outcome = out[row, k]
            outcome.foul = puts_stones_back(engine.try_throw(rules, game, slide, house, shot))
            _describe(rules, game, house, outcome)
            _place(rules.sheet, house, house.count - 1, outcome.thrown)
            _place(rules.sheet, game, front_stone(rules.sheet, game, house), outcome.hit)
            kind = kind_of(rules.sheet, game, house)
            outcome.kind = kind
            outcome.name = name_of(rules.sheet, game, house, shot, kind, outcome.thrown.cover)
            outcome.touches = slide.struck != 0


def foresee(games: GameBatch, shots: np.ndarray) -> np.ndarray:
    """The (k, m) `OUTCOME` of (k, m, size) legal shots in k games, which stay as they are."""
    link(games.rules.game, *THROW_PARTS)
    shots = np.require(shots, np.float64, ["C", "W"])
    out = np.zeros(shots.shape[:2], OUTCOME)
    _foresee(pack_rules(games.rules), games.records, shots, out)
    return out


def shot_name(state: GameState, shot: AnyShot) -> str:
    """What curlers would call a shot, such as "centre guard", or on ice "in-turn come-around"."""
    outcome = foresee(GameBatch.of([state]), np.array([[tuple(shot)]]))[0, 0]
    name = NAMES[outcome["name"]]
    return f"{TURNS[int(shot[2])]} {name}" if game_of(state.rules).curls else name


@kernel
def _survey(packed: np.ndarray, games: np.ndarray, out: np.ndarray) -> None:
    house = engine.new_house()
    for row in range(len(games)):
        engine.view_house(games[row], house)
        _describe(packed[0], games[row], house, out[row])


def survey(games: GameBatch) -> np.ndarray:
    """A (k,) `OUTCOME` of which only `best` and `lies` are filled: the houses before the throw."""
    out = np.zeros(len(games), OUTCOME)
    _survey(pack_rules(games.rules), games.records, out)
    return out
