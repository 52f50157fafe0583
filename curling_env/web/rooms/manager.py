"""All the rooms of one server, and the connections that come to them."""

import asyncio
import contextlib
import random
import unicodedata
from collections import Counter
from collections.abc import Callable, Coroutine

from curling_env.game.games import DEFAULT_GAME, game_of
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show
from curling_env.support.settings import Settings
from curling_env.web.limits import Clock, Limits, RateLimiter, Refusal
from curling_env.web.rooms import messages
from curling_env.web.rooms.connection import Connection
from curling_env.web.rooms.open_room import OpenRoom
from curling_env.web.rooms.room import Room
from curling_env.web.rooms.tokens import Tokens
from curling_env.web.roster import Roster
from curling_env.web.seated_game import chosen_rules, original_rules
from curling_env.web.views import Json

CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def _rules_of(host: messages.HostMessage) -> Rules:
    """The rules of a new room."""
    rules = chosen_rules(host.rules, 2 * host.size)
    if game_of(rules) is DEFAULT_GAME and rules != original_rules(2 * host.size):
        raise InputError("A room on the table always plays the original rules.")
    return rules


class RoomManager:
    """Carries messages between connections and rooms. It never waits, so nobody can stall it."""

    def __init__(
        self, roster: Roster, limits: Limits, clock: Clock, can_play: Callable[[str], bool]
    ) -> None:
        self._can_play = can_play
        self._roster = roster
        self._limits = limits
        self._clock = clock
        self._rooms: dict[str, OpenRoom] = {}
        self._connections: dict[Connection, OpenRoom | None] = {}
        self._addresses: Counter[str] = Counter()
        self._wrong_codes = RateLimiter(limits.wrong_codes_per_address, clock)
        self._agent_tasks: set[asyncio.Task[None]] = set()
        self._rng = random.SystemRandom()
        self._tokens = Tokens(limits.lost_seats)

    def counts(self) -> dict[str, int]:
        """How many rooms and connections there are."""
        return {"rooms": len(self._rooms), "connections": len(self._connections)}

    def about_seat(self, code: str, token: str) -> Json:
        """Whether a token still holds a seat, that seat is connected, and its room is full."""
        opened = self._rooms.get(code)
        seat = opened.room.seats.held_by(token) if opened else None
        if opened is None or seat is None:
            return {"held": False, "connected": False, "full": False}
        full = opened.room.phase == "playing" or not opened.room.seats.vacant()
        return {"held": True, "connected": seat in opened.members.values(), "full": full}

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
        opened = self._connections.pop(connection)
        if opened and connection in opened.members:
            if (seat := opened.remove(connection)) is not None:
                opened.room.drop(seat)
            self._deliver(opened)

    def receive(self, connection: Connection, text: str | None) -> None:
        """Act on one frame. A mistake is answered, and ends a connection that is in no room yet."""
        if opened := self._connections.get(connection):
            self._tick(opened)
        if connection.closing:
            return
        try:
            message = messages.read_message(text)
            if opened:
                opened.act(connection, message)
                self._deliver(opened)
            else:
                self._seat(connection, message)
        except InputError as error:
            if opened:
                connection.refuse(Refusal.of(error))
            else:
                connection.fail(Refusal.of(error))

    def tick(self) -> None:
        """Run every room's clocks."""
        now = self._clock()
        for opened in [opened for opened in self._rooms.values() if opened.room.due <= now]:
            self._tick(opened)

    def sweep(self) -> None:
        """End the connections that never spoke, and forget the addresses that have gone."""
        late = self._clock() - self._limits.first_message
        for connection, opened in self._connections.items():
            if not opened and connection.started <= late:
                connection.fail(Refusal("too_slow", "No host or join message arrived in time."))
        self._wrong_codes.sweep()
        self._addresses = +self._addresses  # This drops the counts of zero.

    def _tick(self, opened: OpenRoom) -> None:
        opened.room.tick()
        self._deliver(opened)

    def _seat(self, connection: Connection, hello: Settings) -> None:
        """Put a new connection in the room that its first message opens or names."""
        if not isinstance(hello, messages.HostMessage | messages.JoinMessage):
            raise Refusal("not_allowed", "The first message must be host or join.")
        token = self._tokens.issue()
        lost = None
        if isinstance(hello, messages.HostMessage):
            rules = _rules_of(hello)
            hand = hello.hand_for(rules)
            opened = self._open(connection.address, hello.size, rules)
            seat = opened.room.host_unseated(token) if hello.watch else None
        else:
            opened, seat = self._find(connection.address, hello)
            hand = hello.hand_for(opened.room.rules)
            lost = self._tokens.story(hello.token)
            if seat is not None:
                token = str(hello.token)
                opened.room.resume(seat)
        if seat is None and not hello.watch:
            seat = opened.room.join(hello.name, hand, token)
        opened.admit(connection, seat, None if seat is None else token, lost, hello.results)
        self._connections[connection] = opened
        self._deliver(opened)

    def _open(self, address: str, size: int, rules: Rules) -> OpenRoom:
        if not self._can_play(rules.game):
            raise Refusal("not_ready", "The server is getting this game ready; try again shortly.")
        if len(self._rooms) >= self._limits.rooms:
            raise Refusal("too_many", "The server has as many rooms as it allows.")
        own = sum(opened.address == address for opened in self._rooms.values())
        if own >= self._limits.rooms_per_address:
            raise Refusal("too_many", "Your address has as many rooms as it may.")
        room = Room(self._unused_code(), size, rules, self._limits, self._clock, self._rng)
        self._rooms[room.code] = OpenRoom(room, address, self._roster, self._limits)
        return self._rooms[room.code]

    def _unused_code(self) -> str:
        while True:
            code = "".join(self._rng.choices(CODE_LETTERS, k=4))
            if code not in self._rooms:
                return code

    def _find(self, address: str, join: messages.JoinMessage) -> tuple[OpenRoom, int | None]:
        """The room of a code as people type it, and the seat that the token holds there."""
        code = "".join(unicodedata.normalize("NFKC", join.code).split()).upper()
        if not code:
            raise Refusal("no_room", "A room's code has four characters, and this one is blank.")
        if code in self._rooms:
            self._tick(self._rooms[code])
        opened = self._rooms.get(code)
        if opened and join.token and (seat := opened.room.seats.held_by(join.token)) is not None:
            return opened, seat
        # Right codes are refused too, or the guessing could simply go on.
        if not self._wrong_codes.has_room(address):
            raise Refusal("too_fast", "Too many wrong codes from your address; wait a minute.")
        if opened and (join.watch or not join.token or opened.room.phase == "lobby"):
            return opened, None
        known = self._tokens.refusal(join.token or "", code, room_is_open=opened is not None)
        if opened:
            raise known or Refusal("seat_lost", f"You no longer have a seat in room {code}.")
        self._wrong_codes.spend(address)
        raise known or Refusal(
            "no_room", f"There is no room {show(code)}. Check the code: it may have closed."
        )

    def _deliver(self, opened: OpenRoom) -> None:
        """Carry out what a room has left to be done: its messages, agents' throws and closing."""
        room = opened.room
        opened.send_news()
        self._tokens.note_lost(room.lost)
        room.lost.clear()
        if room.wanted:
            self._start(self._ask_agent(opened, room.wanted, room.game.turn))
            room.wanted = None
        if room.phase == "over":
            for agent in self._roster.agents.values():
                if agent.remembers(room.game):
                    self._start(agent.finish(room.game, self._limits.turn))
        if room.phase == "closed" and self._rooms.get(room.code) is opened:
            del self._rooms[room.code]
            for connection in list(opened.members):
                opened.remove(connection)
                connection.close()

    def _start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._agent_tasks.add(task)
        task.add_done_callback(self._agent_tasks.discard)

    async def _ask_agent(self, opened: OpenRoom, agent: str, turn: int) -> None:
        game = opened.room.game
        seat = game.seat
        try:
            shot = await self._roster.agents[agent].choose_in(game, self._limits.turn)
        except Refusal as refusal:
            if refusal.code == "too_slow":
                return  # The room's clock skips the stone, as it would a person's.
            shot = None
        with contextlib.suppress(Refusal):  # The game may have moved on meanwhile.
            opened.room.throw(seat, turn, shot)
        self._deliver(opened)
