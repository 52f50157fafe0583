"""The one way in which an agent is pickled, for a worker or for a file.

Whoever unpickles it may have none of its author's modules, so their code is stored by value. The
result is two pickles in a row: the modules that the code imports while it runs, and the agent.
"""

import contextlib
import functools
import importlib
import inspect
import io
import pickle
import re
import sys
import warnings
from typing import Any

import cloudpickle

from curling_env.agents.origin import origin_of
from curling_env.agents.own_modules import OwnModules, WithModules
from curling_env.agents.policies.copying import reduce_environment
from curling_env.agents.policies.exported import reduce_exported
from curling_env.agents.policies.libraries import is_a
from curling_env.agents.policies.users_code import computes_imports, is_users, late_imports
from curling_env.migrations.renames import Unpickler

PICKLE_ERRORS = (pickle.PicklingError, TypeError, AttributeError, RuntimeError, ValueError)
"""What pickling raises for an object that it cannot take."""

_ONLY_FOR_TRAINING = ("stable_baselines3:BaseBuffer", "torch:Optimizer")
_ONLY_FOR_IMPORTING = ("__builtins__", "__loader__", "__spec__")
_CachedFunction: Any = type(functools.cache(print))


class PicklesAlone:
    """A policy, which any pickler stores without the environments and buffers of its training."""

    def __reduce__(self) -> Any:
        return unpickle_agent, (pickle_for_worker(self),)


class StoredModule:
    """A user's module as it was pickled. Unlike a real one, it can be given its namespace."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace


def pickle_for_file(value: Any) -> bytes:
    """Pickle an agent, or anything that holds one, with all the user's code that it needs."""
    return _dump(value, by_value=True, warn=True)


def pickle_for_worker(value: Any) -> bytes:
    """`pickle_for_file`, or if pickle refuses, the same with the user's modules only named.

    A module's globals may hold a lock or a connection, which a worker gets by importing it.
    """
    try:
        return _dump(value, by_value=True)
    except PICKLE_ERRORS:
        return _dump(value, by_value=False)


def unpickle(data: bytes) -> tuple[Any, OwnModules]:
    """What was pickled, and the modules that it imports while it runs. This runs its code."""
    unpickler = Unpickler(io.BytesIO(data))
    modules = OwnModules(unpickler.load())
    with modules.visible():
        return unpickler.load(), modules


def unpickle_agent(data: bytes) -> Any:
    """A pickled agent, ready to play."""
    agent, modules = unpickle(data)
    return modules.around(agent)


def _dump(value: Any, by_value: bool, warn: bool = False) -> bytes:
    """The modules come first, but only pickling shows which are needed. So it may take rounds."""
    modules: dict[str, Any] = {}
    while True:
        stream = io.BytesIO()
        with contextlib.ExitStack() as undo:
            pickler = _Pickler(stream, value, by_value, warn, undo)
            pickler.dump(modules)
            pickler.dump(value)
        if pickler.late_modules.keys() <= modules.keys():
            return stream.getvalue()
        modules |= pickler.late_modules


class _Pickler(cloudpickle.Pickler):
    """Pickles one value.

    Attributes:
        late_modules: by name, the user's modules that the functions met so far import as they run.
    """

    def __init__(
        self, stream: io.BytesIO, root: Any, by_value: bool, warn: bool, undo: contextlib.ExitStack
    ) -> None:
        super().__init__(stream, protocol=5)
        self.late_modules: dict[str, Any] = {}
        self._by_value = by_value
        self._undo = undo
        self._is_policy = isinstance(root, PicklesAlone)
        self._brought = root.own_modules.names if type(root) is WithModules else set()
        self._warn = warn and not self._brought

    def reducer_override(self, value: Any) -> Any:
        if type(value) is WithModules:
            return NotImplemented
        if (reduced := reduce_exported(value)) is not NotImplemented:
            return reduced
        if inspect.ismodule(value) or isinstance(value, StoredModule):
            return self._reduce_module(value)
        if inspect.isfunction(value):
            return self._reduce_function(value)
        if isinstance(value, _CachedFunction) and self._stores_by_value(value.__module__):
            return cached_again, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, functools.cached_property):  # Before Python 3.12 it holds a lock.
            return type(value), (value.func,), {"attrname": value.attrname}
        if inspect.isclass(value):
            return self._reduce_class(value)
        if isinstance(value, PicklesAlone):
            return self._reduce_policy(value)
        if origin := origin_of(value):
            made_from = origin.source, origin.hand, origin.settings
            label = {"name": value.name} if "name" in vars(value) else {}
            return origin.load, made_from, origin.changes(value) | label
        if self._is_left_out(value):
            return type(None), ()
        return reduce_environment(value, keep_games=not self._is_policy)

    def _is_left_out(self, value: Any) -> bool:
        if is_a(value, "stable_baselines3:Logger"):
            return True
        return self._is_policy and any(is_a(value, name) for name in _ONLY_FOR_TRAINING)

    def _reduce_policy(self, policy: PicklesAlone) -> Any:
        if self._is_policy:
            return object.__new__, (type(policy),), policy.__getstate__()
        # The agent that holds it may need its own environments, so this is a pickle apart.
        return unpickle_agent, (_dump(policy, self._by_value, self._warn),)

    def _stores_by_value(self, module: object) -> bool:
        """Whether a module's code is to be stored. If so, cloudpickle is told."""
        top = str(module).partition(".")[0]
        if top == "__main__":
            return True
        if top in cloudpickle.list_registry_pickle_by_value():
            return True
        if not (self._by_value and top in sys.modules and is_users(top)):
            return False
        if inspect.ismodule(package := sys.modules[top]):
            cloudpickle.register_pickle_by_value(package)
            self._undo.callback(cloudpickle.unregister_pickle_by_value, package)
        return True

    def _reduce_module(self, module: Any) -> Any:
        importable = sys.modules.get(module.__name__) is module and inspect.ismodule(module)
        if importable and not self._stores_by_value(module.__name__):
            return importlib.import_module, (module.__name__,)
        # The module and its functions must still share one namespace when they are loaded.
        namespace = self.globals_ref.setdefault(id(vars(module)), {})
        state = {key: each for key, each in vars(module).items() if key not in _ONLY_FOR_IMPORTING}
        return StoredModule, (namespace,), state

    def _reduce_function(self, function: Any) -> Any:
        self._stores_by_value(function.__module__)
        reduced = super().reducer_override(function)
        if reduced is NotImplemented or not self._by_value:
            return reduced
        self.late_modules |= late_imports(function, self._brought)
        if self._warn and computes_imports(function):
            warnings.warn(
                f"{function.__qualname__} works out the name of a module as it runs, so that "
                "module is not stored; to store it, save the agent by the name of its .py file.",
                stacklevel=1,
            )
        return reduced

    def _reduce_class(self, cls: type) -> Any:
        self._stores_by_value(cls.__module__)
        reduced = super().reducer_override(cls)
        if reduced is NotImplemented:
            return reduced
        # With its id, cloudpickle would load a class over the original or an earlier copy.
        make, arguments, *rest = reduced
        return make, tuple(None if _is_class_id(each) else each for each in arguments), *rest


def cached_again(function: Any, parameters: dict[str, Any]) -> Any:
    """A user's function under `functools.cache`, which pickle would only name."""
    return functools.lru_cache(**parameters)(function)


def _is_class_id(argument: Any) -> bool:
    return isinstance(argument, str) and bool(re.fullmatch("[0-9a-f]{32}", argument))
