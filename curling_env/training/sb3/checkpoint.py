"""Saving a model in training, with its replay buffer and its wrappers' statistics."""

import zipfile
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common import buffers
from stable_baselines3.common.save_util import load_from_zip_file, recursive_getattr

from curling_env.migrations.renames import moved_attributes
from curling_env.migrations.runs import upgrade_replay
from curling_env.support.errors import InputError
from curling_env.training.sb3.attributes import (
    restore_attributes,
    tie_optimisers,
    with_own_settings,
)
from curling_env.training.sb3.ties import load_ties

_REPLAY = ("observations", "next_observations", "actions", "rewards", "dones", "timeouts")
_MOMENTS = ("mean", "var", "count")


def _flattened(owner: Any, *names: str) -> Iterator[tuple[str, Any]]:
    """Whichever of some attributes an object has. A mapping is given part by part."""
    for name in names:
        value = vars(owner).get(name)
        if isinstance(value, Mapping):
            yield from ((f"{name}.{key}", part) for key, part in value.items())
        elif value is not None:
            yield name, value


def _running_statistics(env: Any) -> Iterator[Any]:
    """The running statistics of every normalising wrapper, around the batch or its games."""
    yield from (value for _, value in _flattened(env, "obs_rms", "ret_rms", "return_rms"))
    for game in vars(env).get("envs", ()):
        yield from _running_statistics(game)
    for _, inner in _flattened(env, "venv", "env"):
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


def _is_stock(buffer: Any) -> bool:
    """Whether a replay buffer is one of Stable-Baselines3's, whose arrays are known."""
    return type(buffer).__module__ == buffers.__name__


def save_model(model: Any, folder: Path) -> None:
    """Write `model.zip` as Stable-Baselines3 does, and beside it what that leaves out."""
    model.save(folder / "model.zip")
    normaliser = model.get_vec_normalize_env()
    if normaliser is not None:
        normaliser.save(folder / "vecnormalize.pkl")  # For playing the `.zip`.
    statistics = list(_running_statistics(model.get_env()))
    if statistics:
        moments = [getattr(running, name) for running in statistics for name in _MOMENTS]
        np.savez(folder / "statistics.npz", *moments)
    buffer: Any = getattr(model, "replay_buffer", None)
    if _is_stock(buffer):
        filled = {name: rows[: buffer.size()] for name, rows in _flattened(buffer, *_REPLAY)}
        np.savez(folder / "replay.npz", position=buffer.pos, **filled)
    elif buffer is not None:
        model.save_replay_buffer(folder / "replay.pkl")


def _restore_statistics(env: Any, folder: Path) -> None:
    places = [(running, name) for running in _running_statistics(env) for name in _MOMENTS]
    if places:
        with np.load(folder / "statistics.npz") as moments:
            for (running, name), value in zip(places, moments.values(), strict=True):
                setattr(running, name, value[()])


def _restore_replay(model: Any, folder: Path) -> None:
    buffer = model.replay_buffer
    if _is_stock(buffer):
        with np.load(folder / "replay.npz") as stored:
            filled = upgrade_replay(stored)
        size = len(filled["dones"])
        for name, rows in _flattened(buffer, *_REPLAY):
            rows[:size] = filled[name]
        buffer.pos = int(filled["position"])
        buffer.full = size == buffer.buffer_size
    else:
        model.load_replay_buffer(folder / "replay.pkl")
    _mark_cut(model.replay_buffer)


def _read_zip(file: Path, attributes: bool, device: Any) -> tuple[Any, Any, Any]:
    """A model's pickled attributes if they are asked for, its `state_dict`s and its tensors."""
    with zipfile.ZipFile(file) as archive:
        moved = moved_attributes(archive.read("data")) if attributes else None
    with file.open("rb") as stream:
        return load_from_zip_file(stream, attributes, moved, device)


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
    stored, states, tensors = _read_zip(folder / "model.zip", attributes, model.device)
    code_changed = renewed is not None
    if code_changed:
        own = model.get_parameters()
        states = {name: with_own_settings(states[name], own.get(name, {})) for name in states}
    if attributes:
        tied = load_ties(model, stored.keys(), folder)
        # These go last: a network is restored once, and in them it has the fresh weights.
        stored = {name: value for name, value in stored.items() if name not in tied} | tied
        kept = {name: value for name, value in stored.items() if name not in (renewed or ())}
        restore_attributes(model, kept, code_changed)
    model.set_parameters(states, device=model.device)
    for name, tensor in (tensors or {}).items():
        if tensor is not None:
            recursive_getattr(model, name).data = tensor.data
    if attributes:
        tie_optimisers(model)
    _restore_statistics(model.get_env(), folder)
    if getattr(model, "replay_buffer", None) is not None:
        _restore_replay(model, folder)
