"""Reading users' files within stated limits, and writing files atomically."""

import contextlib
import json
import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curling_env.support.errors import InputError, show

MAX_TEXT_BYTES = 1_000_000
MAX_DEPTH = 32

PathLike = str | os.PathLike[str]

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)


def user_path(path: PathLike) -> Path:
    """A path with `~` expanded. `Path.expanduser` would raise for `~runs`, taking it for a user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: PathLike, limit: int) -> bytes:
    """Read a file of at most `limit` bytes. `~` is expanded."""
    file = user_path(path)
    try:
        if file.is_dir():
            raise InputError(f"{path} is a folder, not a file.")
        with file.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes.")
    return data


def decode(data: bytes, source: object) -> str:
    """Decode text as editors save it: UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    from bs4.dammit import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    known = read.original_encoding in ("utf-8", "utf-16le", "utf-16be", "windows-1252")
    text = read.unicode_markup if known and not read.contains_replacement_characters else None
    if data and (text is None or "\0" in text):
        raise InputError(f"{source} is not a text file.")
    return (text or "").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike, limit: int = MAX_TEXT_BYTES) -> str:
    """Read and decode a text file."""
    return decode(read_bytes(path, limit), path)


def parse_json(text: str, source: object) -> Any:
    """Parse JSON, refusing repeated keys and nesting past `MAX_DEPTH`."""
    if not text.strip():
        raise InputError(f"{source} is empty.")
    depth = 0
    for token in _STRING_OR_BRACKET.findall(text):
        depth += (token in "[{") - (token in "]}")
        if depth > MAX_DEPTH:
            raise InputError(f"{source} is nested deeper than the limit of {MAX_DEPTH} levels.")

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = {}
        for key, value in pairs:
            if key in mapping:
                raise InputError(f"{source}: the key {show(key)} is given twice; keep one.")
            mapping[key] = value
        return mapping

    try:
        return json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{source} is not valid JSON ({where}: {error.msg}).") from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{source} holds a number with too many digits.") from None


def read_json(path: PathLike, limit: int = MAX_TEXT_BYTES) -> Any:
    """Read a JSON file."""
    return parse_json(read_text(path, limit), path)


@contextlib.contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a hidden sibling to write, with the same suffix. On success it replaces `path`."""
    target = user_path(path)
    partial = target.parent / f".{uuid.uuid4().hex[:12]}.partial{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically, creating folders as needed."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: PathLike, data: Any, indent: int | None = 1) -> None:
    """Write JSON atomically."""
    write_text(path, json.dumps(data, indent=indent, allow_nan=False) + "\n")
