"""Reading users' files within stated limits, and writing files so that nothing is lost."""

import contextlib
import errno
import io
import itertools
import json
import math
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from curling_env.support.errors import InputError, show
from curling_env.support.stops import cleanup_before_exit, stops_postponed

MAX_TEXT_BYTES = 1_000_000
MAX_DEPTH = 32

PathLike = str | os.PathLike[str]

_CHUNK_BYTES = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""Bytes that are valid in several of these are read in the first."""
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def user_path(path: PathLike) -> Path:
    """A path with `~` expanded. `Path.expanduser` would raise for `~runs`, taking it for a user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: PathLike, limit: int) -> bytes:
    """Read a file of at most `limit` bytes. `~` is expanded."""
    file = user_path(path)
    data = io.BytesIO()
    try:
        if file.is_dir():
            raise InputError(f"{path} is a folder, not a file.")
        with file.open("rb") as stream:
            # One `read(limit)` would reserve the whole limit, and a pipe has no size to ask for.
            while chunk := stream.read(_CHUNK_BYTES):
                data.write(chunk)
                if data.tell() > limit:
                    raise InputError(f"{path} is larger than the limit of {limit:,} bytes.")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return data.getvalue()


def decode(data: bytes, source: object) -> str:
    """Decode text as editors save it: UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    from charset_normalizer import from_bytes

    readings = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # `readings.best()` goes by how like a language each looks, and would read `Åsa è` as `Ã…sa Ã¨`.
    reading = min(readings, key=lambda one: _ENCODINGS.index(one.encoding), default=None)
    if reading is None or "\0" in str(reading):
        raise InputError(f"{source} is not a text file.")
    return str(reading).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike, limit: int = MAX_TEXT_BYTES) -> str:
    """Read and decode a text file."""
    return decode(read_bytes(path, limit), path)


def _depth(data: Any) -> int:
    """How many levels of lists and mappings there are in parsed JSON."""
    depth = 0
    level = [data]
    while containers := [value for value in level if isinstance(value, list | dict)]:
        depth += 1
        level = []
        for container in containers:
            level.extend(container.values() if isinstance(container, dict) else container)
    return depth


def parse_json(text: str | bytes, source: object) -> Any:
    """Parse JSON, refusing repeated keys and nesting past `MAX_DEPTH`."""
    if not text.strip():
        raise InputError(f"{source} is empty.")

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = {}
        for key, value in pairs:
            if key in mapping:
                raise InputError(f"{source}: the key {show(key)} is given twice; keep one.")
            mapping[key] = value
        return mapping

    too_deep = f"{source} is nested deeper than the limit of {MAX_DEPTH} levels."
    try:
        data = json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{source} is not valid JSON ({where}: {error.msg}).") from None
    except UnicodeDecodeError:
        raise InputError(f"{source} is not text.") from None
    except RecursionError:
        raise InputError(too_deep) from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{source} holds a number with too many digits.") from None
    if _depth(data) > MAX_DEPTH:
        raise InputError(too_deep)
    return data


def read_json(path: PathLike, limit: int = MAX_TEXT_BYTES) -> Any:
    """Read a JSON file. It is decoded like any text, as `json` alone would refuse Windows-1252."""
    return parse_json(read_text(path, limit), path)


def full_disk(error: BaseException | None) -> OSError | None:
    """The system's report of a full disk or quota behind an error, which a library may wrap."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            return error
        error = error.__context__
    return None


@contextlib.contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """A block that writes at `path`. A failure is one sentence, and SIGTERM lets it clean up."""
    try:
        with cleanup_before_exit():
            yield
    except InputError:
        raise
    except Exception as error:
        cause = error if isinstance(error, OSError) else full_disk(error)
        if cause is None:
            raise
        raise InputError(f"Cannot write {path}: {cause.strerror or cause}.") from None


def _hidden_name() -> str:
    return f".{uuid.uuid4().hex[:12]}.partial"


@contextlib.contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a hidden sibling to write, with the same suffix. On success it replaces `path`."""
    target = user_path(path)
    partial = target.parent / (_hidden_name() + target.suffix)
    with writing(path):
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            partial.replace(target)
        finally:
            with contextlib.suppress(OSError):
                partial.unlink()


@contextlib.contextmanager
def atomic_files(folder: PathLike, outdated: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a hidden folder to write files in. Once all are written, they move into `folder`.

    Only then are the `outdated` files of `folder` removed, apart from those just replaced.
    """
    target = user_path(folder)
    partial = target / _hidden_name()
    with writing(folder):
        try:
            partial.mkdir(parents=True)
            yield partial
            with stops_postponed():
                names = {file.name for file in partial.iterdir()}
                for name in names:
                    (partial / name).replace(target / name)
                for file in outdated:
                    if file.name not in names:
                        file.unlink(missing_ok=True)
        except InputError as error:
            raise InputError(str(error).replace(str(partial), str(folder))) from None
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def numbered(path: PathLike) -> Iterator[Path]:
    """A path and then its neighbours without end: `a.npz`, `a-2.npz`, `a-3.npz` and so on."""
    first = Path(path)
    yield first
    for number in itertools.count(2):
        yield first.with_stem(f"{first.stem}-{number}")


@contextlib.contextmanager
def new_file(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield the first of some paths that is free, for the block to write.

    An empty file holds the place, so that two processes never get the same one.
    """
    for path in paths:
        file = user_path(path)
        with writing(path):
            file.parent.mkdir(parents=True, exist_ok=True)
            try:
                file.touch(exist_ok=False)
            except FileExistsError:
                continue
            try:
                yield path
            finally:
                if not file.stat().st_size:
                    file.unlink()
            return
    raise InputError(f"{path} already exists; remove it, or choose another name.")


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically, creating folders as needed."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_json(path: PathLike, data: Any, indent: int | None = 1) -> None:
    """Write JSON atomically."""
    write_text(path, json.dumps(data, indent=indent, allow_nan=False) + "\n")
