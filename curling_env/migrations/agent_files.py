"""The `.agent` file of format 1, whose header described a policy and its wrappers."""

import pickle
from typing import Any

from curling_env.migrations import renames
from curling_env.migrations.policies import released_policy

_PICKLE = "agent.pkl"
_KEPT = ("kind", "python", "source", "member", "settings", "neighbours")
_NO_MODULES = pickle.EMPTY_DICT + pickle.STOP


def upgrade(
    header: dict[str, Any], members: dict[str, bytes]
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The header and the other members of a format 1 file, in format 2. Nothing is run."""
    kept = {key: value for key, value in header.items() if key in _KEPT}
    if header.get("kind") not in ("model", "function", "object") or _PICKLE not in members:
        return kept, members
    pickled = _NO_MODULES + pickle.dumps(_Released(header, members[_PICKLE]))
    return kept | {"kind": "object"}, members | {_PICKLE: pickled}


class _Released:
    """Unpickles as the agent of a format 1 file."""

    def __init__(self, header: dict[str, Any], data: bytes) -> None:
        self.header = header
        self.data = data

    def __reduce__(self) -> Any:
        return released_agent, (self.header, self.data)


def released_agent(header: dict[str, Any], data: bytes) -> Any:
    """The agent in a format 1 pickle, which is a pair: an object or a policy, and its wrappers."""
    pair = renames.loads(data)
    if header["kind"] == "object":
        return pair[0]
    return released_policy(header, pair)
