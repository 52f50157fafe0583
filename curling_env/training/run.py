"""The one loop that every algorithm trains in: evaluations, logs, checkpoints and stopping."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence

from curling_env.agents.weights import Weights
from curling_env.parallel.workers import Workers, using
from curling_env.support.errors import InputError, require_extra
from curling_env.support.files import PathLike
from curling_env.support.progress import progress_bar
from curling_env.training.config import TrainConfig, differences
from curling_env.training.curve import plot_curve
from curling_env.training.folder import Progress, RunFolder
from curling_env.training.learning import Learning, torch_threads

CHECKPOINT_SECONDS = 60.0
"""A kill loses at most this much, however far apart the evaluations are."""

_MAY_CHANGE = ("steps", "threads", "network.start_from", "self_play.start_from")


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


class _Run(Learning):
    def __init__(self, config: TrainConfig, folder: RunFolder, workers: Workers) -> None:
        super().__init__(config, workers)
        self.folder = folder

    def restore(self) -> None:
        self.progress = self.folder.progress()
        if not self.progress.points:
            return
        state = self.folder.state_at(self.progress.steps)
        try:
            self.trainer.restore(state, self.progress.steps)
        except InputError:
            raise
        except Exception:  # Each library has its own ways to fail on a damaged file.
            raise InputError(f"Cannot resume: the checkpoint {state} is damaged.") from None
        self.folder.keep_best(self.progress)

    def keep(self, weights: Weights) -> None:
        """Write the files of the evaluation just made."""
        weights.save(self.folder.weights_at(self.progress.steps))
        self.folder.keep_best(self.progress)
        plot_curve(self.config, self.progress, self.folder.curve)
        self.folder.checkpoint(self.progress, self.trainer.save)

    def note(self) -> str:
        point = self.progress.points[-1]
        return f"match score {point.mean:.2f}, worst cell {point.worst:.2f}"

    def loop(self, show: bool) -> None:
        from torch.utils.tensorboard import SummaryWriter

        total, start, saved = self.config.steps, self.progress.steps, time.monotonic()
        with (
            _stop_requests() as stop,
            # Whatever a killed run logged after its last checkpoint is hidden.
            SummaryWriter(str(self.folder.tensorboard), purge_step=start + (start > 0)) as log,
            progress_bar(f"Training {self.config.algo}", total, start, show) as advance,
        ):
            if not start:
                for name, value in self.progress.points[0].figures().items():
                    log.add_scalar(name, value, 0)
            advance(0, self.note())
            while not (self.finished or stop.is_set()):
                before, figures = self.progress.steps, self.advance()
                if self.evaluation_due:
                    self.keep(self.evaluate())
                    figures = {**figures, **self.progress.points[-1].figures()}
                    saved = time.monotonic()
                elif time.monotonic() - saved > CHECKPOINT_SECONDS:
                    self.folder.checkpoint(self.progress, self.trainer.save)
                    saved = time.monotonic()
                for name, value in figures.items():
                    log.add_scalar(name, value, self.progress.steps)
                advance(self.progress.steps - before, self.note())
            if self.progress.steps > self.folder.progress().steps:
                self.folder.checkpoint(self.progress, self.trainer.save)
        if stop.is_set():
            raise KeyboardInterrupt


def _check_same_run(config: TrainConfig, folder: RunFolder) -> None:
    stored, done = folder.config(), folder.progress().steps
    if config.steps < stored.steps and config.steps <= done:
        raise InputError(f"The run in {folder.path} has done {done:,} steps already; ask for more.")
    changed = [key for key in differences(config, stored) if key not in _MAY_CHANGE]
    if changed:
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
        run = _Run(config, folder, pool)
        untrained = None if resume else run.evaluate()
        with folder.locked():
            run.restore() if resume else folder.check_free()
            folder.begin(config, sys.argv if command is None else command)
            if untrained or not run.progress.points:
                run.keep(untrained or run.evaluate())
            run.loop(show)
    return run.progress
