"""A round robin, in which a fault forfeits one game and the rest goes on."""

import contextlib
import hashlib
import itertools
import numbers
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from curling_env.agents.base import check_rules, hand_of
from curling_env.agents.driver import Ply, play_alone, play_out
from curling_env.agents.sides import Side, side_of
from curling_env.evaluation.match import Fixture
from curling_env.evaluation.tournament import entry_process
from curling_env.evaluation.tournament.entries import Entry, gather_entries
from curling_env.evaluation.tournament.entry_process import ForfeitError
from curling_env.evaluation.tournament.entry_side import EntrySide
from curling_env.evaluation.tournament.ratings import fit_nu
from curling_env.evaluation.tournament.standings import Forfeits, Standings, rank_entries
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand, HandLike
from curling_env.parallel.workers import Workers, using
from curling_env.reporting.intervals import Tally
from curling_env.support.errors import InputError, show
from curling_env.support.progress import progress_bar

DEFAULT_GAMES = 200
TIME_LIMIT = 5.0
MAX_TIME_LIMIT = 3600.0
TRIAL_GAMES = 20
"""An entry that hangs or ends its process in all of this many games is not waited for again."""


def _play_chunk(task: tuple[Fixture, range, float]) -> tuple[Tally, list[Forfeits]]:
    """Play some games of a pair, with a time limit for each shot. A forfeited game is lost."""
    fixture, numbers, seconds = task
    sides: list[Side] = []
    hands = []
    for player in (fixture.player, fixture.opponent):
        if player.file:
            sides.append(EntrySide(player, fixture.rules, fixture.seed + numbers.start, seconds))
            hands.append(player.hand)
        else:
            agent = player.make()
            sides.append(side_of(agent))
            hands.append(hand_of(agent, player.hand))
    games = fixture.deal(numbers)
    awarded = np.zeros(len(numbers))
    forfeits = []

    def note_forfeits(ply: Ply) -> None:
        for side, sign in zip(sides, (-1, 1), strict=True):
            if not isinstance(side, EntrySide):
                continue
            for row, forfeit in side.take_forfeits():
                if not awarded[row]:
                    games.concede([row])
                    awarded[row] = sign
                    forfeits.append(forfeit)

    if any(side.one_game_at_a_time for side in sides):
        for row in range(len(games)):
            play_alone(games, row, sides, hands, note_forfeits)
    else:
        play_out(games, sides, hands, note_forfeits)
    return Tally.of(np.where(awarded, awarded, games.lead)), Forfeits.merged(forfeits)


def _check_entry(task: tuple[Entry, Fixture, bool, float]) -> Entry:
    """Load an entry, and note whatever would keep it from playing at all."""
    entry, trial, with_trial, seconds = task
    if entry.problem or not entry.player.file:
        return entry
    try:
        loaded = entry_process.process_for(entry.player).load(entry.player, trial.rules, 0)
    except ForfeitError as fault:
        return replace(entry, problem=fault.args[1])
    if with_trial:
        fixture = replace(trial, player=entry.player)
        _, forfeits = _play_chunk((fixture, range(TRIAL_GAMES), seconds))
        stalls = [one for one in forfeits if one.cause in (entry_process.TIME, entry_process.EXIT)]
        if sum(one.games for one in stalls) == TRIAL_GAMES:
            problem = f"{stalls[0].reason}, in each of {TRIAL_GAMES} trial games"
            return replace(entry, problem=problem)
    return Entry(replace(entry.player, settings=loaded.settings))


@dataclass(frozen=True)
class _Schedule:
    """Who meets whom, and in what order. Each match is `template` with other players."""

    entries: list[Entry]
    template: Fixture

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """A few entries at a time meet all the others, so that processes seldom restart."""
        block = entry_process.KEPT_RUNNING - 1
        pairs = itertools.combinations(range(len(self.entries)), 2)
        return sorted(pairs, key=lambda pair: (pair[0] // block, pair[1]))

    def fixture(self, i: int, j: int) -> Fixture:
        """The match of two entries. Their names seed it, so a late entry changes no other match."""
        player, opponent = self.entries[i].player, self.entries[j].player
        digest = hashlib.sha256(ascii((self.template.seed, player.name, opponent.name)).encode())
        seed = int.from_bytes(digest.digest()[:8])
        return replace(self.template, player=player, opponent=opponent, seed=seed)


def _play_all(
    schedule: _Schedule, seconds: float, pool: Workers, progress: bool
) -> tuple[dict[tuple[int, int], Tally], list[Forfeits]]:
    """Each pair's tally, and all forfeits. Two entries that both cannot play do not meet."""
    entries = schedule.entries
    games = schedule.template.games
    tallies = {}
    forfeits = []
    chunks = []
    for i, j in schedule.pairs:
        match [entry for entry in (entries[i], entries[j]) if entry.problem]:
            case []:
                chunks += [((i, j), numbers) for numbers in schedule.template.chunks()]
            case [absent]:
                tallies[i, j] = Tally(0, 0, games) if absent is entries[i] else Tally(games, 0, 0)
                reason = str(absent.problem)
                forfeits.append(Forfeits(absent.player.name, entry_process.LOAD, games, reason))
    tasks = ((schedule.fixture(*pair), numbers, seconds) for pair, numbers in chunks)
    total = sum(len(numbers) for _, numbers in chunks)
    with progress_bar("Playing", total, show=progress) as advance:
        for (pair, _), (tally, faults) in zip(chunks, pool.imap(_play_chunk, tasks), strict=True):
            tallies[pair] = Tally.total([tallies.get(pair, Tally(0, 0, 0)), tally])
            forfeits += faults
            advance(tally.games)
    return tallies, Forfeits.merged(forfeits)


def run_tournament(
    names: Iterable[str | os.PathLike[str]],
    *,
    games: int = DEFAULT_GAMES,
    opening: str = "mixed",
    hand: HandLike = "hard",
    seed: int = 0,
    rules: Rules | Mapping[str, Any] | None = None,
    time_limit: float = TIME_LIMIT,
    workers: int | Workers = 1,
    ray: str | None = None,
    progress: bool = False,
) -> Standings:
    """Play every pair of the named agents, the entries in any named folders, and Normal.

    Args:
        games: for each pair, half from each seat.
        time_limit: seconds for one shot, for an entry that comes from a file.
    """
    if not (isinstance(time_limit, numbers.Real) and 0 < time_limit <= MAX_TIME_LIMIT):
        raise InputError(
            f"The time limit is more than 0 and at most {MAX_TIME_LIMIT:g} seconds, "
            f"not {show(time_limit)}."
        )
    bounds = Hand.parse(hand)
    chosen = Rules.or_default(rules)
    entries = gather_entries(names, bounds)
    anchor = entries[0].player
    template = Fixture(anchor, anchor, chosen, opening, games, seed)
    for entry in entries:
        if not (entry.player.file or entry.problem):
            check_rules(entry.player.make(), chosen)
    with_trial = games * (len(entries) - 1) > 2 * TRIAL_GAMES
    with using(workers, ray) as pool, contextlib.ExitStack() as stack:
        stack.callback(entry_process.stop_all)
        tasks = [(entry, template, with_trial, time_limit) for entry in entries]
        with progress_bar("Loading entries", len(entries), show=progress) as advance:
            for index, entry in enumerate(pool.imap(_check_entry, tasks)):
                entries[index] = entry
                advance(1)
        for entry in entries:
            if entry.problem:
                message = f"{entry.player.name} forfeits every game: {entry.problem}"
                warnings.warn(message, stacklevel=2)
        tallies, forfeits = _play_all(_Schedule(entries, template), time_limit, pool, progress)
    ranked = rank_entries([entry.player for entry in entries], tallies, anchor=0)
    return Standings(
        ranked,
        forfeits,
        chosen,
        template.opening,
        bounds,
        template.games,
        template.seed,
        time_limit,
        fit_nu(len(entries), tallies),
    )
