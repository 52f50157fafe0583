"""`curling_env.train`, which is also what `curling train` runs."""

import contextlib
import itertools
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

from curling_env.parallel.workers import Workers, using
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError, require_extra, show
from curling_env.support.files import PathLike, user_path, writing
from curling_env.support.stops import cleanup_before_exit
from curling_env.training import run
from curling_env.training.config import Changes, change_config, load_config
from curling_env.training.folder import RunFolder
from curling_env.training.references import as_references
from curling_env.training.runs import Run, seed_folder, seeds_in
from curling_env.training.seeds import train_runs
from curling_env.training.settings import TrainConfig

MAX_SEEDS = 1000
_RUNS = Path("runs")

ConfigLike = PathLike | Mapping[str, Any] | TrainConfig | None


def _new_folder(name: str) -> Path:
    """Make an empty folder in `runs`. Commands that start together each get their own."""
    name = re.sub(r"[^\w.-]+", "-", name).strip(".-") or "run"
    folder = _RUNS / name
    with writing(_RUNS):
        _RUNS.mkdir(exist_ok=True)
        for number in itertools.count(2):
            try:
                folder.mkdir()
                break
            except FileExistsError:
                folder = _RUNS / f"{name}-{number}"
    return folder


def _check_free(folder: Path) -> None:
    """Refuse a place where new runs would overwrite something."""
    RunFolder(folder).check_free()
    if seeds_in(folder):
        raise InputError(
            f"{folder} already holds runs; add --resume to go on with them, "
            "or choose another --out."
        )


def _planned_seeds(group: Path) -> list[int]:
    """The seeds that were asked for in a folder, whether or not their runs began."""
    seeds = {*seeds_in(group)}
    for seed in seeds_in(group):
        for start in RunFolder(seed_folder(group, seed)).starts():
            seeds.update(start.get("seeds", ()))
    return sorted(seeds)


def _latest_folder() -> Path:
    starts = {file: file.parent for file in _RUNS.glob("*/run.json")}
    starts |= {file: file.parents[1] for file in _RUNS.glob("*/seed-*/run.json")}
    if not starts:
        raise InputError(f"There is no run to resume in {_RUNS}; name its folder with --out.")
    return starts[max(starts, key=lambda file: file.stat().st_mtime)]


def _read(config: ConfigLike, changes: Changes) -> TrainConfig:
    if isinstance(config, TrainConfig):
        config = config.resolved()
    if isinstance(config, Mapping):
        return change_config(as_references(config), changes, "The config")
    if not isinstance(config, str | os.PathLike | None):
        raise InputError(f"A config is a YAML file or a mapping, not {show(config)}.")
    return load_config(config, changes)


def _seeds(config: TrainConfig, count: int | None) -> range | None:
    return None if count is None else range(config.seed, config.seed + count)


@dataclass(frozen=True)
class TrainingPlan:
    """What is to be trained, and where.

    Attributes:
        seeds: None for a lone run, directly in `out`.
        made_out: whether `out` was made for this plan, and so goes again if it stays empty.
    """

    config: TrainConfig
    out: Path
    seeds: Sequence[int] | None
    resume: bool
    made_out: bool = False

    @classmethod
    def of(
        cls, config: ConfigLike, changes: Changes, out: PathLike | None, seeds: Any, resume: bool
    ) -> "TrainingPlan":
        """Read the config, and choose the folder."""
        count = None if seeds is None else check_count("The number of seeds", seeds, MAX_SEEDS)
        if resume:
            return cls._resumed(config, changes, out, count)
        recipe = _read(config, changes)
        if out:
            _check_free(user_path(out))
            return cls(recipe, user_path(out), _seeds(recipe, count), resume=False)
        name = Path(config).stem if isinstance(config, str | os.PathLike) else recipe.name.lower()
        return cls(recipe, _new_folder(name), _seeds(recipe, count), resume=False, made_out=True)

    @classmethod
    def _resumed(
        cls, config: ConfigLike, changes: Changes, out: PathLike | None, count: int | None
    ) -> "TrainingPlan":
        file = user_path(config) if isinstance(config, str | os.PathLike) else None
        if file and out is None and os.path.isdir(file):  # noqa: PTH112 (Path's own can raise)
            config = None
            out = file
        folder = _latest_folder() if out is None else user_path(out)
        is_lone = RunFolder(folder).holds_run
        started = [] if is_lone else seeds_in(folder)
        first = RunFolder(seed_folder(folder, started[0]) if started else folder)
        recipe = first.config(changes) if config is None else _read(config, changes)
        if count and is_lone:
            raise InputError(f"{folder} holds a single run, so it cannot take --seeds.")
        if count or not started:
            return cls(recipe, folder, _seeds(recipe, count), resume=True)
        if any(key == "seed" for key, _ in changes):
            raise InputError(f"{folder} holds several seeds; to resume one, name its own folder.")
        return cls(recipe, folder, _planned_seeds(folder), resume=True)

    def train(
        self,
        workers: int | Workers,
        ray: str | None,
        allow_changes: bool,
        command: str | None,
        show: bool,
    ) -> list[Run]:
        """Train, and return each run. `command` goes into each one's `run.json`."""
        start = {"command": command} if command else {}
        options = {"resume": self.resume, "allow_changes": allow_changes, "show": show}
        try:
            if allow_changes and not self.resume:
                raise InputError("--allow-changes goes with --resume.")
            require_extra("train", "Training")
            with using(workers, ray) as pool:
                if self.seeds is not None:
                    return self._train_seeds(self.seeds, pool, start, options)
                run.train(self.config, self.out, workers=pool, start=start, **options)
                return [Run.read(self.out)]
        finally:
            if self.made_out:
                with contextlib.suppress(OSError):  # Only empty folders can be removed so.
                    self.out.rmdir()
                    _RUNS.rmdir()

    def _train_seeds(
        self, seeds: Sequence[int], pool: Workers, start: dict[str, Any], options: dict[str, Any]
    ) -> list[Run]:
        plans = [(self.config.replace(seed=seed), seed_folder(self.out, seed)) for seed in seeds]
        start = {**start, "seeds": list(seeds)}  # For resuming to start those that never began.
        with cleanup_before_exit(), RunFolder(self.out).locked():
            return train_runs(plans, pool, start=start, **options)


@overload
def train(config: ConfigLike = ..., out: Any = ..., *, seeds: None = ..., **more: Any) -> Run: ...
@overload
def train(config: ConfigLike = ..., out: Any = ..., *, seeds: int, **more: Any) -> list[Run]: ...
def train(  # type: ignore[misc]
    config: ConfigLike = None,
    out: PathLike | None = None,
    *,
    algo: Any = None,
    game: str | None = None,
    steps: float | None = None,
    cpu_minutes: float | None = None,
    seed: int | None = None,
    seeds: int | None = None,
    set: Mapping[str, Any] | None = None,
    resume: bool = False,
    allow_changes: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = False,
) -> Run | list[Run]:
    """Train an agent as `curling train` does, and return the `Run`, or a list of them for `seeds`.

    Args:
        config: a YAML file, a mapping of the same keys, or a run's `config`. Without one it is the
            default run. A class or function may stand wherever a config takes `MODULE:NAME`.
        algo, game, steps, cpu_minutes, seed: the keys of those names.
        seeds: how many runs to train, from `seed` upwards, each in `out/seed-N`.
        set: any other keys, with dots for sections, such as `{"ppo.learning_rate": 1e-3}`.
        out: the run's folder. By default it is a new one in `runs/`.
        resume: go on with the run in `out`.
        allow_changes: resume although an agent's file or the code that the config names changed.
        workers, ray: a number of processes, or a cluster's address. Neither changes the results.
        progress: show a bar on standard error.
    """
    has_text_keys = isinstance(set, Mapping) and all(isinstance(key, str) for key in set)
    if set is not None and not has_text_keys:
        raise InputError(f'set maps keys to values, as in {{"ppo.n_steps": 8}}, not {show(set)}.')
    keys = {"algo": algo, "game": game, "steps": steps, "cpu_minutes": cpu_minutes, "seed": seed}
    changes = {**(set or {}), **{key: value for key, value in keys.items() if value is not None}}
    plan = TrainingPlan.of(config, list(as_references(changes).items()), out, seeds, resume)
    runs = plan.train(workers, ray, allow_changes, command=None, show=progress)
    return runs[0] if plan.seeds is None else runs
