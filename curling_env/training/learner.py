"""What self-play and distillation share: play a slice of games, remember them, and learn."""

import abc
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from curling_env.agents.weights import Weights
from curling_env.parallel.workers import Workers
from curling_env.support.errors import InputError
from curling_env.training.config import TrainConfig
from curling_env.training.league import League, Opponent
from curling_env.training.search_settings import LearningSettings
from curling_env.training.trainer import Slice

_LEAST_RATE = 0.05


class Memory:
    """The latest rows of some arrays of one length."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._added = capacity, 0
        self._columns: list[np.ndarray] = []

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, columns: Sequence[np.ndarray]) -> None:
        """Add rows, in place of the oldest once it is full."""
        if not self._columns:
            self._columns = [np.zeros((self._capacity, *c.shape[1:]), c.dtype) for c in columns]
        places = (self._added + np.arange(len(columns[0]))) % self._capacity
        for kept, new in zip(self._columns, columns, strict=True):
            kept[places] = new
        self._added += len(places)

    def sample(self, count: int, newest: int, rng: np.random.Generator) -> list[torch.Tensor]:
        """Random rows from among the newest."""
        rows = (self._added - 1 - rng.integers(min(newest, len(self)), size=count)) % self._capacity
        return [torch.from_numpy(column.take(rows, axis=0)) for column in self._columns]

    @property
    def added(self) -> int:
        """How many rows there have ever been."""
        return self._added

    def state(self) -> dict[str, object]:
        """For `torch.save`."""
        columns = [torch.from_numpy(column[: len(self)]) for column in self._columns]
        return {"added": self._added, "columns": columns}

    def restore(self, added: int, columns: list[torch.Tensor]) -> None:
        """Go on from `state`."""
        if columns:
            self.add([column.numpy() for column in columns])
        self._added = added


class Learner(abc.ABC):
    """A `Trainer` whose steps are games. A slice draws from the seed and the steps done."""

    def __init__(
        self,
        config: TrainConfig,
        settings: LearningSettings,
        network: torch.nn.Module,
        workers: Workers,
    ) -> None:
        self.config, self.workers, self.network = config, workers, network
        self._settings, self._memory = settings, Memory(settings.memory)
        self._league = League(settings.opponents, config.rules, config.hand)
        self._optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)

    @abc.abstractmethod
    def weights(self) -> Weights:
        """The player as it stands."""

    @abc.abstractmethod
    def play(
        self, opponents: list[Opponent], seeds: list[int], rng: np.random.Generator
    ) -> list[Sequence[np.ndarray]]:
        """Play a task against each opponent, and return each task's rows for the memory."""

    @abc.abstractmethod
    def loss(self, *columns: torch.Tensor) -> torch.Tensor:
        """What to minimise on some rows of the memory."""

    def advance(self, done: int) -> Slice:
        """Play one slice of games, and learn from the memory."""
        settings, memory, progress = self._settings, self._memory, done / self.config.steps
        rng = np.random.default_rng(self.config.seed_for(done))
        tasks = min(
            settings.tasks_per_slice,
            math.ceil((self.config.steps - done) / settings.games_per_task),
        )
        self._league.remember(progress, self.weights())
        known = memory.added
        seeds = [self.config.seed_for(done + task) for task in range(tasks)]
        for columns in self.play(self._league.deal(tasks, rng), seeds, rng):
            memory.add(columns)
        fall = _LEAST_RATE + (1 - _LEAST_RATE) * min(1.0, 1.5 * (1 - progress))
        for group in self._optimiser.param_groups:
            group["lr"] = settings.learning_rate * fall
        losses = []
        for _ in range(math.ceil((memory.added - known) * settings.reuse / settings.batch_size)):
            # Early games were played badly, so the window trails half of the way back.
            newest = max(memory.added // 2, memory.added - known)
            loss = self.loss(*memory.sample(settings.batch_size, newest, rng))
            self._optimiser.zero_grad()
            loss.backward()
            self._optimiser.step()
            losses.append(loss.item())
        figures = {
            "train/loss": float(np.mean(losses or 0)),
            "train/positions": float(memory.added),
        }
        return Slice(tasks * settings.games_per_task, figures)

    def save(self, folder: Path) -> None:
        """Write the network, the optimiser, the memory and the earlier selves."""
        state = {"network": self.network.state_dict(), "optimiser": self._optimiser.state_dict()}
        torch.save({**state, "memory": self._memory.state()}, folder / "learner.pt")
        self._league.save(folder)

    def restore(self, folder: Path, done: int) -> None:
        """Go on from what `save` wrote."""
        try:
            state = torch.load(folder / "learner.pt", weights_only=True)
            self.network.load_state_dict(state["network"])
            self._optimiser.load_state_dict(state["optimiser"])
            self._memory.restore(**state["memory"])
        except Exception:  # torch raises many kinds for a damaged file.
            raise InputError(f"The checkpoint {folder / 'learner.pt'} is damaged.") from None
        self._league.restore(folder)


def initial(*shape: int, generator: torch.Generator, gain: float = 1.0) -> torch.nn.Parameter:
    """Random weights for a layer whose inputs are the last axis but one."""
    return torch.nn.Parameter(torch.randn(shape, generator=generator) * gain / shape[-2] ** 0.5)
