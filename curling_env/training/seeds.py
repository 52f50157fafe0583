"""Several runs at once, one to a worker."""

import contextlib
import io
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from curling_env.parallel.workers import Workers
from curling_env.support.errors import InputError, printable
from curling_env.support.files import PathLike, atomic
from curling_env.support.progress import progress_bar
from curling_env.training import run
from curling_env.training.folder import RunFolder
from curling_env.training.runs import Run
from curling_env.training.settings import TrainConfig
from curling_env.training.sources import source_fingerprints


class _RunTask(NamedTuple):
    """One run, for a worker.

    Attributes:
        files: the zipped folder, for a worker that has another disk.
        sources: the fingerprints of the user's files when the first of the runs was about to start.
    """

    config: TrainConfig
    path: Path
    start: Mapping[str, Any] | None
    show: bool
    files: bytes | None
    sources: Mapping[str, str]


def _zipped(folder: Path) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        # progress.json comes last, as it names a checkpoint that must be whole.
        for file in sorted(folder.rglob("[!.]*"), key=lambda file: file.name == "progress.json"):
            archive.write(file, file.relative_to(folder))
    return stream.getvalue()


def _unzip(files: bytes, folder: Path) -> None:
    """Write a run's files over those in a folder. Each is whole or else as it was."""
    with zipfile.ZipFile(io.BytesIO(files)) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                with atomic(folder / member.filename) as partial:
                    partial.write_bytes(archive.read(member))


def _train_in(path: Path, task: _RunTask) -> None:
    # The caller has checked the folder, so a run that is there is this one: one to be resumed, or
    # one whose worker died.
    again = RunFolder(path).holds_run
    run.train(task.config, path, resume=again, allow_changes=True, start=task.start, show=task.show)


def _train(task: _RunTask) -> bytes | None:
    """Train one run. On another disk, return its zipped folder."""
    for name, fingerprint in source_fingerprints(task.config).items():
        if task.sources.get(name, fingerprint) != fingerprint:
            raise InputError(
                f"{printable(name)}, or a file that it imports, has changed since these runs "
                "began; put it back, and add --resume to train the rest."
            )
    if task.files is None:
        _train_in(task.path, task)
        return None
    with tempfile.TemporaryDirectory() as copy:
        _unzip(task.files, Path(copy))
        with contextlib.suppress(KeyboardInterrupt):  # A stopped run's checkpoint must go home.
            _train_in(Path(copy), task)
        return _zipped(Path(copy)) if RunFolder(copy).holds_run else None


def _check_importable(config: TrainConfig) -> None:
    for name in config.code_names():
        module, _, member = name.strip().partition(":")
        if module == "__main__":
            raise InputError(
                f"Workers cannot import {member} from the running script or notebook; move it to "
                f"a file of its own and name it as file.py:{member}, or use one worker."
            )


def train_runs(
    plans: Sequence[tuple[TrainConfig, PathLike]],
    workers: Workers,
    *,
    resume: bool = True,
    allow_changes: bool = False,
    start: Mapping[str, Any] | None = None,
    show: bool = False,
) -> list[Run]:
    """Train each config in its folder. With `resume`, those that were started go on, if need be.

    Folders and configs are checked before any training. A cluster's runs come back as they finish.
    At Ctrl-C, SIGTERM or one run's failure, every run writes a checkpoint first.
    """
    alone = workers.count == 1 and not workers.remote
    tasks = []
    sources: dict[tuple[str, ...], dict[str, str]] = {}
    for config, path in plans:
        folder = RunFolder(path)
        if resume and folder.holds_run:
            run.check_resumable(config, folder, allow_changes)
            if config.is_finished(folder.progress()):
                continue
        else:
            folder.check_free()
        if not alone:
            _check_importable(config)
        names = (*config.agent_names(), *config.code_names(), *config.data_names())
        if names not in sources:
            sources[names] = source_fingerprints(config)
        files = _zipped(folder.path) if workers.remote else None
        place = folder.path.absolute()
        tasks.append(_RunTask(config, place, start, show and alone, files, sources[names]))
    if len(plans) > 1 and not workers.remote:
        recipes = {str(task.config.replace(seed=0)): task.config for task in tasks}
        for config in recipes.values():
            # Otherwise the runs that could start would leave folders that block a mended command.
            run.check_config(config, first_iteration=not alone)
    label = f"Training {len(tasks)} runs"
    with progress_bar(label, len(tasks), show=show and not alone) as advance:
        for task, files in zip(tasks, workers.imap_stoppable(_train, tasks), strict=True):
            if files is not None:
                folder = RunFolder(task.path)
                with folder.locked():
                    _unzip(files, folder.path)
                    folder.save_progress(folder.progress())
            advance(1)
    return [Run.read(path) for _, path in plans]
