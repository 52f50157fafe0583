"""Who plays, with which hand and under which rules; and whole games between them."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from curling_env.agents.base import Agent, BatchAgent, choose_shots
from curling_env.agents.driver import Ply, play_out
from curling_env.agents.loading.players import Player, as_search
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.outcomes import PLACE, foresee
from curling_env.experiments.runner import TaskRunner
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.game.state import GameState
from curling_env.support.draws import HAND, child_keys, seed_key, symmetric
from curling_env.support.jit import record

GAMES_A_TASK = 200

THROW = record(game="i8", before=engine.GAME, kind="i1", rest=PLACE)
"""A throw of real play: the kind of the shot that was meant, and where the stone really stopped."""


def stream(seed: int, purpose: str, numbers: np.ndarray) -> np.ndarray:
    """A key for each number, independent of every other purpose's under the same seed."""
    return child_keys(child_keys(seed_key(seed), zlib.crc32(purpose.encode())), numbers)


class _Thrower(BatchAgent):
    """An agent's choices without its own hand, and with any first part of the error."""

    def __init__(self, choose: Callable[[GameBatch], np.ndarray], slip: np.ndarray) -> None:
        self._choose, self._slip = choose, slip

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        shots, now, sheet = self._choose(games), games.records, games.rules.physics
        if not self._slip.any():
            return shots
        keys = engine.throw_key(now["key"], now["end"], now["thrown"], HAND)  # type: ignore[arg-type]
        # Draws 0 and 1 under these keys are the hand's own.
        shots = shots + self._slip * symmetric(np.asarray(keys)[:, None], np.array([2, 3]))  # type: ignore[arg-type]
        return np.clip(shots, (-sheet.max_angle, sheet.min_weight), (sheet.max_angle, 1.0))


@dataclass(frozen=True)
class Play:
    """The advised team, which is always Coral, against an opponent.

    Attributes:
        hand: the advised team's, even if a computer level chooses its shots.
        keep_to: limits every shot of the advised team, whose player must then be a search.
        bell: errors are triangular within their bounds, and not uniform.
    """

    player: Player
    opponent: Player
    hand: Hand
    rules: Rules = field(default_factory=Rules)
    keep_to: Arm | None = None
    bell: bool = False

    @classmethod
    def of(cls, player: str, opponent: str, hand: Hand, rules: Rules, bell: bool = False) -> "Play":
        """Two agents by name. The opponent has the same hand, unless it has one of its own."""
        return cls(Player.of(player, hand), Player.of(opponent, hand), hand, rules, bell=bell)

    @property
    def is_even(self) -> bool:
        """Whether the teams are alike, so that either one's positions serve as Coral's."""
        same = self.player.name == self.opponent.name and self.hand == self.opponent.hand
        return same and self.keep_to is None

    def _seat(self, choose: Callable[[GameBatch], np.ndarray], hand: Hand) -> tuple[Agent, Hand]:
        # The sum of two uniform errors of half the size is triangular.
        slip = np.array(hand) * (0.5 if self.bell else 0.0)
        return _Thrower(choose, slip), Hand(*(np.array(hand) - slip).tolist())

    def throw(self, games: GameBatch, shots: np.ndarray) -> np.ndarray:
        """Throw the advised team's shots in place, and return them as its hand delivered them."""
        thrower, hand = self._seat(lambda _: shots, self.hand)
        return games.throw(np.arange(len(games)), choose_shots(thrower, games), hand)

    def play_out(
        self, games: GameBatch, one_end: bool, watch: Callable[[Ply], None] | None = None
    ) -> None:
        """Play games in place, to the finish of their present end or of the game."""
        ours, theirs = self.player.make(), self.opponent.make()
        if self.keep_to:
            ours = self.keep_to.limit(as_search(ours))
        coral, hand = self._seat(lambda batch: choose_shots(ours, batch), self.hand)
        mint, other = self._seat(lambda batch: choose_shots(theirs, batch), self.opponent.hand)
        play_out(games, (coral, mint), (hand, other), watch, one_end)


@dataclass(frozen=True)
class Series:
    """Games from the empty opening, Coral throwing first in the even ones, or from `start`.

    Games of one number, seed and purpose meet the same draws, whoever plays them.
    """

    play: Play
    games: int
    seed: int
    purpose: str = "real play"
    one_end: bool = False
    start: GameState | None = None
    keep_throws: bool = True


class Played(NamedTuple):
    """The n games of a series, as Coral sees them.

    Attributes:
        hammer: (n,) whether Coral had the hammer in the first end played.
        points: (n,) of that end.
        margins: (n,) the lead when play stopped.
        throws: every `THROW`, if they were kept.
    """

    hammer: np.ndarray
    points: np.ndarray
    margins: np.ndarray
    throws: np.ndarray

    @property
    def scores(self) -> np.ndarray:
        """(n,) the match score: 1, 0.5 or 0."""
        return match_score(self.margins)


def match_score(margins: np.ndarray) -> np.ndarray:
    """1 for a win, 0.5 for a draw and 0 for a loss."""
    return (np.sign(margins) + 1) / 2


def _play_some(task: tuple[Series, range]) -> Played:
    series, numbers = task[0], np.array(task[1])
    start = series.start or GameState.new(series.play.rules)
    games = GameBatch.of([start] * len(numbers), stream(series.seed, series.purpose, numbers))
    if series.start is None:
        games.records["first"] = numbers % 2
    hammer, lead, throws = games.records["first"] == 1, games.lead, [np.zeros(0, THROW)]

    def watch(ply: Ply) -> None:
        assert ply.intended is not None  # The opening is empty.
        meant, thrown = foresee(ply.before, np.stack([ply.intended, ply.delivered], axis=1)).T
        throws.append(kept := np.zeros(len(ply.rows), THROW))
        kept["game"], kept["before"] = numbers[ply.rows], ply.before.records
        kept["kind"], kept["rest"] = meant["kind"], thrown["thrown"]

    series.play.play_out(games, True, watch if series.keep_throws else None)
    points = games.lead - lead
    if not series.one_end:
        series.play.play_out(games, False, watch if series.keep_throws else None)
    return Played(hammer, points, games.lead, np.concatenate(throws))


def in_parts(count: int, size: int) -> list[range]:
    """The numbers below `count`, at most `size` at a time."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def play_series(runner: TaskRunner, label: str, several: Sequence[Series]) -> list[Played]:
    """Play each series. A longer one reuses the finished tasks of a shorter one."""
    parts = [in_parts(series.games, GAMES_A_TASK) for series in several]
    tasks = [
        (replace(series, games=0), numbers)
        for series, ranges in zip(several, parts, strict=True)
        for numbers in ranges
    ]
    results = iter(runner.map(label, _play_some, tasks))
    columns = (zip(*(next(results) for _ in ranges), strict=True) for ranges in parts)
    return [Played(*map(np.concatenate, column)) for column in columns]
