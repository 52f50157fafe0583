"""The loop of self-play and distillation: play some games, keep them, and learn from them."""

import abc
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from curling_env.agents.weights import Weights
from curling_env.parallel.workers import Workers
from curling_env.training.algorithms import Iteration
from curling_env.training.league.opponents import League, LeagueTask
from curling_env.training.league.settings import LeagueConfig, LeagueSettings
from curling_env.training.soap import SOAP

_LEAST_RATE = 0.05


class ReplayMemory:
    """The latest rows of some arrays of one length. `added` counts all there have been."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.added = 0
        self._columns: list[np.ndarray] = []

    def __len__(self) -> int:
        return min(self.added, self._capacity)

    def add(self, columns: Sequence[np.ndarray]) -> None:
        """Add rows, in place of the oldest once it is full."""
        if not self._columns:
            self._columns = [np.zeros((self._capacity, *c.shape[1:]), c.dtype) for c in columns]
        places = (self.added + np.arange(len(columns[0]))) % self._capacity
        for kept, new in zip(self._columns, columns, strict=True):
            kept[places] = new
        self.added += len(places)

    def sample(self, count: int, newest: int, rng: np.random.Generator) -> list[torch.Tensor]:
        """Random rows from among the newest."""
        rows = (self.added - 1 - rng.integers(min(newest, len(self)), size=count)) % self._capacity
        return [torch.from_numpy(column.take(rows, axis=0)) for column in self._columns]

    def state(self) -> dict[str, object]:
        """The rows and their count, in a form that `torch.save` stores without pickled code."""
        columns = [torch.from_numpy(column[: len(self)]) for column in self._columns]
        return {"added": self.added, "columns": columns}

    def restore(self, added: int, columns: list[torch.Tensor]) -> None:
        """Take back the rows and the count that `state` gave."""
        if columns:
            self.add([column.numpy() for column in columns])
        self.added = added


class LeagueTrainer(abc.ABC):
    """A `Trainer` whose steps are games. An iteration draws from the seed and the steps done."""

    def __init__(
        self, config: LeagueConfig, settings: LeagueSettings, network: nn.Module, workers: Workers
    ) -> None:
        self.config = config
        self.workers = workers
        self.network = network
        self._settings = settings
        self._memory = ReplayMemory(settings.memory)
        self._league = League(settings.opponents, config.rules, config.hand)
        self._optimiser = (
            SOAP(network.parameters(), settings.learning_rate)
            if settings.optimiser == "soap"
            else torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
        )

    @abc.abstractmethod
    def snapshot(self) -> Weights:
        """The player as it stands."""

    @abc.abstractmethod
    def play(self, tasks: list[LeagueTask], rng: np.random.Generator) -> list[Sequence[np.ndarray]]:
        """Play the tasks, and return each one's rows for the memory."""

    @abc.abstractmethod
    def loss(self, *columns: torch.Tensor) -> torch.Tensor:
        """What to minimise on some rows of the memory."""

    def tasks_for(self, games: int) -> int:
        """How many tasks to play next, when this many games are left."""
        return min(self._settings.tasks_per_slice, math.ceil(games / self._settings.games_per_task))

    def advance(self, done: int, total: int) -> Iteration:
        """Play some games, and learn from the memory."""
        settings = self._settings
        start, end = self._generation(done, total)
        rng = np.random.default_rng(self.config.seed_for(done))
        count = self.tasks_for(end - done)
        weights = self.snapshot()
        self._league.remember(done / total, weights)
        tasks = [
            LeagueTask(settings, weights, opponent, self.config.hand, self.config.seed_for(index))
            for index, opponent in enumerate(self._league.sample(count, rng), done)
        ]
        known = self._memory.added
        for columns in self.play(tasks, rng):
            self._memory.add(columns)
        self._set_rate(progress=(done - start) / (end - start))
        loss = self._learn(self._memory.added - known, rng)
        metrics = {"train/loss": loss, "train/positions": self._memory.added}
        return Iteration(count * settings.games_per_task, metrics)

    def _generation(self, done: int, total: int) -> tuple[int, int]:
        """The steps at which the learning rate last started, and at which it will have fallen."""
        length = self._settings.generation
        if length is None:
            return 0, total
        start = done - done % length
        return start, min(total, start + length)

    def _set_rate(self, progress: float) -> None:
        """Hold the learning rate for the first third of a generation, and then let it fall."""
        share = _LEAST_RATE + (1 - _LEAST_RATE) * min(1.0, 1.5 * (1 - progress))
        for group in self._optimiser.param_groups:
            group["lr"] = self._settings.learning_rate * share

    def _learn(self, new_rows: int, rng: np.random.Generator) -> float:
        """Take the gradient steps that some new rows call for, and return their mean loss."""
        settings = self._settings
        # Early games were played badly, so the window trails half of the way back.
        newest = max(self._memory.added // 2, new_rows)
        losses = []
        for _ in range(math.ceil(new_rows * settings.reuse / settings.batch_size)):
            loss = self.loss(*self._memory.sample(settings.batch_size, newest, rng))
            self._optimiser.zero_grad()
            loss.backward()
            self._optimiser.step()
            losses.append(loss.item())
        return float(np.mean(losses)) if losses else 0.0

    def save(self, folder: Path) -> None:
        """Write the network, the optimiser, the memory and the earlier selves."""
        state = {"network": self.network.state_dict(), "optimiser": self._optimiser.state_dict()}
        torch.save({**state, "memory": self._memory.state()}, folder / "learner.pt")
        self._league.save(folder)

    def restore(self, folder: Path, done: int) -> None:
        """Read the network, the optimiser, the memory and the earlier selves back."""
        state = torch.load(folder / "learner.pt", weights_only=True)
        self.network.load_state_dict(state["network"])
        self._optimiser.load_state_dict(state["optimiser"])
        self._memory.restore(**state["memory"])
        self._league.restore(folder)


def random_layer(*shape: int, generator: torch.Generator, gain: float = 1.0) -> nn.Parameter:
    """Random weights for a layer whose inputs are the last axis but one."""
    return nn.Parameter(torch.randn(shape, generator=generator) * gain / shape[-2] ** 0.5)
