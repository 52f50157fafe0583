"""What a review found, as Python values, tables, JSON and a folder of files."""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curling_env.evaluation.outputs import check_folder
from curling_env.evaluation.review import page
from curling_env.evaluation.review.blunders import Blunder
from curling_env.evaluation.review.costs import Costs
from curling_env.evaluation.review.findings import findings
from curling_env.evaluation.review.reviewed_game import ReviewedGame
from curling_env.game.numbering import ThrowNumber
from curling_env.game.position_files import stored_positions
from curling_env.game.rules import Rules
from curling_env.game.state import GameState
from curling_env.reporting import pages
from curling_env.reporting.intervals import Estimate
from curling_env.reporting.tables import Table
from curling_env.support.errors import InputError
from curling_env.support.files import PathLike, atomic_files, write_json, write_text
from curling_env.support.version import __version__

REVIEW_FORMAT = 1
REPORT = "report.html"
RESULTS = "review.json"
POSITIONS = "positions.json"
WORTH_PRACTISING = 0.05
"""The least match score that a choice must seem to cost for its position to be kept."""


def check_free(folder: PathLike) -> Path:
    """Refuse a folder that cannot be written in, or in which a review would replace a file."""
    path = check_folder(folder)
    for name in (REPORT, RESULTS, POSITIONS):
        if os.path.lexists(path / name):
            raise InputError(f"{folder} already holds {name}; remove it, or choose another folder.")
    return path


def _entries(groups: Mapping[Any, Estimate], *names: str) -> list[dict[str, Any]]:
    """A breakdown for JSON, with its keys' parts under these names."""
    entries = []
    for key, lost in groups.items():
        parts = key if isinstance(key, tuple) else (key,)
        entries.append({**dict(zip(names, parts, strict=True)), **lost._asdict()})
    return entries


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """What `review` returns. Print it for the findings and tables, or `save` it as a page.

    Every loss is match score a game, with `value`, and `low` and `high` for its 95% interval.

    Attributes:
        score: the agent's match score in the games. It is None for recorded games.
        worst: the dearest choices, dearest first. Each has its `position`, the `thrown` and the
            `better` shot, its `cost` and a `sentence`.
        slips: the same for the hand's errors. There `better` is the shot as it was meant.
        positions: those in which a choice seems to cost 0.05 or more, with Coral to throw.
        recorded: for recorded games, each one's `throws`, with the chances `before` and `after`.
        about: who and what was measured, as JSON values.
        method: the same in paragraphs.
    """

    title: str
    rules: Rules
    about: dict[str, Any]
    method: list[str]
    score: Estimate | None
    worst: tuple[Blunder, ...]
    slips: tuple[Blunder, ...]
    positions: tuple[GameState, ...]
    _costs: Costs
    recorded: tuple[ReviewedGame, ...] = ()

    @property
    def games(self) -> int:
        """How many games were reviewed."""
        return self._costs.games

    @functools.cached_property
    def findings(self) -> list[str]:
        """The main results, in a few sentences."""
        return findings(self._costs)

    @property
    def total(self) -> Estimate:
        """What all the choices lose."""
        return self._costs.lost()

    @property
    def hand(self) -> Estimate:
        """What the hand's errors lose."""
        return self._costs.lost(cause="hand")

    @functools.cached_property
    def by_throw(self) -> dict[tuple[int, int], Estimate]:
        """What the choices lose at each end and throw of that end, as in `by_throw[2, 7]`."""
        return {(end, throw): lost for (end, throw), lost in self._costs.by("end", "throw").items()}

    @functools.cached_property
    def by_situation(self) -> dict[tuple[str, str], Estimate]:
        """The same by the hammer and the score, as in `by_situation["with hammer", "behind"]`."""
        return self._costs.by_situation()

    @functools.cached_property
    def by_kind(self) -> dict[str, Estimate]:
        """The same by the kind of the better shot, as in `by_kind["guard"]`."""
        return self._costs.by_kind()

    @functools.cached_property
    def by_change(self) -> dict[tuple[str, str], Estimate]:
        """The same by the shot thrown and the better one, as in `by_change["draw", "peel"]`."""
        return self._costs.by_change()

    @property
    def _headline(self) -> str:
        games = "1 game" if self.games == 1 else f"{self.games:,} games"
        if self.score is None:
            return f"{games}, by a search's own values, as there is no agent to play on."
        return f"It scored {self.score} in {games}. Every loss below is match score a game."

    def to_dict(self) -> dict[str, Any]:
        """The review, ready for JSON, as `review.json` holds it."""
        return {
            "format": REVIEW_FORMAT,
            "version": __version__,
            "game_version": self.rules.version,
            **self.about,
            "rules": self.rules.to_dict(),
            "games": self.games,
            "score": None if self.score is None else self.score._asdict(),
            "findings": self.findings,
            "total": self.total._asdict(),
            "hand": self.hand._asdict(),
            "by_throw": _entries(self.by_throw, *ThrowNumber._fields),
            "by_situation": _entries(self.by_situation, "hammer", "standing"),
            "by_kind": _entries(self.by_kind, "better"),
            "by_change": _entries(self.by_change, "thrown", "better"),
            "worst": [blunder.to_dict() for blunder in self.worst],
            "slips": [blunder.to_dict() for blunder in self.slips],
            "recorded": [game.to_dict() for game in self.recorded],
        }

    def html(self) -> str:
        """The report, as one web page that needs no other file."""
        return pages.render(
            "review.html",
            title=f"Review of {self.title}",
            headline=self._headline,
            findings=self.findings,
            worst=[page.Card.of(blunder, self.recorded) for blunder in self.worst],
            slips=[page.Card.of(blunder, self.recorded) for blunder in self.slips],
            breakdowns=page.breakdowns(self._costs),
            charts=[page.Chart.of(game) for game in self.recorded],
            method=self.method,
        )

    def save(self, folder: PathLike) -> None:
        """Write `report.html`, `review.json` and `positions.json`. None may be there already."""
        with atomic_files(check_free(folder)) as partial:
            write_text(partial / REPORT, self.html())
            write_json(partial / RESULTS, self.to_dict())
            write_json(partial / POSITIONS, stored_positions(self.positions, self.rules), None)

    def _shown(self) -> list[Table]:
        lines = [f"Review of {self.title}. {self._headline}", *self.findings]
        tables = [part.table() for part in page.breakdowns(self._costs) if not part.folded]
        return [*(Table((), [], title=line) for line in lines), *tables]

    def __repr__(self) -> str:
        return "\n\n".join(table.text() for table in self._shown())

    def _repr_html_(self) -> str:
        return pages.render("notebook_tables.html", tables=self._shown())
