"""Measuring a run as it trains: its evaluations, and the models, curve and logs that they leave."""

import contextlib
from collections.abc import Callable, Iterator, Mapping

from curling_env.agents.loading.registry import agent_from_weights
from curling_env.agents.weights import Weights
from curling_env.evaluation.benchmark import evaluate
from curling_env.parallel.workers import Workers
from curling_env.training.curve import plot_curve
from curling_env.training.folder import CellScore, Point, Progress, RunFolder
from curling_env.training.settings import TrainConfig


class RunMonitor:
    """A run's progress. It knows nothing of the algorithm."""

    def __init__(self, config: TrainConfig, folder: RunFolder, workers: Workers) -> None:
        self.config, self.folder, self._workers = config, folder, workers
        self.progress = Progress()

    @property
    def evaluation_due(self) -> bool:
        """Whether the steps have passed another of the evenly spaced marks, or the last."""
        times, total = self.config.evaluation.times, self.config.steps
        last = self.progress.points[-1].steps
        return self.progress.steps * times // total > last * times // total

    def add(self, steps: int, cpu_seconds: float) -> None:
        """Count some more training."""
        self.progress = self.progress.replace(
            steps=self.progress.steps + steps, cpu_seconds=self.progress.cpu_seconds + cpu_seconds
        )

    def evaluate(self, weights: Weights) -> None:
        """Add a player's scores to the progress. Nothing is written."""
        config, plan, progress = self.config, self.config.evaluation, self.progress
        results = evaluate(
            agent_from_weights(weights, config.hand, **plan.agent),
            plan.against,
            plan.opening,
            hand=config.hand,
            games=plan.games,
            seed=plan.seed,
            rules=config.rules,
            workers=self._workers,
        )
        cells = tuple(map(CellScore.of, results))
        point = Point(steps=progress.steps, cpu_seconds=progress.cpu_seconds, cells=cells)
        self.progress = progress.replace(points=(*progress.points, point))

    def keep(self, weights: Weights) -> None:
        """Write the player just evaluated, the best one so far and the curve."""
        steps = self.progress.steps
        about = {**weights.header.about, "steps": steps, "config": self.config.resolved()}
        labelled = Weights(weights.header.replace(about=about), weights.arrays)
        labelled.save(self.folder.weights_at(steps))
        self.folder.keep_best(self.progress)
        plot_curve(self.config, self.progress, self.folder.curve)

    @contextlib.contextmanager
    def logging(self) -> Iterator[Callable[[Mapping[str, float]], None]]:
        """Yield a function that logs metrics for TensorBoard, with any scores of the same step."""
        from torch.utils.tensorboard import SummaryWriter

        def log(metrics: Mapping[str, float]) -> None:
            steps, points = self.progress.steps, self.progress.points
            scores = points[-1].metrics() if points and points[-1].steps == steps else {}
            for name, value in {**metrics, **scores}.items():
                writer.add_scalar(name, value, steps)

        start = self.progress.steps
        # Whatever a killed run logged after its last checkpoint is hidden.
        with SummaryWriter(str(self.folder.tensorboard), purge_step=start + (start > 0)) as writer:
            if not start:
                log({})
            yield log
