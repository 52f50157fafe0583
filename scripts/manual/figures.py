"""What a template uses to read the data in docs/results, and to print its figures."""

import contextlib
import csv
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

Row = Mapping[str, Any]


def _cell(text: str) -> int | float | str:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return _plain(text)


def _plain(text: str) -> str:
    """Text without the quote that our CSV files put before what a spreadsheet would run."""
    return text[1:] if text[:2] in ("'+", "'-", "'=", "'@") else text


def read(path: Path) -> Any:
    """A JSON file's value, or a CSV file's rows with their numbers read as numbers."""
    text = path.read_text("utf-8-sig")
    if path.suffix == ".json":
        return json.loads(text)
    lines = csv.DictReader(text.splitlines())
    return [{_plain(name): _cell(cell) for name, cell in line.items()} for line in lines]


def where(rows: Iterable[Row], wanted: Row | None = None, **more: Any) -> list[Row]:
    """The rows with these values. There must be some, so that a table cannot empty unnoticed."""
    wanted = {**(wanted or {}), **more}
    found = [row for row in rows if all(row[name] == value for name, value in wanted.items())]
    if not found:
        raise LookupError(f"no row has {wanted}")
    return found


def one(rows: Iterable[Row], wanted: Row | None = None, **more: Any) -> Row:
    """The only row with these values."""
    first, *others = where(rows, wanted, **more)
    if others:
        raise LookupError(f"{len(others) + 1} rows have {dict(wanted or {}, **more)}")
    return first


def number(value: float, spec: str = ",") -> str:
    """A number under one of Python's format specs, never as a negative zero."""
    text = format(value, spec)
    return format(0.0, spec) if text == format(-0.0, spec) else text


def rounded(value: float, digits: int = 3) -> str:
    """A number to so many significant digits, written out: 11,500,000 or 0.861."""
    decimals = digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2])
    return f"{round(value, decimals):,.{max(decimals, 0)}f}"


def interval(figure: Any, column: str | None = None, spec: str = ".3f") -> str:
    """`value [low, high]`, from a row's `X`, `X low` and `X high`, or from three numbers."""
    parts = figure if column is None else (figure[column + end] for end in ("", " low", " high"))
    return "{} [{}, {}]".format(*(number(part, spec) for part in parts))


def ranged(figure: Row, unit: str = "") -> str:
    """A timing's `median`, with the `low` and `high` of its repeats."""
    return f"{rounded(figure['median'])}{unit} ({rounded(figure['low'])}–{rounded(figure['high'])})"


FILTERS = {each.__name__: each for each in (where, one, number, rounded, interval, ranged)}
