"""A grid of throws, for learners that need a discrete action."""

import itertools
from typing import Any

import numpy as np
from gymnasium import spaces

from curling_env.envs.inputs import check_number
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import Transform
from curling_env.game.encoding import action_for
from curling_env.game.shots import Shot
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError, show

MAX_SIDE = 512


def read_indices(actions: Any, space: Any, shape: tuple[int, ...] | None) -> np.ndarray:
    """Actions of a `Discrete` or `MultiDiscrete` space as ints. `shape` is () for a lone one."""
    sizes = space.nvec if space.shape else space.n
    try:
        indices = np.asarray(actions)
    except (TypeError, ValueError):
        indices = np.asarray(None)
    wanted = indices.shape if shape is None else (*shape, *space.shape)
    if indices.dtype.kind not in "fiu" or indices.shape != wanted:
        kind = f"whole numbers of shape {wanted}" if wanted else "a whole number"
        raise InputError(f"The action must be {kind}, not {show(actions)}.")
    fits = (indices >= 0) & (indices < sizes)
    if indices.dtype.kind == "f":
        fits &= indices == np.floor(indices)
    if not fits.all():
        kind = "whole numbers" if space.shape else "a whole number"
        unfit = indices.reshape(-1, *space.shape)[np.argmin(fits) // sizes.size]
        raise InputError(
            f"An action must be {kind} from 0 to {(sizes - 1).tolist()}, not {unfit.tolist()}."
        )
    return indices.astype(np.intp, order="C")


class _GridTransform(Transform):
    def __init__(
        self,
        *inner: Any,
        angles: int,
        weights: int,
        max_angle: float,
        min_weight: float,
        max_weight: float,
    ) -> None:
        super().__init__(*inner)
        self.require_own_actions("DiscreteActions")
        sheet = self.rules.physics
        angles = check_count("angles", angles, MAX_SIDE, least=2)
        weights = check_count("weights", weights, MAX_SIDE, least=2)
        max_angle = check_number("max_angle", max_angle, 0, sheet.max_angle)
        min_weight = check_number("min_weight", min_weight, sheet.min_weight, 1)
        max_weight = check_number("max_weight", max_weight, min_weight, 1)
        # Counting from the middle makes the grid exactly symmetric.
        grid_angles = max_angle * np.arange(1 - angles, angles, 2) / (angles - 1)
        across = [action_for(Shot(angle, 1.0), sheet)[0] for angle in grid_angles]
        grid_weights = np.linspace(min_weight, max_weight, weights)
        along = [action_for(Shot(0.0, weight), sheet)[1] for weight in grid_weights]
        self._actions = np.array(list(itertools.product(across, along)))
        self.action_space = spaces.Discrete(len(self._actions))

    def act(self, actions: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
        return self._actions.take(read_indices(actions, self.action_space, shape), axis=0)


class DiscreteActions(CurlingWrapper):
    """Action `i * weights + j` throws the i-th angle from the left at the j-th lightest weight.

    Both are evenly spaced, by default over the computer's range.
    """

    transform_class = _GridTransform

    def __init__(
        self,
        env: Any,
        angles: int = 31,
        weights: int = 12,
        max_angle: float = 0.30,
        min_weight: float = 0.46,
        max_weight: float = 0.90,
    ) -> None:
        super().__init__(
            env,
            angles=angles,
            weights=weights,
            max_angle=max_angle,
            min_weight=min_weight,
            max_weight=max_weight,
        )
