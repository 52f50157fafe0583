"""What one of our own agents was made from, so that it is stored as that and not as its insides."""

import inspect
from collections.abc import Callable, Set
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

_ATTRIBUTE = "_origin"
_NO_PART_OF_PLAY = (_ATTRIBUTE, "name", "settings")


class Origin(NamedTuple):
    """The call `load(source, hand, settings)`, and the class of the agent that it returned."""

    load: Callable[[Any, str, dict[str, Any]], Any]
    source: Any
    hand: str
    settings: dict[str, Any]
    agent_class: type

    def mark(self, agent: Any) -> None:
        """Note this on an agent. Its copies then have it too."""
        vars(agent)[_ATTRIBUTE] = self

    def changes(self, agent: Any) -> dict[str, Any]:
        """The attributes in which a marked agent now differs from one that is made afresh."""
        fresh = self.load(self.source, self.hand, self.settings).__getstate__()
        now = dict.fromkeys(fresh) | agent.__getstate__()
        return {
            name: value
            for name, value in now.items()
            if name not in _NO_PART_OF_PLAY and not (name in fresh and _same(value, fresh[name]))
        }


def origin_of(value: Any) -> Origin | None:
    """What an object was made from, if it is an agent of ours that came from a name."""
    if not type(value).__module__.startswith("curling_env.agents."):
        return None
    origin = getattr(value, "__dict__", {}).get(_ATTRIBUTE)
    return origin if origin and origin.agent_class is type(value) else None


def _same(value: Any, fresh: Any) -> bool:
    """Whether a value equals one of a fresh agent's, through and through."""
    if value is fresh:
        return True
    if type(value) is not type(fresh) or inspect.isroutine(value) or inspect.isclass(value):
        return False
    if isinstance(value, str | bytes | Number | Set):
        return value == fresh
    if isinstance(value, np.ndarray):
        return np.array_equal(value, fresh)
    if isinstance(value, dict):
        return value.keys() == fresh.keys() and all(_same(value[key], fresh[key]) for key in fresh)
    if isinstance(value, list | tuple):
        return len(value) == len(fresh) and all(map(_same, value, fresh))
    return _same(value.__reduce_ex__(4), fresh.__reduce_ex__(4))
