"""The random numbers that a game's wrappers draw, which derive from that game's seed alone."""

import contextlib
import hashlib
import inspect
import random
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from curling_env.agents.policies.libraries import is_stock, library_name

_NUMPY = "numpy:Generator"
_LEGACY = "numpy:RandomState"
_PYTHON = "random:Random"
_TORCH = "torch:Generator"

Shared = list[tuple[str, Any]]
"""Generators that no copy has to itself, each with the name of its variable."""


def kind_of_generator(value: Any) -> str | None:
    """The `library_name` of a random generator's class, and None for any other value."""
    name = library_name(type(value))
    return name if name in (_NUMPY, _LEGACY, _PYTHON, _TORCH) else None


def generators_around(code: Any) -> Shared:
    """The generators that a user's function or class may find in its module or class."""
    namespaces: list[Mapping[str, Any]] = []
    members = [code]
    if inspect.isclass(code):
        namespaces = [vars(cls) for cls in code.__mro__ if not is_stock(cls)]
        members = [member for namespace in namespaces for member in namespace.values()]
    functions = filter(inspect.isfunction, members)
    namespaces += {id(each.__globals__): each.__globals__ for each in functions}.values()
    variables = (pair for namespace in namespaces for pair in namespace.items())
    return [(name, value) for name, value in variables if kind_of_generator(value)]


def global_generators() -> Shared:
    """numpy's and Python's own generators, and torch's if torch is in use."""
    found: Shared = [("np.random", np.random), ("random", random)]
    if "torch" in sys.modules:
        found.append(("torch", sys.modules["torch"].default_generator))
    return found


class GameStreams:
    """One game's generators.

    Attributes:
        seed: for the environment's `reset`.
    """

    def __init__(self, key: int) -> None:
        self.seed = key % 2**31
        self._key = key
        self._takeovers = 0
        self._bits = np.random.PCG64(key)
        self._generator = np.random.Generator(self._bits)

    def generator(self, kind: str) -> Any:
        """What a copy of a wrapper gets in place of a generator of some kind."""
        if kind == _NUMPY:
            return self._generator
        seed = int(self._generator.integers(2**63))
        if kind == _LEGACY:
            return np.random.RandomState(seed % 2**32)
        if kind == _PYTHON:
            return random.Random(seed)
        return sys.modules["torch"].Generator().manual_seed(seed)

    def take_over(self, shared: Shared) -> None:
        """Have some generators that all games share draw for this one.

        Each is seeded by its name, as another process may find other generators beside it.
        """
        self._takeovers += 1
        for name, generator in shared:
            if generator is np.random:
                generator.set_bit_generator(self._bits)  # It is much quicker than seeding.
            else:
                label = f"{self._key} {self._takeovers} {name}".encode()
                _reseed(generator, int.from_bytes(hashlib.sha256(label).digest()[:7]))


@contextlib.contextmanager
def restoring(shared: Shared) -> Iterator[None]:
    """Leave some generators as they were, so that no training is disturbed."""
    bits = np.random.get_bit_generator()  # type: ignore[attr-defined]
    states = [(generator, _state_of(generator)) for _, generator in shared]
    try:
        yield
    finally:
        for generator, state in states:
            if generator is np.random:
                generator.set_bit_generator(bits)
            _set_state(generator, state)


def _reseed(generator: Any, seed: int) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = type(generator.bit_generator)(seed).state
    elif isinstance(generator, np.random.RandomState):
        generator.seed(seed % 2**32)
    elif generator is random or isinstance(generator, random.Random):
        generator.seed(seed)
    else:
        generator.manual_seed(seed)


def _state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    if generator is np.random or isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    return generator.getstate() if hasattr(generator, "getstate") else generator.get_state()


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif hasattr(generator, "setstate"):
        generator.setstate(state)
    else:
        generator.set_state(state)
