"""What a run needs from an algorithm, and the registry of algorithms."""

import re
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol

from curling_env.parallel.workers import Workers
from curling_env.support.errors import InputError, choice
from curling_env.training.references import split_reference
from curling_env.training.settings import RecordedConfig, TrainConfig

ALGORITHMS = {
    "ppo": ("sb3.settings:PPOConfig", "sb3.built_in:PPOTrainer"),
    "sac": ("sb3.settings:SACConfig", "sb3.built_in:SACTrainer"),
    "td3": ("sb3.settings:TD3Config", "sb3.built_in:TD3Trainer"),
    "self_play": ("self_play.settings:SelfPlayConfig", "self_play.trainer:SelfPlayTrainer"),
    "distil": ("distil.settings:DistilConfig", "distil.trainer:DistilTrainer"),
}
"""Each name's `TrainConfig` and `Trainer`, within this package and imported when first needed.

They may share a module. Ours do not, so that a mistake in a config shows before torch has loaded.
"""

_ANY_CLASS = ("sb3.settings:AnyClassConfig", "sb3.trainer:SB3Trainer")
"""The `TrainConfig` and `Trainer` of an `algo` that is `MODULE:CLASS` or `file.py:Class`."""
_RECORDED = "recorded"


class Iteration(NamedTuple):
    """What one call of `advance` did: its steps, and any metrics for TensorBoard."""

    steps: int
    metrics: dict[str, float]


class Trainer(Protocol):
    """An algorithm, made as `Class(config, workers)`. A run evaluates and stops between calls."""

    def advance(self, done: int, total: int) -> Iteration:
        """Train for a few seconds at most, when `done` steps out of `total` have been taken."""

    def snapshot(self) -> Any:
        """The player as it stands: `Weights`, an SB3 model, or `agent_from_policy(function)`."""

    def save(self, folder: Path) -> None:
        """Write all that `restore` needs into an empty folder."""

    def restore(self, folder: Path, done: int) -> None:
        """Go on from what `save` wrote after `done` steps."""


def algorithm_name(algo: object) -> str:
    """The name as the registry spells it, or a reference to a class."""
    if split_reference(algo) or algo == _RECORDED:
        return str(algo).strip()
    try:
        return choice("algo", algo, ALGORITHMS)
    except InputError as error:
        others = ", or any class as MODULE:CLASS, such as stable_baselines3:DQN."
        raise InputError(re.sub(r"\.$", others, str(error))) from None


def config_class(algo: str) -> type[TrainConfig]:
    """The config of an algorithm."""
    if algo == _RECORDED:
        return RecordedConfig
    config_name, _ = ALGORITHMS.get(algo, _ANY_CLASS)
    return resolve_name(f"{__package__}.{config_name}")


def make_trainer(config: TrainConfig, workers: Workers) -> Trainer:
    """A fresh trainer for a config's algorithm."""
    if config.algo == _RECORDED:
        raise InputError("This run was written by a Recorder, so only its own loop can train it.")
    _, trainer_name = ALGORITHMS.get(config.algo, _ANY_CLASS)
    return resolve_name(f"{__package__}.{trainer_name}")(config, workers)
