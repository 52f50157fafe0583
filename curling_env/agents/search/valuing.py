"""The search's inner loop: simulate a shot, then value the house that it leaves."""

import math
from typing import Any

import numpy as np

from curling_env.agents.search import features, network
from curling_env.agents.search.combinations import describe_combinations
from curling_env.agents.search.every_stone import (
    SITUATION_INPUTS,
    describe_every_stone,
    describe_on_ice,
)
from curling_env.compiling.parts import link
from curling_env.game import engine
from curling_env.game.rules import MAX_STONES_PER_TEAM
from curling_env.physics.games import SWEEP_PARTS, begin_sweep, new_slide, new_sweep, shot_in
from curling_env.physics.ice import sheet as ice
from curling_env.physics.ice.sweep import add_shot
from curling_env.physics.interface import MAX_THROWS
from curling_env.physics.table.sheet import clamp_shot
from curling_env.physics.table.sweep import add_throws
from curling_env.support.jit import (
    Struct,
    by_game,
    compile_for,
    inline,
    kernel,
    scratch,
    struct,
    whole_vectors,
)

SPREAD = 2 * MAX_STONES_PER_TEAM + 1
"""A spread holds the chance of each score of the end for the thrower, from -8 to 8."""
POINTS = np.arange(SPREAD) - MAX_STONES_PER_TEAM
PREDICTED = slice(MAX_STONES_PER_TEAM - network.MOST_POINTS, -network.MOST_POINTS)
"""The part of a spread that the network can tell apart."""

_FIRST_PREDICTED = PREDICTED.start


_new_throws = scratch(struct(shot=("i8", MAX_THROWS), weight=("f8", whole_vectors(1))))


@inline
def _add_on_table(
    sheet: Struct, slide: Struct, sweep: Struct, shot: Struct, weights: Struct
) -> None:
    angle, weight = clamp_shot(sheet, shot[0], shot[1])
    for k in range(len(weights)):
        weights[k] = weight
    add_throws(sheet, slide, sweep, angle, weights, 1)


@inline
def _add_on_ice(sheet: Struct, slide: Struct, sweep: Struct, shot: Struct, weights: Struct) -> None:
    add_shot(sheet, slide, sweep, ice.clamp_shot(sheet, shot_in(sheet, shot)))


_add_shot = by_game(table=_add_on_table, ice=_add_on_ice)


@inline
def _points(rules: Struct, game: Struct, sweep: Struct, k: int, house: Struct) -> int:
    """The thrower's points in the house that a sweep's throw leaves."""
    for i in range(house.count):
        house.square[i] = sweep.x[i, k] * sweep.x[i, k] + sweep.y[i, k] * sweep.y[i, k]
    return engine.house_points(rules, house) * (1 - 2 * house.team[game.count])


@inline
def _take_houses(sweep: Struct, start: int, house: Struct, houses: Struct) -> None:
    """Copy as many houses as fit from a sweep, whose teams are those of `house`."""
    houses.stones = house.count
    houses.count = min(sweep.count - start, features.WIDTH)
    for i in range(house.count):
        own = house.team[i] == house.team[house.count - 1]
        for k in range(whole_vectors(houses.count)):
            at = np.uint64(start + k)
            houses.x[i, k], houses.y[i, k] = sweep.x[i, at], sweep.y[i, at]
            houses.own[i, k] = own


@kernel
def _value_throws(
    rules_: np.ndarray,
    games: np.ndarray,
    shots: np.ndarray,
    layers: tuple[np.ndarray, ...],
    hand: tuple[float, float],
    situations: np.ndarray,
    payoffs: np.ndarray,
    values: np.ndarray,
    spreads: np.ndarray,
) -> None:
    """Throw (k, m, size) shots exactly, each clamped to the legal range.

    Fills (k, m) `values` with the expectation of (k, SPREAD) `payoffs`, and zeroed (k, m, SPREAD)
    `spreads` unless that is empty. An end's last stone is scored and not predicted. A NaN shot is
    not thrown, and has the value -inf. A network that sees every stone needs the (k, n)
    `situations`, and for any other n is 0.
    """
    rules = rules_[0]
    slide = new_slide(rules)
    house = engine.new_house()
    sweep = new_sweep(rules)
    throws = _new_throws()
    houses = features.new_houses()
    units = network.new_units()
    for row in range(len(games)):
        game = games[row]
        left = 2 * rules.stones_per_team - game.thrown - 1
        engine.set_out(rules, game, slide, house)
        if left:
            for k in range(features.WIDTH):
                inputs = units.inputs[k, : network.input_count(layers)]
                features.describe_game(rules, game, left, hand, inputs)
                for i in range(situations.shape[1]):
                    inputs[SITUATION_INPUTS + i] = situations[row, i]
        for first in range(0, shots.shape[1], MAX_THROWS):
            begin_sweep(rules.sheet, sweep)
            for shot in range(first, min(first + MAX_THROWS, shots.shape[1])):
                values[row, shot] = -math.inf
                if not math.isnan(shots[row, shot, 0]):
                    throws.shot[sweep.count] = shot
                    _add_shot(rules.sheet, slide, sweep, shots[row, shot], throws.weight)
            engine.try_sweep(rules, game, slide, sweep)
            if not left:
                for k in range(sweep.count):
                    outcome = _points(rules, game, sweep, k, house) + MAX_STONES_PER_TEAM
                    values[row, throws.shot[k]] = payoffs[row, outcome]
                    if len(spreads):
                        spreads[row, throws.shot[k], outcome] = 1.0
                continue
            for start in range(0, sweep.count, features.WIDTH):
                _take_houses(sweep, start, house, houses)
                features.describe(rules.sheet, houses, units.inputs[:])
                if network.sees_combinations(layers):
                    describe_combinations(rules.sheet, houses, units.inputs[:])
                if situations.shape[1]:
                    describe_every_stone(rules.sheet, houses, units.inputs[:])
                network.predict(layers, features.stage_of(left), units, houses.count)
                for k in range(houses.count):
                    shot = throws.shot[start + k]
                    value = 0.0
                    for i in range(network.OUTCOMES):
                        value += units.chances[i, k] * payoffs[row, _FIRST_PREDICTED + i]
                    values[row, shot] = value
                    if len(spreads):
                        for i in range(network.OUTCOMES):
                            spreads[row, shot, _FIRST_PREDICTED + i] = units.chances[i, k]


def value_throws(game: str, *arguments: Any) -> None:
    """Throw shots and value their houses, as `_value_throws` says, in a named game."""
    parts = (*SWEEP_PARTS, features.describe, describe_combinations, describe_on_ice)
    link(game, *parts, meanwhile=lambda: compile_for(_value_throws, arguments))
    _value_throws(*arguments)
