"""Who takes part in a tournament: names, and folders of entries."""

import collections
import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from curling_env.agents.files.agent_files import AgentFile, run_model
from curling_env.agents.names.players import Player, distinct
from curling_env.agents.names.registry import BUILT_IN, FILE_TYPES
from curling_env.game.shots import Hand
from curling_env.support.errors import InputError, show
from curling_env.support.files import user_path

ANCHOR = "normal"
MAX_ENTRIES = 300
FOLDER_AGENT = "agent.py"
"""What plays for an entry that is a folder and not a run."""
_MOST_NAMED = 10
_MAY_BE_AGENT = re.compile(rb"\b(choose|BatchAgent)\b|^agent\b|^class \w+\(", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    """A player, and why it cannot play at all, if so. One from a file plays in its own process."""

    player: Player
    problem: str | None = None


def _agent_file(path: Path) -> Path | None:
    """The file that plays for something in a folder of entries, if any does."""
    if os.path.isfile(path / FOLDER_AGENT):  # noqa: PTH113 (Path's own raises if it may not look)
        return path / FOLDER_AGENT
    if os.path.isdir(path):  # noqa: PTH112
        return run_model(path)
    return path if path.suffix.lower() in FILE_TYPES else None


def _from_folder(folder: Path, hand: Hand) -> list[Entry]:
    try:
        paths = sorted(
            path for path in folder.iterdir() if not path.name.startswith((".", "_", "~"))
        )
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    files = {path: file for path in paths if (file := _agent_file(path))}
    if not files:
        raise InputError(f"{folder} is not a run, and holds no entry ({', '.join(FILE_TYPES)}).")
    _check_count(len(files))
    stems = collections.Counter([*BUILT_IN, *(path.stem.lower() for path in files)])
    entries = {}
    for path, file in files.items():
        stem_is_enough = path == file and stems[path.stem.lower()] == 1
        entries[path] = _entry(file, path.stem if stem_is_enough else path.name, hand)
    helpers = _helpers(entry.player.file for path, entry in entries.items() if path == files[path])
    others = [path.name for path in paths if path not in files and path.name not in helpers]
    if others:
        _warn_of_others(folder, others)
    return [entry for path, entry in entries.items() if path.name not in helpers]


def _entry(file: Path, name: str, hand: Hand) -> Entry:
    """The entry of a handed-in file. It works in that file's folder, where its data lies."""
    try:
        player = Player.unloaded(file, hand)
    except InputError as error:
        reason = str(error).replace(str(file.absolute()), file.name)
        return Entry(Player(name, hand, {}, name), reason)
    return Entry(replace(player, name=name, folder=str(file.absolute().parent)))


def _warn_of_others(folder: Path, names: list[str]) -> None:
    listed = ", ".join(show(name) for name in names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED} more"
    warnings.warn(f"In {folder}, these are not entries: {listed}.", stacklevel=3)


def _helpers(files: Iterable[AgentFile | None]) -> set[str]:
    """The files and folders that some entries import, apart from any that may hold an agent."""
    imported = [(path, source) for file in files if file for _, path, source in file.neighbours]
    agents = {path.split("/")[0] for path, source in imported if _MAY_BE_AGENT.search(source)}
    return {path.split("/")[0] for path, _ in imported} - agents


def _check_count(count: int) -> None:
    if count > MAX_ENTRIES:
        raise InputError(f"A tournament takes at most {MAX_ENTRIES} entries, not {count:,}.")


def _from_name(name: str | os.PathLike[str], hand: Hand) -> list[Entry]:
    text = os.fspath(name).strip()
    path = user_path(text)
    builtin = isinstance(name, str) and text.lower() in BUILT_IN
    if text and not builtin and os.path.isdir(path) and not run_model(path):  # noqa: PTH112
        return _from_folder(path, hand)
    player = Player.unloaded(name, hand)
    if not player.file:
        return [Entry(Player.of(name, hand))]
    if player.file.name == FOLDER_AGENT:
        player = replace(player, folder=str(Path(player.file.path).parent))
    return [Entry(player)]


def gather_entries(names: Iterable[str | os.PathLike[str]], hand: Hand) -> list[Entry]:
    """The entries, Normal first and the rest by name. No code from their files is run."""
    entries = [Entry(Player.of(ANCHOR))]
    seen = {(ANCHOR, "{}")}
    for name in names:
        for entry in _from_name(name, hand):
            file = entry.player.file
            origin = file.path + file.member if file else str(entry.player.source)
            key = origin, repr(entry.player.arguments)
            if key not in seen or entry.problem:
                seen.add(key)
                entries.append(entry)
    _check_count(len(entries))
    if len(entries) < 2:
        raise InputError("A tournament needs an entry besides normal, which always takes part.")
    entries[1:] = sorted(entries[1:], key=lambda entry: entry.player.name)
    players = distinct(entry.player for entry in entries)
    return [replace(entry, player=player) for entry, player in zip(entries, players, strict=True)]
