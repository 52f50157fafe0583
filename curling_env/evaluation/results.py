"""The result of an evaluation: its cells, its headline, and its JSON form."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from curling_env.agents.spending import PerDecision
from curling_env.evaluation.match import Fixture, Match, match_score
from curling_env.game.randomize import Randomization
from curling_env.game.rules import Rules
from curling_env.migrations.evaluation import upgrade
from curling_env.reporting import pages
from curling_env.reporting.intervals import Estimate, Tally, worst_interval
from curling_env.reporting.tables import Table
from curling_env.support.errors import InputError
from curling_env.support.settings import check_format
from curling_env.support.version import __version__

RESULTS_FORMAT = 1


@dataclass(frozen=True)
class Cell:
    """The agent's games against one opponent from one opening. The fields are its JSON keys too.

    Attributes:
        score, interval: the match score and its 95% interval.
        margin: the mean of its final score less the opponent's.
        points_with_hammer, points_without_hammer: its points less the opponent's, an end.
        steals: the share of ends without the hammer in which it scored.
        steals_against: the share of ends with the hammer in which the opponent scored.
        blanks: the share of all ends in which nobody scored.
        decisions: how many shots it chose.
        throws_mean, throws_max: the throws that it simulated for one. These three are None in
            results that were stored before 0.3.0.
    """

    opponent: str
    opening: str
    hand: str
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    interval: tuple[float, float]
    margin: float
    points_with_hammer: float | None
    points_without_hammer: float | None
    steals: float | None
    steals_against: float | None
    blanks: float | None
    opponent_hand: str
    opponent_settings: dict[str, Any]
    decisions: int | None
    throws_mean: float | None
    throws_max: int | None

    @classmethod
    def of(cls, fixture: Fixture, match: Match) -> "Cell":
        """Sum up a match."""
        score = match.score
        return cls(
            opponent=fixture.opponent.name,
            opening=fixture.opening,
            hand=fixture.hand_name,
            games=fixture.games,
            **match.tally._asdict(),
            score=score.value,
            interval=(score.low, score.high),
            margin=float(match.margins.mean()),
            **match.measures._asdict(),
            opponent_hand=str(fixture.opponent.hand),
            opponent_settings=fixture.opponent.settings,
            decisions=match.spending.decisions,
            throws_mean=match.spending.throws.mean,
            throws_max=match.spending.most_throws,
        )

    @property
    def tally(self) -> Tally:
        """Wins, draws and losses."""
        return Tally(self.wins, self.draws, self.losses)

    @property
    def estimate(self) -> Estimate:
        """The score with its interval."""
        return Estimate(self.score, *self.interval)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `evaluate` returns. Print it for the table, iterate it for the cells, or index it as
    `results["hard", "random"]`.

    Attributes:
        agent: its name, hand, settings that are not the default, and its file's SHA-256.
        opponent_files: the SHA-256 of each opponent that came from a file, by name.
        randomize: what was drawn for each game, if anything.
        trained_physics: for each policy that was trained under other physics than the rules', by
            name, the numbers that differ. It saw the game through those.
        hidden: the agent was not shown what was drawn.
        positions: the `count` and `sha256` of any positions that the games went on from.
        cpu_seconds: the `mean` and the `max` of its CPU time a decision, or None if that was not
            stored. It alone differs from run to run, so `==` and the printed table leave it out.
    """

    agent: dict[str, Any]
    rules: Rules
    seed: int
    results: tuple[Cell, ...]
    opponent_files: dict[str, str] = field(default_factory=dict)
    _margins: np.ndarray | None = field(default=None, compare=False)
    randomize: dict[str, Any] = field(default_factory=dict)
    trained_physics: dict[str, dict[str, float]] = field(default_factory=dict)
    hidden: bool = False
    positions: dict[str, Any] = field(default_factory=dict)
    cpu_seconds: PerDecision | None = field(default=None, compare=False)

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, key: int | tuple[str, str]) -> Cell:
        if isinstance(key, int):
            return self.results[key]
        return {(cell.opponent, cell.opening): cell for cell in self}[key]

    @property
    def margins(self) -> np.ndarray:
        """(cells, games) the agent's final score less the opponent's, in the order of the cells."""
        if self._margins is None:
            raise InputError(
                "These results were stored without each game's result; evaluate the agent again."
            )
        return self._margins

    @property
    def scores(self) -> np.ndarray:
        """(cells, games) 1 for a win, 0.5 for a draw and 0 for a loss."""
        return match_score(self.margins)

    @property
    def throws(self) -> PerDecision | None:
        """The `mean` and the `max` of the throws that it simulated a decision, over all cells."""
        if self[0].decisions is None:
            return None
        cells = [PerDecision(cell.throws_mean or 0, cell.throws_max or 0) for cell in self]
        return PerDecision.pooled(cells, [cell.decisions or 0 for cell in self])

    @property
    def worst_cell(self) -> Cell:
        """The cell with the least match score."""
        return min(self, key=lambda cell: cell.score)

    @property
    def worst(self) -> Estimate:
        """The headline: the least match score, with an interval that allows for its being so."""
        return worst_interval([cell.tally for cell in self])

    def to_dict(self, times: bool = False) -> dict[str, Any]:
        """The results, ready for JSON. With `times`, they are as `curling evaluate --json` prints.

        `results` has the cells, `worst` the headline, and `margins` each game's result. The rest is
        what it takes to repeat the games: the version, seed, rules, hands, settings and digests.
        `times` adds a key of that name with the CPU time, which is all that a seed does not repeat.
        """
        worst = self.worst
        stored: dict[str, Any] = {
            "format": RESULTS_FORMAT,
            "version": __version__,
            "game_version": self.rules.version,
            "agent": self.agent,
            "rules": self.rules.to_dict(),
            "seed": self.seed,
            "results": [{**dataclasses.asdict(c), "interval": list(c.interval)} for c in self],
            "worst": {
                "opponent": self.worst_cell.opponent,
                "opening": self.worst_cell.opening,
                "score": worst.value,
                "interval": [worst.low, worst.high],
            },
        }
        if self.randomize:
            stored["randomize"] = self.randomize
        if self.hidden:
            stored["hidden"] = True
        if self.positions:
            stored["positions"] = self.positions
        if self.trained_physics:
            stored["trained_physics"] = self.trained_physics
        if self._margins is not None:
            stored["opponent_files"] = self.opponent_files
            # Text keeps a cell's games on one line of indented JSON.
            stored["margins"] = [" ".join(map(str, row)) for row in self._margins.tolist()]
        if times and self.cpu_seconds:
            stored["times"] = self.cpu_seconds.to_dict("cpu_seconds")
        return stored

    @classmethod
    def from_dict(cls, data: dict[str, Any], source: object = "The results") -> "Evaluation":
        """The results that `to_dict` stored. Errors begin with `source`."""
        check_format(data, RESULTS_FORMAT, source)
        try:
            data = upgrade(data)
            cells = tuple(Cell(**c | {"interval": tuple(c["interval"])}) for c in data["results"])
            trained_physics = data.get("trained_physics", {})
            if not data["agent"].keys() >= {"name", "hand", "settings"}:
                raise KeyError("agent")
            return cls(
                agent=data["agent"],
                rules=Rules.parse(data["rules"], source).in_version(data["game_version"], source),
                seed=data["seed"],
                results=cells,
                opponent_files=data["opponent_files"],
                _margins=_read_margins(data["margins"], cells, source),
                randomize=Randomization.parse(data.get("randomize")).to_dict(),
                trained_physics={name: dict(one) for name, one in trained_physics.items()},
                hidden=data.get("hidden") is True,
                positions=dict(data.get("positions", {})),
                cpu_seconds=_read_times(data.get("times")),
            )
        except InputError:
            raise
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(f"{source}: this is not what curling evaluate writes.") from None

    @property
    def conditions(self) -> str:
        """The hands, the number of games, the seed, and whatever is not the default."""
        games = self.results[0].games
        parts = [
            f"{self.agent['hand']} hand",
            "1 game a cell" if games == 1 else f"{games:,} games a cell",
            f"seed {self.seed}",
            *settings_phrases(self.agent["settings"]),
            *settings_phrases(self.rules.changed()),
            *(_drawn_phrase(name, values) for name, values in self.randomize.items()),
        ]
        if count := self.positions.get("count"):
            parts.append("from 1 position" if count == 1 else f"from {count} positions")
        if self.hidden:
            parts.append("draws hidden from the agent")
        for name, numbers in self.trained_physics.items():
            parts.append(f"{name} trained with {' and '.join(settings_phrases(numbers))}")
        hands = {cell.opponent: cell.opponent_hand for cell in self}
        for opponent, hand in hands.items():
            level = opponent.partition("@")[0]
            if hand not in ("hard", level):
                parts.append(f"{opponent} with the {hand} hand")
        return ", ".join(parts)

    @property
    def summary(self) -> str:
        """The headline in a few words, for a plot's title."""
        return f"worst cell {self.worst}"

    @property
    def headline(self) -> str:
        """The worst cell in words."""
        cell = self.worst_cell
        return f"Worst cell: {self.worst} against {cell.opponent}, {cell.opening} opening"

    def tables(self) -> tuple[Table, ...]:
        """Two tables with a row a cell: how its games went, and how their ends did."""
        games = Table(
            ("Opponent", "Opening", "Wins", "Draws", "Losses", "Score", "95% interval", "Margin"),
            [_games_row(cell) for cell in self],
            title=f"{self.agent['name']}: {self.conditions}",
            text_columns=2,
        )
        ends = Table(
            ("Opponent", "Opening", "With hammer", "Without", "Steals", "Stolen from", "Blanks"),
            [_ends_row(cell) for cell in self],
            title="Net points an end, and shares of ends",
            text_columns=2,
        )
        return games, ends

    def _shown(self) -> tuple[Table, ...]:
        lines = [self.headline]
        if self.throws and self.throws.max:
            mean, most = self.throws
            lines.insert(0, f"Simulated throws a decision: mean {mean:,.0f}, most {most:,}")
        return *self.tables(), *(Table((), [], title=line) for line in lines)

    def __repr__(self) -> str:
        return "\n\n".join(table.text() for table in self._shown())

    def _repr_html_(self) -> str:
        return pages.render("notebook_tables.html", tables=self._shown())


def _read_margins(
    rows: list[str] | None, cells: tuple[Cell, ...], source: object
) -> np.ndarray | None:
    """The (cells, games) margins from their stored text, which must agree with the cells."""
    if rows is None:
        return None
    margins = np.array([row.split() for row in rows], int)
    if [Tally.of(row) for row in margins] != [cell.tally for cell in cells]:
        raise InputError(f"{source}: the games' margins do not add up to the cells.")
    return margins


def _read_times(times: dict[str, float] | None) -> PerDecision | None:
    if times is None:
        return None
    return PerDecision(float(times["cpu_seconds_mean"]), float(times["cpu_seconds_max"]))


def _games_row(cell: Cell) -> tuple[object, ...]:
    low, high = cell.interval
    numbers = f"{cell.score:.3f}", f"{low:.3f} to {high:.3f}", f"{cell.margin:+.2f}"
    return cell.opponent, cell.opening, *cell.tally, *numbers


def _ends_row(cell: Cell) -> tuple[object, ...]:
    points = _formatted("+.2f", cell.points_with_hammer, cell.points_without_hammer)
    shares = _formatted(".1%", cell.steals, cell.steals_against, cell.blanks)
    return cell.opponent, cell.opening, *points, *shares


def _drawn_phrase(name: str, values: Any) -> str:
    if name == "hand":
        shares = ":".join(f"{share:g}" for share in values.values())
        return f"hand drawn from {' or '.join(values)} ({shares})"
    return f"{name} drawn from {values[0]:g} to {values[1]:g}"


def settings_phrases(settings: dict[str, Any], prefix: str = "") -> list[str]:
    """`key=value` for each setting, with dots for those that are nested."""
    phrases = []
    for key, value in settings.items():
        if isinstance(value, dict):
            phrases += settings_phrases(value, f"{prefix}{key}.")
        else:
            phrases.append(f"{prefix}{key}={value}")
    return phrases


def _formatted(spec: str, *values: float | None) -> list[str | None]:
    return [None if value is None else format(value, spec) for value in values]
