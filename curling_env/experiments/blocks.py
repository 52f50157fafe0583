"""What an experiment returns: a section of text, tables, figures and verdicts."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from curling_env.reporting.intervals import Estimate
from curling_env.reporting.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Value = str | int | float | Estimate | None


def _finite(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True)
class DataTable:
    """Rows with the same keys. It is also written as NAME.csv, an interval as three columns.

    Attributes:
        name: a file name without its suffix, unique in the report.
        folded: the report shows it only on a click, which suits a long table.
    """

    name: str
    caption: str
    rows: Sequence[Mapping[str, Value]]
    folded: bool = False

    def shown(self) -> Table:
        """The table as people read it."""
        first = list(self.rows[0].values()) if self.rows else []
        words = next((i for i, cell in enumerate(first) if not isinstance(cell, str)), len(first))
        return Table.of(self.rows, max(words, 1))

    def plain_rows(self) -> list[dict[str, Any]]:
        """For CSV and JSON: an interval as three columns, and None for what is not finite."""
        wide = {key for row in self.rows for key, cell in row.items() if isinstance(cell, Estimate)}

        def columns(key: str, cell: Value) -> Iterable[tuple[str, Any]]:
            names = (key, f"{key} low", f"{key} high") if key in wide else (key,)
            parts = cell if isinstance(cell, Estimate) else (cell, None, None)
            return zip(names, map(_finite, parts), strict=False)

        return [dict(pair for item in row.items() for pair in columns(*item)) for row in self.rows]


@dataclass(frozen=True)
class Plot:
    """A figure of the report, also written as NAME.png.

    Attributes:
        draw: fills an empty matplotlib figure, which is in our style and `inches` large.
    """

    name: str
    caption: str
    draw: Callable[["Figure"], object]
    inches: tuple[float, float] = (8.0, 3.6)


Block = str | DataTable | Plot


@dataclass(frozen=True)
class Verdict:
    """What the numbers say about a claim, for one kind of play.

    Attributes:
        outcome: "holds", "holds only when", "does not hold" or "not settled".
        conditions: what follows the outcome, such as the hands for which it holds.
    """

    claim: str
    play: str
    outcome: str
    conditions: str = ""

    def __str__(self) -> str:
        joint = " " if self.outcome == "holds only when" else ": "
        return self.outcome + (joint + self.conditions if self.conditions else "")


@dataclass(frozen=True)
class Section:
    """One part of a report. A string among the blocks is a paragraph of plain text."""

    title: str
    blocks: Sequence[Block]
    verdicts: Sequence[Verdict] = ()
