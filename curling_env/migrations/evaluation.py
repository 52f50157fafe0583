"""The JSON of an evaluation.

Release 0.1.0 stored the cells, and not each game's result. Neither it nor 0.2.0 counted throws.
"""

from collections.abc import Mapping
from typing import Any

_UNCOUNTED = dict.fromkeys(("decisions", "throws_mean", "throws_max"))


def upgrade(results: Mapping[str, Any]) -> dict[str, Any]:
    """Stored results with every key of today's. What was not kept is None."""
    cells = [_UNCOUNTED | cell for cell in results["results"]]
    return {"margins": None, "opponent_files": {}, **results, "results": cells}
