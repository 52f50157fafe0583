"""Resuming what a user's class keeps beside its policy: counters, networks, optimisers and so on.

A `.zip` pickles each attribute apart, so a stored optimiser holds copies of the weights, and
stepping it would train nothing. The stored state therefore goes into the fresh model's own objects.
The class's `load` would not do, as that calls the constructor without the run's arguments.
"""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import cloudpickle
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.buffers import BaseBuffer
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor
from torch.nn import Module
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

_STATEFUL = (Module, Optimizer, LRScheduler, Tensor)
RESTORED_APART = (BaseAlgorithm, BaseBuffer, Logger, VecEnv)


def attribute_digests(model: Any) -> dict[str, bytes]:
    """A digest of each attribute that may be a hyperparameter, to see which training changes."""
    digests = {}
    for name, value in vars(model).items():
        if not isinstance(value, _STATEFUL + RESTORED_APART):
            with contextlib.suppress(Exception):  # What cannot be pickled is not stored either.
                digests[name] = hashlib.sha256(cloudpickle.dumps(value)).digest()
    return digests


def with_own_settings(stored: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A stored `state_dict` with the rates and decays of a fresh one, if it has any.

    A rate that a scheduler has lowered is lowered by as much.
    """
    if "base_lrs" in own:
        return {**stored, "base_lrs": own["base_lrs"]}
    if "param_groups" not in own:
        return stored
    groups = [dict(group) for group in own["param_groups"]]
    for group, old in zip(groups, stored["param_groups"], strict=False):
        if old.get("initial_lr") and "initial_lr" in group:
            group["lr"] = group["initial_lr"] * old["lr"] / old["initial_lr"]
    return {**stored, "param_groups": groups}


def _is_code(value: Any) -> bool:
    return inspect.isroutine(value) or isinstance(value, type | functools.partial)


def _parts(value: Any) -> Mapping[Any, Any]:
    """What a container holds by key or index, or an object by name. A network's are its own."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if isinstance(value, Module):
        public = {name: part for name, part in vars(value).items() if not name.startswith("_")}
        return {**public, **dict(value.named_children())}
    if isinstance(value, _STATEFUL + RESTORED_APART) or _is_code(value) or inspect.ismodule(value):
        return {}
    return getattr(value, "__dict__", {})


def _everything_in(value: Any, seen: set[int]) -> Iterator[Any]:
    """A value and its parts at any depth, each once."""
    if id(value) not in seen:
        seen.add(id(value))
        yield value
        for part in _parts(value).values():
            yield from _everything_in(part, seen)


def _may_refer_to_the_model(value: Any) -> bool:
    parts = _everything_in(value, set())
    return any(isinstance(part, _STATEFUL + RESTORED_APART) or _is_code(part) for part in parts)


class _Restorer:
    """Puts stored values into the fresh ones. With `code_changed`, optimisers keep their rates."""

    def __init__(self, code_changed: bool) -> None:
        self._code_changed = code_changed
        self._done: set[int] = set()

    def restored(self, fresh: Any, stored: Any) -> Any:
        """The fresh value with the stored one's state, or the stored one if it stands alone."""
        if isinstance(fresh, RESTORED_APART) or (_is_code(fresh) and _is_code(stored)):
            return fresh
        if isinstance(fresh, Tensor) and isinstance(stored, Tensor):
            if (fresh.shape, fresh.dtype) == (stored.shape, stored.dtype):
                fresh.data.copy_(stored)  # It may share its memory with a network.
            else:
                fresh.data = stored.data
            return fresh
        # A class from the user's file is stored by value, so only its name is the same.
        same_kind = type(fresh).__name__ == type(stored).__name__
        if not (same_kind and _may_refer_to_the_model(fresh)):
            return stored
        if isinstance(fresh, list | tuple):
            return self._restored_sequence(fresh, stored)
        if id(fresh) not in self._done:
            self._done.add(id(fresh))
            if isinstance(fresh, Module | Optimizer | LRScheduler):
                self._load_state(fresh, stored.state_dict())
            self.restore_parts(fresh, _parts(stored))
        return fresh

    def _restored_sequence(self, fresh: Any, stored: Any) -> Any:
        if len(fresh) != len(stored):
            return stored
        parts = [self.restored(*pair) for pair in zip(fresh, stored, strict=True)]
        return fresh._make(parts) if hasattr(fresh, "_make") else type(fresh)(parts)

    def _load_state(self, fresh: Any, state: dict[str, Any]) -> None:
        if self._code_changed:
            state = with_own_settings(state, fresh.state_dict())
        fresh.load_state_dict(state)

    def restore_parts(self, owner: Any, stored: Mapping[Any, Any]) -> None:
        """Restore some items of a mapping, or some attributes of an object."""
        for key, part in stored.items():
            if isinstance(owner, MutableMapping):
                owner[key] = self.restored(owner.get(key), part)
            else:
                object.__setattr__(owner, key, self.restored(getattr(owner, key, None), part))


def restore_attributes(model: Any, stored: Mapping[str, Any], code_changed: bool) -> None:
    """Give a fresh model the attributes of a stored one, but for its games in progress."""
    kept = {name: value for name, value in stored.items() if not name.startswith("_last_")}
    _Restorer(code_changed).restore_parts(model, kept)


def _weights_of(optimiser: Optimizer) -> list[Tensor]:
    return [weights for group in optimiser.param_groups for weights in group["params"]]


def _tie_to_equal_weights(optimiser: Optimizer, live: list[Tensor]) -> None:
    """Swap each of an optimiser's weights that is only a copy for the live one of equal value."""
    unused = {id(weights): weights for weights in live}
    for group in optimiser.param_groups:
        for index, own in enumerate(group["params"]):
            if id(own) in unused:
                continue
            twin = next((weights for weights in unused.values() if torch.equal(weights, own)), None)
            if twin is not None:
                group["params"][index] = unused.pop(id(twin))
                optimiser.state[twin] = optimiser.state.pop(own, {})


def tie_optimisers(model: Any) -> None:
    """Tie to a restored model the optimisers and schedulers that it made while it trained.

    A fresh model has none of those to take their state. They came back with copies of the weights
    that `ties.pkl` does not name, such as those of a network that was made in training too.
    """
    parts = list(_everything_in([model.policy, vars(model)], set()))
    live: list[Tensor] = []
    for part in parts:
        if isinstance(part, Module):
            live += part.parameters()
        elif isinstance(part, Tensor):
            live.append(part)
    optimisers = [part for part in parts if isinstance(part, Optimizer)]
    for optimiser in optimisers:
        _tie_to_equal_weights(optimiser, live)
    for scheduler in [part for part in parts if isinstance(part, LRScheduler)]:
        if scheduler.optimizer not in optimisers:
            _tie_to_equal_weights(scheduler.optimizer, live)
            own = list(map(id, _weights_of(scheduler.optimizer)))
            same = (each for each in optimisers if list(map(id, _weights_of(each))) == own)
            scheduler.optimizer = next(same, scheduler.optimizer)
