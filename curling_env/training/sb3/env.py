"""The games that PPO, SAC and TD3 train on."""

from typing import Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from curling_env.reporting.intervals import Tally
from curling_env.training.sb3.settings import SB3Config


class TrainingEnv(VecEnv):
    """The batched environment, with a reward that mixes each end's points and the game's result.

    `make_sb3_env` fills in a dict for each game at each step, which training would never read, so
    here they are all one empty dict. No game is cut short, so none needs its last observation.
    """

    def __init__(self, config: SB3Config) -> None:
        settings = config.env
        self._games = gym.make_vec(
            "TableCurling-v0",
            settings.count,
            autoreset_mode=gym.vector.AutoresetMode.SAME_STEP,
            threads=config.threads,
            rules=config.rules,
            hand=config.hand,
            **{key: value for key, value in settings if key not in ("count", "reward")},
            reward="points",
        )
        self._reward = settings.reward
        self._lead = np.zeros(settings.count)
        self._infos: list[dict[str, Any]] = [{}] * settings.count
        self._tally = Tally(0, 0, 0)
        spaces = self._games.single_observation_space, self._games.single_action_space
        super().__init__(settings.count, *spaces)

    def take_tally(self) -> Tally:
        """The results of the games that have finished since the last call."""
        tally, self._tally = self._tally, Tally(0, 0, 0)
        return tally

    def reset(self) -> np.ndarray:
        observations, _ = self._games.reset(seed=self._seeds[0])
        self._reset_seeds()
        self._lead[:] = 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, points, finished, _, _ = self._games.step(self._actions)
        self._lead += points
        rewards = self._reward.points * points + self._reward.win * np.sign(self._lead) * finished
        self._tally = Tally(*np.add(self._tally, Tally.of(self._lead[finished])).tolist())
        self._lead[finished] = 0
        return observations, rewards.astype(np.float32), finished, self._infos

    def close(self) -> None:
        self._games.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._games, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError("The games of a run are set by its config.")

    def env_method(self, method_name: str, *args: Any, **kwargs: Any) -> list[Any]:
        raise AttributeError("The rows of a batch have no methods.")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
