"""Potential-based shaping from the count, which leaves the best policy as it is."""

from typing import Any

import numpy as np

from curling_env.envs.inputs import check_number
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import ALL, Rows, Transform
from curling_env.game.encoding import GAME_FEATURES

_COUNT = GAME_FEATURES.index("count") - len(GAME_FEATURES)


class _ShapingTransform(Transform):
    def __init__(self, *inner: Any, gamma: float, scale: float) -> None:
        super().__init__(*inner)
        self.require_own_observations("CountShaping")
        self._gamma = check_number("gamma", gamma, 0, 1)
        self._scale = check_number("scale", scale, 0, 1e6)

    def allocate(self, count: int) -> None:
        self._count = np.zeros(count)

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        self._count[rows] = observations[:, _COUNT]
        return observations

    def reward(
        self, rewards: np.ndarray, reached: np.ndarray, terminated: np.ndarray
    ) -> np.ndarray:
        count = np.where(terminated, 0.0, reached[:, _COUNT].astype(float))
        return rewards + self._scale * (self._gamma * count - self._count)


class CountShaping(CurlingWrapper):
    """Adds `scale * (gamma * count after - count before)` to each reward.

    The count is the points that the learner lies, and 0 at the finish. Give the learner's `gamma`.
    """

    transform_class = _ShapingTransform

    def __init__(self, env: Any, gamma: float = 0.99, scale: float = 0.5) -> None:
        super().__init__(env, gamma=gamma, scale=scale)
