"""An agent's own modules, which answer to their plain names only while that agent runs.

Two students may each have a `helper.py`, and the program that scores them a third.
"""

import contextlib
import copy
import inspect
import site
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import PathFinder
from typing import Any

from curling_env.agents.sides import side_of

RESERVED_NAMES = {*sys.stdlib_module_names, "__main__", "curling_env"}

_lock = threading.RLock()


def is_installed(name: str) -> bool:
    """Whether a top-level name is Python's own or an installed package's. Those always win."""
    if name in RESERVED_NAMES:
        return True
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return PathFinder.find_spec(name, folders) is not None


class OwnModules:
    """Some modules, by the plain names under which their agent imports them.

    Attributes:
        names: those that mean this agent's modules inside `visible`.
    """

    def __init__(self, modules: Mapping[str, Any]) -> None:
        self._modules = modules
        self.names = set(modules)

    @contextlib.contextmanager
    def visible(self) -> Iterator[None]:
        """Let the plain names stand for these modules, and then for what they did before."""
        with _lock:
            hidden = {name: sys.modules.pop(name) for name in self.names if name in sys.modules}
            sys.modules.update(self._modules)
            try:
                yield
            finally:
                for name in self.names:
                    sys.modules.pop(name, None)
                sys.modules.update(hidden)

    def visible_in(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, with these modules visible while it runs."""
        return self.visible()(function)

    def around(self, agent: Any) -> Any:
        """The agent, with these modules visible in its methods, in place of any that it had."""
        if not self.names:
            return agent
        if type(agent) is WithModules:
            return WithModules(self.around(agent.__wrapped__), agent.own_modules)
        return WithModules(agent, self)


class WithModules:
    """Passes for an agent that imports while it plays, and shows its modules at each call."""

    __slots__ = ("__weakref__", "__wrapped__", "own_modules")
    __wrapped__: Any
    own_modules: OwnModules

    def __init__(self, agent: Any, modules: OwnModules) -> None:
        object.__setattr__(self, "__wrapped__", agent)
        object.__setattr__(self, "own_modules", modules)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self.__wrapped__.__class__

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__wrapped__, name)
        if name == "new_game":
            return self._new_game
        return self.own_modules.visible_in(found) if inspect.isroutine(found) else found

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.__wrapped__, name, value)

    def __reduce__(self) -> Any:
        return WithModules, (self.__wrapped__, self.own_modules)

    def __copy__(self) -> "WithModules":
        return WithModules(copy.copy(self.__wrapped__), self.own_modules)

    def __deepcopy__(self, memo: dict[int, Any]) -> "WithModules":
        with self.own_modules.visible():
            return WithModules(copy.deepcopy(self.__wrapped__, memo), self.own_modules)

    def new_side(self) -> Any:
        """The agent's side, through which the player of each of its games is called."""
        with self.own_modules.visible():
            return WithModules(side_of(self.__wrapped__), self.own_modules)

    def _new_game(self) -> Any:
        with self.own_modules.visible():
            player = self.__wrapped__.new_game()
        return None if player is None else WithModules(player, self.own_modules)
