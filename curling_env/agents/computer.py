"""The game's own computer, which tries a grid of throws, and the player who throws at random.

Both choose inside compiled code, so an environment can make their replies within its batch.
"""

import abc
from typing import Any

import numpy as np

from curling_env.agents import ice_grid, table_grid
from curling_env.agents.base import BatchAgent
from curling_env.compiling.parts import compile_jobs, expect, link, part
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.games import DEFAULT_GAME, GAMES, action_to_shot
from curling_env.game.grids import MAX_GRID
from curling_env.game.rules import RULES, Rules
from curling_env.game.shots import HANDS
from curling_env.physics.games import SWEEP_PARTS, put_shot, shot_in
from curling_env.support.draws import CHOICE, symmetric, uniform
from curling_env.support.errors import InputError
from curling_env.support.jit import Struct, by_game, inline, kernel, pack, scratch, struct

LEVELS = {"easy": 0.30, "normal": 0.06, "hard": 0.0}
"""The share of the best-rated throws that each level picks among. It is at least one throw."""

COMPUTER = struct(
    size="i8",  # Of the grid.
    picks="i8",  # How many of the best throws it picks among. 0 is the random player.
    **{
        name: "i8" if field.annotation is int else "f8"
        for game in GAMES.values()
        for name, field in game.grid.model_fields.items()
    },
)
_SHOT = struct(numbers=("f8", (1, 3)))
_new_shot = scratch(_SHOT)
_new_grid = scratch(struct(ratings=("f8", MAX_GRID), spare=("f8", MAX_GRID)))

_rate_grid = by_game(table=table_grid.rate_grid, ice=ice_grid.rate_grid)
_shot_at = by_game(table=table_grid.grid_shot, ice=ice_grid.grid_shot)


@inline
def _rating_at_rank(ratings: np.ndarray, spare: np.ndarray, size: int, rank: int) -> float:
    """The rating in a place counted from the best, by a quickselect that expects many ties."""
    pivot = ratings[0]
    for i in range(size):
        spare[i] = ratings[i]
        pivot = max(pivot, ratings[i])
    while rank:
        pivot = spare[size // 2]
        above = 0
        below = 0
        for i in range(size):
            above += spare[i] > pivot
            below += spare[i] < pivot
        if above <= rank < size - below:
            break
        side = 1.0 if rank < above else -1.0
        if rank >= above:
            rank -= size - below
        kept = 0
        for i in range(size):
            spare[kept] = value = spare[i]
            kept += side * value > side * pivot
        size = kept
        pivot = spare[0]
        if rank == 0:
            for i in range(size):
                pivot = max(pivot, spare[i])
    return pivot


@part({game: (RULES[game], engine.GAME, COMPUTER, _SHOT) for game in RULES}, calls=SWEEP_PARTS)
def choose_from_grid(rules: Struct, game: Struct, computer: Struct, shot: Struct) -> None:
    """Fill in the shot that a level picks from its grid at a game's next throw."""
    key = engine.draw_key(game, CHOICE)
    grid = _new_grid()
    size = computer.size
    _rate_grid(rules, game, computer, grid.ratings)
    # A random rank and then a random throw of that rating is the same as shuffling the ties.
    rating = _rating_at_rank(grid.ratings, grid.spare, size, int(uniform(key, 0) * computer.picks))
    ties = 0
    for i in range(size):
        grid.spare[ties] = i
        ties += grid.ratings[i] == rating
    index = int(grid.spare[int(uniform(key, 1) * ties)])
    put_shot(shot.numbers, 0, _shot_at(rules.sheet, computer, index))


@inline
def choose_compiled(rules: Struct, game: Struct, computer: Struct) -> tuple[float, ...]:
    """The shot that a `COMPUTER` struct intends at a game's next throw."""
    if computer.picks == 0:
        key = engine.draw_key(game, CHOICE)
        action = symmetric(key, 0), symmetric(key, 1), symmetric(key, 2)
        return action_to_shot(rules.sheet, action)
    shot = _new_shot()
    choose_from_grid(rules, game, computer, shot)
    return shot_in(rules, shot.numbers[0])


@kernel
def _choose_all(rules: np.ndarray, games: np.ndarray, packed: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(games)):
        own = rules[min(row, len(rules) - 1)]
        put_shot(out, row, choose_compiled(own, games[row], packed[0]))


class CompiledAgent(BatchAgent):
    """An agent that chooses inside compiled code, from a `COMPUTER` struct."""

    @abc.abstractmethod
    def packed(self, rules: Rules) -> np.ndarray:
        """Its `COMPUTER` struct for some rules' game."""

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, size) intended shots."""
        shots = np.empty((len(games), games.rules.physics.shot_space.size))
        packed = self.packed(games.rules)
        if packed["picks"][0]:
            link(games.rules.game, choose_from_grid)
        _choose_all(games.packed_rules, games.records, packed, shots)
        games.count_throws(packed["size"].repeat(len(games)))
        return shots


class RandomAgent(CompiledAgent):
    """Throws any legal shot with equal chance."""

    def packed(self, rules: Rules) -> np.ndarray:
        """A struct that picks among no throws."""
        return pack(COMPUTER)


class Computer(CompiledAgent):
    """One of the three levels, with any of its settings for one game or for both changed."""

    def __init__(self, level: str, /, **settings: Any) -> None:
        self.own_hand = HANDS[level]
        self._packed: dict[str, np.ndarray] = {}
        self._refusals: dict[str, str] = {}
        for name, game in reversed(GAMES.items()):
            source = f"The settings of {level}"
            if game is not DEFAULT_GAME:
                source += f" {game.place}"
            try:
                chosen = game.grid.parse(settings, source)
            except InputError as error:
                self._refusals[name] = str(error)
                continue
            picks = max(1, round(LEVELS[level] * chosen.size))
            self._packed[name] = pack(COMPUTER, size=chosen.size, picks=picks, **dict(chosen))
            self.settings = chosen.changed()
        if not self._packed:  # The mistake is told for the game that knows most of the keys.
            known = {name: settings.keys() & game.grid.model_fields for name, game in GAMES.items()}
            raise InputError(self._refusals[max(known, key=lambda name: len(known[name]))])

    def check_rules(self, rules: Rules) -> None:
        """Refuse a game for which its settings make no sense."""
        if rules.game in self._refusals:
            raise InputError(self._refusals[rules.game])

    def packed(self, rules: Rules) -> np.ndarray:
        """Its grid and rating in some rules' game."""
        self.check_rules(rules)
        return self._packed[rules.game]


def expect_game(rules: Rules, *agents: object) -> None:
    """Let a first run compile the parts for a game of some agents together with any others."""
    has_grid = any(isinstance(agent, Computer) for agent in agents)
    parts = (choose_from_grid, engine.play_into) if has_grid else (engine.play_into,)
    expect(rules.game, compile_jobs(rules.game, parts))
