"""A trainer and its progress, with no folder: taking slices, and measuring when that is due."""

import contextlib
import time
from collections.abc import Iterator

from curling_env.agents.loading.registry import agent_from_weights
from curling_env.agents.weights import Weights
from curling_env.evaluation.benchmark import evaluate
from curling_env.parallel.workers import Workers
from curling_env.training.config import TrainConfig
from curling_env.training.folder import CellScore, Point, Progress
from curling_env.training.trainer import make_trainer


def _measure(weights: Weights, config: TrainConfig, workers: Workers) -> tuple[CellScore, ...]:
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
def torch_threads(count: int) -> Iterator[None]:
    """Hold torch to some threads for a while."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class Learning:
    """One run of a config, in memory."""

    def __init__(self, config: TrainConfig, workers: Workers) -> None:
        self.config, self._workers = config, workers
        self.trainer = make_trainer(config, workers)
        self.progress = Progress()

    @property
    def finished(self) -> bool:
        """Whether all the steps are done."""
        return self.progress.steps >= self.config.steps

    @property
    def evaluation_due(self) -> bool:
        """Whether the steps have passed another of the evenly spaced marks, or the last."""
        times, total = self.config.evaluation.times, self.config.steps
        last = self.progress.points[-1].steps
        return self.progress.steps * times // total > last * times // total

    def advance(self) -> dict[str, float]:
        """Train for one slice, and return its figures."""
        began, before = time.process_time(), self.progress
        steps, figures = self.trainer.advance(before.steps)
        seconds = before.cpu_seconds + time.process_time() - began
        self.progress = before.replace(steps=before.steps + steps, cpu_seconds=seconds)
        return figures

    def evaluate(self) -> Weights:
        """Add a point to the progress, and return the player that it measured."""
        weights, progress = self.trainer.weights(), self.progress
        cells = _measure(weights, self.config, self._workers)
        point = Point(steps=progress.steps, cpu_seconds=progress.cpu_seconds, cells=cells)
        self.progress = progress.replace(points=(*progress.points, point))
        about = {**weights.header.about, "steps": point.steps, "config": self.config.resolved()}
        return Weights(weights.header.replace(about=about), weights.arrays)


def learn(config: TrainConfig) -> tuple[Progress, dict[int, Weights]]:
    """Train without a disk, as a task can. Return each evaluated player by its steps."""
    with torch_threads(config.threads):
        learning = Learning(config, Workers())
        players = {0: learning.evaluate()}
        while not learning.finished:
            learning.advance()
            if learning.evaluation_due:
                players[learning.progress.steps] = learning.evaluate()
    return learning.progress, players
