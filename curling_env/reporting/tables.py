"""Tables for terminals, spreadsheets, Markdown and web pages. Text in them stays text."""

import csv
import html
import io
import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len

from curling_env.support.errors import printable
from curling_env.support.files import PathLike, write_text

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?%?", re.ASCII | re.IGNORECASE)
_MARKDOWN = re.compile(r"[\\`*|<>&~]|\](?=[(\[])|(?<!\w)_|_(?!\w)")

_STYLE = """
:root { color-scheme: light dark; --rule: #8884; --faint: #8881; }
body { font: 16px/1.5 system-ui, sans-serif; margin: 2rem auto; max-width: 62rem; padding: 0 1rem; }
h1 { margin-bottom: 0.25rem; } h2 { margin: 2rem 0 0.5rem; font-size: 1.2rem; }
img { max-width: 100%; } .scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.3rem 0.7rem; text-align: right; border-bottom: 1px solid var(--rule); }
td { white-space: nowrap; } th { border-bottom-width: 2px; vertical-align: bottom; }
.text { text-align: left; white-space: normal; } tbody tr:hover { background: var(--faint); }
"""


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

    def _cells(self) -> list[list[str]]:
        return [[_shown(value) for value in row] for row in (self.columns, *self.rows)]

    def text(self) -> str:
        """Aligned plain text, which no narrow terminal or pipe cuts short."""
        cells = self._cells()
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
        cells = [[_MARKDOWN.sub(r"\\\g<0>", cell) for cell in row] for row in self._cells()]
        cells.insert(1, ["---" + ":" * (i >= self.text_columns) for i in range(len(self.columns))])
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)

    def html(self) -> str:
        """The title as a heading, and a `<table>`, for `html_page`."""
        head, *body = self._cells()
        shades = self.shades or [[None] * len(head)] * len(body)

        def line(tag: str, row: list[str], tints: Sequence[float | None]) -> str:
            cells = []
            for column, (cell, tint) in enumerate(zip(row, tints, strict=True)):
                style = ' class="text"' if column < self.text_columns else ""
                if tint is not None:
                    colour = "46 184 146" if tint > 0.5 else "240 106 90"
                    style += f' style="background: rgb({colour} / {abs(tint - 0.5) * 1.2:.2f})"'
                cells.append(f"<{tag}{style}>{html.escape(cell)}</{tag}>")
            return f"<tr>{''.join(cells)}</tr>\n"

        heading = f"<h2>{html.escape(printable(self.title))}</h2>\n" if self.title else ""
        rows = "".join(line("td", row, tints) for row, tints in zip(body, shades, strict=True))
        return (
            f'{heading}<div class="scroll"><table>\n<thead>{line("th", head, [None] * len(head))}'
            f"</thead>\n<tbody>\n{rows}</tbody>\n</table></div>"
        )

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


def html_paragraph(text: str) -> str:
    """Text as a paragraph, for `html_page`."""
    return f"<p>{html.escape(printable(text))}</p>"


def html_page(title: str, *parts: str) -> str:
    """A page that needs no other file and may run no script. `parts` are HTML already."""
    heading = html.escape(printable(title))
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data: file:"
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>{heading}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{heading}</h1>\n"
        + "\n".join(parts)
        + "\n</body>\n</html>\n"
    )
