"""Games of an advised team: who plays, with which hand and limits, and what was thrown."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from curling_env.agents.base import Agent
from curling_env.agents.driver import OPENING_SEAT, Ply, play_out
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.sides import SideWrapper, side_of
from curling_env.agents.spending import Spending
from curling_env.evaluation.match import Fixture
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shot_kinds import PLACE, foresee
from curling_env.game.shots import Hand
from curling_env.game.state import GameState
from curling_env.support.draws import HAND, child_keys, seed_key, symmetric
from curling_env.support.jit import struct

THROW = struct(game="i8", team="i1", before=engine.GAME, kind="i1", name="i1", foul="?", rest=PLACE)
"""A throw of real play: what the shot that was meant would do, and where the stone really stopped.

The kind, the name and whether it is a foul are as in `shot_kinds.OUTCOME`.
"""


def classify(ply: Ply) -> np.ndarray:
    """The `THROW` of each game of a ply. Give it to a fixture as `describe`.

    A throw of the random opening is nobody's choice, so its team is `OPENING_SEAT`.
    """
    throws = np.zeros(len(ply.rows), THROW)
    if ply.intended is None:
        throws["team"] = OPENING_SEAT
        return throws
    meant, thrown = foresee(ply.before, np.stack([ply.intended, ply.delivered], axis=1)).T
    throws["team"], throws["before"] = ply.before.to_throw, ply.before.records
    for key in ("kind", "name", "foul"):
        throws[key] = meant[key]
    throws["rest"] = thrown["thrown"]
    return throws


def stream(seed: int, purpose: str, numbers: np.ndarray) -> np.ndarray:
    """A key for each number, independent of every other purpose's under the same seed."""
    return child_keys(child_keys(seed_key(seed), zlib.crc32(purpose.encode())), numbers)


class ShotLimit(Protocol):
    """A limit on which shots a team may choose."""

    def allows(self, games: GameBatch, shots: np.ndarray) -> np.ndarray:
        """(k, m): which of (k, m, size) legal shots in k games may be chosen."""
        ...


def _slipped(games: GameBatch, shots: np.ndarray, slip: np.ndarray) -> np.ndarray:
    """Some games' next shots with a first part of the hand's error, whose bounds are `slip`."""
    if not slip.any():
        return shots
    space = games.rules.physics.shot_space
    keys = np.asarray(engine.throw_key(games.keys, games.end, games.thrown, HAND))
    # Draws 0 and 1 under these keys are the hand's own.
    errors = slip * symmetric(keys[:, None], np.array([2, 3]))  # type: ignore[arg-type]
    return np.clip(shots + errors, space.low, space.high)


class _Thrower(SideWrapper):
    """An agent's choices without its own hand, and with any first part of the error."""

    def __init__(self, agent: Agent, slip: np.ndarray) -> None:
        super().__init__(side_of(agent))
        self._slip = slip

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        return _slipped(games, super().choose(rows, games), self._slip)


@dataclass(frozen=True, kw_only=True)
class AdvisedFixture(Fixture):
    """A fixture whose first player is the advised team.

    Attributes:
        hand: the advised team's, even if a computer level chooses its shots.
        keep_to: limits every shot of the advised team, whose player must then be a search. It
            tries its usual shots and skips the others, so that the limit is the only change.
        bell: on the table, errors are triangular within their bounds, and not uniform.
        purpose: games of one number, seed and purpose meet the same draws, whoever plays them.
        start: a position from which every game goes on.
        one_end: stop after the first end played.
    """

    hand: Hand
    keep_to: ShotLimit | None = None
    bell: bool = False
    purpose: str = "real play"
    start: GameState | None = None
    one_end: bool = False

    @classmethod
    def of(
        cls, names: tuple[str, str], hand: Hand, rules: Rules, games: int, seed: int, **more: Any
    ) -> Self:
        """Two agents by name. The opponent has the same hand, unless it has one of its own."""
        player, opponent = (Player.of(name, hand) for name in names)
        return cls(player, opponent, rules, "empty", games, seed, hand=hand, **more)

    @property
    def is_even(self) -> bool:
        """Whether the teams are alike, so that either one's positions serve as Coral's."""
        same = self.player.name == self.opponent.name and self.hand == self.opponent.hand
        return same and self.keep_to is None

    def check_players(self) -> None:
        """A study sets players under other rules on purpose, and its recipe checks them."""

    def deal(self, numbers: range) -> GameBatch:
        """Some of the games, with this purpose's draws."""
        keys = stream(self.seed, self.purpose, np.array(numbers))
        games = GameBatch.of([self.start] * len(numbers)) if self.start else super().deal(numbers)
        return games.with_keys(keys)

    def play(self, games: GameBatch, watch: Callable[[Ply], None]) -> Spending:
        """Play the first end, and then the rest if it is wanted. A study counts no spending."""
        if self.one_end or not self.has_memory:
            self.play_on(games, one_end=True, watch=watch)
        if not self.one_end:
            self.play_on(games, one_end=False, watch=watch)
        return Spending()

    @property
    def has_memory(self) -> bool:
        """Whether either player remembers its game, which must then be played without a break."""
        return any(side_of(player.make()).remembers for player in (self.player, self.opponent))

    def play_on(
        self, games: GameBatch, one_end: bool, watch: Callable[[Ply], None] | None = None
    ) -> None:
        """Play games in place, to the finish of their present end or of the game.

        To a player with a memory, each is a game that starts where it stands.
        """
        ours, theirs = self.player.make(), self.opponent.make()
        if self.keep_to:
            ours = as_search(ours).limited_to(self.keep_to.allows)
        our_slip, our_hand = self._split(self.hand)
        their_slip, their_hand = self._split(self.opponent.hand)
        sides = _Thrower(ours, our_slip), _Thrower(theirs, their_slip)
        play_out(games, sides, (our_hand, their_hand), watch, one_end)

    def throw(self, games: GameBatch, shots: np.ndarray) -> np.ndarray:
        """Throw the advised team's shots in place, and return them as its hand delivered them."""
        slip, hand = self._split(self.hand)
        return games.throw(np.arange(len(games)), _slipped(games, shots, slip), hand)

    def _split(self, hand: Hand) -> tuple[np.ndarray, Hand]:
        """The bounds of the error's first part, and the hand that adds the rest."""
        if not self.bell:
            return np.zeros(2), hand
        # The sum of two uniform errors of half the size is triangular.
        slip = 0.5 * np.array(hand)
        return slip, Hand(*slip.tolist())
