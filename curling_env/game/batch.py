"""Many games under one set of rules, held as one array of structs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curling_env.game import engine
from curling_env.game.batch_inputs import MAX_GAMES, checked_shots, read_rows, shots_for_each
from curling_env.game.encoding import observe_records
from curling_env.game.randomize import DRAWN, drawn_rules, widest_rules
from curling_env.game.rules import Rules, pack_rules
from curling_env.game.shots import (
    HANDS,
    OPENINGS,
    Hand,
    HandLike,
    check_opening,
)
from curling_env.game.state import GameState, from_record, read_state, to_records
from curling_env.game.throwing import throw_in_rows
from curling_env.support.counts import check_count
from curling_env.support.draws import (
    CHOICE,
    COPIES,
    Key,
    child_keys,
    game_keys,
    seed_key,
)
from curling_env.support.errors import InputError, choice, show
from curling_env.support.jit import kernel
from curling_env.support.throw_count import count_throws


@kernel
def _choice_key(games: np.ndarray, row: int) -> Key:
    return engine.draw_key(games[row], CHOICE)


def _column(name: str, doc: str) -> property:
    return property(lambda games: games.records[name].copy(), doc=doc)


@dataclass(frozen=True, eq=False)
class GameBatch:
    """Many games under the same rules. Make one with `start` or `of`, and move on with `play`.

    It is also what an agent's `choose_batch` is given. In shapes, k is the number of games. In
    arrays Coral is team 0, and Mint is team 1.

    The public members are `start`, `of`, `concatenate`, `play`, `take`, `state`, `observations`,
    `rng`, `rules`, `stones`, `teams`, `to_throw`, `first`, `end`, `thrown`, `throws_left`, `over`,
    `scores` and `lead`. The rest are for this package's own drivers, and may change.

    Attributes:
        rules: those of every game.
        records: (k,) of `engine.GAME`, for kernels. Everything else uses the accessors.
        drawn: under `randomize`, (k,) of `DRAWN`. Each game's stones then move by its own physics,
            which `state` has, while observations and actions still go by `rules`.
        decisions: while an agent is asked about many games, (k,) the decision that each is for.
            Copies keep it, so that a simulated throw counts for the decision that it serves.
    """

    rules: Rules
    records: np.ndarray
    drawn: np.ndarray | None = None
    decisions: np.ndarray | None = None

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
    def start(
        cls,
        count: int,
        rules: Rules | Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
        opening: str = "empty",
        first: str = "coral",
    ) -> "GameBatch":
        """New games, with any opening throws made.

        Args:
            count: how many games.
            rules: Table Curling's, unless given.
            seed: fixes the opening throws, and whatever the games draw later.
            opening: `empty`, `random`, or `mixed` for half of each.
            first: who throws first: `coral`, `mint`, or `alternate` from game to game.
        """
        numbers = np.arange(check_count("The number of games", count, MAX_GAMES))
        firsts: dict[str, Any] = {"coral": 0, "mint": 1, "alternate": numbers % 2}
        team = firsts[choice("first thrower", first, firsts)]
        return cls.new(Rules.or_default(rules), seed, numbers, team, opening)._opened()

    @classmethod
    def of(
        cls, states: Iterable[GameState | Mapping[str, Any]], keys: ArrayLike | None = None
    ) -> "GameBatch":
        """A batch of games that go on from a list of positions, all under the same rules."""
        if isinstance(states, GameState | Mapping) or not isinstance(states, Iterable):
            raise InputError(f"Expected a list of positions, not {show(states)}.")
        if not (read := [read_state(state) for state in states]):
            raise InputError("A batch needs at least one position.")
        rules = read[0].rules
        for row, state in enumerate(read):
            if state.rules is not rules and state.rules != rules:
                differences = "; ".join(state.rules.differences(rules))
                raise InputError(f"Position {row} has other rules than the first: {differences}.")
        records = to_records(read)
        records["key"] = game_keys(0, np.arange(len(read))) if keys is None else keys
        return cls(rules, records)

    @classmethod
    def concatenate(cls, batches: Sequence["GameBatch"]) -> "GameBatch":
        """The games of a list of one or more batches under the same rules, in order."""
        is_list = isinstance(batches, Sequence) and len(batches) > 0
        if not is_list or not all(isinstance(batch, GameBatch) for batch in batches):
            raise InputError(f"Expected a list of one or more batches, not {show(batches)}.")
        kind = batches[0].rules, batches[0].drawn is None
        if any((batch.rules, batch.drawn is None) != kind for batch in batches):
            raise InputError("Batches can be joined only if they have the same rules.")
        parts = [batch.records for batch in batches]
        drawn = [batch.drawn for batch in batches if batch.drawn is not None]
        own = np.concatenate(drawn, dtype=drawn[0].dtype) if drawn else None
        numbered = [batch.decisions for batch in batches if batch.decisions is not None]
        decisions = np.concatenate(numbered) if len(numbered) == len(batches) else None
        return cls(batches[0].rules, np.concatenate(parts, dtype=engine.GAME), own, decisions)

    def __len__(self) -> int:
        return len(self.records)

    def __setstate__(self, state: dict[str, object]) -> None:
        # Unpickled arrays may be read-only, and numba is slow to recognise a copy of a dtype.
        vars(self).update(state, records=np.array(state["records"]).view(engine.GAME))
        if self.drawn is not None:
            vars(self).update(drawn=np.array(self.drawn).view(DRAWN[self.rules.game]))

    def __repr__(self) -> str:
        return f"<GameBatch of {len(self):,} games, {self.over.sum():,} of them over>"

    def _copy_rows(self, rows: np.ndarray) -> "GameBatch":
        drawn = None if self.drawn is None else self.drawn.take(rows)
        decisions = None if self.decisions is None else self.decisions.take(rows)
        return GameBatch(self.rules, self.records.take(rows), drawn, decisions)

    def copy(self) -> "GameBatch":
        """A copy of all the games."""
        return self._copy_rows(np.arange(len(self.records)))

    def take(self, rows: ArrayLike) -> "GameBatch":
        """A copy of some of the games, by their indices or a mask.

        A game taken more than once gets new random draws in each further copy.
        """
        indices = read_rows(rows, len(self))
        games = self._copy_rows(indices)
        if (indices[1:] <= indices[:-1]).any():
            again = np.setdiff1d(np.arange(len(games)), np.unique(indices, return_index=True)[1])
            games.records["key"][again] = child_keys(games.keys[again], COPIES + again)
        return games

    def play(self, shots: Any, hand: HandLike = "exact", seed: int = 0) -> "GameBatch":
        """A new batch, of the games after their next throw. This one does not change.

        A finished end is scored and cleared, and any opening throws of the next are made. A
        finished game is passed on unchanged, whatever its shot.

        Args:
            shots: (k, 2) give k games. (k, m, 2) give k * m, with a game's m together. On
                ice a shot has three numbers.
            hand: adds its error to each shot. Every game that results draws its own.
            seed: fixes those errors, and whatever the games draw later.
        """
        bounds = Hand.parse(hand).in_game(self.rules.game)
        shots, each = shots_for_each(self.rules, shots, len(self))
        games = self._copy_rows(np.arange(len(self)).repeat(each))
        # New keys also keep an agent that plans with this from foreseeing its match's own errors.
        keys = child_keys((self.keys ^ seed_key(seed))[:, None], COPIES + np.arange(each))
        games.records["key"] = keys.ravel()
        # Only a position that an environment was given can be here, and that has no opening.
        games.records["random_opening"] &= ~games.opening_due
        going = np.flatnonzero(~games.over)
        physics = self.widest_rules.physics
        legal = physics.shot_space.contains(shots)[going]
        if not legal.all():
            row = going[np.argmin(legal)]
            physics.check_shot(tuple(shots[row]), f"A shot for game {row // each}")
        shots = shots.take(going, 0)
        throw_in_rows(self.rules.game, games.packed_rules, games.records, going, shots, bounds)
        if self.decisions is None:
            count_throws(len(going))
        else:
            self.count_throws(each * ~self.over)
        return games._opened()

    def count_throws(self, throws: np.ndarray) -> None:
        """Note the (k,) throws that were simulated from these games, for whoever is counting."""
        count_throws(throws.sum() if self.decisions is None else throws, self.decisions)

    def _opened(self) -> "GameBatch":
        while len(due := np.flatnonzero(self.opening_due)):
            self.throw(due, None, HANDS["exact"])
        return self

    def rules_of(self, row: int) -> Rules:
        """The rules by which one game's stones move."""
        return self.rules if self.drawn is None else drawn_rules(self.rules, self.drawn[row])

    @property
    def packed_rules(self) -> np.ndarray:
        """The rules by which stones move, for a kernel: one struct for all, or one a game."""
        return pack_rules(self.rules) if self.drawn is None else self.drawn["rules"].copy()

    @property
    def widest_rules(self) -> Rules:
        """Rules that allow any game's shots. Each is clamped to its own game's as it is thrown."""
        return self.rules if self.drawn is None else widest_rules(self.rules, self.drawn)

    def state(self, row: int) -> GameState:
        """One game's position."""
        return from_record(self.rules_of(row), self.records[row])

    def observations(self) -> np.ndarray:
        """A new (k, size) float32 array: what the environment would show each game's thrower."""
        return observe_records(self.rules, self.records, self.to_throw)

    def rng(self, row: int) -> np.random.Generator:
        """The generator that `choose` would get at one game's next throw, for `choose_batch`."""
        return np.random.default_rng(_choice_key(self.records, range(len(self.records))[row]))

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
        """(k, 2 * stones_per_team, 2) x and y of each stone in play, oldest first, and then NaN."""
        teams = self.teams
        places = np.stack([self.records[axis][:, : teams.shape[1]] for axis in "xy"], axis=-1)
        return np.where(teams[..., None] < 0, math.nan, places)

    @property
    def opening_due(self) -> np.ndarray:
        """(k,) which games' next throw is made for the player."""
        return engine.opening_due(self.random_opening, self.thrown) & ~self.over

    def _with(self, **columns: ArrayLike) -> "GameBatch":
        games = self.copy()
        for name, values in columns.items():
            games.records[name] = values
        return games

    def with_keys(self, keys: ArrayLike) -> "GameBatch":
        """A copy that draws from other keys."""
        return self._with(key=keys)

    def with_first(self, first: ArrayLike) -> "GameBatch":
        """A copy in which other teams throw first."""
        return self._with(first=first)

    def with_scoreboard(self, end: ArrayLike, lead: ArrayLike) -> "GameBatch":
        """A copy in other ends, in which Coral has some lead and the team behind has no points."""
        scores = np.maximum(np.multiply.outer(lead, (1, -1)), 0)
        return self._with(end=end, score=scores)

    def swapped(self, which: np.ndarray) -> "GameBatch":
        """A copy with the teams exchanged in the games of a (k,) mask."""
        scores = np.where(which[:, None], self.scores[:, ::-1], self.scores)
        teams = self.records["team"] ^ which[:, None]
        return self._with(first=self.first ^ which, score=scores, team=teams)

    def put(self, rows: ArrayLike, games: "GameBatch") -> None:
        """Replace some of the games, in place."""
        self.records[np.asarray(rows)] = games.records
        if self.drawn is not None:
            self.drawn[np.asarray(rows)] = games.drawn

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
            delivered = checked_shots(self.widest_rules, shots, len(indices)).copy()
        bounds = hand.in_game(self.rules.game)
        throw_in_rows(self.rules.game, self.packed_rules, self.records, indices, delivered, bounds)
        return delivered
