"""A run's folder: what it holds, and the order of writes that lets a killed run go on."""

import contextlib
import importlib.metadata
import platform
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

import curling_env
from curling_env.agents.files.agent_files import MAX_AGENT_BYTES, RUN_MODELS
from curling_env.migrations.runs import upgrade_progress
from curling_env.support.errors import InputError
from curling_env.support.files import (
    PathLike,
    atomic,
    read_bytes,
    read_json,
    user_path,
    write_json,
    write_text,
    writing,
)
from curling_env.support.fingerprint import code_fingerprint
from curling_env.support.locks import locked
from curling_env.support.settings import check_format
from curling_env.training.config import Changes, load_config
from curling_env.training.progress import Progress
from curling_env.training.settings import TrainConfig

RUN_FORMAT = 1
MAX_PROGRESS_BYTES = 50_000_000
_LIBRARIES = ("gymnasium", "numba", "numpy", "stable-baselines3", "torch")
_OWN_FILES = ("config.yaml", "run.json", "progress.json", "checkpoints", "curve.png", *RUN_MODELS)


class RunFolder:
    """The files of one run. progress.json is written last, and names a complete checkpoint."""

    def __init__(self, path: PathLike) -> None:
        self.path = user_path(path)
        self.config_file = self.path / "config.yaml"
        self.curve = self.path / "curve.png"
        self.tensorboard = self.path / "tensorboard"
        self._progress_file = self.path / "progress.json"
        self._checkpoints = self.path / "checkpoints"
        self.check_held: Callable[[], None] = lambda: None
        """While the folder is `locked`, this refuses if another process has taken it over."""

    @property
    def holds_run(self) -> bool:
        """Whether a run was started here."""
        return (self.path / "run.json").is_file()

    def check_free(self) -> None:
        """Refuse a place where a new run would overwrite something."""
        try:
            if self.holds_run:
                raise InputError(
                    f"{self.path} already holds a run; add --resume to go on with it, "
                    "or choose another --out."
                )
            if self.path.exists() and not self.path.is_dir():
                raise InputError(f"{self.path} is a file, and a run needs a folder.")
            for name in _OWN_FILES:
                if (self.path / name).exists():
                    raise InputError(f"A run would overwrite {self.path / name}; change --out.")
        except OSError as error:
            raise InputError(f"Cannot use {self.path}: {error.strerror}.") from None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out, on this machine or another."""
        with locked(self.path, "training") as self.check_held:
            yield

    @contextlib.contextmanager
    def claimed(self, steps: Callable[[], int]) -> Iterator[None]:
        """Lock a free folder for a new run, and take back what it wrote if it fails at the start.

        That is while its `steps` are still 0, or before its first agent has been stored.
        """
        self.check_free()
        with self.locked():
            self.check_free()  # Another process may have come and gone.
            earlier_logs = self._logs()
            try:
                yield
            except Exception:
                if not (steps() and self._progress_file.exists()):
                    self.check_held()
                    self._remove_run(self._logs() - earlier_logs)
                raise

    def _logs(self) -> set[Path]:
        """TensorBoard's files and their folder, as far as they exist."""
        return {*self.path.glob(self.tensorboard.name), *self.tensorboard.glob("events.out.*")}

    def _remove_run(self, logs: set[Path]) -> None:
        shutil.rmtree(self._checkpoints, ignore_errors=True)
        for file in (*(self.path / name for name in _OWN_FILES), *logs):
            with contextlib.suppress(OSError):
                file.unlink()
        if self.tensorboard in logs:
            with contextlib.suppress(OSError):
                self.tensorboard.rmdir()

    def starts(self) -> list[dict[str, Any]]:
        """What was recorded each time that the run was started or resumed."""
        file = self.path / "run.json"
        stored = read_json(file) if self.holds_run else {}
        check_format(stored, RUN_FORMAT, file)
        starts = stored.get("starts")
        if not isinstance(starts, list):
            return []
        return [start for start in starts if isinstance(start, dict)]

    def last_start(self) -> dict[str, Any]:
        """What was recorded when the run was last started or resumed, if it ever was."""
        starts = self.starts()
        return starts[-1] if starts else {}

    def begin(self, config: TrainConfig, start: Mapping[str, Any]) -> None:
        """Record the recipe, and add this start, with the versions, to those before it."""
        versions = {
            "curling-env": curling_env.__version__,
            "game": config.rules.version,
            "python": platform.python_version(),
            "platform": platform.platform(),
            **{name: importlib.metadata.version(name) for name in _LIBRARIES},
        }
        start = {"command": shlex.join(sys.argv), **start, "versions": versions}
        starts = [*self.starts(), {**start, "code": code_fingerprint()}]
        recipe = yaml.safe_dump(config.resolved(), sort_keys=False, allow_unicode=True)
        write_text(self.config_file, recipe)
        write_json(self.path / "run.json", {"format": RUN_FORMAT, "starts": starts})

    def config(self, changes: Changes = ()) -> TrainConfig:
        """The recipe of the run that is here, with any changes."""
        if not self.holds_run:
            raise InputError(f"There is no run to resume in {self.path}.")
        return load_config(self.config_file, changes)

    def progress(self) -> Progress:
        """The last checkpoint's progress, which is none before the first."""
        if not self._progress_file.exists():
            return Progress()
        data = read_json(self._progress_file, MAX_PROGRESS_BYTES)
        return Progress.parse(upgrade_progress(data, self._progress_file), self._progress_file)

    def agent_at(self, steps: int) -> Path:
        """The player that was evaluated after some steps: weights, or else an `.agent` file."""
        saved = self._checkpoints / f"{steps}.agent"
        return saved if saved.exists() else saved.with_suffix(".npz")

    def state_at(self, steps: int) -> Path:
        """The folder of the trainer's own files. Only the latest is kept."""
        return self._checkpoints / f"state-{steps}"

    def checkpoint(self, progress: Progress, save: Callable[[Path], None]) -> None:
        """Have a trainer save itself, and then make that the place to resume from."""
        self.check_held()
        state = self.state_at(progress.steps)
        shutil.rmtree(state, ignore_errors=True)  # Half written by a run that was killed.
        try:
            with writing(state):
                state.mkdir(parents=True)
                save(state)
        except BaseException:
            shutil.rmtree(state, ignore_errors=True)
            raise
        self.save_progress(progress)

    def save_progress(self, progress: Progress) -> None:
        """Write `progress.json`, and drop the checkpoints that it no longer names."""
        write_json(self._progress_file, progress.model_dump(mode="json"), indent=None)
        for old in self._checkpoints.glob("state-*"):
            if old != self.state_at(progress.steps):
                shutil.rmtree(old, ignore_errors=True)

    def keep_best(self, progress: Progress) -> None:
        """Make the best evaluated player the one by which the folder plays."""
        best = self.agent_at(progress.best.steps)
        data = read_bytes(best, MAX_AGENT_BYTES)
        with atomic(self.path / f"best{best.suffix}") as partial:
            partial.write_bytes(data)
