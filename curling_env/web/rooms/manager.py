"""All the rooms of one server, and the connections seated in them."""

import asyncio
import contextlib
import random
import secrets
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from curling_env.game.shots import Hand, Shot
from curling_env.support.errors import InputError, show
from curling_env.support.settings import Settings
from curling_env.web.limits import Clock, Limits, RateLimiter, Refusal
from curling_env.web.rooms import messages
from curling_env.web.rooms.connection import Connection
from curling_env.web.rooms.room import Occupant, Room
from curling_env.web.roster import Roster
from curling_env.web.seated_game import team_of
from curling_env.web.views import encode, sheet_view

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


@dataclass(eq=False, slots=True)
class _OpenRoom:
    """A room, with the address that opened it and the connection to each connected seat."""

    room: Room
    address: str
    connections: dict[int, Connection] = field(default_factory=dict)


class RoomManager:
    """Carries messages between connections and rooms. It never waits, so nobody can stall it."""

    def __init__(self, roster: Roster, limits: Limits, clock: Clock) -> None:
        self._roster, self._limits, self._clock = roster, limits, clock
        self._rooms: dict[str, _OpenRoom] = {}
        self._connections: dict[Connection, tuple[_OpenRoom, int] | None] = {}
        self._addresses: Counter[str] = Counter()
        self._wrong_codes = RateLimiter(limits.wrong_codes_per_address, clock)
        self._agent_tasks: set[asyncio.Task[None]] = set()
        self._rng = random.SystemRandom()

    def counts(self) -> dict[str, int]:
        """How many rooms and connections there are."""
        return {"rooms": len(self._rooms), "connections": len(self._connections)}

    def connect(self, connection: Connection) -> None:
        """Take a new connection in, or turn it away."""
        if len(self._connections) >= self._limits.connections:
            connection.fail(Refusal("too_many", "The server has as many connections as it allows."))
        elif self._addresses[connection.address] >= self._limits.connections_per_address:
            connection.fail(Refusal("too_many", "Your address has as many connections as it may."))
        else:
            self._connections[connection] = None
            self._addresses[connection.address] += 1

    def disconnect(self, connection: Connection) -> None:
        """A connection has ended. Its seat is kept for the grace time."""
        if connection not in self._connections:
            return
        self._addresses[connection.address] -= 1
        if seated := self._connections.pop(connection):
            opened, seat = seated
            del opened.connections[seat]
            opened.room.drop(seat)
            self._deliver(opened)

    def receive(self, connection: Connection, text: str | None) -> None:
        """Act on one frame. A mistake is answered, and ends a connection that has no seat yet."""
        if seated := self._connections.get(connection):
            self._tick(seated[0])
        if connection.closing:
            return
        try:
            message = messages.read_message(text)
            if seated:
                self._act(*seated, message)
                self._deliver(seated[0])
            else:
                self._seat(connection, message)
        except InputError as error:
            (connection.refuse if seated else connection.fail)(Refusal.of(error))

    def tick(self) -> None:
        """Run every room's clocks."""
        now = self._clock()
        for opened in [opened for opened in self._rooms.values() if opened.room.due <= now]:
            self._tick(opened)

    def sweep(self) -> None:
        """End the connections that never spoke, and forget the addresses that have gone."""
        late = self._clock() - self._limits.first_message
        for connection, seated in self._connections.items():
            if not seated and connection.started <= late:
                connection.fail(Refusal("too_slow", "No host or join message arrived in time."))
        self._wrong_codes.sweep()
        self._addresses = +self._addresses

    def _tick(self, opened: _OpenRoom) -> None:
        opened.room.tick()
        self._deliver(opened)

    def _seat(self, connection: Connection, hello: Settings) -> None:
        if not isinstance(hello, messages.HostMessage | messages.JoinMessage):
            raise Refusal("not_allowed", "The first message must be host or join.")
        hand, token = Hand.parse(hello.hand), secrets.token_urlsafe(18)
        if isinstance(hello, messages.HostMessage):
            opened, seat = self._open(connection.address, hello.size), None
        else:
            opened, seat = self._find(connection.address, hello)
            token = token if seat is None else str(hello.token)
        if seat is None:
            seat = opened.room.join(hello.name, hand, token)
        else:
            if seat in opened.connections:
                earlier = self._unseat(opened, seat)
                earlier.fail(Refusal("replaced", "Your seat is in use elsewhere."))
            opened.room.resume(seat)
        opened.connections[seat], self._connections[connection] = connection, (opened, seat)
        welcome = {
            "type": "welcome",
            "protocol": messages.PROTOCOL,
            "code": opened.room.code,
            "seat": seat,
            "token": token,
            "grace": self._limits.grace,
            "sheet": sheet_view(opened.room.rules),
        }
        connection.send(encode(welcome))
        self._deliver(opened)

    def _open(self, address: str, size: int) -> _OpenRoom:
        if len(self._rooms) >= self._limits.rooms:
            raise Refusal("too_many", "The server has as many rooms as it allows.")
        own = sum(opened.address == address for opened in self._rooms.values())
        if own >= self._limits.rooms_per_address:
            raise Refusal("too_many", "Your address has as many rooms as it may.")
        while (code := "".join(self._rng.choices(CODE_LETTERS, k=4))) in self._rooms:
            pass
        room = Room(code, size, self._limits, self._clock, self._rng)
        return self._rooms.setdefault(code, _OpenRoom(room, address))

    def _find(self, address: str, join: messages.JoinMessage) -> tuple[_OpenRoom, int | None]:
        """The room of a code as people type it, and the seat that the token holds there."""
        code = "".join(unicodedata.normalize("NFKC", join.code).split()).upper()
        if code in self._rooms:
            self._tick(self._rooms[code])
        opened = self._rooms.get(code)
        if opened and join.token and (seat := opened.room.seat_of(join.token)) is not None:
            return opened, seat
        # Right codes are refused too, or the guessing could simply go on.
        if not self._wrong_codes.has_room(address):
            raise Refusal("too_fast", "Too many wrong codes from your address; wait a minute.")
        if not opened:
            self._wrong_codes.spend(address)
            raise Refusal(
                "no_room", f"There is no room {show(code)}. Check the code: it may have closed."
            )
        if join.token and opened.room.phase != "lobby":
            raise Refusal("seat_lost", f"You no longer have a seat in room {code}.")
        return opened, None

    def _act(self, opened: _OpenRoom, seat: int, message: Settings) -> None:
        room = opened.room
        match message:
            case messages.ThrowMessage():
                room.throw(seat, message.turn, Shot(message.angle, message.weight))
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
            case messages.RematchMessage():
                room.rematch(seat)
            case messages.LeaveMessage():
                self._unseat(opened, seat).close()
                room.leave(seat)
            case _:
                raise Refusal("not_allowed", "This connection already has a seat.")

    def _unseat(self, opened: _OpenRoom, seat: int) -> Connection:
        connection = opened.connections.pop(seat)
        self._connections[connection] = None
        return connection

    def _deliver(self, opened: _OpenRoom) -> None:
        room = opened.room
        for message, team in room.outbox:
            text = encode(message)
            for seat, connection in opened.connections.items():
                if team in (None, team_of(seat)):
                    connection.send(text)
        room.outbox.clear()
        if room.wanted:
            task = asyncio.create_task(self._ask_agent(opened, room.wanted, room.game.turn))
            room.wanted = None
            self._agent_tasks.add(task)
            task.add_done_callback(self._agent_tasks.discard)
        if room.phase == "closed" and self._rooms.get(room.code) is opened:
            del self._rooms[room.code]
            for seat in list(opened.connections):
                self._unseat(opened, seat).close()

    async def _ask_agent(self, opened: _OpenRoom, agent: str, turn: int) -> None:
        seat, state = opened.room.game.seat, opened.room.game.state
        try:
            shot = await self._roster.agents[agent].choose(state, self._limits.turn)
        except Refusal as refusal:
            if refusal.code == "too_slow":
                return  # The room's clock skips the stone, as it would a person's.
            shot = None
        with contextlib.suppress(Refusal):  # The game may have moved on meanwhile.
            opened.room.throw(seat, turn, shot)
        self._deliver(opened)
