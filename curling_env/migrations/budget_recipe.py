"""The budget recipe of 0.2.0 and before, which named one `agent`."""

from collections.abc import Mapping
from typing import Any


def upgrade(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """A recipe in today's form that plays the same games. One in that form is unchanged."""
    if "agent" not in given or "players" in given:
        return given
    return {"players": [given["agent"]]} | {k: v for k, v in given.items() if k != "agent"}
