"""Pickling agents for workers and files, without the training that they may refer to.

A policy often holds its model, and so the model's environments, buffers and open log files.
"""

import contextlib
import functools
import importlib.metadata
import inspect
import io
import pickle
import re
import sys
from typing import Any

import cloudpickle
import gymnasium as gym

from curling_env.agents.files.neighbours import is_installed
from curling_env.agents.policies.stand_in import StandIn, inner_of, set_attributes
from curling_env.agents.policies.wrapper_kinds import WrapperKind, is_a, kind_of
from curling_env.agents.policies.wrapper_views import is_harmless

_ONLY_FOR_TRAINING = ("stable_baselines3:BaseBuffer", "torch:Optimizer")


class PicklesAlone:
    """Whoever pickles such an object gets it without environments or the means of training."""

    def __reduce__(self) -> Any:
        return pickle.loads, (_dump(_PolicyPickler, self),)


class _AgentPickler(cloudpickle.Pickler):
    """Also pickles what Stable-Baselines3 cannot: a model's logger and its `VecEnv`."""

    def reducer_override(self, value: Any) -> Any:
        if is_a(value, "stable_baselines3:Logger"):
            return type(None), ()
        if not is_a(value, "stable_baselines3:VecEnv"):
            return super().reducer_override(value)
        if _is_replaceable(value):
            return _stand_in(value)
        # Only the names of these are used, to find which wrapper has an attribute.
        state = vars(value) | {"class_attributes": dict.fromkeys(dir(type(value)))}
        return object.__new__, (type(value),), state, None, None, set_attributes


class _PolicyPickler(_AgentPickler):
    """Leaves out whatever a function from observations to actions has no use for."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, PicklesAlone):
            return object.__new__, (type(value),), vars(value)
        if any(is_a(value, name) for name in _ONLY_FOR_TRAINING):
            return type(None), ()
        if isinstance(value, gym.Env | gym.vector.VectorEnv) and _is_replaceable(value):
            return _stand_in(value)
        reduced = super().reducer_override(value)
        if inspect.isclass(value) and reduced is not NotImplemented:
            # With its id, cloudpickle would load a class over the original or an earlier copy.
            arguments = tuple(None if _is_class_id(each) else each for each in reduced[1])
            return reduced[0], arguments, *reduced[2:]
        return reduced


class _FilePickler(_PolicyPickler):
    """Also stores the code of the user's own modules, which the reader may not have."""

    def dump(self, value: Any) -> None:
        with contextlib.ExitStack() as self._undo:
            super().dump(value)

    def reducer_override(self, value: Any) -> Any:
        if inspect.isclass(value) or inspect.isfunction(value) or inspect.ismodule(value):
            name = value.__name__ if inspect.ismodule(value) else str(value.__module__)
            top = name.partition(".")[0]
            if _is_users(top) and top not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(sys.modules[top])
                self._undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[top])
        return super().reducer_override(value)


def _is_users(top: str) -> bool:
    return top in sys.modules and top != "__main__" and not _is_from_a_package(top)


@functools.cache
def _is_from_a_package(top: str) -> bool:
    compiled = not str(getattr(sys.modules[top], "__file__", None) or ".py").endswith(".py")
    return compiled or is_installed(top) or any(importlib.metadata.distributions(name=top))


def _is_class_id(argument: Any) -> bool:
    return isinstance(argument, str) and bool(re.fullmatch("[0-9a-f]{32}", argument))


def _is_replaceable(env: Any) -> bool:
    """True of any game itself, and of the wrappers that a layer does not call."""
    if isinstance(env, StandIn):
        return False
    if inner_of(env) is None or is_harmless(env):
        return True
    return type(env).__module__.startswith("curling_env.") or kind_of(env) == WrapperKind.CURLING


def _stand_in(env: Any) -> Any:
    inner = inner_of(env)
    stand_in = StandIn.of(env, **({} if inner is None else {"env": inner}))
    return object.__new__, (StandIn,), stand_in.__getstate__()


def _dump(pickler: type[cloudpickle.Pickler], value: Any) -> bytes:
    with io.BytesIO() as stream:
        pickler(stream, protocol=5).dump(value)
        return stream.getvalue()


def pickle_agent(agent: Any) -> bytes:
    """Any agent, for a worker. It keeps its Gymnasium environments, which it may play in."""
    return _dump(_AgentPickler, agent)


def pickle_for_file(value: Any) -> bytes:
    """A policy and its wrappers, for a process that has none of the user's modules."""
    return _dump(_FilePickler, value)
