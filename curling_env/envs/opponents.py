"""The opponents that an environment draws from, one for each game."""

import os
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from curling_env.agents.base import Agent, check_rules, hand_of
from curling_env.agents.computer import CompiledAgent
from curling_env.agents.names.players import Player, as_agent, name_of
from curling_env.envs.inputs import check_number
from curling_env.envs.layout import OPPONENT
from curling_env.envs.options import EnvOptions
from curling_env.support.errors import InputError, show

MAX_OPPONENTS = 10_000


class Opponents(NamedTuple):
    """Each opponent's name, agent and `OPPONENT` record."""

    names: list[str]
    agents: list[Agent]
    packed: np.ndarray

    @classmethod
    def load(cls, options: EnvOptions) -> Self:
        """Make the agents of the `opponent` option: one, a list, or a dict of weights."""
        given, hand = options.opponent, options.opponent_hand
        listed = given if isinstance(given, list | tuple) else [given]
        entries = list(given.items()) if isinstance(given, Mapping) else [(e, 1) for e in listed]
        if not 1 <= len(entries) <= MAX_OPPONENTS:
            raise InputError(f"There must be 1 to {MAX_OPPONENTS:,} opponents, not {len(entries)}.")
        shares = np.cumsum(
            [check_number(f"The weight of {show(e)}", w, 0, 1e12) for e, w in entries]
        )
        if not shares[-1]:
            raise InputError("At least one opponent must have a weight above 0.")
        agents = [e.make() if isinstance(e, Player) else as_agent(e, hand) for e, _ in entries]
        packed = np.zeros(len(agents), OPPONENT)
        packed["share_up_to"] = shares / shares[-1]
        for row, agent in enumerate(agents):
            check_rules(agent, options.rules)
            packed["hand"][row] = hand_of(agent, hand).in_game(options.rules.game)
            # A subclass with a choice of its own must be asked like any other agent.
            if getattr(type(agent), "choose_batch", None) is CompiledAgent.choose_batch:
                packed["compiled"][row] = True
                packed["computer"][row] = agent.packed(options.rules)[0]  # type: ignore[attr-defined]
        names = [_name(entry, agent) for (entry, _), agent in zip(entries, agents, strict=True)]
        return cls(names, agents, packed)

    def followed_by(self, former: Self, numbers: np.ndarray) -> Self:
        """These, and then some former opponents, who finish their games and are never drawn."""
        return type(self)(
            self.names + [former.names[number] for number in numbers],
            self.agents + [former.agents[number] for number in numbers],
            np.concatenate([self.packed, former.packed[numbers]], dtype=OPPONENT),
        )


def _name(entry: object, agent: Agent) -> str:
    if isinstance(entry, str | os.PathLike):
        return os.fspath(entry)
    return entry.name if isinstance(entry, Player) else name_of(agent)
