"""The search itself: find the shots that are worth most once the hand's error is allowed for.

Half of the budget scatters exact throws, widely and then around the best. The other half takes
ever fewer of the best through rounds that average over the error ever more finely.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from curling_env.agents.search.candidates import box_means, pick_apart, scatter, surround
from curling_env.game.batch import GameBatch
from curling_env.game.rules import pack_rules
from curling_env.game.shots import Hand
from curling_env.support.draws import child_keys, symmetric

MIN_BUDGET = 100

ShotFunction = Callable[[GameBatch, np.ndarray], np.ndarray]
"""From k games and (k, m, 2) shots to a (k, m) array."""
Proposer = Callable[[GameBatch, int], np.ndarray]
"""From k games and a number m to (k, m, 2) shots."""

_WIDE_SHARE, _NEAR_SHARE = 0.32, 0.18
_NEAR = np.array([0.012, 0.04])
"""How far a neighbour of a good shot may lie, in angle and weight."""
_LEAST_STEP = np.array([0.0015, 0.00225])
"""Stands in for the bounds of a steadier hand than this in spacing shots apart."""


class _Round(NamedTuple):
    """Around each shot that enters, a square lattice of throws stands for the hand's error.

    `box` throws a side make one average, and the box slides to `span` places a side. So 25 throws
    average nine neighbouring shots over nine errors each.
    """

    share: float
    box: int
    span: int

    @property
    def side(self) -> int:
        return self.box + self.span - 1


_ROUNDS = (_Round(0.13, 2, 1), _Round(0.18, 3, 3), _Round(0.19, 4, 3))
_ROUNDS_OF_A_LARGE_BUDGET = (_Round(0.13, 2, 1), _Round(0.17, 3, 3), _Round(0.2, 6, 5))
_LARGE_BUDGET = 2000


class Found(NamedTuple):
    """The best shots of k games, best first.

    Attributes:
        shots: (k, n, 2). NaN where there are no more, or none is allowed.
        values: (k, n) averaged over the hand's error. -inf beside a NaN shot.
    """

    shots: np.ndarray
    values: np.ndarray

    def best(self, count: int, apart: np.ndarray) -> "Found":
        """The best `count` shots that differ from each other by `apart` in angle or weight."""
        size, known = self.values.shape
        best = Found(np.empty((size, count, 2)), np.empty((size, count)))
        pick_apart(*self, (apart[0], apart[1]), np.empty(known, np.int64), *best)
        return best


def lattices(centres: np.ndarray, side: int, step: np.ndarray) -> np.ndarray:
    """(k, n * side * side, 2): a square of shots, `step` apart, around each of (k, n, 2)."""
    shots = np.empty((len(centres), centres.shape[1] * side * side, 2))
    surround(np.require(centres, np.float64, ["C", "W"]), side, (step[0], step[1]), shots)
    return shots


def wide_shots(games: GameBatch, count: int) -> np.ndarray:
    """(k, count, 2): the draws, guards and hits with which a search begins."""
    shots = np.empty((len(games), count, 2))
    scatter(pack_rules(games.rules), games.records, shots)
    return shots


def _average(
    games: GameBatch, seeds: np.ndarray, value: ShotFunction, step: np.ndarray, plan: _Round
) -> Found:
    exact = value(games, lattices(seeds, plan.side, step)).reshape(-1, plan.side, plan.side)
    means = np.empty((len(exact), plan.span, plan.span))
    box_means(exact, plan.box, means)
    return Found(lattices(seeds, plan.span, step), means.reshape(len(games), -1))


def search(
    games: GameBatch,
    value: ShotFunction,
    hand: Hand,
    budget: int,
    allow: ShotFunction | None = None,
    propose: Proposer | None = None,
) -> tuple[Found, Found]:
    """Search each game with at most `budget` throws, among the shots that `allow` passes.

    Returns the best shot, and the wider field that entered the last round but one.
    """
    space, size = games.rules.physics.shot_space, len(games)
    bounds = np.array(hand)
    apart = np.maximum(bounds, _LEAST_STEP)

    def allowed(shots: np.ndarray) -> np.ndarray:
        """Which shots are legal and pass `allow`, which never sees the others."""
        legal = space.contains(shots, slack=0.0)
        if allow is None:
            return legal
        return legal & allow(games, np.where(legal[..., None], shots, space.high))

    def exactly(shots: np.ndarray) -> Found:
        if allow:
            shots = np.where(allowed(shots)[..., None], shots, np.nan)
        return Found(shots, value(games, shots))

    found = exactly(space.clamp((propose or wide_shots)(games, int(_WIDE_SHARE * budget))))

    parents = found.best(max(3, int(budget**0.5 / 2)), _NEAR).shots
    each = int(_NEAR_SHARE * budget) // parents.shape[1]
    draws = np.arange(parents.shape[1] * each * 2)
    nudges = symmetric(child_keys(games.choice_keys, 2**40)[:, None], draws)  # type: ignore[arg-type]
    near = parents[:, :, None] + np.reshape(nudges, (size, -1, each, 2)) * _NEAR
    more = exactly(space.clamp(near.reshape(size, -1, 2)))
    field = found = Found(*(np.concatenate(pair, axis=1) for pair in zip(found, more, strict=True)))

    plans = _ROUNDS_OF_A_LARGE_BUDGET if budget >= _LARGE_BUDGET else _ROUNDS
    for number, plan in enumerate(plans):
        step = 2 * bounds / plan.box
        if not bounds.any():  # Nothing to average over, so the rounds climb to the peak.
            plan, step = _Round(plan.share, 1, 3), _LEAST_STEP / 2**number
        entering = int(plan.share * budget) // plan.side**2
        if entering:
            seeds = found.best(entering, apart)
            field = seeds if number < 2 else field
            shots, values = _average(games, seeds.shots, value, step, plan)
            found = Found(shots, np.where(allowed(shots), values, -np.inf))
    return found.best(1, apart), field
