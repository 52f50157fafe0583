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
from curling_env.training.logs import scalar_log
from curling_env.training.play_off import wins_play_off
from curling_env.training.progress import CellScore, Point, Progress
from curling_env.training.settings import TrainConfig


class RunMonitor:
    """A run's progress. It knows nothing of the algorithm."""

    def __init__(self, config: TrainConfig, folder: RunFolder, workers: Workers) -> None:
        self.config = config
        self.folder = folder
        self.workers = workers
        self.progress = Progress()

    @property
    def evaluation_due(self) -> bool:
        """Whether the run has passed another of the evenly spaced marks, or the last."""
        if not self.progress.points:
            return True
        times = self.config.evaluation.times
        marks_passed = self.config.parts_done(self.progress, times)
        return marks_passed > self.config.parts_done(self.progress.points[-1], times)

    def add(self, steps: int, cpu_seconds: float) -> None:
        """Count some more training."""
        self.progress = self.progress.replace(
            steps=self.progress.steps + steps, cpu_seconds=self.progress.cpu_seconds + cpu_seconds
        )

    def evaluate(self, player: Any) -> None:
        """Add a player's scores to the progress. Nothing is written."""
        config, progress = self.config, self.progress
        plan = config.evaluation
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
            randomize=config.evaluation_draws(),
            hidden=plan.hidden,
            workers=self.workers,
        )
        cells = tuple(map(CellScore.of, results))
        point = Point(steps=progress.steps, cpu_seconds=progress.cpu_seconds, cells=cells)
        self.progress = progress.replace(points=(*progress.points, point))

    def keep(self, player: Any) -> None:
        """Write the player just evaluated, the best one so far and the curve."""
        self.folder.check_held()
        steps = self.progress.steps
        file = self.folder.agent_at(steps)
        if isinstance(player, Weights):
            about = {**player.header.about, "steps": steps, "config": self.config.resolved()}
            Weights(player.header.replace(about=about), player.arrays).save(file)
        else:
            save_agent(self._with_rules(player), file.with_suffix(".agent"))
        self.progress = self.progress.replace(best_steps=self._earlier_winner())
        self.folder.keep_best(self.progress)
        plot_curve(self.config, self.progress, self.folder.curve)

    def _earlier_winner(self) -> int | None:
        """The steps of an earlier model that is measurably better than the latest, if any is."""
        challenger = self.progress.challenger
        if challenger is None:
            return None
        earlier = self.folder.agent_at(challenger.steps).absolute()
        latest = self.folder.agent_at(self.progress.steps).absolute()
        if earlier.exists() and wins_play_off(earlier, latest, self.config, self.workers):
            return challenger.steps
        return None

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
        # Whatever a killed run logged after its last checkpoint is hidden.
        first_step = self.progress.steps + 1 if self.progress.steps else 0
        with scalar_log(self.folder.tensorboard, first_step) as write:

            def log(metrics: Mapping[str, float]) -> None:
                steps = self.progress.steps
                latest = self.progress.points[-1]
                scores = latest.metrics() if latest.steps == steps else {}
                write(steps, {**metrics, **scores})

            yield log
