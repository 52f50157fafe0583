"""The games that Stable-Baselines3's algorithms train on."""

from typing import Any

import numpy as np

from curling_env.envs.registration import make_sb3_env
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import Rows, Transform
from curling_env.training.sb3.settings import SB3Config


class _MixedRewardTransform(Transform):
    def __init__(self, *inner: Any, points: float, win: float) -> None:
        super().__init__(*inner)
        self._points, self._win = points, win

    def allocate(self, count: int) -> None:
        self._lead = np.zeros(count)

    def begin(self, rows: Rows) -> None:
        self._lead[rows] = 0

    def reward(self, rewards: np.ndarray, reached: Any, terminated: np.ndarray) -> np.ndarray:
        self._lead += rewards
        return self._points * rewards.astype(float) + self._win * np.sign(self._lead) * terminated


class MixedReward(CurlingWrapper):
    """Turns the `points` reward into a mix of each end's points and the game's result."""

    transform_class = _MixedRewardTransform

    def __init__(self, env: Any, points: float, win: float) -> None:
        super().__init__(env, points=points, win=win)


def make_env(config: SB3Config) -> Any:
    """A run's `VecEnv`."""
    options = dict(config.env, rules=config.rules, hand=config.hand, reward="points")
    env = make_sb3_env(options.pop("count"), threads=config.threads, **options)
    return MixedReward(env, **dict(config.env.reward))
