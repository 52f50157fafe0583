"""The one loop that every algorithm trains in: evaluations, logs, checkpoints and stopping."""

import contextlib
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from curling_env.agents.weights import Weights
from curling_env.parallel.workers import Workers, using
from curling_env.support.clock import cpu_seconds
from curling_env.support.configs import differences
from curling_env.support.errors import InputError, printable, require_extra
from curling_env.support.files import PathLike
from curling_env.support.fingerprint import code_fingerprint
from curling_env.support.progress import progress_bar
from curling_env.support.stops import cleanup_before_exit, stop_requests
from curling_env.training.algorithms import Trainer, make_trainer
from curling_env.training.folder import RunFolder
from curling_env.training.monitor import RunMonitor
from curling_env.training.progress import Progress
from curling_env.training.settings import MAX_STEPS, TrainConfig
from curling_env.training.sources import source_fingerprints

CHECKPOINT_SECONDS = 60.0
"""A kill loses at most this much, however far apart the evaluations are."""

_MAY_CHANGE = ("steps", "cpu_minutes", "threads")
_BAR_PARTS = 10_000


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Hold torch to some threads for a while."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _restore(trainer: Trainer, folder: RunFolder) -> Progress:
    progress = folder.progress()
    if progress.points:
        state = folder.state_at(progress.steps)
        try:
            trainer.restore(state, progress.steps)
        except InputError:
            raise
        except Exception:  # Each library has its own ways to fail on a damaged file.
            raise InputError(f"Cannot resume: the checkpoint {state} is damaged.") from None
        folder.keep_best(progress)
    return progress


def _advance(trainer: Trainer, monitor: RunMonitor) -> Mapping[str, float]:
    """Train for one iteration, count its steps and its CPU time, and return its metrics."""
    progress = monitor.progress
    began = cpu_seconds() + monitor.workers.cpu_seconds
    steps, metrics = trainer.advance(progress.steps, monitor.config.total_steps(progress))
    monitor.add(steps, cpu_seconds() + monitor.workers.cpu_seconds - began)
    return metrics


def _loop(trainer: Trainer, monitor: RunMonitor, show: bool) -> None:
    config, folder = monitor.config, monitor.folder
    saved_at = time.monotonic()
    shown = config.parts_done(monitor.progress, _BAR_PARTS)
    with (
        stop_requests() as stop,
        monitor.logging() as log,
        progress_bar(f"Training {config.name}", _BAR_PARTS, shown, show) as bar,
    ):
        if not monitor.progress.steps:
            log({})
        bar(0, str(monitor.progress.points[-1]))
        while not (config.is_finished(monitor.progress) or stop.is_set()):
            metrics = _advance(trainer, monitor)
            evaluation_due = monitor.evaluation_due
            if evaluation_due:
                player = trainer.snapshot()
                monitor.evaluate(player)
                monitor.keep(player)
            if evaluation_due or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                folder.checkpoint(monitor.progress, trainer.save)
                saved_at = time.monotonic()
            log(metrics)
            parts_done = config.parts_done(monitor.progress, _BAR_PARTS)
            bar(parts_done - shown, str(monitor.progress.points[-1]))
            shown = parts_done
        if monitor.progress.steps > folder.progress().steps:
            folder.checkpoint(monitor.progress, trainer.save)
    if stop.is_set():
        raise KeyboardInterrupt


def check_resumable(config: TrainConfig, folder: RunFolder, allow_changes: bool) -> None:
    """Refuse to go on with another recipe, or with files of the user's that have changed."""
    stored = folder.config()
    done = folder.progress()
    shorter = config.parts_done(done, MAX_STEPS) > stored.parts_done(done, MAX_STEPS)
    if shorter and config.is_finished(done):
        spent = f"{done.steps:,} steps" if config.steps else f"{done.cpu_seconds / 60:.3g} minutes"
        raise InputError(f"The run in {folder.path} has done {spent} already; ask for more.")
    for key, _, _ in differences(config.resolved(), stored.resolved()):
        if key not in _MAY_CHANGE and not key.endswith(".start_from"):
            raise InputError(
                f"The run in {folder.path} has another {key}; resume it with its own config, "
                "of which steps, cpu_minutes and threads may change."
            )
    recorded = folder.last_start().get("sources")
    if isinstance(recorded, dict) and not allow_changes:
        current = source_fingerprints(config)
        changed = [name for name in recorded if current.get(name) != recorded[name]]
        if changed:
            raise InputError(
                f"{printable(changed[0])}, or a file that it imports, has changed since the run in "
                f"{folder.path} was trained; put it back, or add --allow-changes to go on anyway."
            )


def _warn_of_other_code(folder: RunFolder) -> None:
    """A run must outlive an upgrade, so this is no reason to refuse."""
    if folder.last_start().get("code") != code_fingerprint():
        warnings.warn(
            f"curling-env or a library has changed since the run in {folder.path} was trained; "
            "its run.json has the versions of each start.",
            stacklevel=1,
        )


def train(
    config: TrainConfig,
    out: PathLike,
    *,
    resume: bool = False,
    allow_changes: bool = False,
    workers: int | Workers = 1,
    start: Mapping[str, Any] | None = None,
    show: bool = False,
) -> Progress:
    """Train in a run folder, and return its progress at the finish.

    Ctrl-C writes a checkpoint and then raises `KeyboardInterrupt`. A new run that fails before it
    has trained leaves nothing. `start` goes into `run.json`.
    """
    require_extra("train", "Training")
    folder = RunFolder(out)
    with cleanup_before_exit(), using(workers) as pool, contextlib.ExitStack() as stack:
        monitor = RunMonitor(config, folder, pool)
        if resume:
            stack.enter_context(folder.locked())
            check_resumable(config, folder, allow_changes)
        else:
            stack.enter_context(folder.claimed(lambda: monitor.progress.steps))
        stack.enter_context(torch_threads(config.threads))
        trainer = make_trainer(config, pool)
        sources = source_fingerprints(config)
        if resume:
            monitor.progress = _restore(trainer, folder)
            _warn_of_other_code(folder)
        untrained = not monitor.progress.points  # It is new, or was killed before a checkpoint.
        if untrained:
            monitor.evaluate(trainer.snapshot())
        folder.begin(config, {**(start or {}), "sources": sources})
        if untrained:
            monitor.keep(trainer.snapshot())
            folder.checkpoint(monitor.progress, trainer.save)
        _loop(trainer, monitor, show)
    return monitor.progress


def check_config(config: TrainConfig, first_iteration: bool = False) -> None:
    """Refuse now a class, an argument or an agent that a run would refuse.

    Nothing is trained, unless the `first_iteration` and its checkpoint are to be tried as well.
    """
    require_extra("train", "Training")
    brief = config.replace(evaluation=config.evaluation.replace(games=2))
    with tempfile.TemporaryDirectory() as out, torch_threads(config.threads):
        trainer = make_trainer(brief, Workers())
        monitor = RunMonitor(brief, RunFolder(out), Workers())
        monitor.evaluate(trainer.snapshot())
        if first_iteration:
            monitor.keep(trainer.snapshot())
            monitor.folder.checkpoint(monitor.progress, trainer.save)
            trainer.advance(0, config.total_steps(monitor.progress))


def learn(config: TrainConfig) -> tuple[Progress, dict[int, Weights]]:
    """Train and leave no folder, as a task must. Return each evaluated player by its steps."""
    with tempfile.TemporaryDirectory() as out:
        progress = train(config, out)
        files = {point.steps: RunFolder(out).agent_at(point.steps) for point in progress.points}
        return progress, {steps: Weights.load(file) for steps, file in files.items()}
