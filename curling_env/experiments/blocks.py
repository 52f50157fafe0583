"""What an experiment returns: a section of text, tables, figures and verdicts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from curling_env.reporting.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Style = Literal["number", "signed", "share", "signed share"]


@dataclass(frozen=True)
class Measured:
    """A value, its interval and how to print them. NaN means that there was nothing to measure."""

    value: float
    low: float
    high: float
    style: Style = "number"

    @property
    def short(self) -> str:
        """The value alone, as people read it."""
        return self._word(self.value)

    def __str__(self) -> str:
        if self.value != self.value:
            return "no data"
        if self.low == self.high:  # It is exact.
            return self.short
        return f"{self.short} ({self._word(self.low)} to {self._word(self.high)})"

    def _word(self, number: float) -> str:
        if number != number:
            return "no data"
        digits, kind = (1, "%") if "share" in self.style else (2, "f")
        sign = "+" if "signed" in self.style else ""
        return f"{number:{sign}z.{digits}{kind}}".replace("-", "−")


Value = str | int | float | Measured | Estimate | None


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
