"""A user's algorithm and wrapper, which a stored run's config names."""

import gymnasium as gym
from stable_baselines3 import A2C


class MyA2C(A2C):
    """Counts its updates, in an attribute that its `.zip` keeps."""

    def train(self):
        self.updates = getattr(self, "updates", 0) + 1
        super().train()


class Doubled(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        box = env.observation_space
        self.observation_space = gym.spaces.Box(2 * box.low, 2 * box.high)

    def observation(self, observation):
        from helper import FACTOR  # A neighbour that is imported long after loading.

        return FACTOR * observation
