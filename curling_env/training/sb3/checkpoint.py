"""Saving a model in training, with its replay buffer and its wrappers' statistics."""

import contextlib
import hashlib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
import torch
from stable_baselines3.common import buffers
from stable_baselines3.common.save_util import load_from_zip_file, recursive_getattr
from stable_baselines3.common.vec_env import VecEnv

from curling_env.support.errors import InputError

_REPLAY = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")
_MOMENTS = ("mean", "var", "count")
_NO_SETTINGS = (torch.nn.Module, torch.optim.Optimizer, torch.Tensor, buffers.BaseBuffer, VecEnv)


def _flattened(owner: Any, *names: str) -> Iterator[tuple[str, Any]]:
    """Those attributes that something has. For named observations each is a mapping."""
    for name in names:
        value = vars(owner).get(name)
        if isinstance(value, Mapping):
            yield from ((f"{name}.{key}", part) for key, part in value.items())
        elif value is not None:
            yield name, value


def _running_statistics(env: Any) -> Iterator[Any]:
    """Those of every normalising wrapper, be it around the batch or around single games."""
    yield from (value for _, value in _flattened(env, "obs_rms", "ret_rms", "return_rms"))
    for inner in (*vars(env).get("envs", ()), *dict(_flattened(env, "venv", "env")).values()):
        yield from _running_statistics(inner)


def _mark_cut(buffer: Any) -> None:
    """End the newest games where they stand, or n-step returns would run on into fresh ones."""
    if not buffer.size():
        return
    newest = buffer.pos - 1
    if buffer.optimize_memory_usage:  # Their next observations are about to be overwritten.
        buffer.dones[newest] = True
    else:
        buffer.timeouts[newest] = np.logical_or(buffer.timeouts[newest], buffer.dones[newest] == 0)
        buffer.handle_timeout_termination = True  # Or the mark would outlive its row.


def attribute_digests(model: Any) -> dict[str, bytes]:
    """A digest of each attribute that may be a hyperparameter, to see which training changes."""
    digests = {}
    for name, value in vars(model).items():
        if not isinstance(value, _NO_SETTINGS):
            with contextlib.suppress(Exception):  # What cannot be pickled is not stored either.
                digests[name] = hashlib.sha256(cloudpickle.dumps(value)).digest()
    return digests


def _with_own_settings(stored: Any, own: dict[str, Any]) -> Any:
    """A stored state, which if it is an optimiser's gets the rates and decays of a fresh one."""
    return stored | {"param_groups": own["param_groups"]} if "param_groups" in own else stored


def save_model(model: Any, folder: Path) -> None:
    """Write `model.zip` as Stable-Baselines3 does, and beside it what that leaves out."""
    model.save(folder / "model.zip")
    if (normaliser := model.get_vec_normalize_env()) is not None:
        normaliser.save(folder / "vecnormalize.pkl")  # For playing the `.zip`.
    if statistics := list(_running_statistics(model.get_env())):
        moments = [getattr(running, name) for running in statistics for name in _MOMENTS]
        np.savez(folder / "statistics.npz", *moments)
    if (buffer := getattr(model, "replay_buffer", None)) is None:
        return
    if type(buffer).__module__ == buffers.__name__:
        filled = {name: rows[: buffer.size()] for name, rows in _flattened(buffer, *_REPLAY)}
        np.savez(folder / "replay.npz", position=buffer.pos, **filled)
    else:
        model.save_replay_buffer(folder / "replay.pkl")


def _restore_attributes(model: Any, stored: dict[str, Any], code_changed: bool) -> None:
    """Whatever else a class keeps, such as counters, or networks that it does not declare.

    Its own `load` would not do: that calls the constructor without the run's arguments.
    """
    for name, value in stored.items():
        current = getattr(model, name, None)
        aliases = isinstance(value, list) and any(torch.is_tensor(part) for part in value)
        if name.startswith("_last_") or aliases or isinstance(value, type):
            continue  # The games in progress, and lists of the policy's own tensors.
        if isinstance(current, torch.nn.Module | torch.optim.Optimizer):
            state, own = value.state_dict(), current.state_dict()
            current.load_state_dict(_with_own_settings(state, own) if code_changed else state)
        elif isinstance(current, torch.Tensor):
            current.data = value.data
        else:
            setattr(model, name, value)


def restore_model(
    model: Any, folder: Path, attributes: bool, renewed: Collection[str] | None = None
) -> None:
    """Put what `save_model` wrote into a fresh model, which goes on in fresh games.

    Only tensors and arrays are read, unless pickled `attributes` are asked for or the replay buffer
    is of the user's class.

    Args:
        renewed: if the user's code has changed, the attributes that keep the fresh model's values.
            Its optimisers then keep their settings too.
    """
    if not model.get_parameters():
        raise InputError(f"Cannot resume {type(model).__name__}: its weights are not torch's.")
    with (folder / "model.zip").open("rb") as stream:
        stored, parameters, variables = load_from_zip_file(stream, attributes, device=model.device)
    kept = {name: value for name, value in (stored or {}).items() if name not in (renewed or ())}
    _restore_attributes(model, kept, renewed is not None)
    if renewed is not None:
        own = model.get_parameters()
        parameters = {k: _with_own_settings(v, own.get(k, {})) for k, v in parameters.items()}
    model.set_parameters(parameters, device=model.device)
    for name, value in (variables or {}).items():
        if value is not None:
            recursive_getattr(model, name).data = value.data
    if statistics := list(_running_statistics(model.get_env())):
        with np.load(folder / "statistics.npz") as moments:
            places = [(running, name) for running in statistics for name in _MOMENTS]
            for (running, name), value in zip(places, moments.values(), strict=True):
                setattr(running, name, value[()])
    if (buffer := getattr(model, "replay_buffer", None)) is None:
        return
    if type(buffer).__module__ == buffers.__name__:
        with np.load(folder / "replay.npz") as filled:
            size = len(filled["dones"])
            for name, rows in _flattened(buffer, *_REPLAY):
                if name != "timeouts" or name in filled:  # The first release did not store them.
                    rows[:size] = filled[name]
            buffer.pos, buffer.full = int(filled["position"]), size == buffer.buffer_size
    else:
        model.load_replay_buffer(folder / "replay.pkl")
    _mark_cut(model.replay_buffer)
