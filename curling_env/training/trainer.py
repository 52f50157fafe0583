"""What a run needs from an algorithm, and the table of algorithms."""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from curling_env.agents.weights import Weights

if TYPE_CHECKING:
    from curling_env.parallel.workers import Workers
    from curling_env.training.config import TrainConfig

TRAINERS = {
    "ppo": "curling_env.training.sb3_trainer:SB3Trainer",
    "sac": "curling_env.training.sb3_trainer:SB3Trainer",
    "td3": "curling_env.training.sb3_trainer:SB3Trainer",
    "self_play": "curling_env.training.self_play:SelfPlayTrainer",
    "distil": "curling_env.training.distil:DistilTrainer",
}
"""Each class is imported when first needed, and called as `Class(config, workers)`."""


class Slice(NamedTuple):
    """What one call of `advance` did: its steps, and any figures for TensorBoard."""

    steps: int
    figures: dict[str, float]


class Trainer(Protocol):
    """An algorithm. The run evaluates, saves and stops only between slices."""

    def advance(self, done: int) -> Slice:
        """Work for a few seconds at most, given the steps done so far out of `config.steps`."""
        ...

    def weights(self) -> Weights:
        """The player as it stands. Later training must not change the arrays."""
        ...

    def save(self, folder: Path) -> None:
        """Write all that `restore` needs into an empty folder."""
        ...

    def restore(self, folder: Path, done: int) -> None:
        """Go on from what `save` wrote after `done` steps."""
        ...


def make_trainer(config: "TrainConfig", workers: "Workers") -> Trainer:
    """A fresh trainer for a config's algorithm."""
    module, name = TRAINERS[config.algo].split(":")
    return getattr(importlib.import_module(module), name)(config, workers)
