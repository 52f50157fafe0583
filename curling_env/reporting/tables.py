"""Tables for terminals, spreadsheets, Markdown, LaTeX and web pages. Text in them stays text."""

import csv
import io
import numbers
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from curling_env.support.errors import printable
from curling_env.support.files import PathLike, write_text

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?%?", re.ASCII | re.IGNORECASE)
_MARKDOWN = re.compile(r"[\\`*|<>&~]|\](?=[(\[])|(?<!\w)_|_(?!\w)")
_LATEX_ARGUMENT = re.compile(r"^( *)(?=[\[*])", re.MULTILINE)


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
        shades: for HTML, each cell's tint: None, or from 0 (Coral) through 0.5 (none) to 1 (Mint).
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

    def _laid_out(self, form: str, cells: list[list[str]]) -> str:
        """Headings and rows that are ready to be shown, in one of tabulate's formats."""
        from tabulate import tabulate

        headings, *rows = cells
        sides = ["left" if i < self.text_columns else "right" for i in range(len(headings))]
        return tabulate(rows, headings, form, colalign=sides, disable_numparse=True)

    def text(self) -> str:
        """Aligned plain text, which no narrow terminal or pipe cuts short."""
        table = self._laid_out("simple", self.cells())
        return "\n".join(part for part in (printable(self.title), table) if part)

    def markdown(self) -> str:
        """A Markdown table, without the title."""
        cells = [[_MARKDOWN.sub(r"\\\g<0>", cell) for cell in row] for row in self.cells()]
        return self._laid_out("pipe", cells)

    def latex(self) -> str:
        """A `tabular` for the booktabs package, without the title."""
        table = self._laid_out("latex_booktabs", self.cells())
        # Tabulate leaves a bar, which LaTeX prints as a dash, and a row's first [ or *, which it
        # takes for an argument of the line break before.
        return _LATEX_ARGUMENT.sub(r"\1{}", table).replace("|", r"\textbar{}")

    def csv(self) -> str:
        """CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
        stream = io.StringIO()
        plain = csv.writer(stream, lineterminator="\n")
        # Some spreadsheets split at semicolons, and would find a new cell inside unquoted text.
        quoting = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        for row in (self.columns, *self.rows):
            values = [_spreadsheet_safe(value) for value in row]
            writer = quoting if any(";" in str(value) for value in values) else plain
            writer.writerow(values)
        return stream.getvalue()

    def write_csv(self, path: PathLike) -> None:
        """Write CSV atomically. Text beyond ASCII gets the byte-order mark that Excel needs."""
        text = self.csv()
        write_text(path, text if text.isascii() else f"\ufeff{text}")
