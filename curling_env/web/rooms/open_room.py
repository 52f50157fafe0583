"""A room with the connections that are in it: who is told what, and who may do what."""

from curling_env.game.rules import Team
from curling_env.support.settings import Settings
from curling_env.web.limits import Limits, Refusal
from curling_env.web.rooms import messages
from curling_env.web.rooms.connection import Connection
from curling_env.web.rooms.room import Room
from curling_env.web.rooms.seats import NO_SEAT, Occupant
from curling_env.web.roster import Roster
from curling_env.web.seated_game import team_of
from curling_env.web.views import Json, encode, sheet_view

_FOR_WATCHERS = (messages.HeartbeatMessage, messages.SaveMessage, messages.LeaveMessage)
_FOR_HOST = (messages.FillMessage, messages.FreeMessage, messages.RematchMessage)


def _team_at(seat: int | None) -> Team | None:
    """A member's team, or None for a watcher or a host without a seat."""
    if seat is None or seat == NO_SEAT:
        return None
    return team_of(seat)


class OpenRoom:
    """A room on a server.

    Attributes:
        address: the IP address of the client that opened it.
        members: each connection's seat: `NO_SEAT` for a host without one, and None for a watcher.
    """

    def __init__(self, room: Room, address: str, roster: Roster, limits: Limits) -> None:
        self.room = room
        self.address = address
        self._roster = roster
        self._limits = limits
        self.members: dict[Connection, int | None] = {}

    def admit(
        self,
        connection: Connection,
        seat: int | None,
        token: str | None,
        lost: Json | None,
        wants_results: bool,
    ) -> None:
        """Welcome a connection with all that it has missed. It replaces its seat's earlier one."""
        room = self.room
        team = _team_at(seat)
        seated = team is not None
        if seat is None and room.watchers >= self._limits.watchers_per_room:
            raise Refusal("too_many", f"Room {room.code} has as many watchers as it allows.")
        if seat is not None:
            self._turn_out(seat, Refusal("replaced", "Your seat is in use elsewhere."))
        self.members[connection] = seat
        if not seated:
            room.watchers += 1
        welcome = {
            "type": "welcome",
            "protocol": messages.PROTOCOLS[room.rules.game],
            "accepts": messages.ACCEPTED,
            "code": room.code,
            "seat": seat if seated else None,
            "token": token,
            "grace": self._limits.grace,
            "silence": self._limits.heartbeat * self._limits.missed_heartbeats,
            "rules": room.rules.to_dict(),
            "sheet": sheet_view(room.rules),
            "log": [] if self._is_newcomer(seat) else room.game.log,
            "calls": [call for caller, call in room.calls.items() if team_of(caller) == team],
            "lost": lost,
        }
        if wants_results:
            welcome["results"] = room.series.results()
        connection.send(encode(welcome))
        if not seated:  # The players are not told who comes to watch.
            first = {"type": "room", "event": "watching", "seat": None, "room": room.view()}
            connection.send(encode(first))

    def remove(self, connection: Connection) -> int | None:
        """Forget a connection, and return its seat."""
        seat = self.members.pop(connection)
        if _team_at(seat) is None:
            self.room.watchers -= 1
        return seat

    def _turn_out(self, seat: int, why: Refusal) -> None:
        """End the connection that is in a seat, if one is."""
        for connection, its_seat in list(self.members.items()):
            if its_seat == seat:
                self.remove(connection)
                connection.fail(why)

    def act(self, connection: Connection, message: Settings) -> None:
        """Do what a member asks."""
        room = self.room
        seat = self.members[connection]
        allowed = _FOR_WATCHERS + _FOR_HOST if seat == NO_SEAT else _FOR_WATCHERS
        if _team_at(seat) is None and not isinstance(message, allowed):
            raise Refusal("not_allowed", "That takes a seat, and you are watching.")
        match message:
            case messages.HeartbeatMessage():
                connection.start_heartbeats()
            case messages.SaveMessage():
                connection.send(encode({"type": "record", "record": room.record()}))
            case messages.LeaveMessage():
                self.remove(connection)
                connection.close()
                if seat is not None:
                    room.leave(seat)
            case _:
                assert seat is not None
                self._play(seat, message)

    def _play(self, seat: int, message: Settings) -> None:
        room = self.room
        match message:
            case messages.ThrowMessage():
                room.throw(seat, message.turn, message.read(room.rules))
            case messages.SkipMessage():
                room.throw(seat, message.turn, None)
            case messages.AwayMessage():
                room.look_away(seat, message.away)
            case messages.ReactMessage():
                room.react(seat, message.reaction)
            case messages.CallMessage():
                room.call(seat, message.x, message.y)
            case messages.RenameMessage():
                room.rename(seat, message.name)
            case messages.FillMessage(agent=str(id)):
                agent = self._roster.pick(id, room.rules)
                room.fill(seat, message.seat, Occupant(agent.name, agent.hand, agent=agent.id))
            case messages.FillMessage():
                room.fill(seat, message.seat, None)
            case messages.FreeMessage():
                self._turn_out(message.seat, Refusal("seat_lost", room.free(seat, message.seat)))
            case messages.RematchMessage():
                room.rematch(seat)
            case _:
                raise Refusal("not_allowed", "This connection already has a seat.")

    def send_news(self) -> None:
        """Send each message in the room's outbox to the members that it is for."""
        for message, team in self.room.outbox:
            text = encode(message)
            for connection, seat in self.members.items():
                if "room" in message and self._is_newcomer(seat):
                    connection.send(encode({**message, "room": self._newcomers_view()}))
                elif team is None or team == _team_at(seat):
                    connection.send(text)
        self.room.outbox.clear()

    def _newcomers_view(self) -> Json:
        """The next game's lobby, which is all that a newcomer sees of a finished game's room."""
        view = self.room.view()
        for seat in self.room.seats.vacant():
            view["seats"][seat] = None
        lobby = {"phase": "lobby", "forfeit": None, "record": None}
        return {**view, **lobby, "game": self.room.next_game().view()}

    def _is_newcomer(self, seat: int | None) -> bool:
        return seat is not None and self.room.seats.occupant(seat).newcomer
