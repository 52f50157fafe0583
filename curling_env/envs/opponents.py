"""The opponents that an environment draws from, one for each game."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from curling_env.agents.base import Agent, check_rules, hand_of
from curling_env.agents.computer import CompiledAgent
from curling_env.agents.names.players import Player, as_agent, name_of
from curling_env.agents.sides import Side, side_of
from curling_env.envs.inputs import check_number
from curling_env.envs.layout import OPPONENT
from curling_env.envs.options import EnvOptions
from curling_env.support.errors import InputError, show

MAX_OPPONENTS = 10_000


class Opponents(NamedTuple):
    """The opponents, by their numbers.

    Attributes:
        sides: each one's side as Coral and as Mint. It is Coral only to set up the hammer task.
        remembers: (n,) which of them must be told of their games.
        packed: (n,) of `OPPONENT`.
    """

    names: list[str]
    sides: list[tuple[Side, Side]]
    remembers: np.ndarray
    packed: np.ndarray

    @classmethod
    def load(cls, options: EnvOptions) -> Self:
        """Make the agents of the `opponent` option: one, a list, or a dict of weights."""
        entries, weights = _read_entries(options.opponent)
        hand = options.opponent_hand
        agents = [e.make() if isinstance(e, Player) else as_agent(e, hand) for e in entries]
        sides = [(side_of(agent), side_of(agent)) for agent in agents]
        remembers = np.array([mint.remembers for _, mint in sides])
        packed = np.zeros(len(agents), OPPONENT)
        shares = np.cumsum(weights)
        packed["share_up_to"] = shares / shares[-1]
        for row, agent in enumerate(agents):
            check_rules(agent, options.rules)
            packed["hand"][row] = hand_of(agent, hand).in_game(options.rules.game)
            # A subclass with a choice or a memory of its own must be asked like any other agent.
            choice = getattr(type(agent), "choose_batch", None)
            if choice is CompiledAgent.choose_batch and not remembers[row]:
                packed["compiled"][row] = True
                packed["computer"][row] = agent.packed(options.rules)[0]  # type: ignore[attr-defined]
        names = [_name(entry, agent) for entry, agent in zip(entries, agents, strict=True)]
        return cls(names, sides, remembers, packed)

    def followed_by(self, former: Self, numbers: np.ndarray) -> Self:
        """A copy with some former opponents added, who finish their games and are never drawn."""
        return type(self)(
            self.names + [former.names[number] for number in numbers],
            self.sides + [former.sides[number] for number in numbers],
            np.concatenate([self.remembers, former.remembers[numbers]]),
            np.concatenate([self.packed, former.packed[numbers]], dtype=OPPONENT),
        )


def _read_entries(given: object) -> tuple[list[Any], list[float]]:
    """The opponents in the `opponent` option, and their weights."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    elif isinstance(given, list | tuple):
        pairs = [(entry, 1) for entry in given]
    else:
        pairs = [(given, 1)]
    if not 1 <= len(pairs) <= MAX_OPPONENTS:
        raise InputError(f"There must be 1 to {MAX_OPPONENTS:,} opponents, not {len(pairs)}.")
    weights = [check_number(f"The weight of {show(e)}", weight, 0, 1e12) for e, weight in pairs]
    if not any(weights):
        raise InputError("At least one opponent must have a weight above 0.")
    return [entry for entry, _ in pairs], weights


def _name(entry: object, agent: Agent) -> str:
    if isinstance(entry, str | os.PathLike):
        return os.fspath(entry)
    return entry.name if isinstance(entry, Player) else name_of(agent)
