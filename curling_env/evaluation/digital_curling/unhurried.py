"""A search that has time to spare, and spends it where that gains."""

import numpy as np

from curling_env.agents.base import BatchAgent
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.player import DEFAULT_BUDGET, SearchPlayer
from curling_env.game.batch import GameBatch
from curling_env.support.draws import child_keys

_MOST_IN_ONE_SEARCH = 4 * DEFAULT_BUDGET
"""A larger search was measured to gain nothing, and on an end's last stone to lose."""


def _best_of_several(search: SearchPlayer, games: GameBatch, budget: int) -> np.ndarray:
    """(k, size) last stones: the best of some searches' choices, over the hand's normal errors.

    A search itself averages over a few even errors, which is quicker but not the true hand.
    """
    usual = search.using(search.hand, min(budget, DEFAULT_BUDGET))
    others = range(1, budget // DEFAULT_BUDGET)
    tries = [games, *(games.with_keys(child_keys(games.choice_keys, n)) for n in others)]
    shots = np.stack([usual.choose_batch(each) for each in tries], axis=1)
    values = search.forecast(games, shots, side=2) * search.payoffs(games)[:, None]
    return shots[np.arange(len(games)), values.sum(axis=2).argmax(axis=1)]


class UnhurriedSearch(BatchAgent):
    """Plays for a search player, within a `budget` that may be changed before each throw."""

    def __init__(self, player: Player, budget: int = DEFAULT_BUDGET) -> None:
        self._player = player
        self.budget = budget

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, size) intended shots."""
        search = as_search(self._player.make())
        shots = np.empty((len(games), games.rules.physics.shot_space.size))
        last = np.flatnonzero(games.throws_left == 1)
        earlier = np.flatnonzero(games.throws_left > 1)
        if len(last):
            shots[last] = _best_of_several(search, games.take(last), self.budget)
        if len(earlier):
            larger = search.using(search.hand, min(self.budget, _MOST_IN_ONE_SEARCH))
            shots[earlier] = larger.choose_batch(games.take(earlier))
        return shots
