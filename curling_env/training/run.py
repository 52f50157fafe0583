"""The one loop that every algorithm trains in: evaluations, logs, checkpoints and stopping."""

import contextlib
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence

from curling_env.agents.weights import Weights
from curling_env.parallel.workers import Workers, using
from curling_env.support.errors import InputError, require_extra
from curling_env.support.files import PathLike
from curling_env.support.progress import progress_bar
from curling_env.training.algorithms import Trainer, make_trainer
from curling_env.training.config import differences
from curling_env.training.folder import Progress, RunFolder
from curling_env.training.monitor import RunMonitor
from curling_env.training.settings import TrainConfig

CHECKPOINT_SECONDS = 60.0
"""A kill loses at most this much, however far apart the evaluations are."""

_MAY_CHANGE = ("steps", "threads")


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
    with (
        _stop_requests() as stop,
        monitor.logging() as log,
        progress_bar(f"Training {config.algo}", config.steps, monitor.progress.steps, show) as bar,
    ):
        bar(0, str(monitor.progress.points[-1]))
        while monitor.progress.steps < config.steps and not stop.is_set():
            began = time.process_time()
            steps, metrics = trainer.advance(monitor.progress.steps, config.steps)
            monitor.add(steps, time.process_time() - began)
            if due := monitor.evaluation_due:
                monitor.evaluate(weights := trainer.weights())
                monitor.keep(weights)
            if due or time.monotonic() - saved > CHECKPOINT_SECONDS:
                folder.checkpoint(monitor.progress, trainer.save)
                saved = time.monotonic()
            log(metrics)
            bar(steps, str(monitor.progress.points[-1]))
        if monitor.progress.steps > folder.progress().steps:
            folder.checkpoint(monitor.progress, trainer.save)
    if stop.is_set():
        raise KeyboardInterrupt


def _check_same_run(config: TrainConfig, folder: RunFolder) -> None:
    stored, done = folder.config(), folder.progress().steps
    if config.steps < stored.steps and config.steps <= done:
        raise InputError(f"The run in {folder.path} has done {done:,} steps already; ask for more.")
    changed = differences(config.resolved(), stored.resolved())
    if changed := [
        key for key in changed if key not in _MAY_CHANGE and not key.endswith(".start_from")
    ]:
        raise InputError(
            f"The run in {folder.path} has another {changed[0]}; resume it with its own config, "
            "of which steps and threads may change."
        )


def train(
    config: TrainConfig,
    out: PathLike,
    *,
    resume: bool = False,
    workers: int | Workers = 1,
    ray: str | None = None,
    command: Sequence[str] | None = None,
    show: bool = False,
) -> Progress:
    """Train in a run folder, and return its progress at the finish.

    Ctrl-C writes a checkpoint and then raises `KeyboardInterrupt`. A new run writes nothing until
    its opponents and its evaluation have been seen to work.
    """
    folder = RunFolder(out)
    _check_same_run(config, folder) if resume else folder.check_free()
    require_extra("train", "Training")
    with using(workers, ray) as pool, torch_threads(config.threads):
        trainer, monitor = make_trainer(config, pool), RunMonitor(config, folder, pool)
        if not resume:
            monitor.evaluate(trainer.weights())
        with folder.locked():
            if resume:
                monitor.progress = _restore(trainer, folder)
            else:
                folder.check_free()
            folder.begin(config, sys.argv if command is None else command)
            if not monitor.progress.points:  # It was killed before its first checkpoint.
                monitor.evaluate(trainer.weights())
            if not monitor.progress.steps:
                monitor.keep(trainer.weights())
                folder.checkpoint(monitor.progress, trainer.save)
            _loop(trainer, monitor, show)
    return monitor.progress


def learn(config: TrainConfig) -> tuple[Progress, dict[int, Weights]]:
    """Train and leave no folder, as a task must. Return each evaluated player by its steps."""
    with tempfile.TemporaryDirectory() as out:
        progress, file_at = train(config, out), RunFolder(out).weights_at
        return progress, {p.steps: Weights.load(file_at(p.steps)) for p in progress.points}
