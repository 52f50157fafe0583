"""The `opponent` option in a spec, which must be JSON even where an opponent is an object."""

import os
from collections.abc import Callable, Mapping
from typing import Any, Self

from curling_env.support.errors import InputError, show

_OBJECT = "<object "


class _ObjectLabel(str):
    """Stands in a spec for an opponent that has no name to be made by.

    JSON shows only the text, which names no agent. In this process it leads back to the opponent.
    """

    opponent: Any

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # Gymnasium copies a spec for every wrapper.


def map_opponents(given: Any, change: Callable[[Any], Any]) -> Any:
    """The `opponent` option with each opponent changed. It is one, a list or a dict of weights."""
    if isinstance(given, Mapping):
        return {change(opponent): weight for opponent, weight in given.items()}
    if isinstance(given, list | tuple):
        return [change(opponent) for opponent in given]
    return change(given)


def name_or_label(opponent: Any) -> str:
    """What stands for an opponent in a spec."""
    if isinstance(opponent, str | os.PathLike):
        return os.fspath(opponent)
    label = _ObjectLabel(f"{_OBJECT}{type(opponent).__name__} at {id(opponent):#x}>")
    label.opponent = opponent
    return label


def read_opponents(given: Any) -> Any:
    """A copy of the `opponent` option, with the objects that a spec's labels stand for."""
    return map_opponents(given, _behind_label)


def _behind_label(opponent: Any) -> Any:
    if isinstance(opponent, _ObjectLabel):
        return opponent.opponent
    if isinstance(opponent, str) and opponent.startswith(_OBJECT):
        raise InputError(
            f"{show(opponent)} was an object, which a spec's JSON does not hold; pass opponent= "
            "again, or store the agent with save_agent and name its file"
        )
    return opponent
