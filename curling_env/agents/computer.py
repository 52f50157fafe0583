"""The game's own computer, which tries a grid of throws, and the player who throws at random.

Both choose inside compiled code, so an environment can make their replies within its batch.
"""

import abc
import math
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from curling_env.agents import ice_grid
from curling_env.agents.base import BatchAgent
from curling_env.agents.ice_grid import MAX_GRID, IceComputerSettings, Rating
from curling_env.game import engine
from curling_env.game.actions import action_to_shot
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS
from curling_env.physics.games import by_game, new_slide, new_sweep, put_shot
from curling_env.physics.ice.sweep import add_shot
from curling_env.physics.table.sheet import clamp_shot
from curling_env.physics.table.sweep import (
    MAX_THROWS,
    add_throws,
    begin_sweep,
    whole_vectors,
)
from curling_env.support.draws import CHOICE, Key, symmetric, uniform
from curling_env.support.errors import InputError
from curling_env.support.fields import Number, Whole
from curling_env.support.jit import (
    Record,
    inline,
    inner,
    kernel,
    macro,
    pack,
    record,
    scratch,
    unmasked,
)
from curling_env.support.settings import Settings

LEVELS = {"easy": 0.30, "normal": 0.06, "hard": 0.0}
"""The share of the best-rated throws that each level picks among. It is at least one throw."""


class ComputerSettings(Settings):
    """The computer's grid and rating.

    Attributes:
        angles: how many angles the grid has, evenly spaced.
        weights: how many weights the grid has, evenly spaced.
        max_angle: the grid's widest angle to either side, in radians.
        min_weight: the grid's lightest weight.
        max_weight: the grid's heaviest weight.
        own_stone: the gain for each stone that it would score.
        other_stone: the loss for each stone that the other team would score.
        other_stone_late: that loss on an end's last two throws.
        closeness_bonus: for its nearest counting stone: all of it on the button, and none at the
            edge of the house.
        guard_bonus: for each of its guards, except on an end's last two throws.
        guard_half_width: a guard is at most this far from the centre line.
        guard_front: the least y of a guard.
        guard_back: the greatest y of a guard.
    """

    angles: Whole = Field(31, ge=2)
    weights: Whole = Field(23, ge=2)
    max_angle: Number = Field(0.30, gt=0, le=1.5)
    min_weight: Number = Field(0.46, ge=0, le=1)
    max_weight: Number = Field(0.90, ge=0, le=1)
    own_stone: Rating = 10.0
    other_stone: Rating = 9.0
    other_stone_late: Rating = 14.0
    closeness_bonus: Rating = 2.0
    guard_bonus: Rating = 1.5
    guard_half_width: Number = Field(40.0, ge=0)
    guard_front: Number = -200.0
    guard_back: Number = -115.0

    @property
    def size(self) -> int:
        """The number of throws in the grid."""
        return self.angles * self.weights

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.size > MAX_GRID:
            raise ValueError(f"the grid may have at most {MAX_GRID:,} throws")
        if self.min_weight > self.max_weight or self.guard_front > self.guard_back:
            raise ValueError("min_weight may not pass max_weight, nor guard_front guard_back")
        return self


_SETTINGS: dict[str, Any] = {"table": ComputerSettings, "ice": IceComputerSettings}
COMPUTER = record(
    size="i8",  # Of the grid.
    picks="i8",  # How many of the best throws it picks among. 0 is the random player.
    **{
        name: "i8" if field.annotation is int else "f8"
        for settings in _SETTINGS.values()
        for name, field in settings.model_fields.items()
    },
)
_new_grid = scratch(record(ratings=("f8", MAX_GRID), spare=("f8", MAX_GRID)))
_SUM = ("f8", whole_vectors(MAX_THROWS))
_new_sums = scratch(record(own=_SUM, other=_SUM, points=_SUM, guards=_SUM))


@inline
def _grid_shot(sheet: Record, computer: Record, column: int, row: int) -> tuple[float, float]:
    # Counting columns from the middle makes the grid exactly symmetric.
    angle = computer.max_angle * (2 * column - (computer.angles - 1)) / (computer.angles - 1)
    step = (computer.max_weight - computer.min_weight) / (computer.weights - 1)
    return clamp_shot(sheet, angle, computer.min_weight + step * row)


@inline
def _in_guard_strip(computer: Record, x: float, y: float) -> bool:
    between = (y >= computer.guard_front) & (y <= computer.guard_back)
    return between & (abs(x) <= computer.guard_half_width)


@inline
def _rate(rules: Record, game: Record, computer: Record, sweep: Record, out: np.ndarray) -> None:
    """Rate the house that each throw of a sweep leaves, a stone at a time so that it vectorises."""
    sums, count, radius = _new_sums(), whole_vectors(sweep.count), rules.sheet.counting_radius
    me, limit = engine.thrower(game.first, game.thrown), radius * radius
    for k in range(count):
        sums.own[k] = sums.other[k] = math.inf  # Each team's best squared distance.
        sums.points[k] = sums.guards[k] = 0.0
    for i in range(game.count + 1):
        own = i == game.count or game.team[i] == me
        best = sums.own if own else sums.other
        for k in range(count):
            x, y, nearest = sweep.x[i, k], sweep.y[i, k], best[k]
            square = x * x + y * y
            best[k] = unmasked(square if (square <= limit) & (square < nearest) else nearest)
            sums.guards[k] += own & _in_guard_strip(computer, x, y)
    # As in `end_points`, the stones that score are those nearer than the trailing team's best.
    for i in range(game.count + 1):
        for k in range(count):
            square = sweep.x[i, k] * sweep.x[i, k] + sweep.y[i, k] * sweep.y[i, k]
            sums.points[k] += (square <= limit) & (square < max(sums.own[k], sums.other[k]))
    late = game.thrown >= 2 * rules.stones_per_team - 2
    gain, loss = computer.own_stone, computer.other_stone_late if late else computer.other_stone
    closeness_bonus, guard_bonus = computer.closeness_bonus, 0.0 if late else computer.guard_bonus
    for k in range(sweep.count):
        out[k] = (
            sums.points[k] * (gain if sums.own[k] < sums.other[k] else -loss)
            + closeness_bonus * (1.0 - math.sqrt(min(sums.own[k], limit)) / radius)
            + guard_bonus * sums.guards[k]
        )


@inner
def _rate_table_grid(rules: Record, game: Record, computer: Record, ratings: np.ndarray) -> None:
    """Rate every throw of the grid for the thrower, angle by angle and within that by weight."""
    sheet, slide, sweep = rules.sheet, new_slide(rules), new_sweep(rules)
    engine.set_out(rules, game, slide, engine.new_house())
    rows, weights = computer.weights, _new_grid().spare
    for row in range(whole_vectors(rows) + 8):
        weights[row] = _grid_shot(sheet, computer, 0, row)[1]
    size = computer.angles * rows
    for start in range(0, size, MAX_THROWS):
        begin_sweep(sweep)
        stop = min(start + MAX_THROWS, size)
        for column in range(start // rows, (stop - 1) // rows + 1):
            first, last = max(start - column * rows, 0), min(stop - column * rows, rows)
            angle = _grid_shot(sheet, computer, column, 0)[0]
            add_throws(sheet, slide, sweep, angle, weights[first:], last - first)
        engine.try_sweep(rules, game, slide, sweep)
        _rate(rules, game, computer, sweep, ratings[start:])


@inner
def _rate_ice_grid(rules: Record, game: Record, computer: Record, ratings: np.ndarray) -> None:
    sheet, slide, sweep = rules.sheet, new_slide(rules), new_sweep(rules)
    engine.set_out(rules, game, slide, engine.new_house())
    each, line = 2 * computer.aims, (0.0, 0.0, 0.0)
    for start in range(0, computer.size, MAX_THROWS):
        begin_sweep(sweep)
        for index in range(start, min(start + MAX_THROWS, computer.size)):
            if index % each == 0:
                line = ice_grid.line_of(sheet, computer, index // each)
            add_shot(sheet, slide, sweep, ice_grid.shot_on(sheet, computer, line, index % each))
        engine.try_sweep(rules, game, slide, sweep)
        _rate(rules, game, computer, sweep, ratings[start:])


@inline
def _table_grid_shot(sheet: Record, computer: Record, index: int) -> tuple[float, ...]:
    return _grid_shot(sheet, computer, index // computer.weights, index % computer.weights)


_rate_grid = by_game(_rate_table_grid, _rate_ice_grid)
_shot_at = by_game(_table_grid_shot, ice_grid.grid_shot)


@inline
def _rating_at_rank(ratings: np.ndarray, spare: np.ndarray, size: int, rank: int) -> float:
    """The rating in a place counted from the best, by a quickselect that expects many ties."""
    pivot = ratings[0]
    for i in range(size):
        spare[i] = ratings[i]
        pivot = max(pivot, ratings[i])
    while rank:
        pivot, above, below = spare[size // 2], 0, 0
        for i in range(size):
            above += spare[i] > pivot
            below += spare[i] < pivot
        if above <= rank < size - below:
            break
        side = 1.0 if rank < above else -1.0
        rank -= 0 if rank < above else size - below
        kept = 0
        for i in range(size):
            spare[kept] = value = spare[i]
            kept += side * value > side * pivot
        size, pivot = kept, spare[0]
        for i in range(0 if rank else size):
            pivot = max(pivot, spare[i])
    return pivot


@macro
def _choose_from_grid(rules: Record, game: Record, computer: Record, key: Key) -> int:
    grid, size = _new_grid(), computer.size
    _rate_grid(rules, game, computer, grid.ratings)
    # A random rank and then a random throw of that rating is the same as shuffling the ties.
    rating = _rating_at_rank(grid.ratings, grid.spare, size, int(uniform(key, 0) * computer.picks))
    ties = 0
    for i in range(size):
        grid.spare[ties] = i
        ties += grid.ratings[i] == rating
    return int(grid.spare[int(uniform(key, 1) * ties)])


@macro
def choose_compiled(rules: Record, game: Record, computer: Record) -> tuple[float, ...]:
    """The shot that a `COMPUTER` record intends at a game's next throw."""
    key = engine.draw_key(game, CHOICE)
    if computer.picks == 0:
        return action_to_shot(
            rules.sheet, (symmetric(key, 0), symmetric(key, 1), symmetric(key, 2))
        )
    index = _choose_from_grid(rules, game, computer, key)
    return _shot_at(rules.sheet, computer, index)


@kernel
def _choose_all(rules: np.ndarray, games: np.ndarray, packed: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(games)):
        own = rules[min(row, len(rules) - 1)]
        put_shot(out, row, choose_compiled(own, games[row], packed[0]))


class CompiledAgent(BatchAgent):
    """An agent that `choose_compiled` can play."""

    @abc.abstractmethod
    def packed(self, rules: Rules) -> np.ndarray:
        """Its `COMPUTER` record for some rules' game."""

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, size) intended shots."""
        shots = np.empty((len(games), games.rules.physics.shot_space.size))
        _choose_all(games.packed_rules, games.records, self.packed(games.rules), shots)
        return shots


class RandomAgent(CompiledAgent):
    """Throws any legal shot with equal chance."""

    def packed(self, rules: Rules) -> np.ndarray:
        """A record that picks among no throws."""
        return pack(COMPUTER)


class Computer(CompiledAgent):
    """One of the three levels, with any of its settings for one game or for both changed."""

    def __init__(self, level: str, /, **settings: Any) -> None:
        self.own_hand = HANDS[level]
        self._packed: dict[str, np.ndarray] = {}
        self._refusals: dict[str, str] = {}
        for game, kind in reversed(_SETTINGS.items()):
            place = " on ice" * (game == "ice")
            try:
                chosen = kind.parse(settings, f"The settings of {level}{place}")
            except InputError as error:
                self._refusals[game] = str(error)
                continue
            picks = max(1, round(LEVELS[level] * chosen.size))
            self._packed[game] = pack(COMPUTER, size=chosen.size, picks=picks, **dict(chosen))
            self.settings = chosen.changed()
        if not self._packed:
            of_ice = IceComputerSettings.model_fields.keys() - ComputerSettings.model_fields.keys()
            raise InputError(self._refusals["ice" if of_ice & settings.keys() else "table"])

    def check_rules(self, rules: Rules) -> None:
        """Refuse a game for which its settings make no sense."""
        if rules.game in self._refusals:
            raise InputError(self._refusals[rules.game])

    def packed(self, rules: Rules) -> np.ndarray:
        """Its grid and rating in some rules' game."""
        self.check_rules(rules)
        return self._packed[rules.game]
