"""A class's marks, as text, JSON, CSV and a page."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from curling_env.agents.names.players import Player
from curling_env.agents.spending import Spending, times_of
from curling_env.evaluation.match import Fixture
from curling_env.evaluation.results import settings_phrases
from curling_env.evaluation.tournament.forfeits import (
    COUNT_COLUMNS,
    UNRATED,
    Forfeits,
    Problem,
    games_by_cause,
    games_lost,
)
from curling_env.game.shots import Hand
from curling_env.reporting import pages
from curling_env.reporting.intervals import Estimate, Tally, score_interval, worst_interval
from curling_env.reporting.tables import Table
from curling_env.support.errors import printable
from curling_env.support.version import __version__

MARKS_FORMAT = 1
SHEET_HEADINGS = ("entry", "mark", "mark_low", "mark_high")
"""How the CSV's columns begin. The last is always `note`."""

_MEANING = "A mark is the entry's lowest match score in any cell. A forfeited game is lost."


@dataclass(frozen=True)
class Mark:
    """One entry's games in each cell, or the problem that leaves it unrated."""

    player: Player
    tallies: list[Tally] = field(default_factory=list)
    forfeits: list[Forfeits] = field(default_factory=list)
    problem: Problem | None = None
    spending: Spending = field(default_factory=Spending, compare=False)

    @property
    def name(self) -> str:
        """The entry's name."""
        return self.player.name

    @property
    def worst(self) -> Estimate:
        """The mark of a rated entry: its least match score, with a 95% interval."""
        return worst_interval(self.tallies)

    @property
    def worst_cell(self) -> int:
        """The index of the cell that gave the mark."""
        scores = [tally.score for tally in self.tallies]
        return scores.index(min(scores))

    @property
    def note(self) -> str:
        """Why it is unrated, or what it forfeited, or nothing."""
        if self.problem:
            return f"Unrated: {self.problem.reason}"
        return f"Forfeits: {'; '.join(map(str, self.forfeits))}" if self.forfeits else ""


@dataclass(frozen=True)
class Marks:
    """A marked class, in the order of the names. Each entry took the first place in `cells`."""

    entries: list[Mark]
    cells: list[Fixture]
    hand: Hand
    time_limit: float

    @property
    def conditions(self) -> str:
        """The games, the hand, the time limit, the seed, and whatever is not the default."""
        cell = self.cells[0]
        parts = [
            "1 game a cell" if cell.games == 1 else f"{cell.games:,} games a cell",
            f"{self.hand} hand",
            f"{self.time_limit:g} s a shot",
            f"seed {cell.seed}",
            *settings_phrases(cell.rules.changed()),
        ]
        for name, hand in {one.opponent.name: str(one.opponent.hand) for one in self.cells}.items():
            if hand not in ("hard", name.partition("@")[0]):
                parts.append(f"{name} with the {hand} hand")
        return ", ".join(parts)

    def _cell_names(self) -> list[str]:
        return [f"{cell.opponent.name} {cell.opening}" for cell in self.cells]

    def table(self) -> Table:
        """A row for each entry, without its note."""
        columns = "Entry", "Mark", "95% interval", "Forfeits", *self._cell_names()
        rows: list[tuple[Any, ...]] = []
        for mark in self.entries:
            if mark.problem:
                rows.append((mark.name, UNRATED, *[None] * (len(columns) - 2)))
                continue
            value, low, high = mark.worst
            interval = f"{low:.3f} to {high:.3f}"
            scores = [tally.score for tally in mark.tallies]
            rows.append((mark.name, value, interval, games_lost(mark.forfeits), *scores))
        return Table(columns, rows)

    def text(self) -> str:
        """The conditions, the table and the notes, for a terminal."""
        notes = [printable(f"{mark.name}. {mark.note}") for mark in self.entries if mark.note]
        heading = f"Marks: {printable(self.conditions)}\n{_MEANING}"
        return "\n\n".join(filter(None, [heading, self.table().text(), "\n".join(notes)]))

    def html(self, links: Mapping[str, str]) -> str:
        """A page that needs no other file. `links` has the address of each review, by name."""
        headings, *rows = self.table().cells()
        return pages.render(
            "marks.html",
            title="Marks",
            notes=(f"{self.conditions}.", _MEANING),
            headings=headings,
            lines=zip(self.entries, rows, strict=True),
            links=links,
        )

    def sheet(self) -> Table:
        """For CSV: a row for each entry."""
        results = [*self._cell_names(), "forfeits", *COUNT_COLUMNS, "throws_mean", "throws_max"]
        columns = [*SHEET_HEADINGS, *results, "games", "hand", "seed", "sha256", "note"]
        cell = self.cells[0]
        rows = []
        for mark in self.entries:
            numbers: list[Any] = [UNRATED, None, None, *[None] * len(results)]
            if not mark.problem:
                scores = *mark.worst, *(tally.score for tally in mark.tallies)
                lost = games_lost(mark.forfeits), *games_by_cause(mark.forfeits)
                numbers = [*(round(score, 4) for score in scores), *lost]
                numbers += map(round, mark.spending.throws)
            conditions = cell.games, str(self.hand), cell.seed, mark.player.sha256
            rows.append((mark.name, *numbers, *conditions, mark.note))
        return Table(columns, rows)

    def to_dict(self, times: bool = False) -> dict[str, Any]:
        """The whole result, ready for JSON. `times` adds each rated entry's CPU time a decision."""
        cell = self.cells[0]
        opponents = {one.opponent.name: one.opponent.to_dict() for one in self.cells}
        stored = {
            "format": MARKS_FORMAT,
            "version": __version__,
            "game_version": cell.rules.version,
            "rules": cell.rules.to_dict(),
            "games": cell.games,
            "seed": cell.seed,
            "time_limit": self.time_limit,
            "opponents": list(opponents.values()),
            "entries": [self._entry_to_dict(mark) for mark in self.entries],
        }
        if times:
            rated = {mark.name: mark.spending for mark in self.entries if not mark.problem}
            stored["times"] = times_of(rated)
        return stored

    def _entry_to_dict(self, mark: Mark) -> dict[str, Any]:
        entry = mark.player.to_dict()
        if mark.problem:
            return {**entry, "mark": None, UNRATED: mark.problem._asdict()}
        results = []
        for cell, tally in zip(self.cells, mark.tallies, strict=True):
            score, low, high = score_interval(tally)
            played = {"opponent": cell.opponent.name, "opening": cell.opening, **tally._asdict()}
            results.append({**played, "score": score, "interval": [low, high]})
        value, low, high = mark.worst
        forfeits = [asdict(one) for one in mark.forfeits]
        return {
            **entry,
            "mark": value,
            "interval": [low, high],
            "results": results,
            "forfeits": forfeits,
            **mark.spending.throws.to_dict("throws"),
        }
