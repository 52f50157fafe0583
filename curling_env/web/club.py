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
from curling_env.web import messages
from curling_env.web.limits import Allowance, Clock, Limits, Refusal
from curling_env.web.line import Line
from curling_env.web.match import team_of
from curling_env.web.room import Player, Room
from curling_env.web.roster import Roster
from curling_env.web.views import encode, sheet_view

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


@dataclass(eq=False, slots=True)
class _Hall:
    """A room, with the address that opened it and the line to each connected seat."""

    room: Room
    address: str
    lines: dict[int, Line] = field(default_factory=dict)


class Club:
    """Carries messages between lines and rooms. Nothing here waits, so nobody can stall it."""

    def __init__(self, roster: Roster, limits: Limits, clock: Clock) -> None:
        self._roster, self._limits, self._clock = roster, limits, clock
        self._halls: dict[str, _Hall] = {}
        self._lines: dict[Line, tuple[_Hall, int] | None] = {}
        self._addresses: Counter[str] = Counter()
        self._wrong_codes = Allowance(limits.wrong_codes_per_address, clock)
        self._thinking: set[asyncio.Task[None]] = set()
        self._rng = random.SystemRandom()

    def counts(self) -> dict[str, int]:
        """How many rooms and connections there are."""
        return {"rooms": len(self._halls), "connections": len(self._lines)}

    def connect(self, line: Line) -> None:
        """Take a new connection in, or turn it away."""
        if len(self._lines) >= self._limits.connections:
            line.fail(Refusal("too_many", "The server has as many connections as it allows."))
        elif self._addresses[line.address] >= self._limits.connections_per_address:
            line.fail(Refusal("too_many", "Your address has as many connections as it may."))
        else:
            self._lines[line] = None
            self._addresses[line.address] += 1

    def disconnect(self, line: Line) -> None:
        """A connection has ended. Its seat is kept for the grace time."""
        if line not in self._lines:
            return
        self._addresses[line.address] -= 1
        if seated := self._lines.pop(line):
            hall, seat = seated
            del hall.lines[seat]
            hall.room.drop(seat)
            self._deliver(hall)

    def receive(self, line: Line, text: str | None) -> None:
        """Act on one frame. A mistake is answered, and ends a line that has no seat yet."""
        if seated := self._lines.get(line):
            self._tick(seated[0])
        if line.closing:
            return
        try:
            message = messages.read_message(text)
            if seated:
                self._act(*seated, message)
                self._deliver(seated[0])
            else:
                self._greet(line, message)
        except InputError as error:
            (line.refuse if seated else line.fail)(Refusal.of(error))

    def tick(self) -> None:
        """Run every room's clocks."""
        now = self._clock()
        for hall in [hall for hall in self._halls.values() if hall.room.due <= now]:
            self._tick(hall)

    def sweep(self) -> None:
        """End the lines that never spoke, and forget the addresses that have gone."""
        late = self._clock() - self._limits.first_message
        for line, seated in self._lines.items():
            if not seated and line.opened <= late:
                line.fail(Refusal("too_slow", "No host or join message arrived in time."))
        self._wrong_codes.sweep()
        self._addresses = +self._addresses

    def _tick(self, hall: _Hall) -> None:
        hall.room.tick()
        self._deliver(hall)

    def _greet(self, line: Line, hello: Settings) -> None:
        if not isinstance(hello, messages.Host | messages.Join):
            raise Refusal("not_allowed", "The first message must be host or join.")
        hand, token = Hand.parse(hello.hand), secrets.token_urlsafe(18)
        if isinstance(hello, messages.Host):
            hall, seat = self._open(line.address, hello.size), None
        else:
            hall, seat = self._find(line.address, hello)
            token = token if seat is None else str(hello.token)
        if seat is None:
            seat = hall.room.join(hello.name, hand, token)
        else:
            if seat in hall.lines:
                self._unseat(hall, seat).fail(Refusal("replaced", "Your seat is in use elsewhere."))
            hall.room.resume(seat)
        hall.lines[seat], self._lines[line] = line, (hall, seat)
        welcome = {
            "type": "welcome",
            "protocol": messages.PROTOCOL,
            "code": hall.room.code,
            "seat": seat,
            "token": token,
            "grace": self._limits.grace,
            "sheet": sheet_view(hall.room.rules),
        }
        line.send(encode(welcome))
        self._deliver(hall)

    def _open(self, address: str, size: int) -> _Hall:
        if len(self._halls) >= self._limits.rooms:
            raise Refusal("too_many", "The server has as many rooms as it allows.")
        if (
            sum(h.address == address for h in self._halls.values())
            >= self._limits.rooms_per_address
        ):
            raise Refusal("too_many", "Your address has as many rooms as it may.")
        while (code := "".join(self._rng.choices(CODE_LETTERS, k=4))) in self._halls:
            pass
        self._halls[code] = _Hall(Room(code, size, self._limits, self._clock, self._rng), address)
        return self._halls[code]

    def _find(self, address: str, join: messages.Join) -> tuple[_Hall, int | None]:
        """The room of a code as people type it, and the seat that the token holds there."""
        code = "".join(unicodedata.normalize("NFKC", join.code).split()).upper()
        if code in self._halls:
            self._tick(self._halls[code])
        hall = self._halls.get(code)
        if hall and join.token and (seat := hall.room.seat_of(join.token)) is not None:
            return hall, seat
        # Right codes are refused too, or the guessing could simply go on.
        if not self._wrong_codes.has_room(address):
            raise Refusal("too_fast", "Too many wrong codes from your address; wait a minute.")
        if not hall:
            self._wrong_codes.spend(address)
            raise Refusal(
                "no_room", f"There is no room {show(code)}. Check the code: it may have closed."
            )
        if join.token and hall.room.phase != "lobby":
            raise Refusal("seat_lost", f"You no longer have a seat in room {code}.")
        return hall, None

    def _act(self, hall: _Hall, seat: int, message: Settings) -> None:
        room = hall.room
        match message:
            case messages.Throw():
                room.throw(seat, message.turn, Shot(message.angle, message.weight))
            case messages.React():
                room.react(seat, message.reaction)
            case messages.Call():
                room.call(seat, message.x, message.y)
            case messages.Rename():
                room.rename(seat, message.name)
            case messages.Fill():
                entry = (
                    None if message.agent is None else self._roster.pick(message.agent, room.rules)
                )
                agent = Player(entry.name, entry.hand, agent=entry.id) if entry else None
                room.fill(seat, message.seat, agent)
            case messages.Rematch():
                room.rematch(seat)
            case messages.Leave():
                self._unseat(hall, seat).close()
                room.leave(seat)
            case _:
                raise Refusal("not_allowed", "This connection already has a seat.")

    def _unseat(self, hall: _Hall, seat: int) -> Line:
        line = hall.lines.pop(seat)
        self._lines[line] = None
        return line

    def _deliver(self, hall: _Hall) -> None:
        room = hall.room
        for message, team in room.mail:
            text = encode(message)
            for seat, line in hall.lines.items():
                if team in (None, team_of(seat)):
                    line.send(text)
        room.mail.clear()
        if room.wanted:
            task = asyncio.create_task(self._think(hall, room.wanted, room.match.turn))
            room.wanted = None
            self._thinking.add(task)
            task.add_done_callback(self._thinking.discard)
        if room.phase == "closed" and self._halls.get(room.code) is hall:
            del self._halls[room.code]
            for seat in list(hall.lines):
                self._unseat(hall, seat).close()

    async def _think(self, hall: _Hall, agent: str, turn: int) -> None:
        seat, state = hall.room.match.seat, hall.room.match.state
        try:
            shot = await self._roster.entries[agent].choose(state, self._limits.turn)
        except Refusal as refusal:
            if refusal.code == "too_slow":
                return  # The room's clock skips the stone, as it would a person's.
            shot = None
        with contextlib.suppress(Refusal):  # The game may have moved on meanwhile.
            hall.room.throw(seat, turn, shot)
        self._deliver(hall)
