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

from curling_env.agents.base import BatchAgent, check_rules
from curling_env.agents.driver import Ply, play_out
from curling_env.agents.names.players import Player
from curling_env.evaluation.match import Fixture
from curling_env.evaluation.tournament import entry_process
from curling_env.evaluation.tournament.entries import Entry, gather_entries
from curling_env.evaluation.tournament.entry_process import ForfeitError
from curling_env.evaluation.tournament.ratings import fit_nu
from curling_env.evaluation.tournament.standings import Forfeits, Standings, rank_entries
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand, HandLike
from curling_env.parallel.workers import Workers, using
from curling_env.reporting.intervals import Tally
from curling_env.support.errors import InputError, show
from curling_env.support.progress import progress_bar

GAMES = 200
TIME_LIMIT = 5.0
MAX_TIME_LIMIT = 3600.0
TRIAL_GAMES = 20
"""An entry that hangs or ends its process in all of this many games is not waited for again."""


class _IsolatedAgent(BatchAgent):
    """An entry from a file. Where it is at fault it throws a stand-in, and `faults` says why."""

    def __init__(self, player: Player, rules: Rules, seed: int, seconds: float) -> None:
        self.name, self.seconds = player.name, seconds
        self.faults: dict[int, ForfeitError] = {}
        self.process = entry_process.process_for(player)
        with contextlib.suppress(ForfeitError):  # It is tried again, and blamed, at its throw.
            self.process.load(player, rules, seed)

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        shots = np.tile([0.0, 1.0], (len(games), 1))
        for row in range(len(games)):
            try:
                shots[row] = self.process.shot(games.take([row]), self.seconds)
            except ForfeitError as fault:
                self.faults[row] = fault
        return shots


def _play_chunk(task: tuple[Fixture, range, float]) -> tuple[Tally, list[Forfeits]]:
    fixture, numbers, seconds = task
    coral, mint = fixture.player, fixture.opponent
    first, second = (
        _IsolatedAgent(player, fixture.rules, fixture.seed + numbers.start, seconds)
        if player.file
        else player.make()
        for player in (coral, mint)
    )
    games, awarded = fixture.deal(numbers), np.zeros(len(numbers))
    forfeits = []

    def note_forfeits(ply: Ply) -> None:
        for side, sign in ((first, -1), (second, 1)):
            if isinstance(side, _IsolatedAgent):
                for k, fault in side.faults.items():
                    games.concede([ply.rows[k]])
                    awarded[ply.rows[k]] = sign
                    cause, reason = fault.args
                    position = ply.before.state(k).to_dict()
                    forfeits.append(Forfeits(side.name, cause, 1, reason, position))
                side.faults.clear()

    play_out(games, (first, second), (coral.hand, mint.hand), note_forfeits)
    return Tally.of(np.where(awarded, awarded, games.lead)), Forfeits.merged(forfeits)


def _check_entry(task: tuple[Entry, Fixture, bool, float]) -> Entry:
    """Load an entry, and note whatever would keep it from playing at all."""
    entry, trial, with_trial, seconds = task
    if entry.problem or not entry.player.file:
        return entry
    try:
        settings = entry_process.process_for(entry.player).load(entry.player, trial.rules, 0)
    except ForfeitError as fault:
        return replace(entry, problem=fault.args[1])
    if with_trial:
        _, forfeits = _play_chunk(
            (replace(trial, player=entry.player), range(TRIAL_GAMES), seconds)
        )
        stalls = [one for one in forfeits if one.cause in (entry_process.TIME, entry_process.EXIT)]
        if sum(one.games for one in stalls) == TRIAL_GAMES:
            problem = f"{stalls[0].reason}, in each of {TRIAL_GAMES} trial games"
            return replace(entry, problem=problem)
    return Entry(replace(entry.player, settings=settings))


@dataclass(frozen=True)
class _Schedule:
    entries: list[Entry]
    template: Fixture

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """A few entries at a time meet all the others, so that processes seldom restart."""
        block = entry_process.KEPT_RUNNING - 1
        pairs = itertools.combinations(range(len(self.entries)), 2)
        return sorted(pairs, key=lambda pair: (pair[0] // block, pair[1]))

    def fixture(self, i: int, j: int) -> Fixture:
        """Its seed comes from the two names, so that a late entry changes nobody else's games."""
        player, opponent = self.entries[i].player, self.entries[j].player
        digest = hashlib.sha256(ascii((self.template.seed, player.name, opponent.name)).encode())
        seed = int.from_bytes(digest.digest()[:8])
        return replace(self.template, player=player, opponent=opponent, seed=seed)


def _play_all(
    schedule: _Schedule, seconds: float, pool: Workers, progress: bool
) -> tuple[dict[tuple[int, int], Tally], list[Forfeits]]:
    entries, games = schedule.entries, schedule.template.games
    tallies, forfeits, chunks = {}, [], []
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
    games: int = GAMES,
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
    bounds, chosen = Hand.parse(hand), Rules.or_default(rules)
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
