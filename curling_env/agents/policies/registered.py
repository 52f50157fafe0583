"""Our environments by their ids, for a model that does not carry its own."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.game.encoding import observation_bounds
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show, suggest

_SHAPING = ("game", "stones_per_team", "ends", "version")


def our_ids() -> list[str]:
    """The id of every environment that this package registers."""
    specs = gym.registry.items()
    return [name for name, spec in specs if str(spec.entry_point).startswith("curling_env.")]


def read_id(given: Any) -> str:
    """One of our ids, as it is registered."""
    name = str(given).removeprefix("curling_env:")
    by_lower_case = {each.lower(): each for each in our_ids()}
    if name.lower() not in by_lower_case:
        raise InputError(f"Unknown environment {show(given)}; {suggest(name, our_ids())}")
    return by_lower_case[name.lower()]


def check_settings(source: str, settings: Mapping[str, Any], known: Sequence[str]) -> None:
    """Refuse a setting that a model's file does not have."""
    if unknown := sorted(settings.keys() - known):
        raise InputError(
            f"{source} has no setting {show(unknown[0])}; {suggest(unknown[0], known)}"
        )


def is_aimed(env_id: str) -> bool:
    """Whether an id has the aimed wrappers."""
    return "Aimed" in env_id


def forms_of(env_id: str, rules: Rules | None = None) -> Iterator[gym.Env]:
    """An id's environment, under its own rules or others, with each form of action that it has."""
    options: dict[str, Any] = {} if rules is None else {"rules": rules}
    yield gym.make(env_id, **options)
    if is_aimed(env_id):
        yield gym.make(env_id, flat=True, **options)


class ModelAgent(PolicyAgent):
    """A user's own model, which is held only to the rules that shape its observation.

    Attributes:
        highest: the upper bounds of its plain observation, if those are all that is known of its
            rules. It is then shown each game through that game's own physics.
    """

    highest: np.ndarray | None = None

    def check_rules(self, rules: Rules) -> None:
        """Refuse another game, version or size of observation."""
        if mismatch := self._mismatch(rules):
            raise InputError(f"{self.source} was trained for other rules: here {mismatch}.")

    def _mismatch(self, rules: Rules) -> str | None:
        own: dict[str, Any] = {}
        if self.rules is not None:
            own = {name: getattr(self.rules, name) for name in _SHAPING}
        elif self.highest is not None:
            lead, stones = self.highest[-2:].tolist()
            own = {"stones_per_team": round(stones), "ends": round(lead / stones)}
        for name, value in own.items():
            if getattr(rules, name) != value:
                return f"{name} is {getattr(rules, name)}, not {value}"
        if self.highest is None or np.allclose(self.highest, observation_bounds(rules)[1]):
            return None
        return "the sheet has another size"
