"""The search's inner loop: simulate a shot, then judge the house that it leaves."""

import math

import numpy as np

from curling_env.agents.search import features, network
from curling_env.game import engine
from curling_env.game.rules import MAX_STONES_PER_TEAM
from curling_env.physics.table.motion import new_slide
from curling_env.physics.table.sheet import clamp_shot
from curling_env.support.jit import kernel

SPREAD = 2 * MAX_STONES_PER_TEAM + 1
"""A spread holds the chance of each score of the end for the thrower, from -8 to 8."""
POINTS = np.arange(SPREAD) - MAX_STONES_PER_TEAM
PREDICTED = slice(MAX_STONES_PER_TEAM - network.MOST_POINTS, -network.MOST_POINTS)
"""The part of a spread that the network can tell apart."""

_FIRST_PREDICTED = PREDICTED.start


@kernel
def value_throws(
    rules_: np.ndarray,
    games: np.ndarray,
    shots: np.ndarray,
    layers: tuple[np.ndarray, ...],
    hand: tuple[float, float],
    payoffs: np.ndarray,
    values: np.ndarray,
    spreads: np.ndarray,
) -> None:
    """Throw (k, m, 2) shots exactly, each clamped to the legal range.

    Fills (k, m) `values` with the expectation of (k, SPREAD) `payoffs`, and zeroed (k, m, SPREAD)
    `spreads` unless that is empty. An end's last stone is scored and not predicted. A NaN shot is
    not thrown, and has the value -inf.
    """
    rules, slide, house = rules_[0], new_slide(), engine.new_house()
    view, units = features.new_view(), network.new_units()
    for row in range(len(games)):
        game, wasted = games[row], math.nan
        me, left = (
            engine.thrower(game.first, game.thrown),
            2 * rules.stones_per_team - game.thrown - 1,
        )
        engine.set_out(rules, game, slide, house)
        for k in range(shots.shape[1]):
            if math.isnan(shots[row, k, 0]):
                values[row, k] = -math.inf
                continue
            shot = clamp_shot(rules.sheet, shots[row, k, 0], shots[row, k, 1])
            engine.try_throw(rules, game, slide, house, shot)
            if left == 0:
                outcome = engine.house_points(rules, house) * (1 - 2 * me) + MAX_STONES_PER_TEAM
                values[row, k] = payoffs[row, outcome]
                if len(spreads):
                    spreads[row, k, outcome] = 1.0
                continue
            unchanged = math.isnan(house.x[game.count]) and not slide.struck
            if unchanged and not math.isnan(wasted) and not len(spreads):
                values[row, k] = wasted
                continue
            features.look(rules.sheet, house, me, view)
            features.describe(rules, game, view, left, hand, units.inputs)
            network.predict(layers, features.stage_of(left), units)
            value = 0.0
            for i in range(network.OUTCOMES):
                value += units.chances[i] * payoffs[row, _FIRST_PREDICTED + i]
                if len(spreads):
                    spreads[row, k, _FIRST_PREDICTED + i] = units.chances[i]
            values[row, k] = value
            wasted = value if unchanged else wasted
