"""Who is in a room: the seats' occupants, and a host who may hold no seat."""

import secrets
from collections import Counter
from dataclasses import dataclass

from curling_env.game.rules import Team
from curling_env.game.shots import Hand
from curling_env.web.seated_game import EXACT, seat_label, team_of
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

    @property
    def status(self) -> str:
        """What the others are told of the occupant: "here", "away" or "left"."""
        if self.left:
            return "left"
        return "away" if self.away else "here"

    def view(self, name: str) -> Json:
        """The occupant as every client sees it, under its seat's name and with no token."""
        return {
            "name": name,
            "agent": self.agent,
            "hand": str(self.hand),
            "status": self.status,
            "rematch": self.rematch or self.agent is not None,
        }


class Seats(list[Occupant | None]):
    """Each seat's occupant, or None where it is open.

    Attributes:
        unseated: the host who opened the room without taking a seat, if one did.
        host: the host's seat, which may be `NO_SEAT`, or None in an empty room.
    """

    unseated: Occupant | None = None
    host: int | None = None

    def occupant(self, seat: int) -> Occupant:
        """Whoever holds a seat that is known to be taken, or `NO_SEAT`."""
        player = self.unseated if seat == NO_SEAT else self[seat]
        assert player is not None
        return player

    def players(self) -> list[tuple[int, Occupant]]:
        """Each client that still holds a seat, after its seat."""
        return [
            (seat, player)
            for seat, player in enumerate(self)
            if player and player.token and not player.left
        ]

    def clients(self) -> list[tuple[int, Occupant]]:
        """Each client with its seat, which is `NO_SEAT` for a host who does not play."""
        clients = self.players()
        if self.unseated and not self.unseated.left:
            clients.append((NO_SEAT, self.unseated))
        return clients

    def held_by(self, token: str) -> int | None:
        """The place that a token still holds."""
        given = token.encode(errors="replace")
        for seat, client in self.clients():
            if secrets.compare_digest(str(client.token).encode(), given):
                return seat
        return None

    def all_left(self, team: Team) -> bool:
        """Whether every player of a team has left."""
        return all(
            player and player.left for seat, player in enumerate(self) if team_of(seat) == team
        )

    def vacant(self) -> list[int]:
        """The seats that are open, or whose players have left."""
        return [seat for seat, player in enumerate(self) if not player or player.left]

    def names(self) -> list[str]:
        """Each seat's name. Those that are the same are told apart, as in "guard (Mint 1)"."""
        names = [
            player.name if player and player.name else seat_label(seat)
            for seat, player in enumerate(self)
        ]
        uses = Counter(names)
        return [
            f"{name} ({seat_label(seat)})" if uses[name] > 1 else name
            for seat, name in enumerate(names)
        ]

    def view(self) -> list[Json | None]:
        """Each occupant as every client sees it."""
        named = zip(self, self.names(), strict=True)
        return [player.view(name) if player else None for player, name in named]

    def give_up(self, seat: int, because: str | None) -> Occupant:
        """Mark a client as having left. If it was the host, the first who remains takes over."""
        client = self.occupant(seat)
        client.left = True
        client.lost_because = because
        if seat == self.host:
            self.host = next((other for other, _ in self.clients()), None)
        return client

    def clear_for_next_game(self) -> None:
        """Open the leavers' seats, and forget who has asked for a rematch."""
        for seat in self.vacant():
            self[seat] = None
        for _, player in self.players():
            player.rematch = False
            player.newcomer = False
