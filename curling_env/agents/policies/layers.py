"""The layers of a wrapped environment, in any library's form."""

import pickle
import weakref
from typing import Any

import gymnasium as gym

from curling_env.agents.policies.libraries import is_a
from curling_env.support.errors import InputError, show

_fetched: weakref.WeakKeyDictionary[Any, list[Any]] = weakref.WeakKeyDictionary()
"""For each batch in subprocesses, copies of its rows as they were when last fetched."""


def is_vector(env: Any) -> bool:
    """Whether this is a batch or a wrapper of one, of Gymnasium or Stable-Baselines3."""
    return isinstance(env, gym.vector.VectorEnv) or is_a(env, "stable_baselines3:VecEnv")


def is_game(env: Any) -> bool:
    """Whether this is one of our environments itself, in any form, or a seat in its place."""
    return hasattr(type(env), "new_seat")


def in_subprocesses(env: Any) -> bool:
    """Whether this is a batch whose rows are in other processes."""
    is_async = isinstance(env, gym.vector.AsyncVectorEnv)
    return is_async or is_a(env, "stable_baselines3:SubprocVecEnv")


def inner_of(env: Any) -> Any:
    """What a wrapper of any library wraps, or None if this is no wrapper."""
    own = getattr(env, "__dict__", {})
    return None if is_game(env) else own.get("venv", own.get("env"))


def rows_in(env: Any) -> list[Any]:
    """The single environments of a batch that is made of such, and otherwise none."""
    if in_subprocesses(env):
        return _fetched.get(env) or fetch_rows(env)
    return vars(env).get("envs", []) if is_vector(env) else []


def fetch_rows(env: Any) -> list[Any]:
    """Copies of the wrapped environments that a batch has in subprocesses."""
    name = "pickled_with_wrappers"
    if env.closed and env in _fetched:
        return _fetched[env]
    if env.closed:
        raise InputError(
            "The batch is closed, so the wrappers in its subprocesses are gone; score or save the "
            "policy before closing it, or pass as env= one environment wrapped in the same way."
        )
    is_async = isinstance(env, gym.vector.AsyncVectorEnv)
    if not (all(env.call("has_wrapper_attr", name)) if is_async else env.has_attr(name)):
        raise InputError(f"The policy's env must be a curling environment, not {show(env)}.")
    answers = env.get_attr(name)
    if isinstance(answers[0], str):
        raise InputError(f"The wrappers in a subprocess cannot be copied ({answers[0]}).")
    _fetched[env] = [pickle.loads(answer).env for answer in answers]
    return _fetched[env]


def layers_of(env: Any) -> list[Any]:
    """An environment and all that is inside it, from the outside in, through a first row."""
    layers = []
    while env is not None:
        layers.append(env)
        rows = [] if inner_of(env) is not None else rows_in(env)
        env = rows[0] if rows else inner_of(env)
    return layers


def spaces_of(env: Any) -> tuple[gym.Space, gym.Space]:
    """One game's observation space and action space, in any form of environment."""
    if isinstance(env, gym.vector.VectorEnv):
        return env.single_observation_space, env.single_action_space
    return env.observation_space, env.action_space
