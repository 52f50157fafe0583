"""Observations: the numbers that a learner sees."""

import math

import numba
import numpy as np
from numpy.typing import ArrayLike

from curling_env.compiling.parts import link, part, rows_of
from curling_env.game import engine
from curling_env.game.games import bearing_and_range
from curling_env.game.rules import RULES, Rules, pack_rules
from curling_env.game.state import GameState, read_state, to_records
from curling_env.physics.table.many_sheets import MAX_SHEETS
from curling_env.physics.table.motion import series
from curling_env.support.jit import (
    Struct,
    inline,
    kernel,
    scratch,
    struct,
    unmasked,
    whole_vectors,
)

STONE_FEATURES = ("present", "x", "y", "distance", "bearing", "range")
"""A stone's numbers. The viewer's stones come first, and each team's nearest the button first.

x, y and distance are in counting radii. Bearing and range are the action that stops a free throw
on that spot, clamped to ±1. On ice the bearing is that of the straight line, before any allowance
for curl. An empty slot is all zeros.
"""

GAME_FEATURES = ("own_left", "other_left", "hammer", "end", "lead", "count")
"""The numbers of an observation that follow those of the stones.

The stones left and the end are shares of the whole, the hammer is 1 if the viewer has it, and the
lead and the count (what the house now lies) are the viewer's, in points.
"""

_PER_STONE, _PER_GAME = len(STONE_FEATURES), len(GAME_FEATURES)

BLOCK = MAX_SHEETS
"""How many games are encoded together: as many as are played together."""
VIEWS = struct(row=("u8", BLOCK), team=("i8", BLOCK), count="i8")
"""Some games, by their rows, and the team from whose side each is to be seen."""
new_views = scratch(VIEWS)

_BY_STONE = (engine.SLOTS, BLOCK)
_STONES = struct(
    x=("f8", _BY_STONE),
    y=("f8", _BY_STONE),
    square=("f8", _BY_STONE),  # NaN where a game has no such stone.
    team=("i8", _BY_STONE),
    count=("i8", BLOCK),
    points=("i8", BLOCK),  # That the house lies, for the viewer.
    slot=("i8", BLOCK),  # These three are of one stone in each game.
    scores=("i8", BLOCK),
    features=("f4", (_PER_STONE, BLOCK)),
)
_new_stones = scratch(_STONES)

_ARCTANGENT = tuple((-1) ** k / (2 * k + 1) for k in range(11))
_ANGLE_ERROR = 1e-13
"""A bound on the relative error of `_near_angle`, with a margin of a hundred times."""


def observation_bounds(rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest observation, as float32 arrays."""
    sheet = rules.physics
    each = rules.stones_per_team
    side, top, bottom = (
        limit / sheet.counting_radius
        for limit in (sheet.side_limit, sheet.top_limit, sheet.bottom_limit)
    )
    far = math.hypot(side, max(top, -bottom))
    lead = each * rules.ends
    low = [0, -side, bottom, 0, -1, -1] * 2 * each + [0, 0, 0, 0, -lead, -each]
    high = [1, side, top, far, 1, 1] * 2 * each + [1, 1, 1, 1, lead, each]
    return np.array(low, np.float32), np.array(high, np.float32)


def stones_of(observations: np.ndarray) -> np.ndarray:
    """A view of (k, size) observations as (k, team, stone, feature), the viewer's team first."""
    stones = observations[:, :-_PER_GAME]
    each = stones.shape[1] // (2 * _PER_STONE)
    return stones.reshape(len(observations), 2, each, _PER_STONE)


def observation_size(rules: Rules) -> int:
    """The length of an observation."""
    return 2 * rules.stones_per_team * _PER_STONE + _PER_GAME


@inline
def _precedes(a: tuple[float, float, float], b: tuple[float, float, float]) -> bool:
    """The order of stones given as (square, x, y): nearest the button first, then by x and y."""
    return (a[0] < b[0]) | (a[0] == b[0]) & ((a[1] < b[1]) | (a[1] == b[1]) & (a[2] < b[2]))


@inline
def _gather(sheet: Struct, games: np.ndarray, views: Struct, stones: Struct) -> int:
    """Copy the games' stones into `_STONES`, and return the most that any game has."""
    most = 0
    for n in range(views.count):
        stones.count[n] = games[views.row[n]].count
        stones.points[n] = 0
        most = max(most, stones.count[n])
    for n in range(views.count, whole_vectors(views.count)):
        stones.count[n] = 0
    for i in range(0, most, 2):
        for n in range(views.count):
            game = games[views.row[n]]
            stones.x[i, n], stones.y[i, n], stones.team[i, n] = game.x[i], game.y[i], game.team[i]
            j = i + 1
            stones.x[j, n], stones.y[j, n], stones.team[j, n] = game.x[j], game.y[j], game.team[j]
    for i in range(most):
        for n in range(whole_vectors(views.count)):
            # On a larger sheet than the viewer knows, a stone may lie outside the bounds.
            x = min(max(stones.x[i, n], -sheet.side_limit), sheet.side_limit)
            y = min(max(stones.y[i, n], sheet.bottom_limit), sheet.top_limit)
            stones.x[i, n], stones.y[i, n] = x, y
            stones.square[i, n] = x * x + y * y if i < stones.count[n] else math.nan
    return most


@inline
def _compare(rules: Struct, views: Struct, stones: Struct, i: int, most: int) -> None:
    """Find the slot of stone i of each game, which is 0 if there is none, and add its point.

    It scores if it counts and no opposing stone is as close. That is `scoring.end_points` in a form
    that runs in vector lanes, so the two must change together.
    """
    count = whole_vectors(views.count)
    radius = rules.sheet.counting_radius
    for n in range(count):
        theirs = (stones.team[i, n] != views.team[n]) & (i < stones.count[n])
        stones.slot[n] = theirs * rules.stones_per_team
        stones.scores[n] = (stones.square[i, n] <= radius * radius) * (1 - 2 * theirs)
    for j in range(most):
        if j == i:
            continue
        for n in range(count):
            stone = stones.square[i, n], stones.x[i, n], stones.y[i, n]
            other = stones.square[j, n], stones.x[j, n], stones.y[j, n]
            same_team = stones.team[j, n] == stones.team[i, n]
            scores = stones.scores[n]
            stones.slot[n] += same_team & _precedes(other, stone)
            stones.scores[n] = unmasked(0 if (other[0] <= stone[0]) & (not same_team) else scores)
    for n in range(count):
        stones.points[n] += stones.scores[n]


@inline
def _near_angle(x: float, ahead: float, length: float) -> float:
    """atan2(x, ahead) by arithmetic that vectorises, to `_ANGLE_ERROR` within any legal angle."""
    t = x / (length + ahead)  # The tangent of half of it, then of a quarter and an eighth.
    t /= 1.0 + math.sqrt(1.0 + t * t)
    t /= 1.0 + math.sqrt(1.0 + t * t)
    return 8.0 * t * series(_ARCTANGENT, t * t)


@inline
def _find_features(sheet: Struct, views: Struct, stones: Struct, i: int) -> None:
    """The features of stone i of each game, which are zeros where there is no such stone."""
    radius = sheet.counting_radius
    features = stones.features
    unsure = 0
    for n in range(whole_vectors(views.count)):
        x, y = stones.x[i, n], stones.y[i, n]
        present = i < stones.count[n]
        ahead = y - sheet.delivery_y
        length = math.sqrt(x * x + ahead * ahead)
        angle = _near_angle(x, ahead, length)
        bearing, reach = bearing_and_range(sheet, angle, length)
        low, high = bearing * (1.0 - _ANGLE_ERROR), bearing * (1.0 + _ANGLE_ERROR)
        unsure += present & ((np.float32(low) != np.float32(high)) | (ahead <= 0.0))
        distance = math.sqrt(stones.square[i, n]) / radius
        features[0, n] = present
        features[1, n] = x / radius if present else 0.0
        features[2, n] = y / radius if present else 0.0
        features[3, n] = distance if present else 0.0
        features[4, n] = bearing if present else 0.0
        features[5, n] = reach if present else 0.0
    if not unsure:
        return
    # Where the error could change a float32, a few times in a million, the C library decides.
    for n in range(views.count):
        if i < stones.count[n]:
            x = stones.x[i, n]
            ahead = stones.y[i, n] - sheet.delivery_y
            angle = math.atan(x / ahead) if ahead > 0.0 else math.atan2(x, ahead)
            features[4, n] = bearing_and_range(sheet, angle, 1.0)[0]


@inline
def _encode_game(rules: Struct, game: Struct, viewer: int, points: int, out: np.ndarray) -> None:
    each = rules.stones_per_team
    sign = 1 - 2 * viewer
    k = 2 * each * _PER_STONE
    if not game.over:
        out[k] = engine.stones_left(rules, game.first, game.thrown, viewer) / each
        out[k + 1] = engine.stones_left(rules, game.first, game.thrown, 1 - viewer) / each
    out[k + 2] = game.first != viewer
    out[k + 3] = min(game.end, rules.ends) / rules.ends  # An extra end plays like the last.
    out[k + 4] = sign * (game.score[0] - game.score[1])
    out[k + 5] = points


@part({game: (RULES[game], rows_of(engine.GAME), VIEWS, numba.float32[:, ::1]) for game in RULES})
def encode(rules: Struct, games: np.ndarray, views: Struct, out: np.ndarray) -> None:
    """Write the observations that a `VIEWS` struct asks for into the same rows of `out`.

    The games go side by side, one stone of each at a time, so that the loops vectorise.
    """
    stones = _new_stones()
    most = _gather(rules.sheet, games, views, stones)
    for n in range(views.count):
        for k in range(out.shape[1]):
            out[views.row[n], k] = 0.0
    # From the last, so that the zeros of a stone that is not there come before any real stone.
    for i in range(most - 1, -1, -1):
        _compare(rules, views, stones, i, most)
        _find_features(rules.sheet, views, stones, i)
        for n in range(views.count):
            row = views.row[n]
            at = np.uint64(stones.slot[n] * _PER_STONE)
            for feature in range(_PER_STONE):  # Unsigned, as numba tests others for a minus.
                out[row, at + np.uint64(feature)] = stones.features[feature, n]
    for n in range(views.count):
        row = views.row[n]
        _encode_game(rules, games[row], views.team[n], stones.points[n], out[row])


@kernel
def _encode_all(rules: np.ndarray, games: np.ndarray, viewers: np.ndarray, out: np.ndarray) -> None:
    views = new_views()
    for start in range(0, len(games), BLOCK):
        views.count = min(BLOCK, len(games) - start)
        for n in range(views.count):
            views.row[n] = start + n
            views.team[n] = viewers[start + n]
        encode(rules[0], games, views, out)


def observe_records(rules: Rules, games: np.ndarray, viewers: ArrayLike) -> np.ndarray:
    """A new (k, size) array with the observation of each `GAME` struct by a team's number."""
    out = np.empty((len(games), observation_size(rules)), np.float32)
    link(rules.game, encode)
    _encode_all(pack_rules(rules), games, np.full(len(games), viewers, np.int64), out)
    return out


def observe(state: GameState) -> np.ndarray:
    """What the environment would show the thrower: a new flat float32 array."""
    state = read_state(state)
    return observe_records(state.rules, to_records([state]), state.to_throw.number)[0]
