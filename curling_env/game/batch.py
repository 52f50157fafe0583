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
from curling_env.physics.interface import read_shots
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


def _column(name: str, doc: str) -> property:
    return property(lambda games: games.records[name].copy(), doc=doc)


@dataclass(frozen=True, eq=False)
class GameBatch:
    """k games, which is what an agent's `choose_batch` is given. Coral is team 0, and Mint 1.

    Attributes:
        records: (k,) of `engine.GAME`, for kernels. Everything else uses the accessors.
    """

    rules: Rules
    records: np.ndarray

    end = _column("end", "(k,) the end being played, from 1. It is one past the last when over.")
    first = _column("first", "(k,) the team that throws first in this end.")
    thrown = _column("thrown", "(k,) the throws made so far in this end.")
    scores = _column("score", "(k, 2) the teams' totals.")
    over = _column("over", "(k,) which games have finished.")
    random_opening = _column("random_opening", "(k,) which games have the random opening.")
    keys = _column("key", "(k,) the keys from which each game's random draws derive.")

    @classmethod
    def new(
        cls, rules: Rules, seed: int, numbers: ArrayLike, first: ArrayLike, opening: str = "empty"
    ) -> "GameBatch":
        """The numbered games of a seed, before any opening throw. `first` is for all or each."""
        keys = game_keys(seed, numbers)
        records = np.repeat(to_records([GameState.new(rules)]), len(keys))
        records["key"], records["first"] = keys, first
        kind = OPENINGS.index(check_opening(opening, rules))
        records["random_opening"] = engine.has_random_opening(keys, kind)  # type: ignore[arg-type]
        return cls(rules, records)

    @classmethod
    def of(cls, states: Sequence[GameState], keys: ArrayLike = 0) -> "GameBatch":
        """Games that go on from positions under the same rules, each drawing from its key."""
        return cls(states[0].rules, to_records(list(states))).with_keys(keys)

    @classmethod
    def concatenate(cls, batches: Sequence["GameBatch"]) -> "GameBatch":
        """The games of one or more batches under the same rules."""
        parts = [batch.records for batch in batches]
        return cls(batches[0].rules, np.concatenate(parts, dtype=engine.GAME))

    def __len__(self) -> int:
        return len(self.records)

    def __setstate__(self, state: dict[str, object]) -> None:
        # Unpickled arrays may be read-only, and numba is slow to recognise a copy of a dtype.
        vars(self).update(state, records=np.array(state["records"]).view(engine.GAME))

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
        return np.random.default_rng(int(self.take([row]).choice_keys[0]))

    @property
    def choice_keys(self) -> np.ndarray:
        """(k,) the keys of the agents' draws at the next throw."""
        return np.asarray(engine.throw_key(self.keys, self.end, self.thrown, CHOICE))

    @property
    def to_throw(self) -> np.ndarray:
        """(k,) the team whose throw it is."""
        return np.asarray(engine.thrower(self.first, self.thrown))

    @property
    def throws_left(self) -> np.ndarray:
        """(k,) both teams' throws still to come in this end, the next one included."""
        return (2 * self.rules.stones_per_team - self.thrown) * ~self.over

    @property
    def lead(self) -> np.ndarray:
        """(k,) Coral's score less Mint's."""
        return self.records["score"][:, 0] - self.records["score"][:, 1]

    @property
    def teams(self) -> np.ndarray:
        """(k, 2 * stones_per_team) the team of each of `stones`, and -1 where there is none."""
        slots = 2 * self.rules.stones_per_team
        in_play = np.arange(slots) < self.records["count"][:, None]
        return np.where(in_play, self.records["team"][:, :slots], -1)

    @property
    def stones(self) -> np.ndarray:
        """(k, 2 * stones_per_team, 2) x and y of the stones in play as thrown, and then NaN."""
        teams = self.teams
        places = np.stack([self.records[axis][:, : teams.shape[1]] for axis in "xy"], axis=-1)
        return np.where(teams[..., None] < 0, math.nan, places)

    @property
    def opening_due(self) -> np.ndarray:
        """(k,) which games' next throw is made for the player."""
        return engine.opening_due(self.random_opening, self.thrown) & ~self.over

    def _with(self, **columns: ArrayLike) -> "GameBatch":
        games = self.take(np.arange(len(self)))
        for name, values in columns.items():
            games.records[name] = values
        return games

    def with_keys(self, keys: ArrayLike) -> "GameBatch":
        """A copy that draws from other keys."""
        return self._with(key=keys)

    def with_first(self, first: ArrayLike) -> "GameBatch":
        """A copy in which other teams throw first."""
        return self._with(first=first)

    def swapped(self, which: np.ndarray) -> "GameBatch":
        """A copy with the teams exchanged in the games of a (k,) mask."""
        scores = np.where(which[:, None], self.scores[:, ::-1], self.scores)
        teams = self.records["team"] ^ which[:, None]
        return self._with(first=self.first ^ which, score=scores, team=teams)

    def put(self, rows: ArrayLike, games: "GameBatch") -> None:
        """Replace some of the games, in place."""
        self.records[np.asarray(rows)] = games.records

    def concede(self, rows: ArrayLike) -> None:
        """Finish some games as they stand, in place."""
        self.records["over"][np.asarray(rows)] = True

    def throw(self, rows: ArrayLike, shots: ArrayLike | None, hand: Hand) -> np.ndarray:
        """Play one throw in place in some unfinished games, and return the shots as delivered.

        `shots` holds the intended shot for each row, and None skips the throws. Where an opening
        throw is due, that is played instead.
        """
        indices = np.array(rows, np.int64)
        if self.records["over"][indices].any():
            raise InputError("The game is over, so there is no throw to play.")
        if shots is None:
            delivered = np.full((len(indices), self.rules.physics.shot_space.size), math.nan)
        else:
            delivered = checked_shots(self.rules, shots, len(indices)).copy()
        _throw(pack_rules(self.rules), self.records, indices, delivered, (hand.angle, hand.weight))
        return delivered


def checked_shots(rules: Rules, shots: ArrayLike, count: int) -> np.ndarray:
    """Return an agent's answer for `count` games as an array of legal shots, or refuse it."""
    rows = read_shots(rules.physics, shots)
    if len(rows) != count:
        raise InputError(f"Expected {count} shots, one for each game, but got {len(rows)}.")
    return rows
