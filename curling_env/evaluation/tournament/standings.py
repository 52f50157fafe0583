"""The result of a tournament, as tables, JSON, CSV and a page."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from curling_env.agents.names.players import Player
from curling_env.agents.spending import Spending, times_of
from curling_env.evaluation.results import settings_phrases
from curling_env.evaluation.tournament.forfeits import (
    COUNT_COLUMNS,
    UNRATED,
    Forfeits,
    Problem,
    games_by_cause,
    games_lost,
)
from curling_env.evaluation.tournament.ratings import ANCHOR_RATING, fit_nu, fit_ratings
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.reporting import pages
from curling_env.reporting.intervals import Estimate, Tally, score_interval
from curling_env.reporting.tables import Table
from curling_env.support.errors import printable
from curling_env.support.version import __version__

STANDINGS_FORMAT = 1

_SCALE = (
    f"Ratings count draws. Normal is fixed at {ANCHOR_RATING:.0f}, and 400 points are ten wins for "
    "each loss."
)


@dataclass(frozen=True)
class Standing:
    """One entry's line. `against` has its games with each opponent that it met, by name."""

    player: Player
    rating: Estimate
    against: dict[str, Tally]
    spending: Spending = field(default_factory=Spending, compare=False)

    @property
    def name(self) -> str:
        """The entry's name."""
        return self.player.name

    @property
    def tally(self) -> Tally:
        """The wins, draws and losses of all the entry's games."""
        return Tally.total([Tally(0, 0, 0), *self.against.values()])

    @property
    def score(self) -> float | None:
        """The match score, or None if no other entry could play."""
        return self.tally.score if self.against else None


def rank_entries(
    players: Sequence[Player], tallies: Mapping[tuple[int, int], Tally]
) -> tuple[list[Standing], float]:
    """The players' lines from the best down, and the model's nu. The first player is the anchor."""
    if len(players) == 1:
        return [Standing(players[0], Estimate.exact(ANCHOR_RATING), {})], 0.0
    ratings = fit_ratings(len(players), tallies, anchor=0)
    lines = [Standing(player, rating, {}) for player, rating in zip(players, ratings, strict=True)]
    for (i, j), tally in sorted(tallies.items()):
        lines[i].against[lines[j].name] = tally
        lines[j].against[lines[i].name] = tally.reversed
    lines.sort(key=lambda line: (-round(line.rating.value, 2), line.name))
    return lines, fit_nu(len(players), tallies)


def _interval_text(rating: Estimate) -> str:
    if rating.low == rating.high:
        return "fixed"
    return f"{rating.low:.0f} to {rating.high:.0f}"


def _counted(tally: Tally) -> dict[str, Any]:
    return {"games": tally.games, **tally._asdict(), "score": tally.score if tally.games else None}


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 4)


@dataclass(frozen=True)
class Standings:
    """A finished tournament. `entries` has the best first, and `games` is for each pair.

    Attributes:
        unrated: those that could not play. None of their games is counted anywhere.
        nu: how common draws are in the ratings' model.
    """

    entries: list[Standing]
    forfeits: list[Forfeits]
    unrated: list[tuple[Player, Problem]]
    rules: Rules
    opening: str
    hand: Hand
    games: int
    seed: int
    time_limit: float
    nu: float

    def _forfeits_of(self, line: Standing) -> list[Forfeits]:
        return [one for one in self.forfeits if one.entry == line.name]

    def _forfeited(self, line: Standing) -> int:
        return games_lost(self._forfeits_of(line))

    def _scores(self, line: Standing) -> list[float | None]:
        tallies = (line.against.get(other.name) for other in self.entries)
        return [None if tally is None else tally.score for tally in tallies]

    @property
    def conditions(self) -> str:
        """The games, the opening, the hand, the seed, and whatever is not the default."""
        parts = [
            "1 game a pair" if self.games == 1 else f"{self.games:,} games a pair",
            f"{self.opening} opening",
            f"{self.hand} hand (the levels keep their own)",
            f"seed {self.seed}",
            *settings_phrases(self.rules.changed()),
        ]
        return ", ".join(parts)

    def tables(self, quote_errors: bool = True) -> list[Table]:
        """The ratings, the cross table, the throws simulated, and any forfeits and unrated entries.

        Args:
            quote_errors: show the entries' own error messages, which are not for publishing.
        """
        tables = [self._ratings_table(), self._cross_table(), self._throws_table()]
        if self.forfeits:
            width = 4 if quote_errors else 3
            columns = ("Entry", "Cause", "Games", "First case")[:width]
            rows = [(one.entry, one.cause, one.games, one.reason)[:width] for one in self.forfeits]
            tables.append(Table(columns, rows, "Forfeits", width))
        if self.unrated:
            reasons = [
                (player.name, problem.reason if quote_errors else problem.in_our_words)
                for player, problem in self.unrated
            ]
            tables.append(Table(("Entry", "Reason"), reasons, "Unrated, and counted for nobody", 2))
        return tables

    def _ratings_table(self) -> Table:
        rows: list[tuple[Any, ...]] = []
        for rank, line in enumerate(self.entries, 1):
            rating = f"{line.rating.value:.0f}", _interval_text(line.rating)
            results = line.score, *line.tally, self._forfeited(line)
            rows.append((rank, line.name, *rating, *results))
        headings = "Rating", "95% interval", "Score", "Wins", "Draws", "Losses", "Forfeits"
        gaps = [None] * (len(headings) - 1)
        rows += [(None, player.name, UNRATED, *gaps) for player, _ in self.unrated]
        return Table(("#", "Entry", *headings), rows, "Ratings", 2)

    def _cross_table(self) -> Table:
        ranked = list(enumerate(self.entries, 1))
        columns = "#", "Entry", *(str(rank) for rank, _ in ranked)
        rows = [(rank, line.name, *self._scores(line)) for rank, line in ranked]
        shades = [(None, None, *self._scores(line)) for line in self.entries]
        return Table(columns, rows, "Match score of each row against each column", 2, shades)

    def _throws_table(self) -> Table:
        rows = [(line.name, *map(round, line.spending.throws)) for line in self.entries]
        return Table(("Entry", "Mean", "Most"), rows, "Simulated throws a decision")

    def text(self) -> str:
        """The conditions and the tables, for a terminal."""
        tables = (table.text() for table in self.tables())
        return "\n\n".join([f"Tournament: {printable(self.conditions)}\n{_SCALE}", *tables])

    def html(self, title: str) -> str:
        """A page for publishing, which needs no other file."""
        notes = f"{self.conditions}.", _SCALE
        tables = self.tables(quote_errors=False)
        return pages.render("tables.html", title=title, notes=notes, tables=tables)

    def sheet(self) -> Table:
        """For CSV: a row for each entry, with its match score against each other one."""
        counts = ("games", "wins", "draws", "losses", "score", "forfeits")
        columns = ["rank", "entry", "rating", "rating_low", "rating_high", *counts]
        columns += ["hand", "opening", "seed", *COUNT_COLUMNS, "note"]
        columns += [f"vs {line.name}" for line in self.entries]
        rows = [self._sheet_row(rank, line) for rank, line in enumerate(self.entries, 1)]
        for player, problem in self.unrated:
            known = {"rank": UNRATED, "entry": player.name, "note": problem.reason}
            rows.append([known.get(column) for column in columns])
        return Table(columns, rows)

    def _sheet_row(self, rank: int, line: Standing) -> list[Any]:
        rating = [round(bound, 1) for bound in line.rating]
        forfeits = self._forfeits_of(line)
        results = line.tally.games, *line.tally, _rounded(line.score), games_lost(forfeits)
        conditions = str(line.player.hand), self.opening, self.seed
        faults = *games_by_cause(forfeits), "; ".join(map(str, forfeits))
        scores = map(_rounded, self._scores(line))
        return [rank, line.name, *rating, *results, *conditions, *faults, *scores]

    def to_dict(self, times: bool = False) -> dict[str, Any]:
        """The whole result, ready for JSON. `results` has each pair once, the better first.

        `times` adds each entry's CPU time a decision, which is all that a seed does not repeat.
        """
        stored = {
            "format": STANDINGS_FORMAT,
            "version": __version__,
            "game_version": self.rules.version,
            "rules": self.rules.to_dict(),
            "opening": self.opening,
            "hand": str(self.hand),
            "games": self.games,
            "seed": self.seed,
            "time_limit": self.time_limit,
            "nu": round(self.nu, 4),
            "entries": [self._entry_to_dict(line) for line in self.entries],
            "results": self._matches(),
            "forfeits": [asdict(one) for one in self.forfeits],
            UNRATED: [player.to_dict() | problem._asdict() for player, problem in self.unrated],
        }
        if times:
            stored["times"] = times_of({line.name: line.spending for line in self.entries})
        return stored

    def _entry_to_dict(self, line: Standing) -> dict[str, Any]:
        return {
            **line.player.to_dict(),
            "rating": round(line.rating.value, 2),
            "rating_interval": [round(line.rating.low, 2), round(line.rating.high, 2)],
            **_counted(line.tally),
            "forfeits": self._forfeited(line),
            **line.spending.throws.to_dict("throws"),
        }

    def _matches(self) -> list[dict[str, Any]]:
        matches = []
        for line, other in itertools.combinations(self.entries, 2):
            if other.name in line.against:
                tally = line.against[other.name]
                _, low, high = score_interval(tally)
                pair = {"entry": line.name, "opponent": other.name}
                matches.append({**pair, **_counted(tally), "interval": [low, high]})
        return matches
