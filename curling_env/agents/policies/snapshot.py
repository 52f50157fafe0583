"""A wrapped environment as it is at one moment, from which each game gets a copy of its own."""

import copy
import inspect
import io
import pickle
import sys
import types
from collections.abc import Sequence
from typing import Any

import cloudpickle
import gymnasium as gym
import numpy as np

from curling_env.agents.policies.copying import (
    is_transform,
    reduce_batch,
    reduce_environment,
    set_attributes,
)
from curling_env.agents.policies.layers import inner_of, is_game, is_vector, layers_of, spaces_of
from curling_env.agents.policies.libraries import ancestry, is_a, is_stock
from curling_env.agents.policies.streams import (
    GameStreams,
    generators_around,
    global_generators,
    kind_of_generator,
)
from curling_env.support.errors import InputError

_PLAIN = frozenset({type(None), bool, int, float, str, bytes, tuple, list, dict, set, np.ndarray})
_SHARED = frozenset(
    {
        *("builtins:type", "builtins:module", "builtins:code", "numpy:dtype", "numpy:generic"),
        *("enum:Enum", "numba:Dispatcher", "torch:Parameter", "torch:Optimizer"),
        *("stable_baselines3:BaseAlgorithm", "stable_baselines3:BasePolicy"),
        *("curling_env:Settings", "curling_env:BatchAgent"),
    }
)
"""What play does not change, so that every game's copy can refer to the original."""
_ANY_GENERATOR = np.random.default_rng(0)


class Snapshot:
    """The wrappers of an environment around a seat, with their running statistics frozen.

    They are pickled, where `copy.deepcopy` would leave a lambda tied to the live environment.
    The libraries' vector wrappers get a single row. With a user's own, the batch keeps its size,
    and every row shows the same game.

    Attributes:
        generators: those that a user's code may draw from, and that no copy has to itself.
    """

    def __init__(self, env: Any, direct: Sequence[Any] = ()) -> None:
        """`direct` is some innermost layers, for all of which the seat is to stand."""
        with io.BytesIO() as stream:
            pickler = _Pickler(stream, layers_of(env), direct)
            pickler.dump(env)
            self._pickled = stream.getvalue()
        self._shared = pickler.shared
        self.generators = list(pickler.generators.values())
        if pickler.met_users_code:
            self.generators += global_generators()

    def copy(self, key: int = 0) -> tuple[Any, GameStreams]:
        """A new copy, and the streams of a game's key, from which its generators draw."""
        streams = GameStreams(key)
        unpickler = _Unpickler(io.BytesIO(self._pickled))
        unpickler.shared = self._shared
        unpickler.streams = streams
        env = unpickler.load()
        for layer in layers_of(env):
            if hasattr(type(layer), "update_running_mean") or "update_running_mean" in vars(layer):
                layer.update_running_mean = False
            elif is_a(layer, "stable_baselines3:VecNormalize"):
                layer.training = False
        return env, streams


class _Unpickler(pickle.Unpickler):
    shared: list[Any]
    streams: GameStreams

    def persistent_load(self, key: int | str) -> Any:
        return self.shared[key] if isinstance(key, int) else self.streams.generator(key)


class _Original:
    """Marks a value that is to be shared, whatever its type."""

    def __init__(self, value: Any) -> None:
        self.value = value


class _Pickler(cloudpickle.Pickler):
    """Pickles for this process alone. A shared value is a number, and a generator its kind."""

    def __init__(self, stream: io.BytesIO, layers: list[Any], direct: Sequence[Any]) -> None:
        super().__init__(stream, protocol=5)
        self.shared: list[Any] = []
        self.generators: dict[int, Any] = {}
        self.met_users_code = False
        self._layers = layers
        self._seated = direct[0] if direct else None
        vector = [layer for layer in layers if is_vector(layer)]
        self._width = vector[0].num_envs if vector else 1
        is_users = any(not is_stock(type(layer)) or "func" in vars(layer) for layer in vector)
        self._rows = self._width if is_users else 1

    def persistent_id(self, value: Any) -> int | str | None:
        if type(value) in _PLAIN or isinstance(value, pickle.PickleBuffer):  # An array's numbers.
            return None
        if kind := kind_of_generator(value):
            return kind
        if callable(value) and _is_users(value):
            self.met_users_code = True
            self.generators |= {id(pair[1]): pair for pair in generators_around(value)}
        if not _is_shared(value):
            return None
        self.shared.append(value.value if isinstance(value, _Original) else value)
        return len(self.shared) - 1

    def reducer_override(self, value: Any) -> Any:
        if value is self._seated:
            return self._reduce_to_seat(value)
        if isinstance(value, gym.Space):
            return _reduce_space(value)
        if is_transform(value):
            in_batch = any(is_vector(x) and vars(x).get("transform") is value for x in self._layers)
            return type(value).for_play, (_Original(value), self._rows if in_batch else 1)
        if is_a(value, "torch:Tensor"):
            return type(value).clone, (_Original(value.detach()),)
        if is_a(value, "stable_baselines3:StackedObservations"):
            return object.__new__, (type(value),), self._narrowed(vars(value))
        in_chain = any(value is layer for layer in self._layers)
        if in_chain and is_vector(value) and inner_of(value) is None:
            return reduce_batch(value, self._rows)
        reduced = reduce_environment(value, keep_games=not in_chain and _is_environment(value))
        if reduced is NotImplemented:
            return super().reducer_override(value)
        if in_chain and is_vector(value) and reduced[-1] is set_attributes:
            return *reduced[:2], self._narrowed(reduced[2]), *reduced[3:]
        return reduced

    def _reduce_to_seat(self, layer: Any) -> Any:
        """A seat with a layer's spaces, as a batch if some vector wrapper lies outside it."""
        seat = copy.copy(self._layers[-1].new_seat())
        seat.observation_space, seat.action_space = spaces_of(layer)
        if is_vector(layer) and layer is not self._layers[0]:
            return reduce_batch(layer, self._rows, seat)
        return seat.__reduce__()

    def _narrowed(self, attributes: dict[str, Any]) -> dict[str, Any]:
        """A vector wrapper's attributes, with only the rows that its copy has."""
        narrowed = {}
        for name, value in attributes.items():
            if name == "num_envs":
                narrowed[name] = self._rows
            elif name == "class_attributes":
                narrowed[name] = _Original(value)
            elif _has_rows(value, self._width):
                narrowed[name] = value[: self._rows] if self._rows < self._width else value
            elif isinstance(value, dict) and self._rows < self._width:
                narrowed[name] = self._narrowed(value)
            else:
                narrowed[name] = value
        return narrowed


def _has_rows(value: Any, count: int) -> bool:
    """Whether a stock vector wrapper's attribute has something for each of its rows."""
    if isinstance(value, list):  # Seeds, options and infos.
        return len(value) == count and isinstance(value[0], dict | None)
    return isinstance(value, np.ndarray) and value.shape[:1] == (count,)


def _is_users(code: Any) -> bool:
    """Whether a class or a function might draw from a generator that is not passed to it."""
    package = str(getattr(code, "__module__", None)).partition(".")[0]
    is_plumbing = package in sys.stdlib_module_names or package in ("numpy", "cloudpickle")
    return not (is_plumbing or is_stock(code))


def _is_environment(value: Any) -> bool:
    is_seat = is_a(value, "curling_env:Seat")
    return not is_seat and (isinstance(value, gym.Env) or is_vector(value) or is_game(value))


def _is_shared(value: Any) -> bool:
    if isinstance(value, _Original) or not _SHARED.isdisjoint(ancestry(type(value))):
        return True
    if inspect.isfunction(value):
        return value.__closure__ is None and is_stock(value)
    if isinstance(value, types.GeneratorType):
        raise InputError(
            f"A wrapper keeps the running generator {value.__name__}, which cannot be copied for "
            "each game; keep its state in ordinary attributes."
        )
    return _is_handle(value)


def _is_handle(value: Any) -> bool:
    """Whether this stands for something that cannot be copied, such as a lock or an ONNX model."""
    if _is_environment(value) or type(value).__module__ in ("builtins", "_io", "numpy"):
        return False
    try:
        value.__reduce_ex__(5)
    except (TypeError, RuntimeError, ValueError, pickle.PickleError):
        return reduce_environment(value) is NotImplemented
    return False


def _reduce_space(space: gym.Space) -> Any:
    """A space that shares the original's bounds, and samples from the game's own generator."""
    has_parts = isinstance(space, gym.spaces.Dict | gym.spaces.Tuple)
    attributes = vars(space) if has_parts else _Original(vars(space))
    return _space_of, (type(space), attributes, _ANY_GENERATOR)


def _space_of(cls: type, attributes: dict[str, Any], generator: np.random.Generator) -> gym.Space:
    space: Any = object.__new__(cls)
    set_attributes(space, attributes)
    gym.Space.__init__(space, space.shape, space.dtype, generator)
    return space
