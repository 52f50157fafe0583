"""The opponents of self-play and distillation: named agents, the player itself and its past."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import numpy as np

from curling_env.agents.base import Agent, check_rules
from curling_env.agents.loading.players import Player
from curling_env.agents.loading.registry import agent_from_weights
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.weights import Weights
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand

Opponent = Player | Weights | None
"""A named agent, an earlier self, or None for the player as it stands. It travels to workers."""

_MOST_SELVES = 12
_T = TypeVar("_T")


def deal(shares: Mapping[_T, float], count: int, rng: np.random.Generator) -> list[_T]:
    """`count` keys in random order, each within one of its due."""
    keys, edges = list(shares), np.cumsum(list(shares.values()))
    places = (rng.permutation(count) + rng.random()) / count * edges[-1]
    return [keys[index] for index in np.searchsorted(edges[:-1], places, side="right")]


def meet(opponent: Opponent, hand: Hand, budget: int) -> Agent | None:
    """Make an opponent. One that searches gets this game's hand and at most the budget."""
    if opponent is None:
        return None
    agent = agent_from_weights(opponent, hand) if isinstance(opponent, Weights) else opponent.make()
    if isinstance(agent, SearchPlayer):
        agent = copy.copy(agent)
        agent.hand, agent.budget = hand, agent.settings.get("budget", budget)
    return agent


class League:
    """Deals out opponents by their shares, and remembers earlier selves."""

    def __init__(self, shares: Mapping[str, float], rules: Rules, hand: Hand) -> None:
        self._shares = shares
        self._named = {n: Player.of(n, hand) for n in shares if n.lower() not in ("self", "past")}
        self._selves: dict[int, Weights] = {}
        for player in self._named.values():
            check_rules(player.make(), rules)

    def remember(self, progress: float, weights: Weights) -> None:
        """Keep the first weights of each twelfth of the run."""
        self._selves.setdefault(int(progress * _MOST_SELVES), weights)

    def deal(self, count: int, rng: np.random.Generator) -> list[Opponent]:
        """The opponents of some tasks."""
        selves = [self._selves[part] for part in sorted(self._selves)]
        recent = selves[len(selves) // 2 :]
        return [
            recent[rng.integers(len(recent))] if name.lower() == "past" else self._named.get(name)
            for name in deal(self._shares, count, rng)
        ]

    def save(self, folder: Path) -> None:
        """Write the earlier selves."""
        for part, weights in self._selves.items():
            weights.save(folder / f"past-{part}.npz")

    def restore(self, folder: Path) -> None:
        """Read what `save` wrote."""
        paths = folder.glob("past-*.npz")
        self._selves = {int(path.stem.split("-")[1]): Weights.load(path) for path in paths}
