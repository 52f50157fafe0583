"""Matches between two players, and what curlers measure in them."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from curling_env.agents.base import check_rules, hand_of
from curling_env.agents.computer import expect_game
from curling_env.agents.driver import Ply, play_out, rehearse
from curling_env.agents.names.players import Player
from curling_env.agents.sides import UnawareSide, side_of
from curling_env.agents.spending import CountedSide, Spending
from curling_env.game.batch import GameBatch
from curling_env.game.randomize import Randomization
from curling_env.game.records import GameRecord, RecordedThrow
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand, HandLike, check_opening, shot_from
from curling_env.game.state import GameState
from curling_env.parallel.workers import Workers, using
from curling_env.reporting.intervals import Estimate, Tally, score_interval
from curling_env.support.counts import check_count
from curling_env.support.draws import check_seed
from curling_env.support.errors import InputError

CHUNK_GAMES = 200
"""Games that are played as one batch. It is fixed, as a network's last bits vary with the batch."""
MAX_GAMES = 10_000_000

END = np.dtype([("game", "i4"), ("end", "i1"), ("hammer", "?"), ("points", "i1")])


def in_parts(count: int, size: int) -> list[range]:
    """The numbers below `count`, at most `size` at a time."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def match_score(margins: np.ndarray) -> np.ndarray:
    """1 for a win, 0.5 for a draw and 0 for a loss."""
    return (np.sign(margins) + 1) / 2


@dataclass(frozen=True)
class Fixture:
    """A match to be played. `player` is Coral, and throws first in the even-numbered games.

    Attributes:
        record: how many of the first games to keep records of.
        describe: turns each ply into an array of records, which the match keeps as `throws`. Their
            field `game` is filled in with the game's number.
        randomize: what is drawn for each game. A drawn hand is the player's.
        hidden: the player is not shown what was drawn.
        positions: the games go on from these in turn, if there are any.
    """

    player: Player
    opponent: Player
    rules: Rules
    opening: str
    games: int
    seed: int
    record: int = 0
    describe: Callable[[Ply], np.ndarray] | None = None
    randomize: Randomization = field(default=Randomization(), kw_only=True)
    hidden: bool = field(default=False, kw_only=True)
    positions: tuple[GameState, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "opening", check_opening(self.opening, self.rules))
        object.__setattr__(self, "games", check_count("The number of games", self.games, MAX_GAMES))
        object.__setattr__(self, "seed", check_seed(self.seed))
        if self.hidden and not self.randomize:
            raise InputError("hidden hides what randomize draws, so give randomize as well.")

    def check_players(self) -> None:
        """Let each player refuse, or warn about, rules that it was not made for."""
        for player in (self.player, self.opponent):
            check_rules(player.make(), self.rules)
        self.randomize.extremes(self.rules)
        if self.randomize.hands and getattr(self.player.make(), "own_hand", None) is not None:
            raise InputError(f"{self.player.name} keeps its own hand, so randomize cannot draw it.")

    @property
    def hand_name(self) -> str:
        """The player's hand, as results name it."""
        return "drawn" if self.randomize.hands else str(self.player.hand)

    def chunks(self) -> list[range]:
        """The game numbers of each batch."""
        return in_parts(self.games, CHUNK_GAMES)

    def deal(self, numbers: range) -> GameBatch:
        """Some of the games, before their first throws."""
        indices = np.array(numbers)
        games = GameBatch.new(self.rules, self.seed, indices, indices % 2, self.opening)
        if self.positions:
            starts = [self.positions[number % len(self.positions)] for number in numbers]
            random_opening = games.random_opening
            games = GameBatch.of(starts, games.keys)
            games.records["random_opening"] = random_opening
        if not self.randomize:
            return games
        return replace(games, drawn=self.randomize.draw(self.rules, self.player.hand, games.keys))

    def drawn_hands(self, games: GameBatch) -> np.ndarray | None:
        """(k, 2) the bounds of the player's hand in some dealt games, if it is drawn."""
        return None if games.drawn is None else self.randomize.values(games.drawn).get("hand")

    def play(self, games: GameBatch, watch: Callable[[Ply], None]) -> Spending:
        """Play dealt games in place, and return what the player spent.

        They are played one after another if either side wants that.
        """
        coral = self.player.make()
        mint = self.opponent.make()
        counted = CountedSide(side_of(coral))
        sides = [counted, side_of(mint)]
        if self.hidden:
            sides[0] = UnawareSide(sides[0])
        hands = hand_of(coral, self.player.hand), hand_of(mint, self.opponent.hand)
        coral_hands = self.drawn_hands(games)
        expect_game(self.rules, coral, mint)
        if any(side.one_game_at_a_time for side in sides):
            sides = [rehearse(games, sides, hands, coral_hands)] * 2
        play_out(games, sides, hands, watch, coral_hands=coral_hands)
        return counted.spending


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
        throws: what the fixture's `describe` made of each throw, if it has one.
        spending: the throws that it simulated, and its CPU time.
    """

    margins: np.ndarray
    ends: np.ndarray
    throws: np.ndarray
    records: tuple[GameRecord, ...] = ()
    spending: Spending = field(default_factory=Spending)

    @classmethod
    def joined(cls, parts: Sequence["Match"]) -> "Match":
        """A match from its batches, in order."""
        return cls(
            np.concatenate([part.margins for part in parts]),
            np.concatenate([part.ends for part in parts]),
            np.concatenate([part.throws for part in parts]),
            tuple(record for part in parts for record in part.records),
            Spending.total(part.spending for part in parts),
        )

    @property
    def tally(self) -> Tally:
        """The player's wins, draws and losses."""
        return Tally.of(self.margins)

    @property
    def score(self) -> Estimate:
        """The match score and its 95% interval."""
        return score_interval(self.tally)

    @property
    def scores(self) -> np.ndarray:
        """(games,) 1 for a win, 0.5 for a draw and 0 for a loss."""
        return match_score(self.margins)

    @property
    def first_ends(self) -> np.ndarray:
        """(games,) the `END` that was played first in each game."""
        return self.ends[np.unique(self.ends["game"], return_index=True)[1]]

    @property
    def measures(self) -> Measures:
        """Points an end, steals and blanks."""
        points = self.ends["points"]
        with_hammer = points[self.ends["hammer"]]
        without_hammer = points[~self.ends["hammer"]]
        return Measures(
            points_with_hammer=_mean(with_hammer),
            points_without_hammer=_mean(without_hammer),
            steals=_mean(without_hammer > 0),
            steals_against=_mean(with_hammer < 0),
            blanks=_mean(points == 0),
        )


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if values.size else None


class Scorer:
    """Watches a batch, and notes each end's result and the throws that are to be kept."""

    def __init__(self, fixture: Fixture, games: GameBatch, numbers: range) -> None:
        self.fixture, self.games, self.numbers = fixture, games, numbers
        self.starts = [games.state(row) for row, n in enumerate(numbers) if n < fixture.record]
        self.recorded: list[list[RecordedThrow]] = [[] for _ in self.starts]
        self.ends: list[np.ndarray] = []
        self.throws: list[np.ndarray] = []

    def __call__(self, ply: Ply) -> None:
        """Note a ply."""
        before = ply.before
        numbers = ply.rows + self.numbers.start
        done = self.games.end[ply.rows] != before.end
        if done.any():
            ends = np.empty(done.sum(), END)
            ends["game"] = numbers[done]
            ends["end"] = before.end[done]
            ends["hammer"] = before.first[done] == 1
            ends["points"] = (self.games.lead[ply.rows] - before.lead)[done]
            self.ends.append(ends)
        if self.fixture.describe:
            throws = self.fixture.describe(ply)
            throws["game"] = numbers
            self.throws.append(throws)
        self.record(ply)

    def record(self, ply: Ply) -> None:
        """Note only what the games' records need of a ply."""
        for k in np.flatnonzero(ply.rows < len(self.starts)):
            intended = None if ply.intended is None else shot_from(ply.intended[k])
            throw = RecordedThrow(shot_from(ply.delivered[k]), intended, opening=intended is None)
            self.recorded[ply.rows[k]].append(throw)

    def _record(self, row: int) -> GameRecord:
        fixture = self.fixture
        coral, mint = fixture.player, fixture.opponent
        if (hands := fixture.drawn_hands(self.games)) is not None:
            coral = replace(coral, hand=Hand(*hands[row].tolist()))
        about = {
            "seed": fixture.seed,
            "opening": fixture.opening,
            "game": self.numbers[row],
            "coral": coral.to_dict(),
            "mint": mint.to_dict(),
        }
        if fixture.hidden:
            about["hidden"] = True
        return GameRecord(self.starts[row], tuple(self.recorded[row]), coral.name, mint.name, about)

    def records(self) -> tuple[GameRecord, ...]:
        """The games that are to be kept."""
        return tuple(self._record(row) for row in range(len(self.starts)))

    def match(self) -> Match:
        """All that was noted of the finished games."""
        records = self.records()
        ends = np.concatenate(self.ends)
        throws = np.concatenate(self.throws or [np.empty(0)])
        return Match(self.games.lead, ends[ends["game"].argsort(kind="stable")], throws, records)


@contextlib.contextmanager
def naming_faults(player: Player, *opponents: Player) -> Iterator[None]:
    """Say whose fault an error in play is, and at which line if it came from an agent's file."""
    try:
        yield
    except (Exception, SystemExit) as error:
        for side in (player, *opponents):
            if line := side.line_of(error):
                raised = f"{type(error).__name__}: {error}"
                raise InputError(f"{side.name} failed at line {line} ({raised}).") from error
        if isinstance(error, InputError):
            others = ", ".join(opponent.name for opponent in opponents[:5]) or "itself"
            raise InputError(f"{player.name} against {others}: {error}") from error
        raise


def play_chunk(task: tuple[Fixture, range]) -> Match:
    """Play some of a fixture's games, by their numbers, as one batch."""
    fixture, numbers = task
    games = fixture.deal(numbers)
    scorer = Scorer(fixture, games, numbers)
    with naming_faults(fixture.player, fixture.opponent):
        spending = fixture.play(games, scorer)
    return replace(scorer.match(), spending=spending)


def play_fixtures(
    fixtures: Sequence[Fixture],
    workers: int | Workers = 1,
    advance: Callable[[int], None] | None = None,
) -> Iterator[Match]:
    """Yield each fixture's match, sharing the workers. `advance` is told of finished games."""
    for fixture in fixtures:
        fixture.check_players()
    tasks = ((fixture, numbers) for fixture in fixtures for numbers in fixture.chunks())
    with using(workers) as pool:
        played = pool.imap(play_chunk, tasks)
        for fixture in fixtures:
            parts = []
            for part in itertools.islice(played, len(fixture.chunks())):
                parts.append(part)
                if advance:
                    advance(len(part.margins))
            yield Match.joined(parts)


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
    players = Player.of(agent, hands[0]), Player.of(opponent, hands[1])
    fixture = Fixture(*players, Rules.or_default(rules), opening, games, seed, record)
    (match,) = play_fixtures([fixture], workers, advance)
    return match
