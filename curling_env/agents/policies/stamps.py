"""Notes that Stable-Baselines3 saves in a `.zip`, which tell what a model was trained on.

A stamp is a dict of plain data on a model or on an observation space. It may hold:

- `rules` and `game_version`;
- `options`: those of the environment that shape an episode, such as `self_play`;
- `wrappers`: the `name` and `settings` of each of ours that changes play, from the inside out;
- `origin`: a token of the one environment, which a `VecNormalize` file from it has too.
"""

import copy
import uuid
from typing import Any, TypeVar

from curling_env.game.rules import Rules
from curling_env.migrations.stamps import current_stamp

STAMP = "curling_env"
"""The attribute that holds a stamp."""

_Stamped = TypeVar("_Stamped")


def rules_note(rules: Rules) -> dict[str, Any]:
    """Some rules as the plain data that `stamped_rules` reads."""
    return {"game_version": rules.version, "rules": rules.to_dict()}


def stamp(target: _Stamped, rules: Rules) -> _Stamped:
    """Note on a model or an observation space which game it is for, and return it."""
    setattr(target, STAMP, rules_note(rules))
    return target


def stamp_origin(space: Any, options: dict[str, Any]) -> None:
    """Note on a new environment's space its options, and tell it apart from any other's."""
    setattr(space, STAMP, stamp_of(space) | {"options": options, "origin": uuid.uuid4().hex})


def stamp_wrapper(space: _Stamped, inner: Any, wrapper: dict[str, Any]) -> _Stamped:
    """A copy of a wrapper's space, with the stamp of the space inside it and the wrapper added."""
    note = stamp_of(inner)
    stamped = copy.copy(space)
    setattr(stamped, STAMP, note | {"wrappers": [*note.get("wrappers", []), wrapper]})
    return stamped


def stamp_of(target: Any) -> dict[str, Any]:
    """The stamp on a space or a model, which is empty if there is none."""
    return current_stamp(getattr(target, STAMP, {}))


def stamped_rules(note: dict[str, Any] | None, source: str) -> Rules | None:
    """The rules in a stamp, if there is one."""
    if not note or "rules" not in note:
        return None
    return Rules.parse(note["rules"], source).in_version(note["game_version"], source)
