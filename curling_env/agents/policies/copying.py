"""How environments and wrappers are pickled: the wrappers as they are, around a seat."""

import collections
import inspect
import io
import operator
import os
import pkgutil
import sys
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from curling_env.agents.policies.layers import (
    in_subprocesses,
    inner_of,
    is_game,
    is_vector,
    rows_in,
)
from curling_env.agents.policies.libraries import is_a, is_stock
from curling_env.agents.policies.rows import VectorRows
from curling_env.agents.policies.stamps import rules_note, stamped_rules
from curling_env.game.rules import Rules

ONLOOKERS = frozenset(
    {"HumanRendering", "PassiveEnvChecker", "RecordVideo", "RenderCollection", "VecVideoRecorder"}
)
"""Wrappers that change nothing, and would open a window, write videos or only take time."""

_SPACES = ("observation_space", "action_space", "single_observation_space", "single_action_space")
_PAST_EPISODES = ("episode_returns", "episode_lengths", "episode_times")


def reduce_environment(value: Any, keep_games: bool = False) -> Any:
    """A pickler's `reducer_override` for the parts of an environment, or else `NotImplemented`.

    Any library's wrapper then pickles, and a copy writes to no log of the original's.

    Args:
        keep_games: leave our environments able to play, instead of putting seats in their place.
    """
    if _is_open_log(value):
        return open, (os.devnull, "w" if isinstance(value, io.TextIOBase) else "wb")
    if is_a(value, "stable_baselines3:ResultsWriter"):
        return type(None), ()
    if is_a(value, "stable_baselines3:VecEnvWrapper") or is_a(value, "stable_baselines3:Monitor"):
        return reduce_wrapper(value)
    if in_subprocesses(value):
        return (type(None), ()) if value.closed and keep_games else reduce_batch(value)
    if keep_games:
        return NotImplemented
    if inspect.ismethod(value) and _is_replaced(value.__self__):
        return getattr, (value.__self__, value.__name__)
    if isinstance(value, Rules):
        return stamped_rules, (rules_note(value), "A stored policy")
    if isinstance(value, EnvSpec):  # It holds the options, and so the opponents.
        return type(None), ()
    if is_transform(value):
        # cloudpickle would store the code of a class method that was named directly.
        make = operator.methodcaller(
            "make_transform", value.rules, value.inner_spaces, value.settings
        )
        return make, (value.made_by,)
    if is_vector(value) and (is_game(value) or rows_in(value)):
        return reduce_batch(value)
    if isinstance(value, gym.Env) and is_game(value):
        return value.new_seat().__reduce__()  # type: ignore[attr-defined]
    if isinstance(value, gym.Wrapper | gym.vector.VectorWrapper):
        return reduce_wrapper(value)
    if is_vector(value) and inner_of(value) is not None:
        return reduce_wrapper(value)
    return NotImplemented


def is_transform(value: Any) -> bool:
    """Whether this is what one of our wrappers does, whatever the wrapper's form."""
    return is_a(value, "curling_env:Transform")


def is_onlooker(wrapper: Any) -> bool:
    """Whether a wrapper is left out of copies."""
    return is_stock(type(wrapper)) and type(wrapper).__name__ in ONLOOKERS


def reduce_wrapper(wrapper: Any) -> Any:
    """A wrapper by its attributes, as the libraries' own ways lose statistics or the inside."""
    if is_onlooker(wrapper):
        return operator.itemgetter(0), ([inner_of(wrapper)],)
    get_state = type(wrapper).__getstate__
    if get_state is not object.__getstate__ and not is_stock(get_state):
        return NotImplemented
    attributes = dict(vars(wrapper))
    if not is_stock(type(wrapper)):
        attributes |= _parts_of_arrays(attributes)
    if "class_attributes" in attributes:  # Only its keys are used, to find who has an attribute.
        attributes["class_attributes"] = dict.fromkeys(attributes["class_attributes"])
    if is_a(wrapper, "stable_baselines3:Monitor"):
        attributes |= {name: [] for name in _PAST_EPISODES} | {"needs_reset": True}
    return object.__new__, (type(wrapper),), attributes, None, None, set_attributes


def reduce_batch(batch: Any, num_envs: int | None = None, row: Any = None) -> Any:
    """A batch as one `row`, by default its first, shown as `num_envs` rows or as many as now."""
    like = {name: getattr(batch, name) for name in _SPACES if hasattr(batch, name)}
    if isinstance(batch, gym.vector.VectorEnv):
        form = VectorRows
        like["metadata"] = dict(batch.metadata)
        like["autoreset_mode"] = batch.unwrapped.autoreset_mode  # type: ignore[attr-defined]
        like["render_mode"] = batch.render_mode
    else:
        form = pkgutil.resolve_name("curling_env.agents.policies.sb3_rows:VecEnvRows")
    if row is None:
        row = batch.new_seat() if is_game(batch) else rows_in(batch)[0]
    state = {"env": row, "num_envs": num_envs or batch.num_envs, "like": like}
    return object.__new__, (form,), state


def set_attributes(target: Any, attributes: dict[str, Any]) -> None:
    """Fill in a blank object without running any code of its class."""
    vars(target).update(attributes)


def _is_replaced(value: Any) -> bool:
    """Whether something of another class stands in this one's place in a copy."""
    return is_game(value) or is_onlooker(value) or bool(rows_in(value))


class _PartOfArray:
    """Pickles as a view of an array, which numpy would make an array apart."""

    def __init__(self, part: np.ndarray, whole: np.ndarray) -> None:
        offset = part.ctypes.data - whole.ctypes.data
        self._arguments = part.shape, part.dtype, whole, offset, part.strides

    def __reduce__(self) -> Any:
        return np.ndarray, self._arguments


def _parts_of_arrays(attributes: dict[str, Any]) -> dict[str, _PartOfArray]:
    """What to pickle for attributes that are views of one array, so that they remain so."""
    arrays = {name: value for name, value in attributes.items() if type(value) is np.ndarray}
    wholes = {
        name: array.base if isinstance(array.base, np.ndarray) else array
        for name, array in arrays.items()
    }
    users = collections.Counter(map(id, wholes.values()))
    return {
        name: _PartOfArray(arrays[name], whole)
        for name, whole in wholes.items()
        if users[id(whole)] > 1 and whole.flags.c_contiguous and not whole.dtype.hasobject
    }


def _is_open_log(value: Any) -> bool:
    is_file = isinstance(value, io.TextIOWrapper | io.BufferedWriter)
    if not is_file or value is sys.stdout or value is sys.stderr:
        return False
    return value.closed or value.writable()
