"""The features of whole batches as dense arrays, for training and for the distilled policy."""

from typing import NamedTuple

import numpy as np

from curling_env.agents.search import features
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.rules import pack_rules
from curling_env.game.shots import Hand
from curling_env.support.jit import kernel


class Inputs(NamedTuple):
    """k houses as their throwers see them.

    Attributes:
        features: (k, INPUTS) float32.
        stages: (k,) from the throws left.
        stones: (k, 2 * SEEN, 2) x and y of each described stone as turned, NaN where none.
        sides: (k,) -1 where the house was turned left for right, or else 1.
    """

    features: np.ndarray
    stages: np.ndarray
    stones: np.ndarray
    sides: np.ndarray


@kernel
def _fill(
    rules_: np.ndarray,
    games: np.ndarray,
    houses: np.ndarray,
    hand: tuple[float, float],
    out: tuple[np.ndarray, ...],
) -> None:
    dense, stages, stones, sides = out
    rules, house = rules_[0], engine.new_house()
    view = features.new_view()
    for row in range(len(games)):
        game, left = games[row], 2 * rules.stones_per_team - houses[row].thrown
        engine.view_house(houses[row], house)
        features.look(rules.sheet, house, engine.thrower(game.first, game.thrown), view)
        features.describe(rules, game, view, left, hand, dense[row])
        for i in range(view.house.count):
            if view.slot[i] >= 0:
                stones[row, view.slot[i], 0] = view.house.x[i]
                stones[row, view.slot[i], 1] = view.house.y[i]
        stages[row], sides[row] = features.stage_of(left), view.side


def inputs_of(games: GameBatch, hand: Hand, later: GameBatch | None = None) -> Inputs:
    """Describe each game to its thrower: as it lies, or as it lies `later` in the same end."""
    size = len(games)
    out = Inputs(
        np.empty((size, features.INPUTS), np.float32),
        np.empty(size, np.int64),
        np.full((size, 2 * features.SEEN, 2), np.nan),
        np.empty(size),
    )
    houses = games.records if later is None else later.records
    _fill(pack_rules(games.rules), games.records, houses, (hand.angle, hand.weight), tuple(out))
    return out
