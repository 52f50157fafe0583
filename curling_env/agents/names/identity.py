"""Digests that change whenever an agent's play, or a result of our own code, may change.

They cannot notice a data file that an agent opens, a module that it imports from elsewhere than
beside it, or an environment variable.
"""

import functools
import hashlib
import importlib.metadata
import json
from pathlib import Path
from typing import Any

from curling_env.agents.files.pickling import pickle_for_file
from curling_env.agents.names.players import Player
from curling_env.agents.names.registry import SHIPPED

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = ("numpy", "numba", "scipy", "gymnasium", "torch", "stable-baselines3", "sb3-contrib")


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _digest(value: Any) -> str:
    def other(part: Any) -> str:
        return _sha256(pickle_for_file(part))

    return _sha256(json.dumps(value, default=other).encode())


@functools.cache
def _file_digest(path: Path) -> str:
    return _sha256(path.read_bytes())


def agent_identity(player: Player) -> str:
    """A digest of a player's name or files, its hand and its settings, but not of its path."""
    source: Any
    if player.file:
        source = [player.file.sha256, player.file.member]
    elif isinstance(player.source, str):
        source = [player.source, player.source in SHIPPED and _file_digest(SHIPPED[player.source])]
    else:
        raise TypeError(f"{player.name} is an object, which has no lasting identity.")
    return _digest([source, player.hand, sorted(player.arguments.items())])


@functools.cache
def code_fingerprint() -> str:
    """A digest of our source, weights and configs, and of the numerical libraries' versions."""
    files = {
        path.relative_to(_PACKAGE).as_posix(): _file_digest(path)
        for path in _PACKAGE.rglob("*")
        if path.suffix in (".py", ".npz", ".yaml")
    }
    versions = {
        name: [found.version for found in importlib.metadata.distributions(name=name)][:1]
        for name in _LIBRARIES
    }
    return _digest([sorted(files.items()), versions])
