"""Who takes part in a tournament or a class: names, and folders of entries."""

import collections
import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from curling_env.agents.files.agent_files import RUN_MODELS, AgentFile, run_model
from curling_env.agents.files.companions import find_statistics
from curling_env.agents.names.players import Player, distinct
from curling_env.agents.names.registry import BUILT_IN, FILE_TYPES
from curling_env.evaluation.tournament.forfeits import FILE, Problem
from curling_env.game.shots import Hand
from curling_env.support.errors import InputError
from curling_env.support.files import PathLike, user_path

ANCHOR = "normal"
MAX_ENTRIES = 300
FOLDER_AGENT = "agent.py"
"""What plays for an entry that is a folder and not a run."""
_MAY_BE_AGENT = re.compile(rb"\b(choose|BatchAgent)\b|^agent\b|^class \w+\(", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    """A player, and why it cannot play at all, if so. One from a file plays in its own process."""

    player: Player
    problem: Problem | None = None


def _agent_file(path: Path) -> Path | None:
    """The file that plays for something in a folder of entries, if any does."""
    if os.path.isfile(path / FOLDER_AGENT):  # noqa: PTH113 (Path's own raises if it may not look)
        return path / FOLDER_AGENT
    if os.path.isdir(path):  # noqa: PTH112
        return run_model(path)
    return path if path.suffix.lower() in FILE_TYPES else None


def _listed(folder: Path, outputs: Collection[Path] = ()) -> list[Path]:
    """What was handed in: all but hidden names and the command's own `outputs`."""
    ours = {os.path.realpath(user_path(output)) for output in outputs}
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith((".", "_", "~"))]
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from None
    return sorted(path for path in paths if os.path.realpath(path) not in ours)


def _from_folder(folder: Path, hand: Hand, outputs: Collection[Path]) -> list[Entry]:
    """An entry for everything in a folder, except what only serves another."""
    paths = _listed(folder, outputs)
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
    helpers |= _statistics(path for path in files if path.suffix.lower() == ".zip")
    entries |= {path: _unplayable(path, hand) for path in paths if path not in files}
    return [entry for path, entry in entries.items() if path.name not in helpers]


def _unplayable(path: Path, hand: Hand) -> Entry:
    reason = f"it is not an agent: those are {', '.join(FILE_TYPES)} files"
    if os.path.isdir(path):  # noqa: PTH112
        reason = f"it is a folder with no {FOLDER_AGENT}, and not a run with a saved model"
    return _with_a_bad_file(path.name, hand, reason)


def _with_a_bad_file(name: str, hand: Hand, reason: str) -> Entry:
    return Entry(Player(name, hand, {}, source=""), Problem(FILE, reason))


def _entry(file: Path, name: str, hand: Hand) -> Entry:
    """The entry of a handed-in file. It works in that file's folder, where its data lies."""
    try:
        player = Player.unloaded(file, hand)
    except InputError as error:
        reason = str(error).replace(str(file.absolute()), file.name)
        return _with_a_bad_file(name, hand, reason)
    return Entry(replace(player, name=name, folder=str(file.absolute().parent)))


def _statistics(models: Iterable[Path]) -> set[str]:
    """The files and folders that hold some models' `VecNormalize` statistics."""
    found = ((model, find_statistics(model)) for model in models)
    return {file.relative_to(model.parent).parts[0] for model, file in found if file}


def _helpers(files: Iterable[AgentFile | None]) -> set[str]:
    """The files and folders that some entries import, apart from any that may hold an agent."""
    imported = [(path, source) for file in files if file for _, path, source in file.neighbours]
    agents = {path.split("/")[0] for path, source in imported if _MAY_BE_AGENT.search(source)}
    return {path.split("/")[0] for path, _ in imported} - agents


def _check_count(count: int) -> None:
    if count > MAX_ENTRIES:
        raise InputError(f"There can be at most {MAX_ENTRIES} entries, not {count:,}.")


def _is_a_plain_folder(name: PathLike) -> bool:
    """Whether a name stands for a folder that is not a run."""
    text = os.fspath(name).strip()
    path = user_path(text)
    builtin = isinstance(name, str) and text.lower() in BUILT_IN
    return bool(text) and not builtin and os.path.isdir(path) and not run_model(path)  # noqa: PTH112


def _path_of(name: PathLike) -> Path:
    return user_path(os.fspath(name).strip())


def holds_entries(name: PathLike) -> bool:
    """Whether a name stands for a folder of entries."""
    _refuse_a_class_that_passes_for_a_run(name)
    return _is_a_plain_folder(name) and any(map(_agent_file, _listed(_path_of(name))))


def _refuse_a_class_that_passes_for_a_run(name: PathLike) -> None:
    """One student's `best.npz` would make the whole folder one entry, and hide all the others."""
    folder = _path_of(name)
    model = run_model(folder) if os.path.isdir(folder) else None  # noqa: PTH112
    if not model or model.name not in RUN_MODELS or (folder / "config.yaml").exists():
        return
    agents = filter(_agent_file, _listed(folder))
    others = [path.name for path in agents if path.stem not in ("best", "last")]
    if others:
        raise InputError(
            f"{folder} has {others[0]} beside {model.name}, which makes it one run; rename "
            f"{model.name} if these are several entries, or else give that file."
        )


def handed_in(name: PathLike, hand: Hand, outputs: Collection[Path] = ()) -> list[Entry]:
    """The entries in a folder by name, or one file or folder as it would be among them."""
    path = _path_of(name)
    if holds_entries(name):
        entries = _from_folder(path, hand, outputs)
        playable = [entry.player.file.name for entry in entries if entry.player.file]
        if playable != [FOLDER_AGENT] or not (path / FOLDER_AGENT).is_file():
            _check_count(len(entries))
            return _named_apart(sorted(entries, key=lambda entry: entry.player.name.casefold()))
    if not os.path.exists(path):  # noqa: PTH110
        Player.unloaded(name, hand)  # This names a mistake in a path.
        raise InputError(f"An entry is a file or a folder as it is handed in, and {name} is not.")
    path = Path(os.path.abspath(path))  # noqa: PTH100 (it keeps a link's name)
    if not (file := _agent_file(path)):
        return [_unplayable(path, hand)]
    return [_entry(file, path.stem if path == file else path.name, hand)]


def _named_apart(entries: list[Entry]) -> list[Entry]:
    players = distinct(entry.player for entry in entries)
    return [replace(entry, player=player) for entry, player in zip(entries, players, strict=True)]


def _from_name(name: PathLike, hand: Hand, outputs: Collection[Path]) -> list[Entry]:
    if _is_a_plain_folder(name):
        return _from_folder(_path_of(name), hand, outputs)
    player = Player.unloaded(name, hand)
    if not player.file:
        return [Entry(Player.of(name, hand))]
    _refuse_a_class_that_passes_for_a_run(name)
    if player.file.name == FOLDER_AGENT:
        player = replace(player, folder=str(Path(player.file.path).parent))
    return [Entry(player)]


def gather_entries(
    names: Iterable[PathLike], hand: Hand, outputs: Collection[Path] = ()
) -> list[Entry]:
    """The entries, Normal first and the rest by name. No code from their files is run."""
    entries = [Entry(Player.of(ANCHOR))]
    seen = {(ANCHOR, "{}")}
    for name in names:
        for entry in _from_name(name, hand, outputs):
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
    return _named_apart(entries)
