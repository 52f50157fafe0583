"""A search's chances in positions as they lie, from one pass of its network and no throw.

The network judges a house for the team that has just thrown. So a position is taken back by one
throw to learn what was at stake, and its stones are described as `valuing` describes a throw's.
"""

import math

import numpy as np

from curling_env.agents.search import features, network
from curling_env.agents.search.combinations import describe_combinations
from curling_env.agents.search.every_stone import (
    SITUATION_INPUTS,
    describe_every_stone,
    describe_on_ice,
)
from curling_env.agents.search.hands import as_input
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.valuing import POINTS, PREDICTED
from curling_env.compiling.parts import link
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.rules import pack_rules
from curling_env.support.jit import Struct, inline, kernel, scratch, struct, whole_vectors

_BOARD_BITS = 48
"""A sort key holds the scoreboard in its low bits, and above them the throw and the stones."""
_new_lanes = scratch(struct(kind=("i8", features.WIDTH)))


@kernel
def _sort_keys(games: np.ndarray, keys: np.ndarray) -> None:
    """Fill (k,) `keys`, which are equal for positions that differ only in where the stones lie."""
    for row in range(len(games)):
        game = games[row]
        lead = game.score[0] - game.score[1]
        board = (game.end << 32) + (1 << 31) + lead
        board = ((board * 2 + game.first) * 2 + game.random_opening) * 2 + game.over
        keys[row] = ((game.thrown * 2 * engine.SLOTS + game.count) << _BOARD_BITS) + board


@inline
def _take_house(game: Struct, houses: Struct, k: int) -> None:
    viewer = engine.thrower(game.first, game.thrown - 1)
    for i in range(game.count):
        houses.x[i, k], houses.y[i, k] = game.x[i], game.y[i]
        houses.own[i, k] = game.team[i] == viewer


@kernel
def _judge_houses(
    rules_: np.ndarray,
    games: np.ndarray,
    order: np.ndarray,
    kinds: np.ndarray,
    before: np.ndarray,
    layers: tuple[np.ndarray, ...],
    hand: tuple[float, float],
    situations: np.ndarray,
    after: np.ndarray,
    chances: np.ndarray,
) -> None:
    """Fill the rows of (k, 3) `chances` that `order` names, by throw and then by stones in play.

    `kinds` gives each of those its row of `before`, the games one throw earlier, of their
    `situations`, and of `after`, the (3, OUTCOMES) chances after each score of the end.
    """
    rules = rules_[0]
    houses = features.new_houses()
    units = network.new_units()
    lanes = _new_lanes()
    for k in range(features.WIDTH):
        lanes.kind[k] = -1
    start = 0
    while start < len(order):
        thrown = games[order[start]].thrown
        left = 2 * rules.stones_per_team - thrown
        count = 0
        while count < min(features.WIDTH, len(order) - start):
            game = games[order[start + count]]
            if game.thrown != thrown or game.count != games[order[start]].count:
                break
            _take_house(game, houses, count)
            kind = kinds[start + count]
            if lanes.kind[count] != kind:
                lanes.kind[count] = kind
                inputs = units.inputs[count, : network.input_count(layers)]
                features.describe_game(rules, before[kind], left, hand, inputs)
                for i in range(situations.shape[1]):
                    inputs[SITUATION_INPUTS + i] = situations[kind, i]
            count += 1
        houses.count = count
        houses.stones = games[order[start]].count
        for i in range(houses.stones):
            for k in range(count, whole_vectors(count)):
                houses.x[i, k] = houses.y[i, k] = houses.own[i, k] = math.nan
        features.describe(rules.sheet, houses, units.inputs[:])
        if network.sees_combinations(layers):
            describe_combinations(rules.sheet, houses, units.inputs[:])
        if situations.shape[1]:
            describe_every_stone(rules.sheet, houses, units.inputs[:])
        network.predict(layers, features.stage_of(left), units, count)
        for k in range(count):
            for result in range(3):
                chance = 0.0
                for i in range(network.OUTCOMES):
                    chance += units.chances[i, k] * after[kinds[start + k], result, i]
                chances[order[start + k], result] = chance
        start += count


def _taken_back(games: GameBatch) -> GameBatch:
    """A copy with each game one throw earlier or, at the start of an end, one end earlier."""
    before = games.copy()
    starting = games.thrown == 0
    before.records["thrown"] -= ~starting
    before.records["end"] -= starting
    return before


def position_chances(player: SearchPlayer, games: GameBatch) -> np.ndarray:
    """(k, 3): the chances that Coral wins, that the game ends level, and that Mint wins."""
    keys = np.empty(len(games), np.int64)
    _sort_keys(games.records, keys)
    order = keys.argsort()
    is_new_kind = np.diff(keys[order], prepend=-1) != 0
    kinds = is_new_kind.cumsum() - 1
    examples = GameBatch(games.rules, games.records.take(order[is_new_kind]))
    before = _taken_back(examples)
    after = player.game_chances(before)
    after = np.where(before.to_throw[:, None, None] == 1, after[..., ::-1], after)

    # The start of an end is what a blank end before it would have left.
    between_ends = after[:, POINTS == 0][:, 0]
    results = np.eye(3)[1 - np.sign(examples.lead)]
    between_ends = np.where(examples.over[:, None], results, between_ends)
    in_end = ((examples.thrown > 0) & ~examples.over)[kinds]
    chances = np.empty((len(games), 3))
    chances[order[~in_end]] = between_ends[kinds[~in_end]]

    link(games.rules.game, features.describe, describe_combinations, describe_on_ice)
    _judge_houses(
        pack_rules(games.rules),
        games.records,
        order[in_end],
        kinds[in_end],
        before.records,
        player._layers,
        as_input(player.hand, games.rules.game)[:2],
        player.situations(before),
        after[:, PREDICTED].swapaxes(1, 2).copy(),
        chances,
    )
    return chances
