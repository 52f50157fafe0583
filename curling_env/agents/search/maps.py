"""The value of every throw in a position, with the hand's error allowed for, as a map."""

from collections.abc import Callable
from typing import Any

import numpy as np

from curling_env.agents.search.player import SearchPlayer
from curling_env.game.batch import GameBatch
from curling_env.game.state import GameState
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.physics.solvers import AnyPhysics
from curling_env.physics.table.sheet import Physics
from curling_env.physics.throws import trace_shot

ValueMap = tuple[np.ndarray, np.ndarray, np.ndarray]
"""The two axes and the values, as `Analysis` holds them."""

_ANGLE_STEP = 0.004
_WEIGHT_STEP = 0.006
_ICE_AIMS = 81
_ICE_SPEEDS = 61
_FINER = 4


def _axis(low: float, high: float, step: float) -> np.ndarray:
    """An odd number of values, about a step apart."""
    return np.linspace(low, high, max(2, round((high - low) / step)) // 2 * 2 + 1)


def _blur(values: np.ndarray, bound: float, step: float) -> np.ndarray:
    """Average each row over a uniform error. Past the edge a shot is clamped to it."""
    reach = int(np.ceil(bound / step))
    cells = np.clip(bound / step + 0.5 - np.abs(np.arange(-reach, reach + 1)), 0, 1)
    padded = np.pad(values, ((0, 0), (reach, reach)), mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, len(cells), 1) @ (cells / cells.sum())


def _table_map(state: GameState, player: SearchPlayer, sheet: Physics) -> ValueMap:
    """Exact throws at every legal angle and weight, averaged over the hand."""
    angles = _axis(-sheet.max_angle, sheet.max_angle, _ANGLE_STEP)
    weights = _axis(sheet.min_weight, 1.0, _WEIGHT_STEP)
    grid = np.stack(np.meshgrid(angles, weights), axis=-1).reshape(1, -1, 2)
    exact = player.values(GameBatch.of([state]), grid, tie_break=False).reshape(len(weights), -1)
    values = _blur(exact, player.hand.angle, angles[1] - angles[0])
    values = _blur(values.T, player.hand.weight, weights[1] - weights[0]).T
    return angles, weights, values


def aim_line(sheet: AnyPhysics, speed: float) -> tuple[float, float]:
    """The angle that puts a throw with turn +1 on aim 0, and how far ahead that aim lies."""
    path = trace_shot([], (0.0, speed, 1), sheet.replace(sheet_width=20))
    x, y = path.at(np.linspace(0, path.duration, 200), before=True)[:, 0].T
    ahead = min(y[-1], 0.0) - sheet.delivery_y
    return -np.arctan2(np.interp(0.0, y, x), ahead), ahead


def _normal_blur(places: np.ndarray, deviation: float) -> np.ndarray:
    """The matrix that averages values at these places over a normal error."""
    gaps = (places[:, None] - places) / max(deviation, 1e-9)
    shares = np.exp(-(gaps**2) / 2) * np.gradient(places)
    return shares / shares.sum(axis=1, keepdims=True)


def _ice_map(state: GameState, player: SearchPlayer, sheet: IcePhysics) -> ValueMap:
    """Exact throws on a finer grid, averaged over the hand. Speeds are closest among the draws."""
    aims = np.linspace(-1, 1, _ICE_AIMS) * sheet.house_radius
    hand = player.hand.in_game(sheet.game)
    least = max(sheet.aim_at(0, sheet.hog_line)[1], sheet.min_speed)
    steps = np.linspace(0, 1, (_ICE_SPEEDS - 1) * _FINER + 1)
    speeds = least + (sheet.max_speed - least) * steps**2.5
    straight, ahead = np.array([aim_line(sheet, speed) for speed in speeds[::_FINER]]).T[..., None]
    values = []
    for turn in (-1.0, 1.0):
        shown = aims / ahead + turn * straight
        margin = 3 * hand.angle
        angles = np.linspace(shown.min() - margin, shown.max() + margin, _FINER * len(aims))
        shots = np.stack(np.broadcast_arrays(angles, speeds[:, None], turn), axis=-1)
        exact = player.values(GameBatch.of([state]), shots.reshape(1, -1, 3), tie_break=False)
        rows = _normal_blur(speeds, hand.weight)[::_FINER] @ exact.reshape(shots.shape[:2])
        rows = rows @ _normal_blur(angles, hand.angle).T
        values.append([np.interp(at, angles, row) for at, row in zip(shown, rows, strict=True)])
    return aims, speeds[::_FINER], np.array(values)


_MAPS: dict[str, Callable[[GameState, SearchPlayer, Any], ValueMap]] = {
    Physics.game: _table_map,
    IcePhysics.game: _ice_map,
}


def value_map(state: GameState, player: SearchPlayer) -> ValueMap:
    """What a search player expects of each throw of a grid over the position's game."""
    return _MAPS[state.rules.game](state, player, state.rules.physics)
