"""A review for each entry. Its every shot is still asked of its own process, against the clock."""

import contextlib
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from curling_env.agents.base import BatchAgent
from curling_env.agents.names.players import Player
from curling_env.agents.sides import Side, SideWrapper, ask_once
from curling_env.evaluation.classroom.marks import Mark, Marks
from curling_env.evaluation.match import Fixture
from curling_env.evaluation.review.api import review
from curling_env.evaluation.tournament import entry_process
from curling_env.evaluation.tournament.entry_side import EntrySide
from curling_env.evaluation.tournament.forfeits import STALLS, Forfeits, games_lost
from curling_env.game.batch import GameBatch
from curling_env.parallel.workers import Workers
from curling_env.reporting import pages
from curling_env.support.progress import progress_bar

MOST_STALLS = 3
"""A review is given up once its entry has hung or ended its process this many times."""


class _StalledError(Exception):
    """The argument is the entry's last fault, in words."""


class _StandIn(BatchAgent):
    """Plays for an entry by asking its process. Where that is at fault, the stone is wasted."""

    def __init__(self, fixture: Fixture, seconds: float) -> None:
        self._fixture = fixture
        self._seconds = seconds
        self._sides = 0
        self.faults: list[Forfeits] = []

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        return ask_once(self, games)

    def new_side(self) -> Side:
        fixture = self._fixture
        self._sides += 1
        side = EntrySide(fixture.player, fixture.rules, fixture.seed + self._sides, self._seconds)
        return _NotingFaults(side, self.faults)


class _NotingFaults(SideWrapper):
    """An entry's side, asked one position at a time so that a hang is seen at once."""

    _side: EntrySide

    def __init__(self, side: EntrySide, faults: list[Forfeits]) -> None:
        super().__init__(side)
        self._faults = faults

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        shots = []
        for k in range(len(rows)):
            shots.append(self._side.choose(rows[k : k + 1], games.take([k])))
            if new := [fault for _, fault in self._side.take_forfeits()]:
                self._faults[:] = Forfeits.merged([*self._faults, *new])
                stalls = (one for one in self._faults if one.cause in (*STALLS, entry_process.LOAD))
                if games_lost(stalls) >= MOST_STALLS:
                    raise _StalledError(new[-1].reason)
        return np.concatenate(shots)


def _review_page(task: tuple[Fixture, float, float]) -> tuple[str, str | None]:
    """The page of an entry's review, and what went wrong in it, if anything."""
    fixture, seconds, minutes = task
    entry = fixture.player
    stand_in = _StandIn(fixture, seconds)
    player = Player(entry.name, entry.hand, entry.settings, stand_in)
    try:
        found = review(
            player,
            fixture.opponent,
            fixture.opening,
            seed=fixture.seed,
            rules=fixture.rules,
            minutes=minutes,
        )
    except _StalledError as stall:
        why = f"Its review was given up after {MOST_STALLS} hangs or exits ({stall})."
        return pages.render("tables.html", title=entry.name, notes=[why], tables=[]), why
    if not stand_in.faults:
        return found.html(), None
    wasted = (
        f"It failed to choose {games_lost(stand_in.faults):,} of its review's shots, and each was "
        f"thrown away ({stand_in.faults[0].reason})."
    )
    return replace(found, method=[*found.method, wasted]).html(), wasted


def review_pages(
    marks: Marks, minutes: float, pool: Workers, progress: bool = False
) -> Iterator[tuple[Mark, str]]:
    """Yield each rated entry with its page. It is reviewed in the cell that gave its mark."""
    rated = [mark for mark in marks.entries if not mark.problem]
    fixtures = [replace(marks.cells[mark.worst_cell], player=mark.player) for mark in rated]
    tasks = [(fixture, marks.time_limit, minutes) for fixture in fixtures]
    with contextlib.ExitStack() as stack:
        stack.callback(entry_process.stop_all)
        advance = stack.enter_context(progress_bar("Reviewing", len(rated), show=progress))
        for mark, (page, trouble) in zip(rated, pool.imap(_review_page, tasks), strict=True):
            if trouble:
                warnings.warn(f"{mark.name}. {trouble}", stacklevel=2)
            advance(1)
            yield mark, page
