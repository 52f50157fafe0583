"""The opponents of self-play and distillation: named agents, the player itself and its past."""

from collections.abc import Mapping
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from curling_env.agents.base import Agent, check_rules
from curling_env.agents.names.players import Player
from curling_env.agents.names.registry import agent_from_weights
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.weights import Weights
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.training.league.settings import SELVES, LeagueSettings

Opponent = Player | Weights | None
"""A named agent, an earlier self, or None for the player as it stands. It travels to workers."""

_MOST_SELVES = 12
_T = TypeVar("_T")
_Settings = TypeVar("_Settings", bound=LeagueSettings)


def stratified_sample(shares: Mapping[_T, float], count: int, rng: np.random.Generator) -> list[_T]:
    """`count` keys in random order, each within one of its due."""
    keys = list(shares)
    edges = np.cumsum(list(shares.values()))
    places = (rng.permutation(count) + rng.random()) / count * edges[-1]
    return [keys[index] for index in np.searchsorted(edges[:-1], places, side="right")]


class LeagueTask(NamedTuple, Generic[_Settings]):
    """Some games of the learner's `weights` against one opponent, for a worker to play."""

    settings: _Settings
    weights: Weights
    opponent: Opponent
    hand: Hand
    seed: int

    def new_games(self) -> GameBatch:
        """The games, half with each team throwing first."""
        numbers = np.arange(self.settings.games_per_task)
        rules = self.weights.header.rules
        return GameBatch.new(rules, self.seed, numbers, numbers % 2, self.settings.opening)

    def make_opponent(self, budget: int) -> Agent | None:
        """The opponent, or None for the learner itself.

        One that searches gets these games' hand, and `budget` unless its name gives another.
        """
        other = self.opponent
        if other is None:
            return None
        agent = agent_from_weights(other, self.hand) if isinstance(other, Weights) else other.make()
        if isinstance(agent, SearchPlayer):
            named = isinstance(other, Player) and "budget" in other.arguments
            agent = agent.using(hand=self.hand, budget=agent.budget if named else budget)
        return agent


class League:
    """Draws opponents by their shares, and remembers earlier selves."""

    def __init__(self, shares: Mapping[str, float], rules: Rules, hand: Hand) -> None:
        self._shares = shares
        self._named = {n: Player.of(n, hand) for n in shares if n.lower() not in SELVES}
        self._selves: dict[int, Weights] = {}
        for player in self._named.values():
            check_rules(player.make(), rules)

    def remember(self, progress: float, weights: Weights) -> None:
        """Keep the first weights of each twelfth of the run."""
        self._selves.setdefault(int(progress * _MOST_SELVES), weights)

    def sample(self, count: int, rng: np.random.Generator) -> list[Opponent]:
        """The opponents of some tasks."""
        selves = [self._selves[part] for part in sorted(self._selves)]
        recent = selves[len(selves) // 2 :]
        return [
            recent[rng.integers(len(recent))] if name.lower() == "past" else self._named.get(name)
            for name in stratified_sample(self._shares, count, rng)
        ]

    def save(self, folder: Path) -> None:
        """Write the earlier selves."""
        for part, weights in self._selves.items():
            weights.save(folder / f"past-{part}.npz")

    def restore(self, folder: Path) -> None:
        """Read the earlier selves back."""
        paths = folder.glob("past-*.npz")
        self._selves = {int(path.stem.split("-")[1]): Weights.load(path) for path in paths}
