"""Keeping a class's attributes tied to its networks' own weights, across a resume.

A `.zip` pickles each attribute apart, so whatever holds a weight comes back with a copy of it.
Such attributes are pickled once more here, with each weight as its name.
"""

import contextlib
import io
import itertools
import pickle
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import cloudpickle
from torch.nn import Module

from curling_env.migrations.renames import Unpickler
from curling_env.support.settings import check_format
from curling_env.training.sb3.attributes import RESTORED_APART

TIES_FORMAT = 1
_FILE = "ties.pkl"


class _NamingPickler(cloudpickle.Pickler):
    """Writes some objects as their names, and notes whether it met any."""

    def __init__(self, stream: io.BytesIO, named: Mapping[str, Any]) -> None:
        super().__init__(stream)
        self._names = {id(value): name for name, value in named.items()}
        self.met_one = False

    def persistent_id(self, value: Any) -> str | None:
        name = self._names.get(id(value))
        self.met_one |= name is not None
        return name


class _NamingUnpickler(Unpickler):
    def __init__(self, data: bytes, named: Mapping[str, Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._named = named

    def persistent_load(self, name: str) -> Any:
        return self._named[name]


def networks_of(model: Any) -> list[str]:
    """The names of a model's attributes that are networks."""
    return [name for name, value in vars(model).items() if isinstance(value, Module)]


def _by_name(model: Any, networks: Collection[str]) -> dict[str, Any]:
    """A model, and each tensor of some of its networks."""
    named = {"model": model}
    for name in networks_of(model):
        if name in networks:
            network = getattr(model, name)
            named |= itertools.chain(network.named_parameters(name), network.named_buffers(name))
    return named


def save_ties(model: Any, networks: Collection[str], folder: Path) -> None:
    """Store the attributes that refer to the model or to `networks`, which a fresh model has."""
    named = _by_name(model, networks)
    pickles = {}
    for name, value in vars(model).items():
        if name in networks or isinstance(value, RESTORED_APART):
            continue
        stream = io.BytesIO()
        pickler = _NamingPickler(stream, named)
        with contextlib.suppress(Exception):  # What cannot be pickled is not in the `.zip` either.
            pickler.dump(value)
            if pickler.met_one:
                pickles[name] = stream.getvalue()
    if pickles:
        (folder / _FILE).write_bytes(pickle.dumps({"format": TIES_FORMAT, "attributes": pickles}))


def load_ties(model: Any, names: Collection[str], folder: Path) -> dict[str, Any]:
    """Those of some attributes that `save_ties` stored, with a fresh model's own weights."""
    file = folder / _FILE
    if not file.exists():
        return {}
    stored = pickle.loads(file.read_bytes())
    check_format(stored, TIES_FORMAT, file)
    pickles = stored["attributes"]
    named = _by_name(model, networks_of(model))
    attributes = {}
    for name in pickles.keys() & names:
        with contextlib.suppress(KeyError):  # The class was edited, and lacks that network now.
            attributes[name] = _NamingUnpickler(pickles[name], named).load()
    return attributes
