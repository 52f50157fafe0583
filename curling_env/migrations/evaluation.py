"""The JSON of an evaluation. Release 0.1.0 stored the cells, and not each game's result."""

from collections.abc import Mapping
from typing import Any


def upgrade(results: Mapping[str, Any]) -> dict[str, Any]:
    """Stored results with every key of today's. `margins` is None where they were not kept."""
    return {"margins": None, "opponent_files": {}, **results}
