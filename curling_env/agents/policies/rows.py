"""One game as every row of a batch, for vector wrappers to be stepped around."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode

from curling_env.agents.policies.batching import first_row, repeated, stack


class SameGame:
    """What a batch of ours tells of its games, where all its `num_envs` rows are `envs[0]`."""

    envs: list[Any]
    num_envs: int

    def __init__(self, env: gym.Env, num_envs: int, like: dict[str, Any]) -> None:
        """`like` has the spaces and other public attributes of the batch that this stands for."""
        vars(self).update(like)
        self.envs = [env] * num_envs
        self.num_envs = num_envs

    def __setstate__(self, state: dict[str, Any]) -> None:
        type(self).__init__(self, **state)

    @property
    def rules(self) -> Any:
        """The rules of every game here."""
        return self.envs[0].unwrapped.rules

    @property
    def states(self) -> tuple[Any, ...]:
        """Each row's current position."""
        return (self.envs[0].unwrapped.state,) * self.num_envs

    @property
    def games(self) -> Any:
        """A copy of the rows' current games."""
        return self.envs[0].unwrapped.games.take([0] * self.num_envs)

    def configure(self, **options: Any) -> None:
        """Do nothing, as whoever runs the match sets its games up."""


class VectorRows(SameGame, gym.vector.VectorEnv):
    """A Gymnasium vector environment that steps one environment with its first row's action."""

    autoreset_mode: AutoresetMode
    _finished = False

    @property
    def awaits_step(self) -> bool:
        """Whether the episode is over, and the next step will only start another."""
        return self._finished and self.autoreset_mode is AutoresetMode.NEXT_STEP

    @property
    def has_restarted(self) -> bool:
        """Whether the last step finished an episode and started another."""
        return self._finished and self.autoreset_mode is AutoresetMode.SAME_STEP

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """Start an episode."""
        seed = seed[0] if isinstance(seed, list) else seed
        self._finished = False
        observation, info = self.envs[0].reset(seed=seed)
        self.np_random = self.envs[0].np_random
        return self._observations(observation), self._infos(info)

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        """Step the environment, and reset it as the autoreset mode says."""
        env = self.envs[0]
        if self.awaits_step:
            observation, info = env.reset()
            reward = 0.0
            terminated = False
            truncated = False
        else:
            observation, reward, terminated, truncated, info = env.step(first_row(actions))
        self._finished = terminated or truncated
        if self.has_restarted:
            final = {"final_obs": observation, "final_info": info}
            observation, info = env.reset()
            info = info | final
        return (
            self._observations(observation),
            np.full(self.num_envs, reward, float),
            np.full(self.num_envs, terminated, bool),
            np.full(self.num_envs, truncated, bool),
            self._infos(info),
        )

    def _observations(self, observation: Any) -> Any:
        return as_rows(observation, self.single_observation_space, self.num_envs)

    def _infos(self, info: dict[str, Any]) -> dict[str, Any]:
        infos: dict[str, Any] = {}
        for key, value in info.items():
            if key == "final_obs":
                infos[key] = np.fromiter([value] * self.num_envs, object)
            elif isinstance(value, dict):
                infos[key] = self._infos(value)
            elif isinstance(value, np.ndarray | np.generic | int | float):
                infos[key] = np.array([value]).repeat(self.num_envs, axis=0)
            else:
                infos[key] = np.fromiter([value] * self.num_envs, object)
            infos[f"_{key}"] = np.ones(self.num_envs, bool)
        return infos

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of the environment once for all rows, or read an attribute."""
        member = self.envs[0].get_wrapper_attr(name)
        return (member(*args, **kwargs) if callable(member) else member,) * self.num_envs

    get_attr = call

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of the environment, to the first row's value if each has its own."""
        value = values[0] if isinstance(values, list | tuple) else values
        self.envs[0].set_wrapper_attr(name, value)

    def render(self) -> tuple[Any, ...]:
        """A frame or text for each row."""
        return self.call("render")


def as_rows(observation: Any, space: gym.Space, count: int) -> Any:
    """One observation as a batch of `count`, cast to its space's type as the libraries' are."""
    if isinstance(space, gym.spaces.Dict):
        return {key: as_rows(observation[key], part, count) for key, part in space.items()}
    if isinstance(space, gym.spaces.Tuple):
        return tuple(as_rows(*pair, count) for pair in zip(observation, space, strict=True))
    if space.shape is None:
        return repeated(stack([observation]), count)
    return np.full((count, *space.shape), observation, space.dtype)
