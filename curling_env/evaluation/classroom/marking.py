"""Every entry against the benchmark, with a tournament's loader, isolation and time limit."""

import contextlib
import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from curling_env.agents.base import check_rules
from curling_env.agents.names.players import Player, distinct
from curling_env.evaluation import benchmark
from curling_env.evaluation.classroom.marks import Mark, Marks
from curling_env.evaluation.match import Fixture
from curling_env.evaluation.outputs import RecordFolder
from curling_env.evaluation.tournament import entry_process
from curling_env.evaluation.tournament.entries import Entry, handed_in
from curling_env.evaluation.tournament.forfeits import games_lost, never_finished
from curling_env.evaluation.tournament.refereeing import (
    TIME_LIMIT,
    Bout,
    Played,
    check_entries,
    check_time_limit,
    play_bout,
)
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand, HandLike
from curling_env.parallel.workers import Workers, using
from curling_env.support.files import PathLike
from curling_env.support.progress import progress_bar


def _mark(entry: Entry, cells: list[Played]) -> Mark:
    whole = Played.joined(cells)
    if games_lost(whole.forfeits) == len(whole.margins):
        return Mark(entry.player, problem=never_finished(whole.forfeits))
    tallies = [cell.tally for cell in cells]
    return Mark(entry.player, tallies, whole.forfeits, spending=whole.spending[0])


def _play_all(
    entries: list[Entry],
    cells: list[Fixture],
    seconds: float,
    pool: Workers,
    folder: RecordFolder | None,
    progress: bool,
) -> list[Mark]:
    """Mark one entry after another, so that each one's process seldom restarts."""
    playing = [entry for entry in entries if not entry.problem]
    bouts = (
        Bout(replace(cell, player=entry.player), numbers, seconds, trusts_opponent=True)
        for entry in playing
        for cell in cells
        for numbers in cell.chunks()
    )
    results = pool.imap(play_bout, bouts)
    marks = []
    with progress_bar("Marking", len(playing) * len(cells) * cells[0].games, show=progress) as bar:
        for entry in entries:
            if entry.problem:
                marks.append(Mark(entry.player, problem=entry.problem))
                continue
            played = []
            for cell in cells:
                parts = []
                for part in itertools.islice(results, len(cell.chunks())):
                    parts.append(part)
                    bar(len(part.margins))
                played.append(Played.joined(parts))
                if folder:
                    names = entry.player.name, cell.opponent.name, cell.opening
                    folder.save(names, played[-1].records, played[-1].margins)
            marks.append(_mark(entry, played))
    return marks


def mark_class(
    path: PathLike,
    against: Any = benchmark.OPPONENTS,
    opening: str | Iterable[str] = benchmark.OPENINGS,
    *,
    hand: HandLike = "hard",
    games: int = benchmark.DEFAULT_GAMES,
    seed: int = 0,
    rules: Rules | Mapping[str, Any] | None = None,
    opponent_hand: HandLike = "hard",
    time_limit: float = TIME_LIMIT,
    record: PathLike | None = None,
    record_games: int = benchmark.RECORD_GAMES,
    outputs: Collection[Path] = (),
    workers: int | Workers = 1,
    ray: str | None = None,
    progress: bool = False,
) -> Marks:
    """Mark a folder of entries, or one entry. Each plays the games that `evaluate` would give it.

    Args:
        time_limit: seconds for one shot.
        outputs: the command's own files, which are no entries if they lie in the folder.
    """
    check_time_limit(time_limit)
    chosen = Rules.or_default(rules)
    bounds = Hand.parse(hand)
    folder, recorded = benchmark.recording(record, record_games)
    entries = handed_in(path, bounds, outputs)
    opponents = distinct(
        Player.of(one, opponent_hand) for one in benchmark.listed("opponent", against)
    )
    for opponent in opponents:
        check_rules(opponent.make(), chosen)
    cells = [
        Fixture(opponent, opponent, chosen, start, games, seed, recorded)
        for opponent in opponents
        for start in benchmark.listed("opening", opening)
    ]
    each = len(cells) * cells[0].games
    with using(workers, ray) as pool, contextlib.ExitStack() as stack:
        stack.callback(entry_process.stop_all)
        entries = check_entries(entries, cells[0], each, time_limit, pool, progress)
        marks = _play_all(entries, cells, time_limit, pool, folder, progress)
    return Marks(marks, cells, bounds, time_limit)
