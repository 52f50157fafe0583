"""Many games under one set of rules, held as one array of records."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from curling_env.game import engine
from curling_env.game.encoding import observe_records
from curling_env.game.rules import Rules, pack_rules
from curling_env.game.shots import OPENINGS, Hand, check_opening, deliver, opening_shot
from curling_env.game.state import GameState, from_record, to_records
from curling_env.physics.table.checks import as_pairs, check_shot, is_legal
from curling_env.support.draws import CHOICE, HAND, OPENING, game_keys
from curling_env.support.errors import InputError
from curling_env.support.jit import kernel


@kernel
def _throw(
    rules: np.ndarray,
    games: np.ndarray,
    rows: np.ndarray,
    shots: np.ndarray,
    hand: tuple[float, float],
) -> None:
    sheet = rules[0].sheet
    for k in range(len(rows)):
        game, shot = games[rows[k]], (shots[k, 0], shots[k, 1])
        if engine.opening_due(game.random_opening, game.thrown):
            shot = opening_shot(sheet, engine.draw_key(game, OPENING))
        elif not math.isnan(shot[0]):
            shot = deliver(sheet, shot, hand, engine.draw_key(game, HAND))
        engine.play(rules[0], game, shot)
        shots[k, 0], shots[k, 1] = shot


@dataclass(frozen=True, eq=False)
class GameBatch:
    """k games, which is what an agent's `choose_batch` is given.

    An agent may use `len`, `rules`, `state`, `observations` and `rng`. The rest is for whoever
    runs the games.

    Attributes:
        records: (k,) of `engine.GAME`. `throw` changes them in place.
    """

    rules: Rules
    records: np.ndarray

    @classmethod
    def new(
        cls, rules: Rules, seed: int, numbers: ArrayLike, first: ArrayLike, opening: str = "empty"
    ) -> "GameBatch":
        """The numbered games of a seed. `first` is 0 for Coral or 1 for Mint, for all or each."""
        keys = game_keys(seed, numbers)
        records = np.repeat(to_records([GameState.new(rules)]), len(keys))
        records["key"], records["first"] = keys, first
        kind = OPENINGS.index(check_opening(opening, rules))
        records["random_opening"] = engine.has_random_opening(keys, kind)  # type: ignore[arg-type]
        return cls(rules, records)

    @classmethod
    def of(cls, states: Sequence[GameState], keys: ArrayLike = 0) -> "GameBatch":
        """Games that go on from positions under the same rules, each drawing from its key."""
        records = to_records(list(states))
        records["key"] = keys
        return cls(states[0].rules, records)

    def __len__(self) -> int:
        return len(self.records)

    def take(self, rows: ArrayLike) -> "GameBatch":
        """A copy of some of the games, by their indices."""
        return GameBatch(self.rules, self.records.take(np.asarray(rows, np.intp)))

    def state(self, row: int) -> GameState:
        """One game's position."""
        return from_record(self.rules, self.records[row])

    def observations(self) -> np.ndarray:
        """A new (k, size) float32 array: each game as its thrower sees it."""
        return observe_records(self.rules, self.records, self.to_throw)

    def rng(self, row: int) -> np.random.Generator:
        """The generator for an agent's choice at one game's next throw."""
        game = self.records[row : row + 1]
        key = engine.throw_key(game["key"], game["end"], game["thrown"], CHOICE)  # type: ignore[arg-type]
        return np.random.default_rng(int(np.asarray(key)[0]))

    @property
    def to_throw(self) -> np.ndarray:
        """(k,) 0 where it is Coral's throw and 1 where it is Mint's."""
        return np.asarray(engine.thrower(self.records["first"], self.records["thrown"]))  # type: ignore[arg-type]

    @property
    def lead(self) -> np.ndarray:
        """(k,) Coral's score less Mint's."""
        return self.records["score"][:, 0] - self.records["score"][:, 1]

    @property
    def over(self) -> np.ndarray:
        """(k,) which games have finished."""
        return self.records["over"].copy()

    @property
    def opening_due(self) -> np.ndarray:
        """(k,) which games' next throw is made for the player."""
        due = engine.opening_due(self.records["random_opening"], self.records["thrown"])  # type: ignore[arg-type]
        return due & ~self.records["over"]

    def throw(self, rows: ArrayLike, shots: ArrayLike | None, hand: Hand) -> np.ndarray:
        """Play one throw in each of some unfinished games, and return the shots as delivered.

        `shots` holds the intended angle and weight for each row, and None skips the throws. Where
        an opening throw is due, that is played instead.
        """
        indices = np.array(rows, np.int64)
        if self.records["over"][indices].any():
            raise InputError("The game is over, so there is no throw to play.")
        if shots is None:
            delivered = np.full((len(indices), 2), math.nan)
        else:
            delivered = checked_shots(self.rules, shots, len(indices)).copy()
        _throw(pack_rules(self.rules), self.records, indices, delivered, (hand.angle, hand.weight))
        return delivered


def checked_shots(rules: Rules, shots: ArrayLike, count: int) -> np.ndarray:
    """Return an agent's answer for `count` games as a (count, 2) array, or refuse it."""
    pairs = as_pairs(shots, "shots")
    if len(pairs) != count:
        raise InputError(f"Expected {count} shots, one for each game, but got {len(pairs)}.")
    legal = np.asarray(is_legal(rules.physics, pairs[:, 0], pairs[:, 1]))  # type: ignore[arg-type]
    if not legal.all():
        check_shot(rules.physics, *pairs[np.argmin(legal)])
    return pairs
