"""Tasks' results on disk, named by all that they depend on. They hold no pickle."""

import dataclasses
import hashlib
import inspect
import json
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from curling_env.agents.names.players import Player
from curling_env.support.files import atomic
from curling_env.support.fingerprint import code_fingerprint
from curling_env.support.settings import Settings
from curling_env.training.settings import TrainConfig
from curling_env.training.sources import config_identity

_ARRAY = "__array__"


def _identity(value: Any) -> Any:
    """What JSON cannot hold, in a form that is equal whenever the values are."""
    if isinstance(value, Player):
        return value.fingerprint
    if isinstance(value, TrainConfig):
        return config_identity(value)
    if isinstance(value, Settings):
        return value.model_dump(mode="json")
    if isinstance(value, np.ndarray):
        # Field by field, as the padding of a record is not always copied.
        fields = [value[name] for name in value.dtype.names] if value.dtype.names else [value]
        data = b"".join(field.tobytes() for field in fields)
        return [str(value.dtype), value.shape, hashlib.sha256(data).hexdigest()]
    if isinstance(value, np.generic):
        return value.item()
    if inspect.isfunction(value):
        return [value.__module__, value.__qualname__]
    if isinstance(value, range | PurePath):
        return str(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"A task cannot hold a {type(value).__name__}, which has no lasting identity.")


def task_key(task: Any) -> str:
    """A name for some work, which changes with the task, its agents' files and all of our code."""
    named = json.dumps([code_fingerprint(), task], default=_identity)
    return hashlib.sha256(named.encode()).hexdigest()[:24]


def save_result(path: Path, result: Any) -> None:
    """Write numbers, text and arrays, in any nesting of dicts and lists."""
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.hasobject:
            raise TypeError(f"A task's result cannot hold a {type(value).__name__}.")
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {_ARRAY: name}

    outline = np.frombuffer(json.dumps(result, default=set_aside).encode(), np.uint8)
    with atomic(path) as partial, partial.open("wb") as stream:
        np.savez_compressed(stream, outline=outline, **arrays)


def load_result(path: Path) -> Any:
    """Read a result back, with lists for tuples. A missing or damaged one is a `LookupError`."""
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:

            def put_back(mapping: Mapping[str, Any]) -> Any:
                return stored[mapping[_ARRAY]] if _ARRAY in mapping else mapping

            return json.loads(stored["outline"].tobytes(), object_hook=put_back)
    except Exception as error:  # zipfile, zlib and numpy raise a dozen kinds between them.
        raise LookupError(path) from error
