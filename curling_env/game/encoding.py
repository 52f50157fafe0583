"""Observations and actions: the numbers that a learner sees and gives."""

import math

import numpy as np
from numpy.typing import ArrayLike

from curling_env.game import engine
from curling_env.game.rules import Rules, pack_rules
from curling_env.game.shots import Shot
from curling_env.game.state import GameState, to_records
from curling_env.physics.interface import as_rows
from curling_env.physics.table.sheet import Physics, weight_to_slide
from curling_env.support.errors import InputError
from curling_env.support.jit import Record, inline, inner, kernel

STONE_FEATURES = ("present", "x", "y", "distance", "bearing", "range")
"""Of each of the viewer's stones and then each of the other team's, nearest the button first.

x, y and distance are in counting radii. Bearing and range are the action that stops a free throw
on that spot, clamped to ±1. An empty slot is all zeros.
"""

GAME_FEATURES = ("own_left", "other_left", "hammer", "end", "lead", "count")
"""After the stones. The stones left and the end are shares of the whole, the hammer is 1 if the
viewer has it, and the lead and the count (what the house now lies) are the viewer's, in points.
"""

_PER_STONE, _PER_GAME = len(STONE_FEATURES), len(GAME_FEATURES)


def observation_bounds(rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest observation, as float32 arrays."""
    sheet, each = rules.physics, rules.stones_per_team
    side, top, bottom = (
        limit / sheet.counting_radius
        for limit in (sheet.side_limit, sheet.top_limit, sheet.bottom_limit)
    )
    far, lead = math.hypot(side, max(top, -bottom)), each * rules.ends
    low = [0, -side, bottom, 0, -1, -1] * 2 * each + [0, 0, 0, 0, -lead, -each]
    high = [1, side, top, far, 1, 1] * 2 * each + [1, 1, 1, 1, lead, each]
    return np.array(low, np.float32), np.array(high, np.float32)


def observation_size(rules: Rules) -> int:
    """The length of an observation."""
    return 2 * rules.stones_per_team * _PER_STONE + _PER_GAME


@inline
def _unit(value: float) -> float:
    return min(max(value, -1.0), 1.0)


@inline
def action_to_shot(sheet: Record, angle: float, weight: float) -> tuple[float, float]:
    """The shot of an action, whose angle and weight run from -1 to 1 and are clamped to that."""
    half = 0.5 * (1.0 - sheet.min_weight)
    return sheet.max_angle * _unit(angle), (1.0 - half) + half * _unit(weight)


@inline
def shot_to_action(sheet: Record, angle: float, weight: float) -> tuple[float, float]:
    """The action nearest to an angle and weight."""
    half = 0.5 * (1.0 - sheet.min_weight)
    return _unit(angle / sheet.max_angle), _unit((weight - (1.0 - half)) / half)


@inline
def rank_of(house: Record, i: int) -> int:
    """A stone's place in its own team: nearest the button first, ties by x and then y."""
    rank = 0
    for j in range(house.count):
        before = (house.x[j] < house.x[i]) | (house.x[j] == house.x[i]) & (house.y[j] < house.y[i])
        nearer = (house.square[j] < house.square[i]) | (house.square[j] == house.square[i]) & before
        rank += (house.team[j] == house.team[i]) & nearer
    return rank


@inner
def encode(rules: Record, game: Record, viewer: int, out: np.ndarray) -> None:
    """Write the observation of a game from one team's side into a float32 row."""
    sheet, each, house = rules.sheet, rules.stones_per_team, engine.new_house()
    engine.view_house(game, house)
    for k in range(len(out)):
        out[k] = 0.0
    radius = sheet.counting_radius
    for i in range(house.count):
        x, y = house.x[i], house.y[i]
        ahead = y - sheet.delivery_y
        weight = weight_to_slide(sheet, math.sqrt(x * x + ahead * ahead))
        bearing = math.atan(x / ahead) if ahead > 0.0 else math.atan2(x, ahead)
        k = (rank_of(house, i) + (house.team[i] != viewer) * each) * _PER_STONE
        out[k], out[k + 1], out[k + 2] = 1.0, x / radius, y / radius
        out[k + 3] = math.sqrt(house.square[i]) / radius
        out[k + 4], out[k + 5] = shot_to_action(sheet, bearing, weight)
    k, sign = 2 * each * _PER_STONE, 1 - 2 * viewer
    if not game.over:
        out[k] = engine.stones_left(rules, game.first, game.thrown, viewer) / each
        out[k + 1] = engine.stones_left(rules, game.first, game.thrown, 1 - viewer) / each
    out[k + 2] = game.first != viewer
    out[k + 3] = min(game.end, rules.ends) / rules.ends  # An extra end plays like the last.
    out[k + 4] = sign * (game.score[0] - game.score[1])
    out[k + 5] = sign * engine.house_points(rules, house)


@kernel
def _encode_all(rules: np.ndarray, games: np.ndarray, viewers: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(games)):
        encode(rules[0], games[row], viewers[row], out[row])


def observe_records(rules: Rules, games: np.ndarray, viewers: ArrayLike) -> np.ndarray:
    """A new (k, size) array with the observation of each `GAME` record by a team's number."""
    out = np.empty((len(games), observation_size(rules)), np.float32)
    _encode_all(pack_rules(rules), games, np.full(len(games), viewers, np.int64), out)
    return out


def observe(state: GameState) -> np.ndarray:
    """What the environment would show the thrower: a new flat float32 array."""
    return observe_records(state.rules, to_records([state]), state.to_throw.number)[0]


@kernel
def _decode_all(rules: np.ndarray, actions: np.ndarray, shots: np.ndarray) -> None:
    for row in range(len(actions)):
        angle, weight = np.float32(_unit(actions[row, 0])), np.float32(_unit(actions[row, 1]))
        shots[row, 0], shots[row, 1] = action_to_shot(rules[0].sheet, float(angle), float(weight))


def actions_to_shots(rules: Rules, actions: ArrayLike) -> np.ndarray:
    """The (k, 2) angles and weights of (k, 2) actions, which are read as float32."""
    pairs = as_rows(actions, rules.physics.shot_space.size, "actions")
    if not np.isfinite(pairs).all():
        bad = pairs[~np.isfinite(pairs).all(axis=1)][0]
        raise InputError(f"An action must be finite, but one is {bad.tolist()}.")
    shots = np.empty_like(pairs)
    _decode_all(pack_rules(rules), pairs, shots)
    return shots


def action_for(shot: Shot, physics: Physics | None = None) -> np.ndarray:
    """The environment's action for a shot: a new (2,) float32 array."""
    return np.array(shot_to_action(physics or Physics(), shot.angle, shot.weight), np.float32)
