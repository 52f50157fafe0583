"""`algo: distil`: a policy plays, and a search player values every throw that it could make."""

from collections.abc import Sequence

import numpy as np
import torch

from curling_env.agents.loading.players import as_search
from curling_env.agents.networks.distilled import layer_shapes, preferences
from curling_env.agents.weights import Header, Weights
from curling_env.parallel.workers import Workers
from curling_env.training.config import TrainConfig
from curling_env.training.distil_games import Task, play_task
from curling_env.training.league import Opponent
from curling_env.training.learner import Learner, initial


class DistilTrainer(Learner):
    """The policy learns on the positions that it reaches itself, so it learns from its mistakes."""

    network: torch.nn.ParameterDict

    def __init__(self, config: TrainConfig, workers: Workers) -> None:
        self._own = config.distil
        teacher = as_search(self._own.teacher)
        teacher.check_rules(config.rules)
        self._teacher = teacher.weights
        generator = torch.Generator().manual_seed(config.seed_for(0))
        shapes = layer_shapes(self._own.width)
        layers = {name: initial(*shape, generator=generator) for name, shape in shapes.items()}
        super().__init__(config, self._own, torch.nn.ParameterDict(layers), workers)

    def weights(self) -> Weights:
        """The policy as it stands."""
        arrays = {n: layer.detach().numpy().astype(np.float16) for n, layer in self.network.items()}
        model = {"hand": str(self.config.hand)}
        return Weights(Header(kind="policy", rules=self.config.rules, model=model), arrays)

    def play(
        self, opponents: list[Opponent], seeds: list[int], rng: np.random.Generator
    ) -> list[Sequence[np.ndarray]]:
        """Play the tasks."""
        policy, hand = self.weights(), self.config.hand
        pairs = zip(opponents, seeds, strict=True)
        tasks = [Task(self._own, policy, self._teacher, other, hand, seed) for other, seed in pairs]
        return list(self.workers.map(play_task, tasks))

    def loss(self, *columns: torch.Tensor) -> torch.Tensor:
        """The divergence, both ways, from weighing each throw by exp(-regret / temperature).

        One way keeps every good throw in sight. The other is the expected regret, less a little
        entropy, which is what play is judged by.
        """
        features, regrets = (column.float() for column in columns)
        wanted = torch.log_softmax(regrets / -self._own.temperature, dim=1)
        logits = preferences(dict(self.network), features, torch.hstack)
        # The floor keeps exp out of the denormal numbers, on which processors crawl.
        got = torch.log_softmax(logits - (logits - _floor(logits)).clamp(max=0).detach(), dim=1)
        difference = got.exp() - wanted.clamp(min=-30).exp()
        return (difference * (got - wanted)).sum(dim=1).mean()


def _floor(logits: torch.Tensor) -> torch.Tensor:
    return logits.detach().amax(dim=1, keepdim=True) - 30
