"""The one loop that every algorithm trains in: evaluations, logs, checkpoints and stopping."""

import contextlib
import signal
import tempfile
import threading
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
from curling_env.training.algorithms import Trainer, make_trainer
from curling_env.training.folder import RunFolder
from curling_env.training.monitor import RunMonitor
from curling_env.training.progress import Progress
from curling_env.training.settings import MAX_STEPS, TrainConfig
from curling_env.training.sources import source_fingerprints

CHECKPOINT_SECONDS = 60.0
"""A kill loses at most this much, however far apart the evaluations are."""

_MAY_CHANGE = ("steps", "cpu_minutes", "threads")
_BAR = 10_000


@contextlib.contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM only sets a flag, so that no update is cut in half."""
    asked = threading.Event()

    def ask(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    in_charge = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_charge else ()
    before = {number: signal.signal(number, ask) for number in numbers}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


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


def _loop(trainer: Trainer, monitor: RunMonitor, show: bool) -> None:
    config, folder, saved = monitor.config, monitor.folder, time.monotonic()
    shown = config.parts_done(monitor.progress, _BAR)
    with (
        _stop_requests() as stop,
        monitor.logging() as log,
        progress_bar(f"Training {config.name}", _BAR, shown, show) as bar,
    ):
        if not monitor.progress.steps:
            log({})
        bar(0, str(monitor.progress.points[-1]))
        while not (config.parts_done(monitor.progress) or stop.is_set()):
            began, total = cpu_seconds(), config.total_steps(monitor.progress)
            steps, metrics = trainer.advance(monitor.progress.steps, total)
            monitor.add(steps, cpu_seconds() - began)
            if due := monitor.evaluation_due:
                monitor.evaluate(player := trainer.snapshot())
                monitor.keep(player)
            if due or time.monotonic() - saved > CHECKPOINT_SECONDS:
                folder.checkpoint(monitor.progress, trainer.save)
                saved = time.monotonic()
            log(metrics)
            before, shown = shown, config.parts_done(monitor.progress, _BAR)
            bar(shown - before, str(monitor.progress.points[-1]))
        if monitor.progress.steps > folder.progress().steps:
            folder.checkpoint(monitor.progress, trainer.save)
    if stop.is_set():
        raise KeyboardInterrupt


def check_resumable(config: TrainConfig, folder: RunFolder, allow_changes: bool) -> None:
    """Refuse to go on with another recipe, or with files of the user's that have changed."""
    stored, done = folder.config(), folder.progress()
    shorter = config.parts_done(done, MAX_STEPS) > stored.parts_done(done, MAX_STEPS)
    if shorter and config.parts_done(done):
        spent = f"{done.steps:,} steps" if config.steps else f"{done.cpu_seconds / 60:.3g} minutes"
        raise InputError(f"The run in {folder.path} has done {spent} already; ask for more.")
    changed = [key for key, _, _ in differences(config.resolved(), stored.resolved())]
    if changed := [
        key for key in changed if key not in _MAY_CHANGE and not key.endswith(".start_from")
    ]:
        raise InputError(
            f"The run in {folder.path} has another {changed[0]}; resume it with its own config, "
            "of which steps, cpu_minutes and threads may change."
        )
    # The first release recorded no fingerprints.
    before = folder.last_start().get("sources")
    if isinstance(before, dict) and not allow_changes:
        now = source_fingerprints(config)
        for name in (name for name in before if now.get(name) != before[name]):
            raise InputError(
                f"{printable(name)}, or a file that it imports, has changed since the run in "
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

    Ctrl-C writes a checkpoint and then raises `KeyboardInterrupt`. A new run writes nothing until
    its opponents and its evaluation have been seen to work, and leaves nothing if it fails before
    it has trained. `start` goes into `run.json`.
    """
    folder = RunFolder(out)
    check_resumable(config, folder, allow_changes) if resume else folder.check_free()
    require_extra("train", "Training")
    with using(workers) as pool, torch_threads(config.threads):
        trainer, monitor = make_trainer(config, pool), RunMonitor(config, folder, pool)
        sources = source_fingerprints(config)
        if not resume:
            monitor.evaluate(trainer.snapshot())
        with folder.locked() if resume else folder.claimed(lambda: monitor.progress.steps):
            if resume:
                monitor.progress = _restore(trainer, folder)
                _warn_of_other_code(folder)
            folder.begin(config, {**(start or {}), "sources": sources})
            if not folder.progress().points:
                if resume:  # It was killed before its first checkpoint.
                    monitor.evaluate(trainer.snapshot())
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
        progress, file_at = train(config, out), RunFolder(out).agent_at
        return progress, {p.steps: Weights.load(file_at(p.steps)) for p in progress.points}
