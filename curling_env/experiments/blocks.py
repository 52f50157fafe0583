"""What an experiment returns: a section of text, tables, figures and verdicts."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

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
        shown_rows: what people see in place of `rows`, if those repeat figures for programs' sake.
    """

    name: str
    caption: str
    rows: Sequence[Mapping[str, Value]]
    folded: bool = False
    shown_rows: Sequence[Mapping[str, Value]] = ()

    def shown(self) -> Table:
        """The table as people read it."""
        rows = self.shown_rows or self.rows
        first = list(rows[0].values()) if rows else []
        words = next((i for i, cell in enumerate(first) if not isinstance(cell, str)), len(first))
        return Table.of(rows, max(words, 1))

    def plain_rows(self) -> list[dict[str, Any]]:
        """For CSV and JSON: an interval as three columns, and None for what is not finite."""
        wide = {key for row in self.rows for key, cell in row.items() if isinstance(cell, Estimate)}
        plain_rows = []
        for row in self.rows:
            plain = {}
            for key, cell in row.items():
                value, low, high = cell if isinstance(cell, Estimate) else (cell, None, None)
                plain[key] = _finite(value)
                if key in wide:
                    plain[f"{key} low"] = _finite(low)
                    plain[f"{key} high"] = _finite(high)
            plain_rows.append(plain)
        return plain_rows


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


class Remark(str):
    """A paragraph that the terminal shows too, as the tables would mislead without it."""


Block = str | DataTable | Plot


Finding = bool | None
"""Whether the numbers bear a claim out, rule it out, or do neither."""
FINDINGS = {True: "yes", False: "no", None: "unclear"}
_SHADES = {True: 0.8, False: 0.25, None: None}


def briefly(size: Estimate) -> str:
    """An estimate without its interval, and a share without decimals."""
    if math.isnan(size.value):
        return "no data"
    spec = {"share": "z.0%", "signed share": "+z.0%"}.get(size.style, "+z.2f")
    return format(size.value, spec)


class Case(NamedTuple):
    """One cell of a verdict's grid: a hand, a case, the finding and the figure behind it."""

    hand: str
    name: str
    finding: Finding
    size: Estimate


@dataclass(frozen=True)
class Verdict:
    """What the numbers say about a claim, for one kind of play.

    Attributes:
        outcome: "holds", "holds only when", "does not hold" or "not settled".
        conditions: a remark on the outcome, such as how many cases agree.
        cases: the findings that it rests on.
    """

    claim: str
    play: str
    outcome: str
    conditions: str = ""
    cases: Sequence[Case] = ()

    @property
    def label(self) -> str:
        """The outcome as people read it, with the grid to say when."""
        return self.outcome.replace("only when", "only in some cases")

    def settled(self) -> Table:
        """The findings that are not unclear, each with its interval."""
        cases = [case for case in self.cases if case.finding is not None]
        return Table(
            [self.play, "Hand", "Right?", "Size"],
            [[c.name, c.hand.partition(" hand (")[0], FINDINGS[c.finding], c.size] for c in cases],
            text_columns=3,
            shades=[[None, None, _SHADES[case.finding], None] for case in cases],
        )

    def grid(self) -> Table:
        """The findings behind the verdict, with a row for each case and a column for each hand."""
        hands = list(dict.fromkeys(case.hand for case in self.cases))
        cells = {(case.name, case.hand): case for case in self.cases}
        names = list(dict.fromkeys(case.name for case in self.cases))
        rows = [[cells[name, hand] for hand in hands] for name in names]
        return Table(
            [self.play, *hands],
            [
                [row[0].name, *(f"{FINDINGS[c.finding]}, {briefly(c.size)}" for c in row)]
                for row in rows
            ],
            text_columns=1 + len(hands),
            shades=[[None, *(_SHADES[case.finding] for case in row)] for row in rows],
        )

    def __str__(self) -> str:
        return f"{self.label}: {self.conditions}" if self.conditions else self.label


@dataclass(frozen=True)
class Answer:
    """A claim's short answer: what the guide says, if that is right, what to do, what it gains."""

    says: str
    right: str
    do: str
    gain: str

    def lines(self) -> dict[str, list[str]]:
        """The lines of each part, under its heading."""
        return {
            "The guide says": self.says.splitlines(),
            "Is it right?": self.right.splitlines(),
            "What to do": self.do.splitlines(),
            "What that gains": self.gain.splitlines(),
        }


@dataclass(frozen=True)
class Section:
    """One part of a report. A string among the blocks is a paragraph of plain text.

    Attributes:
        flags: warnings that a comparison failed its control, which the report opens with.
        diagram: the position and the shots compared, which the answer opens with.
        write_files: writes any more files of the report into the folder that it is given.
    """

    title: str
    blocks: Sequence[Block]
    verdicts: Sequence[Verdict] = ()
    answer: Answer | None = None
    flags: Sequence[str] = ()
    write_files: Callable[[Path], None] | None = None
    diagram: Plot | None = None

    def grids(self, quick: bool) -> list[Table]:
        """The findings behind an answer. Of a quick run's, only those that are settled."""
        verdicts = [verdict for verdict in self.verdicts if verdict.cases]
        if not quick:
            return [verdict.grid() for verdict in verdicts]
        return [table for verdict in verdicts if (table := verdict.settled()).rows]

    def left_open(self) -> str:
        """A sentence on how many of the verdicts' cases are unclear, or nothing if none is."""
        findings = [case.finding for verdict in self.verdicts for case in verdict.cases]
        if None not in findings:
            return ""
        return f"This run is too small to settle {findings.count(None)} of {len(findings)} cases."
