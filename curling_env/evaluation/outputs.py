"""Where results go. A place that cannot be written is refused before the games, not after them."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from curling_env.agents.names.players import unused_name
from curling_env.evaluation.match import Fixture, Match
from curling_env.support.errors import InputError
from curling_env.support.files import PathLike, new_file, numbered, user_path

_OUTCOMES = ("loss", "draw", "win")
_RECORD_NAME = re.compile(rf".*-\d+-({'|'.join(_OUTCOMES)})\.json")


def check_folder(path: PathLike) -> Path:
    """Refuse a folder that could not be made or written in."""
    folder = user_path(path)
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)))
    if not nearest.is_dir():
        raise InputError(f"Cannot write in {path}: {nearest} is a file, not a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write in {path}: permission denied.")
    return folder


def check_file(path: Path, *suffixes: str) -> None:
    """Refuse a file that could not be written, or that lacks one of the suffixes, if any."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {suffixes[0]}.")
    if os.path.isdir(check_folder(path.parent) / path.name):  # noqa: PTH112
        raise InputError(f"Cannot write {path}: it is a folder.")


def check_replaceable(path: Path, kind: str, is_that_kind: Callable[[Path], bool]) -> None:
    """Refuse to write over a file, unless it is empty or of the `kind` that is to be written."""
    file = user_path(path)
    try:
        if not file.exists() or not file.stat().st_size or is_that_kind(file):
            return
    except (OSError, ValueError):  # What cannot be read as that kind is not one.
        pass
    raise InputError(f"{path} exists and is not {kind}; remove it, or choose another name.")


class RecordFolder:
    """Game records, named as in `hard-random-0003-loss.json`."""

    def __init__(self, path: PathLike) -> None:
        self._folder = check_folder(path)
        self._stems: set[str] = set()
        if any(_RECORD_NAME.fullmatch(file.name) for file in self._folder.glob("*.json")):
            raise InputError(f"{path} already holds game records; choose another folder.")

    def save(self, fixture: Fixture, match: Match) -> None:
        """Write a match's records."""
        opponent = re.sub(r"[\W_]+", "_", fixture.opponent.name.lower())[-40:].strip("_")
        stem = unused_name(f"{opponent or 'opponent'}-{fixture.opening}", "{}_{}", self._stems)
        self._stems.add(stem)
        for number, (game, score) in enumerate(zip(match.records, match.scores, strict=False)):
            name = f"{stem}-{number:04}-{_OUTCOMES[int(2 * score)]}.json"
            # Another command may have begun to use the folder since it was checked.
            with new_file(numbered(self._folder / name)) as file:
                game.save(file)
