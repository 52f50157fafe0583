"""How the computer rates the house that each of its throws would leave, in either game."""

import math

import numpy as np

from curling_env.game import engine
from curling_env.physics.interface import MAX_THROWS
from curling_env.support.jit import Struct, inline, scratch, struct, unmasked, whole_vectors

_SUM = ("f8", whole_vectors(MAX_THROWS))
_new_sums = scratch(struct(own=_SUM, other=_SUM, points=_SUM, guards=_SUM))


@inline
def _in_guard_strip(computer: Struct, x: float, y: float) -> bool:
    between = (y >= computer.guard_front) & (y <= computer.guard_back)
    return between & (abs(x) <= computer.guard_half_width)


@inline
def rate_sweep(
    rules: Struct, game: Struct, computer: Struct, sweep: Struct, out: np.ndarray
) -> None:
    """Rate the house that each throw of a sweep leaves, a stone at a time so that it vectorises."""
    sums = _new_sums()
    count = whole_vectors(sweep.count)
    radius = rules.sheet.counting_radius
    me = engine.thrower(game.first, game.thrown)
    limit = radius * radius
    for k in range(count):
        sums.own[k] = sums.other[k] = math.inf  # Each team's best squared distance.
        sums.points[k] = sums.guards[k] = 0.0
    for i in range(game.count + 1):
        own = i == game.count or game.team[i] == me
        best = sums.own if own else sums.other
        for k in range(count):
            x, y = sweep.x[i, k], sweep.y[i, k]
            nearest = best[k]
            square = x * x + y * y
            best[k] = unmasked(square if (square <= limit) & (square < nearest) else nearest)
            sums.guards[k] += own & _in_guard_strip(computer, x, y)
    # The stones that score are those nearer than the trailing team's best. That is
    # `scoring.end_points` in a form that runs in vector lanes, so the two must change together.
    for i in range(game.count + 1):
        for k in range(count):
            square = sweep.x[i, k] * sweep.x[i, k] + sweep.y[i, k] * sweep.y[i, k]
            sums.points[k] += (square <= limit) & (square < max(sums.own[k], sums.other[k]))
    late = game.thrown >= 2 * rules.stones_per_team - 2
    gain = computer.own_stone
    loss = computer.other_stone_late if late else computer.other_stone
    closeness_bonus = computer.closeness_bonus
    guard_bonus = 0.0 if late else computer.guard_bonus
    for k in range(sweep.count):
        out[k] = (
            sums.points[k] * (gain if sums.own[k] < sums.other[k] else -loss)
            + closeness_bonus * (1.0 - math.sqrt(min(sums.own[k], limit)) / radius)
            + guard_bonus * sums.guards[k]
        )
