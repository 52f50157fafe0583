"""What every learned policy shares: it sees the game through the rules of its training."""

import abc
import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from curling_env.agents.base import BatchAgent
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show


class TrainedAgent(BatchAgent):
    """A policy with fixed inputs, which cannot look ahead to allow for other rules.

    Under other physics it is shown the stones, and its actions are read, as in its training. So it
    throws as if nothing had changed, and learns of the change only by where the stones stop.

    Attributes:
        source: what messages call it, such as its file.
        rules: those it was trained for, or None if they are not known.
    """

    def __init__(self, source: str, rules: Rules | None) -> None:
        self.source = source
        self.rules = rules

    def check_rules(self, rules: Rules) -> None:
        """Refuse rules that differ from those it was trained for in anything but the physics."""
        seen = self.rules_as_seen(rules)
        if self.rules is not None and seen != self.rules:
            differences = "; ".join(seen.differences(self.rules))
            raise InputError(f"{self.source} was trained for other rules: here {differences}.")

    def trained_physics(self, rules: Rules) -> dict[str, float]:
        """By name, each number of the physics that differed in its training from `rules`."""
        now = dict(rules.physics)
        trained = dict(self.rules_as_seen(rules).physics)
        return {name: value for name, value in trained.items() if value != now[name]}

    def rules_as_seen(self, rules: Rules) -> Rules:
        """`rules` with the physics that it was trained under, if that is known."""
        if self.rules is None or self.rules.game != rules.game:
            return rules
        if self.rules.physics == rules.physics:
            return rules
        return rules.replace(physics=self.rules.physics)

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, size) intended shots, chosen as if the physics were that of its training."""
        self.check_rules(games.rules)
        seen = self.rules_as_seen(games.rules)
        if seen is games.rules:
            return self.choose_as_trained(games)
        shots = self.choose_as_trained(dataclasses.replace(games, rules=seen))
        return games.widest_rules.physics.shot_space.clamp(shots)

    @abc.abstractmethod
    def choose_as_trained(self, games: GameBatch) -> np.ndarray:
        """The (k, size) intended shots, for games whose rules have the physics of its training."""


def refuse_settings(name: object, settings: Mapping[str, Any]) -> None:
    """Refuse any setting given to an agent that has none."""
    if settings:
        raise InputError(f"{name} has no settings, but was given {show(next(iter(settings)))}.")
