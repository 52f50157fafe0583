"""The one loop that every algorithm trains in: evaluations, logs, checkpoints and stopping."""

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence

from curling_env.agents.registry import agent_from_weights
from curling_env.agents.weights import Weights
from curling_env.evaluation.benchmark import evaluate
from curling_env.evaluation.workers import Workers, using
from curling_env.support.errors import InputError, require_extra
from curling_env.support.files import PathLike
from curling_env.support.progress import progress_bar
from curling_env.training.config import TrainConfig, differences
from curling_env.training.curve import plot_curve
from curling_env.training.folder import CellScore, Point, Progress, RunFolder
from curling_env.training.trainer import Trainer, make_trainer

CHECKPOINT_SECONDS = 60.0
"""A kill loses at most this much, however far apart the evaluations are."""

_MAY_CHANGE = ("steps", "threads", "network.start_from")


def measure(weights: Weights, config: TrainConfig, workers: Workers) -> tuple[CellScore, ...]:
    """A player's cells in the run's own evaluation."""
    plan = config.evaluation
    agent = agent_from_weights(weights, config.hand, **plan.agent)
    results = evaluate(
        agent,
        plan.against,
        plan.opening,
        hand=config.hand,
        games=plan.games,
        seed=plan.seed,
        rules=config.rules,
        workers=workers,
    )
    return tuple(
        CellScore(
            opponent=cell.opponent,
            opening=cell.opening,
            games=cell.games,
            score=cell.score,
            low=cell.interval[0],
            high=cell.interval[1],
        )
        for cell in results
    )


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


class _Run:
    def __init__(self, config: TrainConfig, folder: RunFolder, workers: Workers) -> None:
        self.config, self.folder, self.workers = config, folder, workers
        self.trainer: Trainer = make_trainer(config, workers)
        self.progress = Progress()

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

    def evaluate(self) -> Weights:
        """Add a point to the progress, and return the player that it measured."""
        weights, progress = self.trainer.weights(), self.progress
        cells = measure(weights, self.config, self.workers)
        point = Point(steps=progress.steps, cpu_seconds=progress.cpu_seconds, cells=cells)
        self.progress = progress.replace(points=(*progress.points, point))
        about = {**weights.header.about, "steps": point.steps, "config": self.config.resolved()}
        return Weights(weights.header.replace(about=about), weights.arrays)

    def keep(self, weights: Weights) -> None:
        """Write the files of the evaluation just made."""
        weights.save(self.folder.weights_at(self.progress.steps))
        self.folder.keep_best(self.progress)
        plot_curve(self.config, self.progress, self.folder.curve)
        self.folder.checkpoint(self.progress, self.trainer.save)

    def evaluation_due(self) -> bool:
        times, total = self.config.evaluation.times, self.config.steps
        last = self.progress.points[-1].steps
        return self.progress.steps * times // total > last * times // total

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
            while self.progress.steps < total and not stop.is_set():
                began, before = time.process_time(), self.progress
                steps, figures = self.trainer.advance(before.steps)
                seconds = before.cpu_seconds + time.process_time() - began
                self.progress = before.replace(steps=before.steps + steps, cpu_seconds=seconds)
                if self.evaluation_due():
                    self.keep(self.evaluate())
                    figures = {**figures, **self.progress.points[-1].figures()}
                    saved = time.monotonic()
                elif time.monotonic() - saved > CHECKPOINT_SECONDS:
                    self.folder.checkpoint(self.progress, self.trainer.save)
                    saved = time.monotonic()
                for name, value in figures.items():
                    log.add_scalar(name, value, self.progress.steps)
                advance(steps, self.note())
            if self.progress.steps > self.folder.progress().steps:
                self.folder.checkpoint(self.progress, self.trainer.save)
        if stop.is_set():
            raise KeyboardInterrupt


def _check_same_run(config: TrainConfig, folder: RunFolder) -> None:
    changed = [key for key in differences(config, folder.config()) if key not in _MAY_CHANGE]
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
