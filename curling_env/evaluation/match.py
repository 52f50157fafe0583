"""Matches between two players, and what curlers measure in them."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from curling_env.agents.base import check_rules
from curling_env.agents.driver import Ply, play_out
from curling_env.agents.loading.players import Player
from curling_env.game.batch import GameBatch
from curling_env.game.records import GameRecord, RecordedThrow
from curling_env.game.rules import Rules
from curling_env.game.shots import HandLike, Shot, check_opening
from curling_env.parallel.workers import Workers, using
from curling_env.reporting.intervals import Estimate, Tally, score_interval
from curling_env.support.draws import check_seed
from curling_env.support.errors import InputError, show

CHUNK_GAMES = 200
"""Games that are played as one batch. It is fixed, as a network's last bits vary with the batch."""
MAX_GAMES = 10_000_000

END = np.dtype([("game", "i4"), ("end", "i1"), ("hammer", "?"), ("points", "i1")])


def check_games(games: object) -> int:
    """Return a number of games as an int, or refuse it."""
    if isinstance(games, bool) or not isinstance(games, int | np.integer):
        raise InputError(f"The number of games must be a whole number, not {show(games)}.")
    if not 1 <= games <= MAX_GAMES:
        raise InputError(f"The number of games is from 1 to {MAX_GAMES:,}, not {show(games)}.")
    return int(games)


@dataclass(frozen=True)
class Fixture:
    """A match to be played. `player` is Coral, and throws first in the even-numbered games.

    Attributes:
        record: how many of the first games to keep records of.
    """

    player: Player
    opponent: Player
    rules: Rules
    opening: str
    games: int
    seed: int
    record: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "opening", check_opening(self.opening, self.rules))
        object.__setattr__(self, "games", check_games(self.games))
        object.__setattr__(self, "seed", check_seed(self.seed))

    def chunks(self) -> list[range]:
        """The game numbers of each batch."""
        numbers = range(self.games)
        return [numbers[start : start + CHUNK_GAMES] for start in numbers[::CHUNK_GAMES]]

    def deal(self, numbers: range) -> GameBatch:
        """Some of the games, before their first throws."""
        indices = np.array(numbers)
        return GameBatch.new(self.rules, self.seed, indices, indices % 2, self.opening)


class Measures(NamedTuple):
    """One side's ends. Each is None if there was no end of its kind.

    Attributes:
        points_with_hammer, points_without_hammer: its points less the opponent's, an end.
        steals: the share of ends without the hammer in which it scored.
        steals_against: the share of ends with the hammer in which the opponent scored.
        blanks: the share of all ends in which nobody scored.
    """

    points_with_hammer: float | None
    points_without_hammer: float | None
    steals: float | None
    steals_against: float | None
    blanks: float | None


@dataclass(frozen=True, eq=False)
class Match:
    """The games of a fixture, as its first player sees them.

    Attributes:
        margins: (games,) its final score less the opponent's.
        ends: one `END` for each end, in order: the game's number, the end's (from 1), whether it
            had the hammer, and its points less the opponent's.
    """

    margins: np.ndarray
    ends: np.ndarray
    records: tuple[GameRecord, ...] = ()

    @property
    def tally(self) -> Tally:
        """Wins, draws and losses."""
        return Tally.of(self.margins)

    @property
    def score(self) -> Estimate:
        """The match score and its 95% interval."""
        return score_interval(self.tally)

    @property
    def scores(self) -> np.ndarray:
        """(games,) 1, 0.5 or 0."""
        return (np.sign(self.margins) + 1) / 2

    @property
    def measures(self) -> Measures:
        """Points an end, steals and blanks."""
        points, hammer = self.ends["points"], self.ends["hammer"]
        own, other = points[hammer], points[~hammer]
        parts = (own, other, other > 0, own < 0, points == 0)
        return Measures(*(float(part.mean()) if part.size else None for part in parts))


class _Scorer:
    """Watches a batch, and notes each end's result and the recorded games' throws."""

    def __init__(self, games: GameBatch, numbers: range, record: int) -> None:
        self.games, self.numbers = games, numbers
        self.starts = [games.state(row) for row, number in enumerate(numbers) if number < record]
        self.throws: list[list[RecordedThrow]] = [[] for _ in self.starts]
        self.ends: list[np.ndarray] = []

    def __call__(self, turn: Ply) -> None:
        before = turn.before.records
        done = self.games.records["end"][turn.rows] != before["end"]
        if done.any():
            rows = turn.rows[done]
            ends = np.empty(len(rows), END)
            ends["game"], ends["end"] = rows + self.numbers.start, before["end"][done]
            ends["hammer"] = before["first"][done] == 1
            ends["points"] = self.games.lead[rows] - turn.before.lead[done]
            self.ends.append(ends)
        for k in np.flatnonzero(turn.rows < len(self.starts)):
            intended = None if turn.intended is None else Shot(*turn.intended[k])
            throw = RecordedThrow(Shot(*turn.delivered[k]), intended, opening=intended is None)
            self.throws[turn.rows[k]].append(throw)

    def match(self, fixture: Fixture) -> Match:
        coral, mint = fixture.player, fixture.opponent
        about = {"seed": fixture.seed, "opening": fixture.opening}
        sides = {"coral": coral.to_dict(), "mint": mint.to_dict()}
        records = tuple(
            GameRecord(start, tuple(throws), coral.name, mint.name, {**about, "game": n, **sides})
            for n, start, throws in zip(self.numbers, self.starts, self.throws, strict=False)
        )
        ends = np.concatenate(self.ends)
        return Match(self.games.lead, ends[np.argsort(ends["game"], kind="stable")], records)


def _play_chunk(task: tuple[Fixture, range]) -> Match:
    fixture, numbers = task
    coral, mint = fixture.player, fixture.opponent
    agents, games = (coral.make(), mint.make()), fixture.deal(numbers)
    scorer = _Scorer(games, numbers, fixture.record)
    try:
        play_out(games, agents, (coral.hand, mint.hand), scorer)
    except (Exception, SystemExit) as error:
        for player in (coral, mint):
            if line := player.line_of(error):
                raised = f"{type(error).__name__}: {error}"
                raise InputError(f"{player.name} failed at line {line} ({raised}).") from error
        if isinstance(error, InputError):
            raise InputError(f"{coral.name} against {mint.name}: {error}") from error
        raise
    return scorer.match(fixture)


def play_fixtures(
    fixtures: Sequence[Fixture],
    workers: int | Workers = 1,
    advance: Callable[[int], None] | None = None,
) -> Iterator[Match]:
    """Yield each fixture's match, sharing the workers. `advance` is told of finished games."""
    for player, rules in dict.fromkeys(
        (side, fixture.rules) for fixture in fixtures for side in (fixture.player, fixture.opponent)
    ):
        check_rules(player.make(), rules)
    tasks = ((fixture, numbers) for fixture in fixtures for numbers in fixture.chunks())
    with using(workers) as pool:
        chunks = pool.imap(_play_chunk, tasks)
        for fixture in fixtures:
            parts = []
            for part in itertools.islice(chunks, len(fixture.chunks())):
                parts.append(part)
                if advance:
                    advance(len(part.margins))
            yield Match(
                np.concatenate([part.margins for part in parts]),
                np.concatenate([part.ends for part in parts]),
                tuple(record for part in parts for record in part.records),
            )


def play_match(
    agent: Any,
    opponent: Any,
    *,
    games: int = 2000,
    seed: int = 0,
    opening: str = "empty",
    rules: Rules | Mapping[str, Any] | None = None,
    hands: tuple[HandLike, HandLike] = ("hard", "hard"),
    record: int = 0,
    workers: int | Workers = 1,
    advance: Callable[[int], None] | None = None,
) -> Match:
    """Play two agents, names or `Player`s, with each throwing first in half of the games."""
    sides = Player.of(agent, hands[0]), Player.of(opponent, hands[1])
    fixture = Fixture(*sides, Rules.parse(rules or {}), opening, games, seed, record)
    (match,) = play_fixtures([fixture], workers, advance)
    return match
