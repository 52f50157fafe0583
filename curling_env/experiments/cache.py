"""Tasks' results on disk, named by all that they depend on. They hold no pickle."""

import dataclasses
import functools
import hashlib
import inspect
import json
from collections.abc import Callable, Mapping
from importlib import resources
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from curling_env import __version__
from curling_env.agents.loading.agent_files import AgentFile
from curling_env.agents.loading.players import Player
from curling_env.agents.loading.registry import SHIPPED
from curling_env.support.files import atomic
from curling_env.support.settings import Settings

_ARRAY = "__array__"


@functools.cache
def _shipped_digest(name: str) -> str | None:
    if name not in SHIPPED:
        return None
    file = resources.files("curling_env.agents") / "shipped" / f"{name}.npz"
    return hashlib.sha256(file.read_bytes()).hexdigest()


def agent_digest(player: Player) -> str | None:
    """The SHA-256 of the file that a player comes from, shipped or not, if there is one."""
    return _shipped_digest(player.source) if isinstance(player.source, str) else player.sha256


def _identity(value: Any) -> Any:
    """What JSON cannot hold, in a form that is equal whenever the values are."""
    if isinstance(value, Player) and isinstance(value.source, str | AgentFile):
        source = value.source if isinstance(value.source, str) else value.source.member
        return [source, agent_digest(value), value.hand, value.arguments]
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
    if dataclasses.is_dataclass(value) and not isinstance(value, Player):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"A task cannot hold a {type(value).__name__}, which has no lasting identity.")


def task_key(function: Callable[[Any], Any], task: Any) -> str:
    """A file name for the result of `function(task)`."""
    named = [__version__, function, task]
    return hashlib.sha256(json.dumps(named, default=_identity).encode()).hexdigest()[:24]


def save_result(path: Path, result: Any) -> None:
    """Write numbers, text and arrays, in any nesting of dicts and lists."""
    arrays: dict[str, Any] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.hasobject:
            raise TypeError(f"A task's result cannot hold a {type(value).__name__}.")
        arrays[name := f"array{len(arrays)}"] = value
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
