"""The search itself: find the shots that are worth most once the hand's error is allowed for.

Part of the budget scatters exact throws, widely and then around the best. The rest takes ever
fewer of the best through rounds that average over the error ever more finely.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from curling_env.agents.search.candidates import box_means, pick_apart, scatter, surround
from curling_env.agents.search.stratified import scatter_evenly, scatter_softly
from curling_env.game.batch import GameBatch
from curling_env.game.rules import pack_rules
from curling_env.game.shots import Hand
from curling_env.support.draws import SEARCH_NEIGHBOURS, child_keys, symmetric

MIN_BUDGET = 100

ShotFunction = Callable[[GameBatch, np.ndarray], np.ndarray]
"""From k games and (k, m, size) shots to a (k, m) array."""
Proposer = Callable[[GameBatch, int], np.ndarray]
"""From k games and a number m to (k, m, size) shots."""

_LARGE_BUDGET = 2000


class Found(NamedTuple):
    """The best shots of k games, best first.

    Attributes:
        shots: (k, n, size). NaN where there are no more, or none is allowed.
        values: (k, n) averaged over the hand's error. -inf beside a NaN shot.
    """

    shots: np.ndarray
    values: np.ndarray

    def best(self, count: int, apart: np.ndarray) -> "Found":
        """The best `count` shots that differ from each other by `apart` in angle or weight."""
        size, known, numbers = self.shots.shape
        best = Found(np.empty((size, count, numbers)), np.empty((size, count)))
        pick_apart(*self, (apart[0], apart[1]), np.empty(known, np.int64), *best)
        return best

    def joined(self, other: "Found") -> "Found":
        """Each game's shots from both, in no order."""
        return Found(*(np.concatenate(pair, axis=1) for pair in zip(self, other, strict=True)))

    @classmethod
    def gathered(cls, rows: Sequence[np.ndarray], parts: Sequence["Found"]) -> "Found":
        """What was found for each group of a batch's rows, as one."""
        shape = sum(map(len, rows)), max(part.values.shape[1] for part in parts)
        whole = cls(np.full((*shape, parts[0].shots.shape[2]), np.nan), np.full(shape, -np.inf))
        for some, (shots, values) in zip(rows, parts, strict=True):
            whole.shots[some, : values.shape[1]] = shots
            whole.values[some, : values.shape[1]] = values
        return whole


def shifted(shots: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(..., size) shots moved by (..., 2) in angle and weight. A turn stays as it is."""
    if shots.shape[-1] == 2:
        return shots + offsets
    return shots + np.concatenate([offsets, np.zeros((*offsets.shape[:-1], 1))], axis=-1)


def by_row(shots: np.ndarray) -> np.ndarray:
    """(k, ..., size) shots as (k, m, size)."""
    return shots.reshape(len(shots), -1, shots.shape[-1])


def lattices(centres: np.ndarray, side: int, step: np.ndarray) -> np.ndarray:
    """(k, n * side * side, size): a square of shots, `step` apart, around each of (k, n, size)."""
    shots = np.empty((len(centres), centres.shape[1] * side * side, centres.shape[2]))
    surround(np.require(centres, np.float64, ["C", "W"]), side, (step[0], step[1]), shots)
    return shots


class _Lattice(NamedTuple):
    """A round in which a square of throws around each shot stands for the hand's error.

    `box` throws a side make one average, and the box slides to `span` places a side. So 25 throws
    average nine neighbouring shots over nine errors each.
    """

    share: float
    box: int
    span: int

    @property
    def throws(self) -> int:
        return (self.box + self.span - 1) ** 2

    def average(
        self, games: GameBatch, seeds: np.ndarray, value: ShotFunction, bounds: np.ndarray
    ) -> Found:
        side = self.box + self.span - 1
        step = 2 * bounds / self.box
        exact = value(games, lattices(seeds, side, step)).reshape(-1, side, side)
        means = np.empty((len(exact), self.span, self.span))
        box_means(exact, self.box, means)
        return Found(lattices(seeds, self.span, step), means.reshape(len(games), -1))


class _Strip(NamedTuple):
    """A round in which a line of throws across each shot's angle stands for the hand's error.

    Any `box` throws in a row have `box` different errors of angle and of weight, as in a Latin
    square, and make one average. It slides to `span` angles, at each of `weights` weights. So nine
    throws average five neighbouring shots over five errors each.
    """

    share: float
    box: int
    span: int
    weights: int = 1

    @property
    def throws(self) -> int:
        return (self.box + self.span - 1) * self.weights

    def average(
        self, games: GameBatch, seeds: np.ndarray, value: ShotFunction, bounds: np.ndarray
    ) -> Found:
        places = np.arange(self.box + self.span - 1)
        middle = (self.box - 1) / 2
        stride = round(self.box**0.5)
        line = np.stack([places - places.mean(), stride * places % self.box - middle], axis=-1)
        rows = np.outer(np.arange(self.weights) - self.weights // 2, (0.0, 1.5))[:, None]
        line = line * 2 / self.box
        around = shifted(seeds[:, :, None, None], rows * bounds)
        throws = shifted(around, line * bounds)
        exact = value(games, by_row(throws)).reshape(throws.shape[:-1])
        # Throws beyond the box count a little, so that a shot in the middle of a gap wins a tie.
        gaps = np.abs(places - np.arange(self.span)[:, None] - middle)
        counts = (gaps <= middle) + 0.2 / (1 + gaps)
        means = np.einsum("...t,st->...s", exact, counts / counts.sum(axis=1, keepdims=True))
        shots = shifted(around, line[self.box // 2 :][: self.span] * (bounds[0], 0.0))
        return Found(by_row(shots), means.reshape(len(games), -1))


class SearchPlan(NamedTuple):
    """How a search spends its budget.

    Attributes:
        scatter: the kernel that fills an array with the first shots.
        wide, near: the shares of the budget for those, and for the neighbours of their best.
        reach: how far a neighbour may lie, in angle and weight.
        apart: how many of the hand's bounds lie between two shots that enter a round.
        rounds, large_rounds: for a budget under 2,000, and for any other.
        field_round: the round whose entrants are the field that a search returns.
        least_step: stands in for the bounds of a steadier hand than this in spacing shots apart.
    """

    scatter: Callable[[np.ndarray, np.ndarray, np.ndarray], None]
    wide: float
    near: float
    reach: np.ndarray
    apart: tuple[float, float]
    rounds: tuple[_Lattice | _Strip, ...]
    large_rounds: tuple[_Lattice | _Strip, ...]
    field_round: int
    least_step: np.ndarray = np.array([0.0015, 0.00225])


RANDOM = SearchPlan(
    scatter,
    wide=0.32,
    near=0.18,
    reach=np.array([0.012, 0.04]),
    apart=(1.0, 1.0),
    rounds=(_Lattice(0.13, 2, 1), _Lattice(0.18, 3, 3), _Lattice(0.19, 4, 3)),
    large_rounds=(_Lattice(0.13, 2, 1), _Lattice(0.17, 3, 3), _Lattice(0.2, 6, 5)),
    field_round=1,
)
STRATIFIED = SearchPlan(
    scatter_evenly,
    wide=0.55,
    near=0.18,
    reach=np.array([0.02, 0.07]),
    apart=(1.5, 3.0),
    rounds=(_Strip(0.11, 3, 3), _Strip(0.075, 5, 5), _Strip(0.085, 7, 5)),
    large_rounds=(_Strip(0.11, 3, 3), _Strip(0.1, 5, 3, weights=3), _Strip(0.06, 11, 7)),
    field_round=0,
)
ON_ICE = STRATIFIED._replace(
    reach=np.array([0.0025, 0.02]), apart=(0.7, 2.0), least_step=np.array([0.0004, 0.0015])
)
SOFT_ON_ICE = ON_ICE._replace(
    scatter=scatter_softly,
    wide=0.5,
    near=0.12,
    reach=np.array([0.0035, 0.03]),
    rounds=(_Strip(0.17, 3, 1), _Strip(0.11, 5, 3), _Strip(0.1, 7, 5)),
    large_rounds=(
        _Strip(0.15, 3, 1),
        _Strip(0.1, 5, 3),
        _Strip(0.08, 5, 3, weights=3),
        _Strip(0.05, 13, 5),
    ),
)
_FEW_THROWS = (_Strip(0.5, 3, 1), _Strip(0.3, 5, 3), _Strip(0.2, 7, 3))


def wide_shots(games: GameBatch, count: int, plan: SearchPlan = RANDOM) -> np.ndarray:
    """(k, count, size): the draws, guards and hits with which a search begins."""
    shots = np.empty((len(games), count, games.rules.physics.shot_space.size))
    plan.scatter(pack_rules(games.rules), games.records, shots)
    return shots


def _allowed(games: GameBatch, shots: np.ndarray, allow: ShotFunction | None) -> np.ndarray:
    """Which shots are legal and pass `allow`, which never sees the others."""
    space = games.rules.physics.shot_space
    legal = space.contains(shots, slack=0.0)
    if allow is None:
        return legal
    return legal & allow(games, np.where(legal[..., None], shots, space.high))


class ShotSearch(NamedTuple):
    """A search of some games with at most `budget` throws each, among shots that `allow` passes.

    `hand` holds the bounds of even errors, as `hands.even_bounds` gives them.
    """

    games: GameBatch
    value: ShotFunction
    hand: Hand
    budget: int
    plan: SearchPlan
    allow: ShotFunction | None = None

    def _exactly(self, shots: np.ndarray) -> Found:
        shots = self.games.rules.physics.shot_space.clamp(shots)
        if self.allow:
            shots = np.where(_allowed(self.games, shots, self.allow)[..., None], shots, np.nan)
        return Found(shots, self.value(self.games, shots))

    def explore(self, propose: Proposer | None = None) -> Found:
        """The first scatter and the neighbours of its best, each thrown exactly."""
        games = self.games
        budget = self.budget
        plan = self.plan
        wide = int(plan.wide * budget)
        first = propose(games, wide) if propose else wide_shots(games, wide, plan)
        found = self._exactly(first)
        parents = found.best(max(3, int(budget**0.5 / 2)), plan.reach).shots
        each = int(plan.near * budget) // parents.shape[1]
        draws = np.arange(parents.shape[1] * each * 2)
        nudges = symmetric(child_keys(games.choice_keys, SEARCH_NEIGHBOURS)[:, None], draws)  # type: ignore[arg-type]
        near = shifted(
            parents[:, :, None], np.reshape(nudges, (len(games), -1, each, 2)) * plan.reach
        )
        return found.joined(self._exactly(by_row(near)))

    def narrow(self, found: Found) -> tuple[Found, Found]:
        """Take some shots through the rounds. Returns the best, and the wider field."""
        plan = self.plan
        bounds = np.array(self.hand)
        field = found
        apart = np.maximum(bounds, plan.least_step) * plan.apart
        rounds = plan.large_rounds if self.budget >= _LARGE_BUDGET else plan.rounds
        for number, round_ in enumerate(rounds):
            errors = bounds
            if not bounds.any():  # Nothing to average over, so the rounds climb to the peak.
                round_ = _Lattice(round_.share, 1, 3)
                errors = plan.least_step / 2 ** (number + 1)
            if entering := int(round_.share * self.budget) // round_.throws:
                seeds = found.best(entering, apart)
                field = seeds if number <= plan.field_round else field
                shots, values = round_.average(self.games, seeds.shots, self.value, errors)
                allowed = _allowed(self.games, shots, self.allow)
                found = Found(shots, np.where(allowed, values, -np.inf))
        return found.best(1, apart), field

    def second_opinion(self, found: Found) -> Found:
        """The best of some shots by a `value` so slow that `budget` allows only a few of each."""
        bounds = np.array(self.hand)
        apart = np.maximum(bounds, self.plan.least_step) * self.plan.apart
        for round_ in _FEW_THROWS if bounds.any() else (_Strip(1.0, 1, 1),):
            seeds = found.best(max(1, int(round_.share * self.budget) // round_.throws), apart)
            shots, values = round_.average(self.games, seeds.shots, self.value, bounds)
            found = Found(shots, np.where(_allowed(self.games, shots, self.allow), values, -np.inf))
        return found.best(1, apart)
