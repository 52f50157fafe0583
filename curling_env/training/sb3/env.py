"""The games that Stable-Baselines3's algorithms train on."""

from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from stable_baselines3.common import vec_env

from curling_env import wrappers
from curling_env.envs.registration import make_sb3_env
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import Rows, Transform
from curling_env.support.errors import InputError, show, suggest
from curling_env.training.references import (
    build,
    checked_arguments,
    load_reference,
    reported_as,
    split_reference,
)
from curling_env.training.sb3.env_settings import GAME_OPTIONS, find_spec
from curling_env.training.sb3.settings import SB3Config


class _MixedRewardTransform(Transform):
    changes_play = False

    def __init__(self, *inner: Any, points: float, win: float) -> None:
        super().__init__(*inner)
        self._points = points
        self._win = win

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


def _find_wrapper(name: str) -> Any:
    if split_reference(name):
        return load_reference(name)
    homes = {key: home for home in (gym.wrappers, vec_env, wrappers) for key in home.__all__}
    if name not in homes:
        raise InputError(f"Unknown wrapper {show(name)}; {suggest(name, homes)}")
    return getattr(homes[name], name)


class _WrapperEntry(NamedTuple):
    """One entry of `env.wrappers`."""

    name: str
    maker: Any
    settings: dict[str, Any]

    def is_a(self, *classes: type) -> bool:
        return isinstance(self.maker, type) and issubclass(self.maker, classes)

    @property
    def needs_gamma(self) -> bool:
        """Whether it shapes rewards, and the config has left its discount open."""
        return self.maker is wrappers.CountShaping and "gamma" not in self.settings

    def around(self, env: Any) -> Any:
        settings = checked_arguments(self.name, self.maker, self.settings)
        with reported_as(f"The wrapper {self.name} failed to start"):
            return self.maker(env, **settings)


def _wrapped(env: Any, stack: list[_WrapperEntry]) -> Any:
    for wrapper in stack:
        env = wrapper.around(env)
    return env


def _named_wrappers(config: SB3Config) -> list[_WrapperEntry]:
    """The entries of `env.wrappers`, innermost first."""
    return [
        _WrapperEntry(name, _find_wrapper(name), settings)
        for entry in config.env.wrappers
        for name, settings in entry.items()
    ]


def needs_gamma(config: SB3Config) -> bool:
    """Whether any of a run's wrappers takes the learner's discount."""
    return any(wrapper.needs_gamma for wrapper in _named_wrappers(config))


def _split(stack: list[_WrapperEntry]) -> tuple[list[_WrapperEntry], list[_WrapperEntry]]:
    """The wrappers that must go around each game, and those that can go around the batch."""
    cut = 0
    for position, wrapper in enumerate(stack, 1):
        if not wrapper.is_a(CurlingWrapper, vec_env.VecEnvWrapper):
            cut = position
    for wrapper in stack[:cut]:
        if wrapper.is_a(gym.vector.VectorWrapper):
            raise InputError(
                f"{wrapper.name} wraps Gymnasium's vector environments, which Stable-Baselines3 "
                "cannot use; give a wrapper of one environment, or of a VecEnv."
            )
        if wrapper.is_a(vec_env.VecEnvWrapper):
            raise InputError(
                f"{wrapper.name} wraps the whole batch, so in env.wrappers it must come after "
                f"{stack[cut - 1].name}, which wraps one game."
            )
    return stack[:cut], stack[cut:]


def make_env(config: SB3Config, gamma: float = 1.0) -> Any:
    """A run's `VecEnv`. It is the native batch unless something in it needs single games.

    Args:
        gamma: the learner's discount, for shaping rewards.
    """
    env = config.env
    stack = [_WrapperEntry("MixedReward", MixedReward, dict(env.reward))]
    for wrapper in _named_wrappers(config):
        if wrapper.needs_gamma:
            stack.append(wrapper._replace(settings={**wrapper.settings, "gamma": gamma}))
        else:
            stack.append(wrapper)
    around_each_game, around_the_batch = _split(stack)
    options = {key: getattr(env, key) for key in GAME_OPTIONS} | build(env.options)
    options |= {"rules": config.rules, "hand": config.hand, "reward": "points"}
    options["opening"] = next(iter(env.opening_chances()))
    spec = find_spec(env.id)
    if any({**spec.kwargs, **options}.get(key) for key in ("task", "self_play")):
        raise InputError(
            "A run trains one team on whole games, so its environment can have no task and no "
            "self-play; for those, write the loop and use curling_env.Recorder."
        )

    def one_game() -> gym.Env:
        with reported_as(f"The environment {env.id} failed to start"):
            game = gym.make(spec, **options)
        return _wrapped(game, around_each_game)

    native = str(spec.vector_entry_point).startswith("curling_env.")
    if around_each_game or not native or spec.additional_wrappers or spec.max_episode_steps:
        batch: Any = vec_env.DummyVecEnv([one_game] * env.count)
    else:
        batch = make_sb3_env(env.count, spec.id, threads=config.threads, **options)
    return _wrapped(batch, around_the_batch)


def configure(env: vec_env.VecEnv, **options: Any) -> None:
    """Change the options of the games that begin from now on, under any wrappers."""
    base: Any = env.unwrapped
    if isinstance(base, vec_env.DummyVecEnv):
        for game in base.envs:
            game.unwrapped.configure(**options)  # type: ignore[attr-defined]
    else:
        base.configure(**options)
