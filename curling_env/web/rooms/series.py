"""The games that a room has finished, and the tally between those who hold its seats."""

import json
from collections import Counter, deque

from curling_env.game.rules import TEAMS, Team
from curling_env.web.rooms.seats import Occupant, Seats
from curling_env.web.views import Json, encode


class Series:
    """Keeps the last `kept` results. The tally starts again when a seat changes hands."""

    def __init__(self, seats: Seats, kept: int) -> None:
        self._seats = seats
        self._lineup: list[Occupant | None] = []
        self._winners: Counter[Team | None] = Counter()
        self._results: deque[str] = deque(maxlen=kept)  # Text takes a tenth of the memory.

    def count(self, winner: Team | None) -> None:
        """Add a game to the tally. None is for a draw."""
        if self._lineup != self._seats:
            self._lineup = list(self._seats)
            self._winners.clear()
        self._winners[winner] += 1

    def keep(self, result: Json) -> None:
        """Remember a room as its game finished."""
        self._results.append(encode(result))

    def tally(self) -> Json:
        """Each team's wins, and the draws."""
        winners = self._winners if self._lineup == self._seats else Counter()
        wins = {team.value: winners[team] for team in TEAMS}
        return {**wins, "draws": winners[None]}

    def results(self) -> list[Json]:
        """The room as each game finished, the oldest first."""
        return [json.loads(result) for result in self._results]

    def last(self) -> Json | None:
        """The room as its last game finished."""
        return json.loads(self._results[-1]) if self._results else None
