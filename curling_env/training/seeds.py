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
from curling_env.support.files import PathLike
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
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        # progress.json comes last, as it names a checkpoint that must be whole.
        for file in sorted(folder.rglob("[!.]*"), key=lambda file: file.name == "progress.json"):
            archive.write(file, file.relative_to(folder))
    return stream.getvalue()


def _unzip(files: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(files)) as archive:
        archive.extractall(folder)


def _train(task: _RunTask) -> bytes | None:
    for name, fingerprint in source_fingerprints(task.config).items():
        if task.sources.get(name, fingerprint) != fingerprint:
            raise InputError(
                f"{printable(name)}, or a file that it imports, has changed since these runs "
                "began; put it back, and add --resume to train the rest."
            )
    with contextlib.ExitStack() as stack:
        path = task.path
        if task.files is not None:
            _unzip(task.files, path := Path(stack.enter_context(tempfile.TemporaryDirectory())))
        # The caller has checked the folder, so a run that is there is this one: one to be resumed,
        # or one whose worker died.
        again = RunFolder(path).holds_run
        run.train(
            task.config, path, resume=again, allow_changes=True, start=task.start, show=task.show
        )
        return None if task.files is None else _zipped(path)


def _check_importable(config: TrainConfig) -> None:
    for name in (name for name in config.code_names() if name.strip().startswith("__main__:")):
        member = name.strip().removeprefix("__main__:")
        raise InputError(
            f"Workers cannot import {member} from the running script or notebook; move it to a "
            f"file of its own and name it as file.py:{member}, or use one worker."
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
    """
    tasks, alone = [], workers.count == 1 and not workers.remote
    sources: dict[tuple[str, ...], dict[str, str]] = {}
    for config, path in plans:
        folder = RunFolder(path)
        if resume and folder.holds_run:
            run.check_resumable(config, folder, allow_changes)
            if config.parts_done(folder.progress()):
                continue
        else:
            folder.check_free()
        if not alone:
            _check_importable(config)
        if (names := (*config.agent_names(), *config.code_names())) not in sources:
            sources[names] = source_fingerprints(config)
        files = _zipped(folder.path) if workers.remote else None
        place = folder.path.absolute()
        tasks.append(_RunTask(config, place, start, show and alone, files, sources[names]))
    if len(plans) > 1 and not workers.remote:
        for config in {str(t.config.replace(seed=0)): t.config for t in tasks}.values():
            # One run's failure ends the other workers, which could not clear their folders.
            run.check_config(config, first_iteration=not alone)
    label = f"Training {len(tasks)} runs"
    with progress_bar(label, len(tasks), show=show and not alone) as advance:
        for task, files in zip(tasks, workers.imap(_train, tasks), strict=True):
            if files is not None:
                with (folder := RunFolder(task.path)).locked():
                    _unzip(files, folder.path)
                    folder.save_progress(folder.progress())
            advance(1)
    return [Run.read(path) for _, path in plans]
