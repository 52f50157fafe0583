"""One game of a batch, for a loop in which Python's cost for each throw is what matters."""

import math
from collections.abc import Sequence

import numpy as np

from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.shots import Hand
from curling_env.game.throwing import throw_in_rows
from curling_env.support.jit import kernel

_FIRST_ROW = np.zeros(1, np.int64)


@kernel
def _turn(games: np.ndarray) -> tuple[bool, bool, int]:
    game = games[0]
    opening_due = engine.opening_due(game.random_opening, game.thrown)
    return game.over, opening_due, engine.thrower(game.first, game.thrown)


class LoneGame:
    """One row of a batch, which is played in place with a hand for each team.

    Attributes:
        batch: that game alone. It shares the whole batch's memory.
    """

    def __init__(self, games: GameBatch, row: int, hands: Sequence[Hand]) -> None:
        drawn = None if games.drawn is None else games.drawn[row : row + 1]
        self.batch = GameBatch(games.rules, games.records[row : row + 1], drawn)
        self._rules = self.batch.packed_rules
        self._bounds = [hand.in_game(games.rules.game) for hand in hands]
        self._no_shot = np.full((1, games.rules.physics.shot_space.size), math.nan)

    def turn(self) -> tuple[bool, bool, int]:
        """Whether the game is over, whether an opening throw is due, and the team to throw."""
        return _turn(self.batch.records)

    def throw(self, team: int, intended: np.ndarray | None) -> np.ndarray:
        """Play a (1, size) shot that is known to be legal, and return it as delivered.

        None is the opening's throw if one is due, or else a skip.
        """
        delivered = (self._no_shot if intended is None else intended).copy()
        game = self.batch.rules.game
        hand = self._bounds[team]
        throw_in_rows(game, self._rules, self.batch.records, _FIRST_ROW, delivered, hand)
        return delivered
