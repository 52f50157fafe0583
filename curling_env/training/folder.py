"""A run's folder: what it holds, and the order of writes that lets a killed run go on."""

import contextlib
import importlib.metadata
import platform
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field

import curling_env
from curling_env.agents.loading.agent_files import RUN_WEIGHTS
from curling_env.agents.weights import Weights
from curling_env.support.errors import InputError
from curling_env.support.fields import Number, Whole
from curling_env.support.files import PathLike, read_json, user_path, write_json, write_text
from curling_env.support.settings import Settings, check_format
from curling_env.training.config import Changes, load_config
from curling_env.training.settings import TrainConfig

RUN_FORMAT = 1
MAX_PROGRESS_BYTES = 50_000_000
_LIBRARIES = ("gymnasium", "numba", "numpy", "stable-baselines3", "torch")
_OWN_FILES = ("config.yaml", "run.json", "progress.json", "checkpoints", "curve.png", RUN_WEIGHTS)


class CellScore(Settings):
    """A match score in one cell, with the ends of its 95% interval."""

    opponent: str
    opening: str
    games: Whole
    score: Number
    low: Number
    high: Number

    @classmethod
    def of(cls, cell: Any) -> Self:
        """The score in a cell of an `Evaluation`."""
        same = {key: getattr(cell, key) for key in ("opponent", "opening", "games", "score")}
        return cls(**same, low=cell.interval[0], high=cell.interval[1])


class Point(Settings):
    """One evaluation. `cpu_seconds` is this process's time in training, evaluations left out."""

    steps: Whole = Field(ge=0)
    cpu_seconds: Number
    cells: tuple[CellScore, ...] = Field(min_length=1)

    @property
    def worst(self) -> float:
        """The least match score among the cells."""
        return min(cell.score for cell in self.cells)

    @property
    def mean(self) -> float:
        """The mean match score over the cells."""
        return sum(cell.score for cell in self.cells) / len(self.cells)

    def __str__(self) -> str:
        return f"match score {self.mean:.2f}, worst cell {self.worst:.2f}"

    def metrics(self) -> dict[str, float]:
        """The scores by their names in TensorBoard."""
        cells = {f"score/{cell.opponent}, {cell.opening}": cell.score for cell in self.cells}
        return {"score/worst cell": self.worst, **cells}


class Progress(Settings):
    """How far a run has come: the steps at its last checkpoint, and its evaluations."""

    format: Whole = RUN_FORMAT
    steps: Whole = Field(0, ge=0)
    cpu_seconds: Number = 0.0
    points: tuple[Point, ...] = ()

    @property
    def best(self) -> Point:
        """The evaluation with the highest worst cell. Ties go to the mean, then to the later."""
        return max(self.points, key=lambda point: (point.worst, point.mean, point.steps))


class RunFolder:
    """The files of one run. progress.json is written last, and names a complete checkpoint."""

    def __init__(self, path: PathLike) -> None:
        self.path = user_path(path)
        self.config_file = self.path / "config.yaml"
        self.curve = self.path / "curve.png"
        self.best = self.path / RUN_WEIGHTS
        self.tensorboard = self.path / "tensorboard"
        self._progress_file = self.path / "progress.json"
        self._checkpoints = self.path / "checkpoints"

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
        """Keep other processes out. The system drops the lock if this one is killed."""
        import filelock

        lock = filelock.FileLock(self.path / ".lock", timeout=0)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"Another process is training in {self.path}.") from None
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()

    def begin(self, config: TrainConfig, command: Sequence[str]) -> None:
        """Record the recipe, and add this start's command and versions to those before it."""
        file = self.path / "run.json"
        stored = read_json(file) if self.holds_run else {}
        check_format(stored, RUN_FORMAT, file)
        versions = {"curling-env": curling_env.__version__, "game": config.rules.version}
        versions |= {"python": platform.python_version(), "platform": platform.platform()}
        versions |= {name: importlib.metadata.version(name) for name in _LIBRARIES}
        earlier = stored.get("starts")
        start = {"command": shlex.join(command), "versions": versions}
        starts = [*earlier, start] if isinstance(earlier, list) else [start]
        recipe = yaml.safe_dump(config.resolved(), sort_keys=False, allow_unicode=True)
        write_text(self.config_file, recipe)
        write_json(file, {"format": RUN_FORMAT, "starts": starts})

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
        check_format(data, RUN_FORMAT, self._progress_file)
        return Progress.parse(data, self._progress_file)

    def weights_at(self, steps: int) -> Path:
        """The player that was evaluated after some steps."""
        return self._checkpoints / f"{steps}.npz"

    def state_at(self, steps: int) -> Path:
        """The folder of the trainer's own files. Only the latest is kept."""
        return self._checkpoints / f"state-{steps}"

    def checkpoint(self, progress: Progress, save: Callable[[Path], None]) -> None:
        """Have a trainer save itself, and then make that the place to resume from."""
        state = self.state_at(progress.steps)
        shutil.rmtree(state, ignore_errors=True)  # Half written by a run that was killed.
        try:
            state.mkdir(parents=True)
            save(state)
        except OSError as error:
            raise InputError(f"Cannot write {state}: {error.strerror or error}.") from None
        write_json(self._progress_file, progress.model_dump(mode="json"), indent=None)
        for old in self._checkpoints.glob("state-*"):
            if old != state:
                shutil.rmtree(old, ignore_errors=True)

    def keep_best(self, progress: Progress) -> None:
        """Make the best evaluated player the one by which the folder plays."""
        Weights.load(self.weights_at(progress.best.steps)).save(self.best)
