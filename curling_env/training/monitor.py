"""Measuring a run as it trains: its evaluations, and the models, curve and logs that they leave."""

import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from curling_env.agents.names.players import as_agent
from curling_env.agents.names.registry import agent_from_weights
from curling_env.agents.names.saving import save_agent
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.sb3_policy import is_model
from curling_env.agents.trained import refuse_settings
from curling_env.agents.weights import Weights
from curling_env.evaluation.benchmark import evaluate
from curling_env.parallel.workers import Workers
from curling_env.training.curve import plot_curve
from curling_env.training.folder import RunFolder
from curling_env.training.progress import CellScore, Point, Progress
from curling_env.training.settings import TrainConfig


class RunMonitor:
    """A run's progress. It knows nothing of the algorithm."""

    def __init__(self, config: TrainConfig, folder: RunFolder, workers: Workers) -> None:
        self.config, self.folder, self._workers = config, folder, workers
        self.progress = Progress()

    @property
    def evaluation_due(self) -> bool:
        """Whether the run has passed another of the evenly spaced marks, or the last."""
        if not self.progress.points:
            return True
        times, parts_done = self.config.evaluation.times, self.config.parts_done
        return parts_done(self.progress, times) > parts_done(self.progress.points[-1], times)

    def add(self, steps: int, cpu_seconds: float) -> None:
        """Count some more training."""
        self.progress = self.progress.replace(
            steps=self.progress.steps + steps, cpu_seconds=self.progress.cpu_seconds + cpu_seconds
        )

    def evaluate(self, player: Any) -> None:
        """Add a player's scores to the progress. Nothing is written."""
        config, plan, progress = self.config, self.config.evaluation, self.progress
        if isinstance(player, Weights):
            player = agent_from_weights(player, config.hand, **plan.agent)
        else:
            refuse_settings(config.name, plan.agent)
        results = evaluate(
            player,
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

    def keep(self, player: Any) -> None:
        """Write the player just evaluated, the best one so far and the curve."""
        file = self.folder.agent_at(steps := self.progress.steps)
        if isinstance(player, Weights):
            about = {**player.header.about, "steps": steps, "config": self.config.resolved()}
            Weights(player.header.replace(about=about), player.arrays).save(file)
        else:
            save_agent(self._with_rules(player), file.with_suffix(".agent"))
        self.folder.keep_best(self.progress)
        plot_curve(self.config, self.progress, self.folder.curve)

    def _with_rules(self, player: Any) -> Any:
        """A policy that came with no environment is taken to be for the run's rules."""
        agent = as_agent(player) if is_model(player) else player
        if isinstance(agent, PolicyAgent) and agent.rules is None:
            agent = copy.copy(agent)
            agent.rules = self.config.rules
        return agent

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
            yield log
