"""A round robin, in which a fault forfeits one game and the rest goes on."""

import contextlib
import hashlib
import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from curling_env.agents.base import check_rules
from curling_env.agents.spending import Spending
from curling_env.evaluation.benchmark import RECORD_GAMES, recording
from curling_env.evaluation.match import Fixture
from curling_env.evaluation.outputs import RecordFolder
from curling_env.evaluation.tournament import entry_process
from curling_env.evaluation.tournament.entries import Entry, gather_entries
from curling_env.evaluation.tournament.forfeits import Forfeits, games_lost, never_finished
from curling_env.evaluation.tournament.refereeing import (
    TIME_LIMIT,
    Bout,
    Played,
    check_entries,
    check_time_limit,
    play_bout,
)
from curling_env.evaluation.tournament.standings import Standings, rank_entries
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand, HandLike
from curling_env.parallel.workers import Workers, using
from curling_env.support.files import PathLike
from curling_env.support.progress import progress_bar

DEFAULT_GAMES = 200

_Results = dict[tuple[str, str], Played]
"""By the names of a pair, the first one's games, without their records."""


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
    schedule: _Schedule, seconds: float, pool: Workers, folder: RecordFolder | None, progress: bool
) -> _Results:
    """Play every pair, and save its records as it ends."""
    fixtures = [schedule.fixture(*pair) for pair in schedule.pairs]
    chunks = schedule.template.chunks()
    bouts = (Bout(fixture, numbers, seconds) for fixture in fixtures for numbers in chunks)
    all_played = pool.imap(play_bout, bouts)
    results = {}
    with progress_bar("Playing", len(fixtures) * schedule.template.games, show=progress) as advance:
        for fixture in fixtures:
            parts = []
            for part in itertools.islice(all_played, len(chunks)):
                parts.append(part)
                advance(len(part.margins))
            played = Played.joined(parts)
            names = fixture.player.name, fixture.opponent.name
            results[names] = played._replace(records=[])
            if folder:
                folder.save(names, played.records, played.margins)
    return results


def _after_play(entries: list[Entry], results: _Results) -> list[Entry]:
    """The entries, with a problem for each that forfeited games and played none to its finish."""
    finished: set[str] = set()
    for names, played in results.items():
        if games_lost(played.forfeits) < played.tally.games:
            finished.update(names)
    anchor = entries[0].player.name
    judged = entries[:1]
    for entry in entries[1:]:
        if entry.problem or entry.player.name in finished:
            judged.append(entry)
        else:  # The anchor never forfeits, so all the faults of that match are the entry's.
            forfeits = results[anchor, entry.player.name].forfeits
            judged.append(replace(entry, problem=never_finished(forfeits)))
    return judged


def run_tournament(
    names: Iterable[PathLike],
    *,
    games: int = DEFAULT_GAMES,
    opening: str = "mixed",
    hand: HandLike = "hard",
    seed: int = 0,
    rules: Rules | Mapping[str, Any] | None = None,
    time_limit: float = TIME_LIMIT,
    record: PathLike | None = None,
    record_games: int = RECORD_GAMES,
    outputs: Collection[Path] = (),
    workers: int | Workers = 1,
    ray: str | None = None,
    progress: bool = False,
) -> Standings:
    """Play every pair of the named agents, the entries in any named folders, and Normal.

    An entry that cannot play is unrated, and no game of its counts for anybody.

    Args:
        games: for each pair, half from each seat.
        time_limit: seconds for one shot, for an entry that comes from a file.
        record: a folder for the records of each pair's first `record_games` games.
        outputs: the command's own files, which are no entries if they lie in a folder of them.
    """
    check_time_limit(time_limit)
    bounds = Hand.parse(hand)
    chosen = Rules.or_default(rules)
    folder, recorded = recording(record, record_games)
    entries = gather_entries(names, bounds, outputs)
    anchor = entries[0].player
    template = Fixture(anchor, anchor, chosen, opening, games, seed, recorded)
    for entry in entries:
        if not (entry.player.file or entry.problem):
            check_rules(entry.player.make(), chosen)
    each = template.games * (len(entries) - 1)
    with using(workers, ray) as pool, contextlib.ExitStack() as stack:
        stack.callback(entry_process.stop_all)
        entries = check_entries(entries, template, each, time_limit, pool, progress)
        schedule = _Schedule([entry for entry in entries if not entry.problem], template)
        results = _play_all(schedule, time_limit, pool, folder, progress)
    entries = _after_play(entries, results)
    rated = [entry.player for entry in entries if not entry.problem]
    places = {player.name: place for place, player in enumerate(rated)}
    tallies = {}
    forfeits = []
    spending = dict.fromkeys(places, Spending())
    for (one, other), played in results.items():
        if one in places and other in places:
            tallies[places[one], places[other]] = played.tally
            forfeits += played.forfeits
            for name, spent in zip((one, other), played.spending, strict=True):
                spending[name] = Spending.total([spending[name], spent])
    ranked, nu = rank_entries(rated, tallies)
    return Standings(
        [replace(line, spending=spending[line.name]) for line in ranked],
        Forfeits.merged(forfeits),
        [(entry.player, entry.problem) for entry in entries if entry.problem],
        chosen,
        template.opening,
        bounds,
        template.games,
        template.seed,
        time_limit,
        nu,
    )
