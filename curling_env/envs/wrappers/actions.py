"""A grid of throws, for learners that need a discrete action."""

import itertools
from typing import Any

import numpy as np
from gymnasium import spaces

from curling_env.envs.inputs import check_number
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import Transform
from curling_env.game.actions import action_for, refuse_shots, shots_to_actions
from curling_env.game.shots import Shot
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.physics.table.sheet import Physics
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError, show, suggest

MAX_SIDE = 512


def read_indices(actions: Any, space: Any, shape: tuple[int, ...] | None) -> np.ndarray:
    """Actions of a `Discrete` or `MultiDiscrete` space as ints. `shape` is () for a lone one."""
    refuse_shots(actions)
    sizes = space.nvec if space.shape else space.n
    try:
        indices = np.asarray(actions)
    except (TypeError, ValueError):
        indices = np.asarray(None)
    wanted = indices.shape if shape is None else (*shape, *space.shape)
    if indices.dtype.kind not in "fiu" or indices.shape != wanted:
        kind = f"whole numbers of shape {wanted}" if wanted else "a whole number"
        raise InputError(f"The action must be {kind}, not {show(actions)}.")
    # numpy is slow along a short last axis, so each part of the actions is made a row.
    parts = np.ascontiguousarray(indices.reshape(-1, sizes.size).T)
    fits = (parts >= 0) & (parts < sizes.reshape(-1, 1))
    if indices.dtype.kind == "f":
        fits &= parts == np.floor(parts)
    if not fits.all():
        kind = "whole numbers" if space.shape else "a whole number"
        unfit = indices.reshape(-1, *space.shape)[np.argmin(fits.all(axis=0))]
        raise InputError(
            f"An action must be {kind} from 0 to {(sizes - 1).tolist()}, not {unfit.tolist()}."
        )
    return indices.astype(np.intp, order="C")


def _across(count: int, widest: float) -> np.ndarray:
    """Evenly spaced angles, counted from the middle so that they are exactly symmetric."""
    return widest * np.arange(1 - count, count, 2) / (count - 1)


def _table_grid(
    sheet: Physics,
    angles: int,
    weights: int,
    max_angle: float,
    min_weight: float,
    max_weight: float,
) -> np.ndarray:
    max_angle = check_number("max_angle", max_angle, 0, sheet.max_angle)
    min_weight = check_number("min_weight", min_weight, sheet.min_weight, 1)
    max_weight = check_number("max_weight", max_weight, min_weight, 1)
    across = [action_for(Shot(angle, 1.0), sheet)[0] for angle in _across(angles, max_angle)]
    grid_weights = np.linspace(min_weight, max_weight, weights)
    along = [action_for(Shot(0.0, weight), sheet)[1] for weight in grid_weights]
    return np.array(list(itertools.product(across, along)))


def _ice_grid(
    sheet: IcePhysics,
    angles: int,
    weights: int,
    max_angle: float,
    min_speed: float,
    max_speed: float,
) -> np.ndarray:
    max_angle = check_number("max_angle", max_angle, 0, sheet.max_angle)
    min_speed = check_number("min_speed", min_speed, sheet.min_speed, sheet.max_speed)
    max_speed = check_number("max_speed", max_speed, min_speed, sheet.max_speed)
    speeds = min_speed + (max_speed - min_speed) * np.linspace(0, 1, weights) ** 2
    least = sheet.aim_at(0, 0)[1]
    allowances = np.array([sheet.aim_at(0, 0, 1, max(speed, least))[0] for speed in speeds])
    lines, speed, turn = np.meshgrid(_across(angles, max_angle), speeds, (-1, 1), indexing="ij")
    shots = np.stack([lines + turn * allowances[:, None], speed, turn], axis=-1).reshape(-1, 3)
    return shots_to_actions(sheet, shots).astype(np.float32)


_RANGES: dict[str, dict[str, float]] = {
    "table": {"max_angle": 0.30, "min_weight": 0.46, "max_weight": 0.90},
    "ice": {"max_angle": 0.04, "min_speed": 2.3, "max_speed": 3.6},
}
_GRIDS: dict[str, Any] = {"table": _table_grid, "ice": _ice_grid}


class _GridTransform(Transform):
    def __init__(self, *inner: Any, angles: int, weights: int, **ranges: float | None) -> None:
        super().__init__(*inner)
        self.require_own_actions("DiscreteActions")
        game = self.rules.game
        given = {k: v for k, v in ranges.items() if v is not None}
        if unknown := given.keys() - _RANGES[game].keys():
            key = min(unknown)
            raise InputError(f"The {game} game has no {key}; {suggest(key, _RANGES[game])}")
        angles = check_count("angles", angles, MAX_SIDE, least=2)
        weights = check_count("weights", weights, MAX_SIDE, least=2)
        self._actions = _GRIDS[game](self.rules.physics, angles, weights, **_RANGES[game] | given)
        self.action_space = spaces.Discrete(len(self._actions))

    def act(self, actions: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
        return self._actions.take(read_indices(actions, self.action_space, shape), axis=0)


class DiscreteActions(CurlingWrapper):
    """Action `i * weights + j` throws the i-th angle from the left at the j-th lightest weight.

    Both are evenly spaced, by default over the computer's range: ±0.30, and 0.46 to 0.90.

    On ice each of those is two actions, with turn -1 and then +1. The angle, by default within
    ±0.04, is the bearing onto which the stone curls at the house. Speeds run from `min_speed` to
    `max_speed`, 2.3 to 3.6, as a square, so that they are closest together among the draws.
    """

    transform_class = _GridTransform

    def __init__(
        self,
        env: Any,
        angles: int = 31,
        weights: int = 12,
        max_angle: float | None = None,
        min_weight: float | None = None,
        max_weight: float | None = None,
        min_speed: float | None = None,
        max_speed: float | None = None,
    ) -> None:
        super().__init__(
            env,
            angles=angles,
            weights=weights,
            max_angle=max_angle,
            min_weight=min_weight,
            max_weight=max_weight,
            min_speed=min_speed,
            max_speed=max_speed,
        )
