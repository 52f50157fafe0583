"""Distillation: a policy plays, and a search player values every throw that it could make."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from curling_env.agents.names.players import as_search
from curling_env.agents.networks.distilled import layer_shapes, preferences
from curling_env.agents.weights import Header, Weights
from curling_env.parallel.workers import Workers
from curling_env.training.distil.games import play_task
from curling_env.training.distil.settings import DistilConfig
from curling_env.training.league.opponents import LeagueTask
from curling_env.training.league.trainer import LeagueTrainer, random_layer


class DistilTrainer(LeagueTrainer):
    """The policy learns on the positions that it reaches itself, so it learns from its mistakes."""

    network: torch.nn.ParameterDict

    def __init__(self, config: DistilConfig, workers: Workers) -> None:
        self._own = config.distil
        teacher = as_search(self._own.teacher)
        teacher.check_rules(config.rules)
        self._teacher = teacher.weights
        generator = torch.Generator().manual_seed(config.seed_for(0))
        shapes = layer_shapes(self._own.width)
        layers = {name: random_layer(*shape, generator=generator) for name, shape in shapes.items()}
        super().__init__(config, self._own, torch.nn.ParameterDict(layers), workers)

    def snapshot(self) -> Weights:
        """The policy as it stands."""
        arrays = {n: layer.detach().numpy().astype(np.float16) for n, layer in self.network.items()}
        model = {"hand": str(self.config.hand)}
        return Weights(Header(kind="policy", rules=self.config.rules, model=model), arrays)

    def play(self, tasks: list[LeagueTask], rng: np.random.Generator) -> list[Sequence[np.ndarray]]:
        """Play the tasks, and return each one's features and regrets."""
        return list(self.workers.map(partial(play_task, self._teacher), tasks))

    def loss(self, *columns: torch.Tensor) -> torch.Tensor:
        """The divergence, both ways, from weighing each throw by exp(-regret / temperature).

        One way keeps every good throw in sight. The other is the expected regret, less a little
        entropy, which is what play is judged by.
        """
        features, regrets = (column.float() for column in columns)
        wanted = torch.log_softmax(regrets / -self._own.temperature, dim=1)
        logits = preferences(dict(self.network), features, torch.hstack)
        # The floor keeps exp out of the denormal numbers, on which processors crawl.
        floor = logits.detach().amax(dim=1, keepdim=True) - 30
        got = torch.log_softmax(logits - (logits - floor).clamp(max=0).detach(), dim=1)
        difference = got.exp() - wanted.clamp(min=-30).exp()
        return (difference * (got - wanted)).sum(dim=1).mean()
