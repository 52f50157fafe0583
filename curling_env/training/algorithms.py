"""What a run needs from an algorithm, and the registry of algorithms."""

from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple, Protocol

from curling_env.agents.weights import Weights
from curling_env.parallel.workers import Workers
from curling_env.support.errors import choice
from curling_env.training.settings import TrainConfig

ALGORITHMS = {
    "ppo": ("sb3.settings:PPOConfig", "sb3.trainer:PPOTrainer"),
    "sac": ("sb3.settings:SACConfig", "sb3.trainer:SACTrainer"),
    "td3": ("sb3.settings:TD3Config", "sb3.trainer:TD3Trainer"),
    "self_play": ("self_play.settings:SelfPlayConfig", "self_play.trainer:SelfPlayTrainer"),
    "distil": ("distil.settings:DistilConfig", "distil.trainer:DistilTrainer"),
}
"""Each name's `TrainConfig` and `Trainer`, within this package and imported when first needed.

They may share a module. Ours do not, so that a mistake in a config shows before torch has loaded.
"""


class Iteration(NamedTuple):
    """What one call of `advance` did: its steps, and any metrics for TensorBoard."""

    steps: int
    metrics: dict[str, float]


class Trainer(Protocol):
    """An algorithm, made as `Class(config, workers)`. A run evaluates and stops between calls."""

    def advance(self, done: int, total: int) -> Iteration:
        """Train for a few seconds at most, when `done` steps out of `total` have been taken."""

    def weights(self) -> Weights:
        """The player as it stands. Later training must not change the arrays."""

    def save(self, folder: Path) -> None:
        """Write all that `restore` needs into an empty folder."""

    def restore(self, folder: Path, done: int) -> None:
        """Go on from what `save` wrote after `done` steps."""


def algorithm_name(algo: object) -> str:
    """The name as the registry spells it."""
    return choice("algo", algo, ALGORITHMS)


def config_class(algo: str) -> type[TrainConfig]:
    """The config of a registered algorithm."""
    return resolve_name(f"{__package__}.{ALGORITHMS[algo][0]}")


def make_trainer(config: TrainConfig, workers: Workers) -> Trainer:
    """A fresh trainer for a config's algorithm."""
    return resolve_name(f"{__package__}.{ALGORITHMS[config.algo][1]}")(config, workers)
