"""What an environment's wrappers do to observations and actions, apart from the environment."""

import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Protocol

import gymnasium as gym
import numpy as np

from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show

_REMEMBERING = ("DelayObservation", "TimeAwareObservation", "MaxAndSkipObservation", "StickyAction")
"""Gymnasium's wrappers whose effect depends on earlier steps, which a position does not hold."""


class View(Protocol):
    """One wrapper's part in one choice for k games."""

    def show(self, observations: Any) -> Any:
        """The k observations that come out of the wrapper."""

    def act(self, actions: Any) -> Any:
        """The k actions that it passes inwards."""


Layer = Callable[[int], View]
"""Makes a wrapper's view for a number of games."""


def rows_of(batch: Any) -> list[Any]:
    """Each row of an array, or of a dict of arrays."""
    if isinstance(batch, Mapping):
        return [dict(zip(batch, row, strict=True)) for row in zip(*batch.values(), strict=True)]
    return list(batch)


def stack(rows: list[Any]) -> Any:
    """The reverse of `rows_of`."""
    if isinstance(rows[0], Mapping):
        return {key: np.array([row[key] for row in rows]) for key in rows[0]}
    return np.array(rows)


class _Foreign:
    """The view of another library's wrapper."""

    def __init__(self, wrapper: Any, count: int) -> None:
        self._wrapper = wrapper
        if hasattr(wrapper, "update_running_mean"):
            self._wrapper = copy.copy(wrapper)
            self._wrapper.update_running_mean = False

    def show(self, observations: Any) -> Any:
        wrapper = self._wrapper
        if isinstance(wrapper, gym.ActionWrapper):
            return observations
        if isinstance(wrapper, gym.ObservationWrapper):
            return stack([wrapper.observation(row) for row in rows_of(observations)])
        return getattr(wrapper, _batch_method(wrapper) or "")(observations)

    def act(self, actions: Any) -> Any:
        if isinstance(self._wrapper, gym.ActionWrapper):
            return stack([self._wrapper.action(row) for row in rows_of(actions)])
        return actions


def _batch_method(wrapper: Any) -> str | None:
    if isinstance(wrapper, gym.wrappers.vector.NormalizeObservation):
        return "observations"
    names = ("normalize_obs", "transpose_observations")  # VecNormalize and VecTransposeImage.
    return next((name for name in names if hasattr(type(wrapper), name)), None)


def _layer(wrapper: Any, inner: Any) -> Layer | None:
    name = type(wrapper).__name__
    if "transform" in vars(wrapper) and hasattr(wrapper.transform, "for_play"):
        return wrapper.transform.for_play
    if name not in _REMEMBERING:
        single = isinstance(wrapper, gym.ObservationWrapper | gym.ActionWrapper)
        if single or _batch_method(wrapper):
            return partial(_Foreign, wrapper)
        changes = (gym.vector.VectorObservationWrapper, gym.vector.VectorActionWrapper)
        spaces = [(env.observation_space, env.action_space) for env in (wrapper, inner)]
        if spaces[0] == spaces[1] and not isinstance(wrapper, changes):
            return None
    raise InputError(
        f"The wrapper {name} cannot be applied to a lone position; leave it out of env= and do "
        "its work inside the policy."
    )


def layers_of(env: Any) -> tuple[list[Layer], Rules]:
    """An environment's wrappers from the inside out, and its rules."""
    layers: list[Layer] = []
    while True:
        own = getattr(env, "__dict__", {})
        if (inner := own.get("env", own.get("venv"))) is not None:
            layer = _layer(env, inner)
            layers[:0] = [layer] if layer else []
            env = inner
        elif own.get("envs"):  # SyncVectorEnv or DummyVecEnv.
            env = own["envs"][0]
        elif isinstance(rules := getattr(env, "rules", None), Rules):
            return layers, rules
        else:
            raise InputError(
                f"env= must be a curling environment in this process, not {show(env)}; for "
                "subprocesses, pass one environment wrapped like theirs."
            )
