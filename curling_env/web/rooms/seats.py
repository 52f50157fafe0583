"""Who is in a room: the seats' occupants, and a host who may hold no seat."""

import secrets
from dataclasses import dataclass

from curling_env.game.shots import Hand
from curling_env.web.seated_game import EXACT, seat_label
from curling_env.web.views import Json

NO_SEAT = -1
"""The place of a host who does not play. Clients are sent null for it."""


@dataclass(eq=False, slots=True)
class Occupant:
    """Whoever holds a seat: a client with a secret `token`, or the server's `agent`.

    Attributes:
        away_since: when the connection was lost.
        elsewhere: still connected, but looking at another tab or app.
        lost_because: why the seat was taken away, if it was not given up.
        newcomer: took a leaver's seat after a game, and so had no part in that game.
    """

    name: str = ""
    hand: Hand = EXACT
    token: str | None = None
    agent: str | None = None
    away_since: float | None = None
    elsewhere: bool = False
    left: bool = False
    lost_because: str | None = None
    rematch: bool = False
    newcomer: bool = False

    @property
    def away(self) -> bool:
        """Whether a game should wait before it starts."""
        return self.elsewhere or self.away_since is not None

    def view(self, seat: int) -> Json:
        """As every client sees it."""
        return {
            "name": self.name or seat_label(seat),
            "agent": self.agent,
            "hand": str(self.hand),
            "status": "left" if self.left else "away" if self.away else "here",
            "rematch": self.rematch or self.agent is not None,
        }


class Seats(list[Occupant | None]):
    """Each seat's occupant, or None where it is open.

    Attributes:
        unseated: the host who opened the room without taking a seat, if one did.
    """

    unseated: Occupant | None = None

    def occupant(self, seat: int) -> Occupant:
        """Whoever holds a seat that is known to be taken, or `NO_SEAT`."""
        player = self.unseated if seat == NO_SEAT else self[seat]
        assert player is not None
        return player

    def players(self) -> list[tuple[int, Occupant]]:
        """The clients that still hold a seat."""
        return [(s, p) for s, p in enumerate(self) if p and p.token and not p.left]

    def clients(self) -> list[tuple[int, Occupant]]:
        """The players, and the host who has no seat."""
        host = self.unseated
        return self.players() + ([(NO_SEAT, host)] if host and not host.left else [])

    def held_by(self, token: str) -> int | None:
        """The place that a token still holds."""
        given = token.encode(errors="replace")
        held = (
            s for s, p in self.clients() if secrets.compare_digest(f"{p.token}".encode(), given)
        )
        return next(held, None)

    def vacant(self) -> list[int]:
        """The seats that are open, or whose players have left."""
        return [seat for seat, player in enumerate(self) if not player or player.left]

    def names(self) -> list[str]:
        """Each seat's name."""
        return [(player and player.name) or seat_label(s) for s, player in enumerate(self)]
