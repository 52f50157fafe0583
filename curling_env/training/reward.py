"""A reward that mixes each end's points with the game's result."""

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from curling_env.training.sb3_settings import Reward


class MixedReward(VecEnvWrapper):
    """Wraps games whose reward is points, and which start level. Their sum gives the result."""

    def __init__(self, venv: VecEnv, reward: Reward) -> None:
        super().__init__(venv)
        self._reward = reward
        self._lead = np.zeros(venv.num_envs, np.float32)

    def reset(self) -> VecEnvObs:
        self._lead[:] = 0
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        observations, points, finished, infos = self.venv.step_wait()
        self._lead += points
        rewards = self._reward.points * points + self._reward.win * np.sign(self._lead) * finished
        self._lead[finished] = 0
        return observations, rewards, finished, infos
