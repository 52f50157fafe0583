"""What every learned policy shares: it is tied to the rules that it was trained for."""

from collections.abc import Mapping
from typing import Any

from curling_env.agents.base import BatchAgent
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show


class TrainedAgent(BatchAgent):
    """A policy with fixed inputs, which cannot look ahead to allow for other rules.

    Attributes:
        source: what messages call it, such as its file.
        rules: those it was trained for, or None if they are not known.
    """

    def __init__(self, source: str, rules: Rules | None) -> None:
        self.source, self.rules = source, rules

    def check_rules(self, rules: Rules) -> None:
        """Refuse any rules but those it was trained for."""
        if self.rules is not None and rules != self.rules:
            differences = "; ".join(rules.differences(self.rules))
            raise InputError(f"{self.source} was trained for other rules: here {differences}.")

    def as_trained(self, games: GameBatch) -> GameBatch:
        """The games as the policy is to see them. Every `choose_batch` starts with this."""
        self.check_rules(games.rules)
        return games


def refuse_settings(name: object, settings: Mapping[str, Any]) -> None:
    """Refuse any setting given to an agent that has none."""
    if settings:
        raise InputError(f"{name} has no settings, but was given {show(next(iter(settings)))}.")
