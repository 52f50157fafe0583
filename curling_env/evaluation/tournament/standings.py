"""The result of a tournament, as tables, JSON, CSV and a page."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from curling_env.agents.names.players import Player
from curling_env.evaluation.results import settings_phrases
from curling_env.evaluation.tournament.ratings import ANCHOR_RATING, fit_ratings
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
class Forfeits:
    """The games that an entry lost for one cause, with the reason and position of the first."""

    entry: str
    cause: str
    games: int
    reason: str
    position: dict[str, Any] | None = None

    @staticmethod
    def merged(forfeits: Iterable["Forfeits"]) -> list["Forfeits"]:
        """The forfeits added up, one for each entry and cause."""
        groups: dict[tuple[str, str], Forfeits] = {}
        for one in forfeits:
            key = one.entry, one.cause
            known = groups.get(key)
            groups[key] = replace(known, games=known.games + one.games) if known else one
        return [groups[key] for key in sorted(groups)]


@dataclass(frozen=True)
class Standing:
    """One entry's line. `against` has its games with each opponent that it met, by name."""

    player: Player
    rating: Estimate
    against: dict[str, Tally]

    @property
    def name(self) -> str:
        """The entry's name."""
        return self.player.name

    @property
    def tally(self) -> Tally:
        """The wins, draws and losses of all the entry's games."""
        return Tally.total(self.against.values())


def rank_entries(
    players: Sequence[Player], tallies: Mapping[tuple[int, int], Tally], anchor: int
) -> list[Standing]:
    """Rate the players from each pair's games, and put the best first."""
    ratings = fit_ratings(len(players), tallies, anchor)
    lines = [Standing(player, rating, {}) for player, rating in zip(players, ratings, strict=True)]
    for (i, j), tally in sorted(tallies.items()):
        lines[i].against[lines[j].name] = tally
        lines[j].against[lines[i].name] = tally.reversed
    return sorted(lines, key=lambda line: (-round(line.rating.value, 2), line.name))


def _interval_text(rating: Estimate) -> str:
    if rating.low == rating.high:
        return "fixed"
    return f"{rating.low:.0f} to {rating.high:.0f}"


def _counted(tally: Tally) -> dict[str, Any]:
    return {"games": tally.games, **tally._asdict(), "score": tally.score}


@dataclass(frozen=True)
class Standings:
    """A finished tournament. `entries` has the best first, and `games` is for each pair.

    Attributes:
        nu: how common draws are in the ratings' model.
    """

    entries: list[Standing]
    forfeits: list[Forfeits]
    rules: Rules
    opening: str
    hand: Hand
    games: int
    seed: int
    time_limit: float
    nu: float

    def _forfeited(self, line: Standing) -> int:
        return sum(one.games for one in self.forfeits if one.entry == line.name)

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

    def tables(self) -> list[Table]:
        """The ratings, the cross table, and the forfeits if there were any."""
        tables = [self._ratings_table(), self._cross_table()]
        if self.forfeits:
            rows = [(one.entry, one.cause, one.games, one.reason) for one in self.forfeits]
            tables.append(Table(("Entry", "Cause", "Games", "First case"), rows, "Forfeits", 4))
        return tables

    def _ratings_table(self) -> Table:
        rows = []
        for rank, line in enumerate(self.entries, 1):
            rating = f"{line.rating.value:.0f}", _interval_text(line.rating)
            results = line.tally.score, *line.tally, self._forfeited(line)
            rows.append((rank, line.name, *rating, *results))
        headings = "Rating", "95% interval", "Score", "Wins", "Draws", "Losses", "Forfeits"
        return Table(("#", "Entry", *headings), rows, "Ratings", 2)

    def _cross_table(self) -> Table:
        ranked = list(enumerate(self.entries, 1))
        columns = "#", "Entry", *(str(rank) for rank, _ in ranked)
        rows = [(rank, line.name, *self._scores(line)) for rank, line in ranked]
        shades = [(None, None, *self._scores(line)) for line in self.entries]
        return Table(columns, rows, "Match score of each row against each column", 2, shades)

    def text(self) -> str:
        """The conditions and the tables, for a terminal."""
        tables = (table.text() for table in self.tables())
        return "\n\n".join([f"Tournament: {printable(self.conditions)}\n{_SCALE}", *tables])

    def html(self, title: str) -> str:
        """A page that needs no other file."""
        notes = f"{self.conditions}.", _SCALE
        return pages.render("tables.html", title=title, notes=notes, tables=self.tables())

    def sheet(self) -> Table:
        """For CSV: a row for each entry, with its match score against each other one."""
        counts = ("games", "wins", "draws", "losses", "score", "forfeits")
        columns = ["rank", "entry", "rating", "rating_low", "rating_high", *counts]
        columns += ["hand", "opening", "seed", *(f"vs {line.name}" for line in self.entries)]
        rows = []
        for rank, line in enumerate(self.entries, 1):
            tally = line.tally
            rating = [round(bound, 1) for bound in line.rating]
            results = tally.games, *tally, round(tally.score, 4), self._forfeited(line)
            conditions = str(line.player.hand), self.opening, self.seed
            scores = [None if score is None else round(score, 4) for score in self._scores(line)]
            rows.append((rank, line.name, *rating, *results, *conditions, *scores))
        return Table(columns, rows)

    def to_dict(self) -> dict[str, Any]:
        """The whole result, ready for JSON. `results` has each pair once, the better first."""
        return {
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
        }

    def _entry_to_dict(self, line: Standing) -> dict[str, Any]:
        return {
            **line.player.to_dict(),
            "rating": round(line.rating.value, 2),
            "rating_interval": [round(line.rating.low, 2), round(line.rating.high, 2)],
            **_counted(line.tally),
            "forfeits": self._forfeited(line),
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
