"""Tables for terminals, spreadsheets, Markdown, LaTeX and web pages. Text in them stays text."""

import csv
import io
import numbers
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len

from curling_env.support.errors import printable
from curling_env.support.files import PathLike, write_text

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?%?", re.ASCII | re.IGNORECASE)
_MARKDOWN = re.compile(r"[\\`*|<>&~]|\](?=[(\[])|(?<!\w)_|_(?!\w)")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def _shown(value: Any) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else printable(str(value))


def _spreadsheet_safe(value: Any) -> Any:
    if value is None or isinstance(value, numbers.Number):
        return value
    text = printable(str(value))
    is_formula = text.lstrip().startswith(tuple("=+-@")) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


@dataclass(frozen=True)
class Table:
    """Rows under headings. A float shows three decimals, but all of them in CSV. None is a gap.

    Attributes:
        text_columns: how many of the first columns are set to the left.
        shades: for HTML, a number from 0 (Coral) through 0.5 (none) to 1 (Mint), or None, a cell.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    title: str = ""
    text_columns: int = 1
    shades: Sequence[Sequence[float | None]] | None = None

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]], text_columns: int = 1) -> "Table":
        """The table of rows that have the same keys."""
        columns = list(rows[0]) if rows else []
        return cls(columns, [[row[key] for key in columns] for row in rows], "", text_columns)

    def cells(self) -> list[list[str]]:
        """The headings and then each row, as text."""
        return [[_shown(value) for value in row] for row in (self.columns, *self.rows)]

    def text(self) -> str:
        """Aligned plain text, which no narrow terminal or pipe cuts short."""
        cells = self.cells()
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        lines = [printable(self.title)]
        for row in cells:
            gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
            padded = (
                cell + gap if column < self.text_columns else gap + cell
                for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
            )
            lines.append("  ".join(padded).rstrip())
        return "\n".join(filter(None, lines))

    def markdown(self) -> str:
        """A Markdown table, without the title."""
        cells = [[_MARKDOWN.sub(r"\\\g<0>", cell) for cell in row] for row in self.cells()]
        cells.insert(1, ["---" + ":" * (i >= self.text_columns) for i in range(len(self.columns))])
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)

    def latex(self) -> str:
        """A `tabular` for the booktabs package, without the title."""
        lines = (
            " & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in self.cells()
        )
        # These would be read as arguments of the rule or the line break before the row.
        head, *body = ("{}" * line.startswith(("[", "*")) + line for line in lines)
        columns = "".join("lr"[i >= self.text_columns] for i in range(len(self.columns)))
        begin, end = rf"\begin{{tabular}}{{{columns}}}", r"\end{tabular}"
        return "\n".join([begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", end])

    def csv(self) -> str:
        """CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
        stream = io.StringIO()
        rows = (map(_spreadsheet_safe, row) for row in (self.columns, *self.rows))
        writer = csv.writer(stream, lineterminator="\n")
        # Some spreadsheets split at semicolons, and would find a new cell inside unquoted text.
        quoting = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        for row in map(list, rows):
            (quoting if any(";" in str(value) for value in row) else writer).writerow(row)
        return stream.getvalue()

    def write_csv(self, path: PathLike) -> None:
        """Write CSV atomically. Text beyond ASCII gets the byte-order mark that Excel needs."""
        text = self.csv()
        write_text(path, text if text.isascii() else f"\ufeff{text}")
