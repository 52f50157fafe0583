"""Notes that Stable-Baselines3 saves in a `.zip`, which tell what a model was trained on."""

import copy
from typing import Any, TypeVar

from curling_env.game.rules import Rules

STAMP = "curling_env"
"""The attribute, of a model or of its observation space. It holds plain data."""

_Stamped = TypeVar("_Stamped")


def stamp(target: _Stamped, rules: Rules) -> _Stamped:
    """Note on a model or an observation space which game it is for, and return it."""
    setattr(target, STAMP, {"game_version": rules.version, "rules": rules.to_dict()})
    return target


def stamp_wrapper(space: _Stamped, wrapper: str) -> _Stamped:
    """A copy of a space that names a wrapper which changes play but leaves the spaces alone."""
    stamped = copy.copy(space)
    setattr(stamped, STAMP, {**getattr(space, STAMP, {}), "wrapper": wrapper})
    return stamped


def stamped_wrapper(space: Any) -> str | None:
    """The wrapper that a space names, if any."""
    return getattr(space, STAMP, {}).get("wrapper")


def stamped_rules(note: dict[str, Any] | None, source: str) -> Rules | None:
    """The rules in a stamp, if there is one."""
    if not note or "rules" not in note:
        return None
    return Rules.parse(note["rules"], source).in_version(note["game_version"], source)
