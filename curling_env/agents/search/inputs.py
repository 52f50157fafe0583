"""The features of whole batches as dense arrays, for training and for the distilled policy."""

import math
from typing import NamedTuple

import numpy as np

from curling_env.agents.search import features
from curling_env.agents.search.combinations import describe_combinations
from curling_env.agents.search.every_stone import MAP_INPUTS, describe_every_stone, describe_on_ice
from curling_env.agents.search.hands import as_input
from curling_env.compiling.parts import link
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.rules import pack_rules
from curling_env.game.shots import Hand
from curling_env.support.jit import kernel


class Inputs(NamedTuple):
    """k houses as their throwers see them.

    Attributes:
        features: (k, inputs) float32.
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
    later: np.ndarray,
    hand: tuple[float, float],
    out: tuple[np.ndarray, ...],
) -> None:
    dense, stages, stones, sides = out
    rules = rules_[0]
    houses = features.new_houses()
    houses.stones = 2 * rules.stones_per_team
    for start in range(0, len(games), features.WIDTH):
        houses.count = min(len(games) - start, features.WIDTH)
        for k in range(houses.count):
            game, now = games[start + k], later[start + k]
            for i in range(houses.stones):
                houses.x[i, k], houses.y[i, k] = now.x[i], now.y[i] if i < now.count else math.nan
                houses.own[i, k] = now.team[i] == engine.thrower(game.first, game.thrown)
        features.describe(rules.sheet, houses, dense[start:])
        for k in range(houses.count):
            row = start + k
            left = 2 * rules.stones_per_team - later[start + k].thrown
            features.describe_game(rules, games[row], left, hand, dense[row])
            stages[row] = features.stage_of(left)
            sides[row] = houses.side[k]
            for i in range(houses.stones):
                slot = houses.slot[i, k]
                if slot >= 0:
                    stones[row, slot, 0] = houses.side[k] * houses.x[i, k]
                    stones[row, slot, 1] = houses.y[i, k]
        if dense.shape[1] > features.INPUTS:
            describe_combinations(rules.sheet, houses, dense[start:])
        if dense.shape[1] > MAP_INPUTS:
            describe_every_stone(rules.sheet, houses, dense[start:])


def inputs_of(
    games: GameBatch, hand: Hand, later: GameBatch | None = None, inputs: int = features.INPUTS
) -> Inputs:
    """Describe each game to its thrower: as it lies, or as it lies `later` in the same end.

    `inputs` is that of a `Design`. Those of `situation` are left at 0.
    """
    size = len(games)
    out = Inputs(
        np.empty((size, inputs), np.float32),
        np.empty(size, np.int64),
        np.full((size, 2 * features.SEEN, 2), np.nan),
        np.empty(size),
    )
    houses = games.records if later is None else later.records
    link(games.rules.game, features.describe, describe_combinations, describe_on_ice)
    _fill(
        pack_rules(games.rules),
        games.records,
        houses,
        as_input(hand, games.rules.game)[:2],
        tuple(out),
    )
    return out
