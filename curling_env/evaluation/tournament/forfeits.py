"""The games that an entry lost by a fault, and the entries that could not play at all."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from curling_env.evaluation.tournament.entry_process import BAD_SHOT, ERROR, EXIT, LOAD, TIME

UNRATED = "unrated"

FILE = "file"
"""The cause for something handed in that is not an agent's file, or cannot be read."""

GAME_CAUSES = (ERROR, BAD_SHOT, TIME, EXIT, LOAD)
STALLS = (TIME, EXIT)
"""The causes that cost a new process."""

COUNT_COLUMNS = tuple(f"forfeits_{cause.replace(' ', '_')}" for cause in GAME_CAUSES)
"""A spreadsheet's headings for what `games_by_cause` returns."""

_IN_OUR_WORDS = {
    FILE: "it is not a file that can be played",
    LOAD: "it failed to load",
    ERROR: "it raised an exception in every game",
    BAD_SHOT: "it chose an illegal shot in every game",
    TIME: "it ran out of time in every game",
    EXIT: "its process ended in every game",
}


class Problem(NamedTuple):
    """Why an entry cannot play at all. `reason` may quote the entry's own error message."""

    cause: str
    reason: str

    @property
    def in_our_words(self) -> str:
        """The reason with nothing of the entry's own, for a page that is published."""
        return _IN_OUR_WORDS[self.cause]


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

    def __str__(self) -> str:
        games = "1 game" if self.games == 1 else f"{self.games:,} games"
        return f"{self.cause} in {games} ({self.reason})"


def games_lost(forfeits: Iterable[Forfeits]) -> int:
    """How many games some forfeits cost."""
    return sum(one.games for one in forfeits)


def games_by_cause(forfeits: list[Forfeits]) -> list[int]:
    """How many games were lost for each of `GAME_CAUSES`."""
    return [games_lost(one for one in forfeits if one.cause == cause) for cause in GAME_CAUSES]


def never_finished(forfeits: list[Forfeits], games: str = "every game") -> Problem:
    """The problem of an entry that forfeited all its games, by its commonest fault."""
    commonest = max(forfeits, key=lambda one: one.games)
    return Problem(commonest.cause, f"it forfeited {games} ({commonest.reason})")
