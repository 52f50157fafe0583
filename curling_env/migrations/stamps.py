"""The stamps on the observation spaces in Stable-Baselines3's files."""

from typing import Any


def current_stamp(note: dict[str, Any]) -> dict[str, Any]:
    """A stamp in today's form. Up to 0.2.0 it named only `Mirror`, and not with which settings."""
    if "wrapper" not in note:
        return note
    others = {key: value for key, value in note.items() if key != "wrapper"}
    return others | {"wrappers": [{"name": note["wrapper"], "settings": None}]}
