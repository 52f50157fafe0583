"""Finding the recorded games that a review is given: a file, a folder, or records themselves."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curling_env.agents.files.agent_files import run_model
from curling_env.agents.names.registry import BUILT_IN
from curling_env.game.position_files import MAX_POSITIONS_BYTES
from curling_env.game.records import GameRecord
from curling_env.support.errors import InputError, show
from curling_env.support.files import read_json, user_path

MAX_RECORDS = 1000
_SUFFIXES = (".json", ".dcl2")


def are_records(subject: Any) -> bool:
    """Whether what is to be reviewed is recorded games, and not an agent."""
    if not isinstance(subject, str | os.PathLike):
        return isinstance(subject, GameRecord | list | tuple)
    if isinstance(subject, str) and subject.strip().lower() in BUILT_IN:
        return False
    path = user_path(subject)
    if os.fspath(subject) and os.path.isdir(path):  # noqa: PTH112 (Path's own can raise)
        return run_model(path) is None
    return path.suffix.lower() in _SUFFIXES


def _is_game(file: Path) -> bool:
    """Whether a file of a folder is meant as a game. A server keeps other JSON beside its logs."""
    if file.suffix.lower() != ".json":
        return file.suffix.lower() in _SUFFIXES
    data = read_json(file, MAX_POSITIONS_BYTES)
    return isinstance(data, dict) and "start" in data and "throws" in data


def _in_folder(folder: Path) -> Iterator[tuple[str, Path]]:
    found = False
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in name.parts)
        if not is_hidden and file.is_file() and _is_game(file):
            found = True
            yield name.as_posix(), file
    if not found:
        raise InputError(f"{folder} holds no game records, no .dcl2 logs and no run's saved model.")


def _named(subject: Any) -> Iterator[tuple[str, Path | GameRecord]]:
    given = subject if isinstance(subject, list | tuple) else [subject]
    for number, one in enumerate(given, 1):
        if isinstance(one, GameRecord):
            yield f"Game {number}", one
        elif not isinstance(one, str | os.PathLike):
            raise InputError(f"Expected a game record, its file or a folder, not {show(one)}.")
        elif os.path.isdir(path := user_path(one)):  # noqa: PTH112
            yield from _in_folder(path)
        else:
            yield path.name, path


def read_records(subject: Any, most: int | None) -> list[tuple[str, GameRecord]]:
    """The games by name, in the order of their paths, or only the first `most` of them."""
    named: list[tuple[str, Path | GameRecord]] = []
    for name, source in _named(subject):
        if len(named) == most:
            break
        if len(named) == MAX_RECORDS:
            raise InputError(f"A review takes at most {MAX_RECORDS:,} recorded games.")
        named.append((name, source))
    if not named:
        raise InputError("Give at least one game to review.")
    return [
        (name, source if isinstance(source, GameRecord) else GameRecord.load(source))
        for name, source in named
    ]
