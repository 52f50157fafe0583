"""How long a room keeps the place of a client whose connection is lost."""

import math

from curling_env.web.limits import Limits
from curling_env.web.rooms.seats import NO_SEAT, Seats


class Grace:
    """The grace times of a room's clients."""

    def __init__(self, seats: Seats, limits: Limits) -> None:
        self._seats = seats
        self._limits = limits

    def seconds(self, seat: int, phase: str) -> float:
        """For how long a place is kept."""
        # A phone drops its connection while its owner is in another app, sending the link.
        inviting = seat == self._seats.host and phase in ("lobby", "countdown")
        if inviting or seat == NO_SEAT:
            return self._limits.waiting_host_grace
        return self._limits.grace

    def words(self, seat: int, phase: str) -> str:
        """For how long a place is kept, as in "30 seconds"."""
        seconds = self.seconds(seat, phase)
        return f"{seconds / 60:g} minutes" if seconds > 60 else f"{seconds:g} seconds"

    def is_outage(self, phase: str) -> bool:
        """Whether a game has players on both teams, and none is connected. Nobody then forfeits."""
        players = self._seats.players()
        teams = {seat % 2 for seat, _ in players}
        connected = any(player.away_since is None for _, player in players)
        return phase == "playing" and len(teams) == 2 and not connected

    def ends(self, phase: str) -> dict[int, float]:
        """When each lost connection's place is given up. In an outage the seats go together."""
        ends = {
            seat: client.away_since + self.seconds(seat, phase)
            for seat, client in self._seats.clients()
            if client.away_since is not None
        }
        if self.is_outage(phase):
            seats = [seat for seat, _ in self._seats.players()]
            ends |= dict.fromkeys(seats, max(ends[seat] for seat in seats))
        return ends

    def next_end(self, phase: str) -> float:
        """When the first place is given up."""
        return min(self.ends(phase).values(), default=math.inf)
