"""One game as every row of a Stable-Baselines3 `VecEnv`. Importing this module loads torch."""

from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from curling_env.agents.policies.rows import SameGame, as_rows


class VecEnvRows(SameGame, DummyVecEnv):
    """A `VecEnv` that steps one environment with its first row's action."""

    def __init__(self, env: gym.Env, num_envs: int, like: dict[str, Any]) -> None:
        SameGame.__init__(self, env, num_envs, like)
        VecEnv.__init__(self, num_envs, self.observation_space, self.action_space)

    def reset(self) -> Any:
        """Start an episode."""
        observation, info = self.envs[0].reset(seed=self._seeds[0])
        self._reset_seeds()
        self.reset_infos = [info] * self.num_envs
        return as_rows(observation, self.observation_space, self.num_envs)

    def step_wait(self) -> Any:
        """Step the environment, and reset it at once if its episode is over."""
        count = self.num_envs
        observation, reward, terminated, truncated, info = self.envs[0].step(self.actions[0])
        done = terminated or truncated
        info["TimeLimit.truncated"] = truncated and not terminated
        if done:
            info["terminal_observation"] = observation
            observation, begun = self.envs[0].reset()
            self.reset_infos = [begun] * count
        return (
            as_rows(observation, self.observation_space, count),
            np.full(count, reward, np.float32),
            np.full(count, done, bool),
            [dict(info) for _ in range(count)],
        )

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method of the environment once, and give its answer for each row asked."""
        rows = list(self._get_indices(indices))
        if not rows:
            return []
        return super().env_method(method_name, *args, indices=0, **kwargs) * len(rows)
