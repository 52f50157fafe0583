"""Playing entries from processes of their own, against the clock. A fault forfeits one game."""

import numbers
import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from curling_env.agents.base import hand_of
from curling_env.agents.driver import Ply, play_alone, play_out
from curling_env.agents.sides import Side, side_of
from curling_env.agents.spending import CountedSide, Spending
from curling_env.evaluation.match import Fixture, Scorer
from curling_env.evaluation.tournament.entries import Entry
from curling_env.evaluation.tournament.entry_process import ForfeitError, process_for
from curling_env.evaluation.tournament.entry_side import EntrySide
from curling_env.evaluation.tournament.forfeits import (
    STALLS,
    Forfeits,
    Problem,
    games_lost,
    never_finished,
)
from curling_env.game.records import GameRecord
from curling_env.game.rules import TEAMS
from curling_env.parallel.workers import Workers
from curling_env.reporting.intervals import Tally
from curling_env.support.errors import InputError, show
from curling_env.support.progress import progress_bar

TIME_LIMIT = 5.0
MAX_TIME_LIMIT = 3600.0
TRIAL_GAMES = 20
"""An entry that hangs or ends its process in all of this many games is not waited for again."""


def check_time_limit(seconds: float) -> None:
    """Refuse what cannot be the time for one shot."""
    if not (isinstance(seconds, numbers.Real) and 0 < seconds <= MAX_TIME_LIMIT):
        raise InputError(
            f"The time limit is more than 0 and at most {MAX_TIME_LIMIT:g} seconds, "
            f"not {show(seconds)}."
        )


@dataclass(frozen=True)
class Bout:
    """Some games of a fixture, in which a player from a file is an entry.

    Attributes:
        seconds: the time limit for each of an entry's shots.
        trusts_opponent: the opponent is no entry, wherever it comes from.
    """

    fixture: Fixture
    numbers: range
    seconds: float
    trusts_opponent: bool = False


class Played(NamedTuple):
    """How some games went for the fixture's first player. A forfeited game is lost.

    Attributes:
        margins: (games,) its final lead, or 1 or -1 in a game that was forfeited.
        spending: the first player's, and the second's.
    """

    margins: np.ndarray
    forfeits: list[Forfeits]
    records: list[GameRecord]
    spending: list[Spending]

    @classmethod
    def joined(cls, parts: list["Played"]) -> "Played":
        """The games of some bouts, in order."""
        return cls(
            np.concatenate([part.margins for part in parts]),
            Forfeits.merged(one for part in parts for one in part.forfeits),
            [record for part in parts for record in part.records],
            [Spending.total(part.spending[team] for part in parts) for team in (0, 1)],
        )

    @property
    def tally(self) -> Tally:
        """The wins, draws and losses."""
        return Tally.of(self.margins)


def _forfeited(record: GameRecord, team: int, forfeit: Forfeits) -> GameRecord:
    """A record without the stand-in for the throw that its loser failed to make."""
    about = {**record.about, "forfeit": TEAMS[team].value, "cause": forfeit.cause}
    return replace(record, throws=record.throws[:-1], about=about)


def play_bout(bout: Bout) -> Played:
    """Play a bout's games."""
    fixture = bout.fixture
    sides: list[Side] = []
    hands = []
    for player, trusted in ((fixture.player, False), (fixture.opponent, bout.trusts_opponent)):
        if player.file and not trusted:
            seed = fixture.seed + bout.numbers.start
            sides.append(EntrySide(player, fixture.rules, seed, bout.seconds))
            hands.append(player.hand)
        else:
            agent = player.make()
            sides.append(side_of(agent))
            hands.append(hand_of(agent, player.hand))
    games = fixture.deal(bout.numbers)
    scorer = Scorer(fixture, games, bout.numbers)
    faults: dict[int, tuple[int, Forfeits]] = {}

    def watch(ply: Ply) -> None:
        scorer.record(ply)
        for team, side in enumerate(sides):
            if isinstance(side, EntrySide):
                for row, forfeit in side.take_forfeits():
                    games.concede([row])
                    faults.setdefault(row, (team, forfeit))

    counted = [CountedSide(side) for side in sides]
    if any(side.one_game_at_a_time for side in sides):
        for row in range(len(games)):
            play_alone(games, row, counted, hands, watch)
    else:
        play_out(games, counted, hands, watch)
    margins = games.lead.copy()
    records = list(scorer.records())
    for row, (team, forfeit) in faults.items():
        margins[row] = 1 if team else -1
        if row < len(records):
            records[row] = _forfeited(records[row], team, forfeit)
    forfeits = Forfeits.merged(forfeit for _, forfeit in faults.values())
    return Played(margins, forfeits, records, [side.spending for side in counted])


def _check_entry(task: tuple[Entry, Bout]) -> Entry:
    """Load an entry, and note whatever would keep it from playing at all."""
    entry, trial = task
    if entry.problem or not entry.player.file:
        return entry
    try:
        loaded = process_for(entry.player).load(entry.player, trial.fixture.rules, 0)
    except ForfeitError as fault:
        return replace(entry, problem=Problem(*fault.args))
    if trial.numbers:
        fixture = replace(trial.fixture, player=entry.player, record=0)
        forfeits = play_bout(replace(trial, fixture=fixture)).forfeits
        stalls = [one for one in forfeits if one.cause in STALLS]
        if games_lost(stalls) == len(trial.numbers):
            problem = never_finished(stalls, f"all {len(trial.numbers)} trial games")
            return replace(entry, problem=problem)
    return Entry(replace(entry.player, settings=loaded.settings))


def check_entries(
    entries: list[Entry],
    fixture: Fixture,
    games: int,
    seconds: float,
    pool: Workers,
    progress: bool,
) -> list[Entry]:
    """The entries with their settings, or with the problem that keeps each from playing.

    Args:
        fixture: of any trial games, in which each entry takes the first player's place.
        games: how many each entry is due to play. A few are not worth a trial.
    """
    trial_games = TRIAL_GAMES if games > 2 * TRIAL_GAMES else 0
    trial = Bout(fixture, range(trial_games), seconds, trusts_opponent=True)
    checked = []
    with progress_bar("Loading entries", len(entries), show=progress) as advance:
        for entry in pool.imap(_check_entry, [(entry, trial) for entry in entries]):
            checked.append(entry)
            advance(1)
    for entry in checked:
        if entry.problem:
            warnings.warn(f"{entry.player.name} is unrated: {entry.problem.reason}", stacklevel=3)
    return checked
