"""Where results go. A place that cannot be written is refused before the games, not after them."""

import csv
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from curling_env.agents.names.players import unused_name
from curling_env.evaluation.match import match_score
from curling_env.game.records import GameRecord
from curling_env.reporting.pages import is_our_page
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


def check_page(path: Path) -> None:
    """Refuse a web page that could not be written, or only over one that is not ours."""
    check_file(path, ".html", ".htm")
    check_replaceable(path, "a page that curling-env wrote", is_our_page)


def headings_of(file: Path) -> list[str]:
    """The first row of a CSV file."""
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return next(csv.reader([stream.readline(100_000)]))


def file_stem(name: str) -> str:
    """A player's name as part of a file's: short, in lower case, and without punctuation."""
    return re.sub(r"[\W_]+", "_", name.lower())[-40:].strip("_") or "player"


class RecordFolder:
    """Game records, named as in `hard-random-0003-loss.json`."""

    def __init__(self, path: PathLike) -> None:
        self._folder = check_folder(path)
        self._stems: set[str] = set()
        if any(_RECORD_NAME.fullmatch(file.name) for file in self._folder.glob("*.json")):
            raise InputError(f"{path} already holds game records; choose another folder.")

    def save(
        self, names: Sequence[str], records: Sequence[GameRecord], margins: np.ndarray
    ) -> None:
        """Write a match's first games, under such names as the opponent's and the opening's."""
        stem = unused_name("-".join(map(file_stem, names)), "{}_{}", self._stems)
        self._stems.add(stem)
        for number, (game, score) in enumerate(zip(records, match_score(margins), strict=False)):
            name = f"{stem}-{number:04}-{_OUTCOMES[int(2 * score)]}.json"
            # Another command may have begun to use the folder since it was checked.
            with new_file(numbered(self._folder / name)) as file:
                game.save(file)
