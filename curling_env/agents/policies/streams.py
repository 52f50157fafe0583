"""The random numbers that a game's wrappers draw, which derive from that game's seed alone."""

import contextlib
import inspect
import random
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from curling_env.agents.policies.libraries import is_stock, library_name

_NUMPY = "numpy:Generator"
_LEGACY = "numpy:RandomState"
_PYTHON = "random:Random"
_TORCH = "torch:Generator"


def kind_of_generator(value: Any) -> str | None:
    """The `library_name` of a random generator's class, and None for any other value."""
    name = library_name(type(value))
    return name if name in (_NUMPY, _LEGACY, _PYTHON, _TORCH) else None


def generators_around(code: Any) -> list[Any]:
    """The generators that a user's function or class may find in its module or class."""
    members = [code]
    if inspect.isclass(code):
        members = [each for cls in code.__mro__ if not is_stock(cls) for each in vars(cls).values()]
    modules = {
        id(each.__globals__): each.__globals__ for each in filter(inspect.isfunction, members)
    }
    variables = [value for namespace in modules.values() for value in namespace.values()]
    return list(filter(kind_of_generator, members + variables))


class GameStreams:
    """One game's generators.

    Attributes:
        seed: for the environment's `reset`.
    """

    def __init__(self, key: int) -> None:
        self.seed = key % 2**31
        self._bits = np.random.PCG64(key)
        self._generator = np.random.Generator(self._bits)

    def generator(self, kind: str) -> Any:
        """What a copy of a wrapper gets in place of a generator of some kind."""
        if kind == _NUMPY:
            return self._generator
        if kind == _LEGACY:
            return np.random.RandomState(self._bits)
        if kind == _PYTHON:
            return random.Random(self._next_seed())
        return sys.modules["torch"].Generator().manual_seed(self._next_seed())

    def take_over(self, shared: Sequence[Any]) -> None:
        """Have some generators that all games share draw for this one."""
        for generator in shared:
            if generator is np.random:
                generator.set_bit_generator(self._bits)  # It is much quicker than seeding.
            else:
                _reseed(generator, self._next_seed())

    def _next_seed(self) -> int:
        return int(self._bits.random_raw()) >> 1


def global_generators() -> list[Any]:
    """numpy's and Python's own generators, and torch's if torch is in use."""
    torch = sys.modules.get("torch")
    return [np.random, random] if torch is None else [np.random, random, torch.default_generator]


@contextlib.contextmanager
def restoring(shared: Sequence[Any]) -> Iterator[None]:
    """Leave some generators as they were, so that no training is disturbed."""
    bits = np.random.get_bit_generator()  # type: ignore[attr-defined]
    states = [(generator, _state_of(generator)) for generator in shared]
    try:
        yield
    finally:
        if np.random in shared:
            np.random.set_bit_generator(bits)  # type: ignore[attr-defined]
        for generator, state in states:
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
