"""Actions: a shot's numbers as a learner gives them, each from -1 to 1."""

import numpy as np
from numpy.typing import ArrayLike

from curling_env.game.rules import Rules, pack_rules
from curling_env.game.shots import AnyShot, IceShot
from curling_env.physics.games import AnyPhysics, by_game, put_shot, read_physics, shot_in
from curling_env.physics.ice.aiming import rough_speed
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.physics.interface import as_rows, read_shot
from curling_env.physics.table.sheet import weight_to_slide
from curling_env.support.errors import InputError
from curling_env.support.jit import Record, inline, kernel

_Numbers = tuple[float, ...]


@inline
def _unit(value: float) -> float:
    return min(max(value, -1.0), 1.0)


@inline
def _table_shot(sheet: Record, action: _Numbers) -> _Numbers:
    half = 0.5 * (1.0 - sheet.min_weight)
    return sheet.max_angle * _unit(action[0]), (1.0 - half) + half * _unit(action[1])


@inline
def _ice_shot(sheet: Record, action: _Numbers) -> _Numbers:
    half = 0.5 * (sheet.max_speed - sheet.min_speed)
    speed = (sheet.max_speed - half) + half * _unit(action[1])
    return sheet.max_angle * _unit(action[0]), speed, -1.0 if action[2] < 0.0 else 1.0


action_to_shot = by_game(_table_shot, _ice_shot)
"""The shot of an action, which is clamped to ±1. Only the sign of a turn counts."""


@inline
def _table_action(sheet: Record, shot: _Numbers) -> _Numbers:
    half = 0.5 * (1.0 - sheet.min_weight)
    return _unit(shot[0] / sheet.max_angle), _unit((shot[1] - (1.0 - half)) / half)


@inline
def _ice_action(sheet: Record, shot: _Numbers) -> _Numbers:
    half = 0.5 * (sheet.max_speed - sheet.min_speed)
    speed = _unit((shot[1] - (sheet.max_speed - half)) / half)
    return _unit(shot[0] / sheet.max_angle), speed, shot[2]


shot_to_action = by_game(_table_action, _ice_action)
"""The action nearest to a shot."""


@inline
def _table_place(sheet: Record, angle: float, length: float) -> _Numbers:
    return _table_action(sheet, (angle, weight_to_slide(sheet, length)))


@inline
def _ice_place(sheet: Record, angle: float, length: float) -> _Numbers:
    return _ice_action(sheet, (angle, rough_speed(sheet, length), 1.0))[:2]


bearing_and_range = by_game(_table_place, _ice_place)
"""An angle, and the strength of a draw of some length, as the first two numbers of an action."""


@kernel
def _decode_all(rules: np.ndarray, actions: np.ndarray, shots: np.ndarray) -> None:
    sheet = rules[0].sheet
    for row in range(len(actions)):
        for i in range(actions.shape[1]):
            shots[row, i] = np.float32(_unit(actions[row, i]))
        put_shot(shots, row, action_to_shot(sheet, shot_in(sheet, shots[row])))


def actions_to_shots(rules: Rules, actions: ArrayLike) -> np.ndarray:
    """The (k, size) shots of (k, size) actions, which are read as float32."""
    rows = as_rows(actions, rules.physics.shot_space.size, "actions")
    if not np.isfinite(rows).all():
        bad = rows[~np.isfinite(rows).all(axis=1)][0]
        raise InputError(f"An action must be finite, but one is {bad.tolist()}.")
    shots = np.empty_like(rows)
    _decode_all(pack_rules(rules), rows, shots)
    return shots


def shots_to_actions(physics: AnyPhysics, shots: np.ndarray) -> np.ndarray:
    """The actions nearest to (k, size) shots."""
    low, high = np.array(physics.shot_space.low), np.array(physics.shot_space.high)
    return np.clip((2 * shots - (low + high)) / (high - low), -1, 1)


def action_for(shot: AnyShot, physics: AnyPhysics | None = None) -> np.ndarray:
    """The environment's action for a shot: a new float32 array of two numbers, or three on ice."""
    sheet = IcePhysics() if physics is None and isinstance(shot, IceShot) else read_physics(physics)
    numbers = read_shot(sheet, shot)
    sheet.check_shot(numbers)
    return np.array(shot_to_action(sheet, numbers), np.float32)
