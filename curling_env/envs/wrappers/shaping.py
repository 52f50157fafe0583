"""Potential-based shaping from the count, which leaves the best policy as it is."""

from typing import Any

import numpy as np

from curling_env.envs.inputs import check_number
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import ALL, Rows, Transform
from curling_env.game.encoding import GAME_FEATURES

_COUNT = GAME_FEATURES.index("count") - len(GAME_FEATURES)


class _ShapingTransform(Transform):
    needs_teams = True
    changes_play = False

    def __init__(self, *inner: Any, gamma: float, scale: float) -> None:
        super().__init__(*inner)
        self.require_own_observations("CountShaping")
        self._gamma = check_number("gamma", gamma, 0, 1)
        self._scale = check_number("scale", scale, 0, 1e6)

    def allocate(self, count: int) -> None:
        self._count = np.zeros(count)
        self._viewer, self._thrower = np.zeros((2, count), int)

    def note_teams(self, teams: Any, rows: Rows = ALL) -> None:
        self._viewer[rows] = teams

    def act(self, actions: Any, shape: tuple[int, ...] | None = None) -> Any:
        self._thrower = self._viewer.copy()
        return actions

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        self._count[rows] = observations[:, _COUNT]
        return observations

    def reward(
        self, rewards: np.ndarray, reached: np.ndarray, terminated: np.ndarray
    ) -> np.ndarray:
        count = np.where(terminated, 0.0, reached[:, _COUNT].astype(float))
        count[self._viewer != self._thrower] *= -1
        return rewards + self._scale * (self._gamma * count - self._count)

    def both_rewards(self, rewards: np.ndarray) -> np.ndarray:
        corals = rewards * (1 - 2 * self._thrower)
        return np.stack([corals, -corals], axis=1) + 0.0  # Adding 0 clears a negative zero.


class CountShaping(CurlingWrapper):
    """Adds `scale * (gamma * count after - count before)` to each reward.

    The count is the points that the learner lies, and 0 at the finish. With the learner's own
    `gamma`, the best policy does not change.
    In self-play it is the count of the team that threw, and the other team gets the opposite.
    """

    transform_class = _ShapingTransform

    def __init__(self, env: Any, gamma: float = 0.99, scale: float = 0.5) -> None:
        super().__init__(env, gamma=gamma, scale=scale)
