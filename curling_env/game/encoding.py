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

_ROOM = (BLOCK + 3) * engine.SLOTS
_REALS, _WHOLES = ("f8", _ROOM), ("i8", _ROOM)
_STONES = struct(
    x=_REALS,  # The stones of all the games, one game after another.
    y=_REALS,
    square=_REALS,
    game=_WHOLES,  # Its place among the `VIEWS`.
    theirs=_WHOLES,  # 1 if it is not the viewer's.
    earlier=_WHOLES,  # What `_compare` finds among the stones before it in the list,
    later=_WHOLES,  # and after it.
    features=("f4", (_PER_STONE, _ROOM)),
    points=("i8", BLOCK),  # By view: what the house lies, for the viewer.
)
_BEATEN = engine.SLOTS
"""`_compare` adds this for each rival that is as close, and 1 for each friend that precedes."""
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
def _gather(rules: Struct, games: np.ndarray, views: Struct, stones: Struct) -> tuple[int, int]:
    """List the games' stones in `_STONES`. Return how many, and the most that any game has."""
    sheet = rules.sheet
    slots = whole_vectors(2 * rules.stones_per_team)
    most = 0
    count = 0
    for n in range(views.count):
        game = games[views.row[n]]
        most = max(most, game.count)
        stones.points[n] = 0
        for i in range(slots):  # Copying too many is quicker than a loop whose length varies.
            at = np.uint64(count + i)  # Unsigned, as numba tests others for a minus.
            stones.x[at], stones.y[at] = game.x[i], game.y[i]
            stones.theirs[at] = game.team[i] != views.team[n]
            stones.game[at] = n
        count += game.count
    for k in range(whole_vectors(count + most + 7)):
        # On a larger sheet than the viewer knows, a stone may lie outside the bounds.
        x = min(max(stones.x[k], -sheet.side_limit), sheet.side_limit)
        y = min(max(stones.y[k], sheet.bottom_limit), sheet.top_limit)
        x, y, place = (x, y, stones.game[k]) if k < count else (0.0, 0.0, -1)
        stones.x[k], stones.y[k], stones.game[k] = unmasked(x), unmasked(y), unmasked(place)
        stones.square[k] = x * x + y * y
        stones.earlier[k] = stones.later[k] = 0
    return count, most


@inline
def _compare(stones: Struct, count: int, apart: int) -> None:
    """Compare each stone with the one some places later in the list, if that is in its game."""
    for k in range(whole_vectors(count)):
        j = np.uint64(k + apart)
        first = stones.square[k], stones.x[k], stones.y[k]
        second = stones.square[j], stones.x[j], stones.y[j]
        together = stones.game[k] == stones.game[j]
        friends = together & (stones.theirs[k] == stones.theirs[j])
        rivals = together & (not friends)
        stones.later[k] += friends & _precedes(second, first)
        stones.later[k] += (rivals & (second[0] <= first[0])) * _BEATEN
        stones.earlier[j] += friends & _precedes(first, second)
        stones.earlier[j] += (rivals & (first[0] <= second[0])) * _BEATEN


@inline
def _near_angle(x: float, ahead: float, length: float) -> float:
    """atan2(x, ahead) by arithmetic that vectorises, to `_ANGLE_ERROR` within any legal angle."""
    t = x / (length + ahead)  # The tangent of half of it, then of a quarter and an eighth.
    t /= 1.0 + math.sqrt(1.0 + t * t)
    t /= 1.0 + math.sqrt(1.0 + t * t)
    return 8.0 * t * series(_ARCTANGENT, t * t)


@inline
def _find_features(sheet: Struct, stones: Struct, count: int) -> None:
    """The features of each stone."""
    radius = sheet.counting_radius
    features = stones.features
    unsure = 0
    for k in range(whole_vectors(count)):
        x, y = stones.x[k], stones.y[k]
        ahead = y - sheet.delivery_y
        length = math.sqrt(x * x + ahead * ahead)
        angle = _near_angle(x, ahead, length)
        bearing, reach = bearing_and_range(sheet, angle, length)
        low, high = bearing * (1.0 - _ANGLE_ERROR), bearing * (1.0 + _ANGLE_ERROR)
        unsure += (np.float32(low) != np.float32(high)) | (ahead <= 0.0)
        features[0, k] = 1.0
        features[1, k] = x / radius
        features[2, k] = y / radius
        features[3, k] = math.sqrt(stones.square[k]) / radius
        features[4, k] = bearing
        features[5, k] = reach
    if not unsure:
        return
    # Where the error could change a float32, a few times in a million, the C library decides.
    for k in range(count):
        x = stones.x[k]
        ahead = stones.y[k] - sheet.delivery_y
        angle = math.atan(x / ahead) if ahead > 0.0 else math.atan2(x, ahead)
        features[4, k] = bearing_and_range(sheet, angle, 1.0)[0]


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

    The stones of all the games go in one list, so that the loops vectorise and no lane is idle.
    """
    stones = _new_stones()
    count, most = _gather(rules, games, views, stones)
    for apart in range(1, most):
        _compare(stones, count, apart)
    _find_features(rules.sheet, stones, count)
    for n in range(views.count):
        for k in range(out.shape[1]):
            out[views.row[n], k] = 0.0
    radius = rules.sheet.counting_radius
    # From the last, so that the first is shown of any two that were moved to the same corner.
    for back in range(count):
        stone = np.uint64(count - 1 - back)
        view = np.uint64(stones.game[stone])
        found = stones.earlier[stone] + stones.later[stone]
        # A stone scores if it counts and no opposing stone is as close. That is
        # `scoring.end_points` in a form that runs in vector lanes, so the two must change together.
        scores = (stones.square[stone] <= radius * radius) & (found < _BEATEN)
        stones.points[view] += scores * (1 - 2 * stones.theirs[stone])
        slot = stones.theirs[stone] * rules.stones_per_team + found % _BEATEN
        row = views.row[view]
        at = np.uint64(slot * _PER_STONE)
        for feature in range(_PER_STONE):
            out[row, at + np.uint64(feature)] = stones.features[feature, stone]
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
