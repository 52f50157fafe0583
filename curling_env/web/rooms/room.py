"""An online room as a state machine: it is given its clock and its generator, and does no I/O.

A call either raises `InputError` and changes nothing, or leaves what is to be sent in `outbox`.
"""

import math
import random

from curling_env.game.rules import Team
from curling_env.game.shots import AnyShot, Hand
from curling_env.game.state import GameState
from curling_env.physics.table.sheet import in_play
from curling_env.web.limits import Clock, Limits, Refusal
from curling_env.web.rooms.seats import NO_SEAT, Occupant, Seats
from curling_env.web.seated_game import EXACT, SeatedGame, original_rules, seat_label, team_of
from curling_env.web.views import Json, throw_view

END_PAUSE = 2.0
"""Seconds for which the pages show a finished end."""
_BEFORE_A_GAME = ("lobby", "countdown")


class Room:
    """Seats, a game and its clocks.

    Attributes:
        phase: "lobby", "countdown", "playing", "over" or "closed". A countdown stands still
            while a player is away.
        due: when `tick` next has something to do.
        outbox: each message to be sent, with its team, or None for everyone.
        wanted: the agent whose throw has fallen due. The caller asks it, and clears this.
        lost: by token, what to tell those whose seats were taken away. The caller clears this too.
        calls: this turn's `call` messages, by the caller's seat.
        watchers: how many are connected without a seat. The caller keeps count.
    """

    def __init__(
        self, code: str, size: int, limits: Limits, clock: Clock, rng: random.Random
    ) -> None:
        self.code = code
        self.rules = original_rules(2 * size)
        self._limits = limits
        self._clock = clock
        self._rng = rng
        self.seats = Seats([None] * (2 * size))
        self.phase = "lobby"
        self.watchers = 0
        self.host: int | None = None
        self.wanted: str | None = None
        self.outbox: list[tuple[Json, Team | None]] = []
        self.lost: dict[str, Json] = {}
        self.calls: dict[int, Json] = {}
        self.game = SeatedGame(GameState.new(self.rules), len(self.seats), rng)
        self._record: Json | None = None
        self.due = clock()
        self._active = self.due  # When anyone last did anything.
        self._ready = self.due  # When the pages will have shown the last throw.
        self._deadline = math.inf  # The end of the countdown or the turn.
        self._agent_due = math.inf

    def host_unseated(self, token: str) -> int:
        """Let a client run a new room without playing in it."""
        self.seats.unseated = Occupant(token=token)
        self.host = NO_SEAT
        return NO_SEAT

    def join(self, name: str, hand: Hand, token: str) -> int:
        """Seat a newcomer in the first open seat, which after a game may be a leaver's."""
        if self.phase == "playing" and self.seats.vacant():
            raise Refusal("room_full", f"Room {self.code} has a seat once its game is over.")
        if not self.seats.vacant():
            raise Refusal("room_full", f"Room {self.code} is full.")
        seat = self.seats.vacant()[0]
        late = self.phase == "over"
        self.seats[seat] = Occupant(name, hand, token, rematch=late, newcomer=late)
        if self.host is None:
            self.host = seat
        self._changed("joined", seat)
        return seat

    def resume(self, seat: int) -> None:
        """A seat's client has connected again."""
        player = self.seats.occupant(seat)
        player.away_since = None
        player.elsewhere = False
        self._changed("returned", seat)

    def drop(self, seat: int) -> None:
        """A seat's connection is lost, which starts its grace time."""
        self.seats.occupant(seat).away_since = self._clock()
        self._changed("dropped", seat, active=False)

    def look_away(self, seat: int, away: bool) -> None:
        """Hold the start for a player who is looking elsewhere. Once started, a game goes on."""
        player = self.seats.occupant(seat)
        waiting = self.phase in _BEFORE_A_GAME or player.newcomer
        if player.elsewhere != away and (waiting or not away):
            player.elsewhere = away
            self._changed("dropped" if away else "returned", seat)

    def leave(self, seat: int, because: str | None = None) -> None:
        """Before a game this opens the seat. In one, its turns are skipped or its team forfeits.

        `because` is for a client that did not choose to leave, and may come back to ask.
        """
        player = self.seats.occupant(seat)
        player.left = True
        player.lost_because = because
        self._note_lost(seat, player)
        if seat == self.host:
            self.host = next((other for other, _ in self.seats.clients()), None)
        if seat != NO_SEAT and self.phase in _BEFORE_A_GAME:
            self.seats[seat] = None
            self.phase = "lobby"
            self._deadline = math.inf
        if seat != NO_SEAT and self.phase == "playing" and self.seats.all_left(team_of(seat)):
            self.game.forfeit = team_of(seat)
            self._finish()
        if self.host is None:
            self._close("Everyone has left the room.")
            return
        if seat == NO_SEAT:
            self._changed("host", self.host, active=False)
        else:
            self._changed("left", seat, active=False)
        self._skip_leavers()

    def rename(self, seat: int, name: str) -> None:
        """Change a player's name."""
        self.seats.occupant(seat).name = name
        self._changed("renamed", seat)

    def fill(self, by: int, seat: int, agent: Occupant | None) -> None:
        """Let the host give a seat to an agent, or open an agent's seat again."""
        if by != self.host:
            raise Refusal("not_allowed", "Only the host can fill a seat.")
        if self.phase not in _BEFORE_A_GAME:
            raise Refusal("not_allowed", "Seats can be filled only before a game.")
        if seat >= len(self.seats) or ((holder := self.seats[seat]) and not holder.agent):
            raise Refusal("not_allowed", f"The seat of {seat_label(seat)} is not open.")
        self.seats[seat] = agent
        self.phase = "lobby"
        self._deadline = math.inf
        self._changed("filled", seat)

    def throw(self, seat: int, turn: int, shot: AnyShot | None) -> None:
        """Play a seat's throw. None is for an agent that failed to choose one."""
        if turn >= self.game.turn and self.phase != "playing":
            raise Refusal("out_of_turn", "No game is being played just now.")
        self.game.expect(turn)
        if seat != self.game.seat:
            raise Refusal("out_of_turn", f"It is {seat_label(self.game.seat)}'s throw.")
        self._play(shot, None if shot else "failed")
        self._active = self._clock()
        self._skip_leavers()

    def react(self, seat: int, reaction: str) -> None:
        """Pass a reaction to everyone."""
        self._active = self._clock()
        self._send({"type": "reaction", "seat": seat, "reaction": reaction})

    def call(self, seat: int, x: float, y: float) -> None:
        """Pass a marked spot to the caller's team alone."""
        thrower = self.game.seat
        if self.phase != "playing" or seat == thrower or team_of(seat) != team_of(thrower):
            raise Refusal("not_allowed", "Only the thrower's teammates can call a shot.")
        if not in_play(self.rules.physics, x, y):
            raise Refusal("bad_request", "The called spot is off the sheet.")
        self.calls[seat] = {"type": "call", "seat": seat, "turn": self.game.turn, "x": x, "y": y}
        self._send(self.calls[seat], team_of(seat))

    def rematch(self, seat: int) -> None:
        """Ask to play again."""
        if self.phase != "over":
            raise Refusal("not_allowed", "A rematch can be asked for once the game is over.")
        if seat == NO_SEAT and self.seats.players():
            raise Refusal("not_allowed", "The players decide whether to play again.")
        if seat == NO_SEAT:
            self._reset()
            self._changed("rematch", None)
        else:
            self.seats.occupant(seat).rematch = True
            self._changed("rematch", seat)

    def tick(self) -> None:
        """Do whatever has fallen due, in the order that it did."""
        while self.phase != "closed" and self.due <= self._clock():
            due = self.due
            gone = [seat for seat, _ in self.seats.clients() if self._leaves(seat) <= due]
            if gone:
                away = f"You were away for more than {_span(self._grace(gone[0]))}"
                self.leave(gone[0], f"{away}, so you lost your place in room {self.code}.")
            elif self._active + self._limits.room_idle <= due:
                self._close(f"Room {self.code} was idle for too long, and has closed.")
            elif self._agent_due <= due:
                self.wanted = self.seats.occupant(self.game.seat).agent
                self._agent_due = math.inf
            elif self._deadline <= due and self.phase == "countdown":
                self.phase = "playing"
                self._open_turn(0.0)
                self._changed("started", None, active=False)
            elif self._deadline <= due:
                self._play(None, "clock")
                self._skip_leavers()
            self._schedule()

    def view(self) -> Json:
        """The room as every client sees it. It holds no token."""
        now = self._clock()
        return {
            "code": self.code,
            "phase": self.phase,
            "host": None if self.host == NO_SEAT else self.host,
            "seats": [player and player.view(seat) for seat, player in enumerate(self.seats)],
            "watchers": self.watchers,
            "game": self.game.view(),
            "ready_in": round(max(0.0, self._ready - now), 3),
            "seconds": round(self._deadline - now, 3) if self._deadline < math.inf else None,
            "forfeit": self.game.forfeit,
            "record": self._record,
        }

    def newcomers_view(self) -> Json:
        """The next game's lobby, which is all that a newcomer sees of a finished game's room."""
        view = self.view()
        seats = view["seats"]
        for seat in self.seats.vacant():
            seats[seat] = None
        lobby = {"phase": "lobby", "seats": seats, "forfeit": None, "record": None}
        return {**view, **lobby, "game": self._next_game().view()}

    def record(self) -> Json:
        """The record of the game so far."""
        hands = [player.hand if player else EXACT for player in self.seats]
        return self._record or self.game.record(self.seats.names(), hands).to_dict()

    def _send(self, message: Json, team: Team | None = None) -> None:
        self.outbox.append((message, team))

    def _grace(self, seat: int) -> float:
        # A phone drops its connection while its owner is in another app, sending the link.
        waiting = seat == NO_SEAT or (seat == self.host and self.phase in _BEFORE_A_GAME)
        return self._limits.waiting_host_grace if waiting else self._limits.grace

    def _leaves(self, seat: int) -> float:
        """When a seat's grace time runs out."""
        since = self.seats.occupant(seat).away_since
        return math.inf if since is None else since + self._grace(seat)

    def _note_lost(self, seat: int, player: Occupant) -> None:
        if player.token and player.lost_because:
            result = self.view() if self.phase == "over" and not player.newcomer else None
            place = None if seat == NO_SEAT else seat
            self.lost[player.token] = {
                "reason": player.lost_because,
                "seat": place,
                "result": result,
            }

    def _schedule(self) -> None:
        leaving = (self._leaves(seat) for seat, _ in self.seats.clients())
        idle = self._active + self._limits.room_idle
        self.due = min(idle, self._deadline, self._agent_due, *leaving)

    def _changed(self, event: str, seat: int | None, active: bool = True) -> None:
        """Start what a change allows, and tell everyone. An `active` one resets the idle time."""
        now = self._clock()
        players = [player for _, player in self.seats.players()]
        if active:
            self._active = now
        if self.phase == "over" and players and all(player.rematch for player in players):
            self._reset()
        if self.phase in _BEFORE_A_GAME and all(self.seats):
            start = min(self._deadline, now + self._limits.countdown)
            held = any(player.away for player in players)
            self.phase = "countdown"
            self._deadline = math.inf if held else start
        self._schedule()
        if seat != NO_SEAT:
            self._send({"type": "room", "event": event, "seat": seat, "room": self.view()})

    def _next_game(self) -> SeatedGame:
        """A rematch, in which the other team throws first."""
        start = GameState.new(self.rules, self.game.start.first.other)
        # Turns count on, past any that a forfeit cut short, so no late throw lands in this game.
        turn = self.game.turn + 1 if self.game.forfeit else self.game.turn
        return SeatedGame(start, len(self.seats), self._rng, turn)

    def _reset(self) -> None:
        for seat in self.seats.vacant():
            self.seats[seat] = None
        for _, player in self.seats.players():
            player.rematch = player.newcomer = False
        self.phase = "lobby"
        self.game = self._next_game()
        self._record = None

    def _open_turn(self, showing: float) -> None:
        """Start the next turn's clock once pages have had `showing` seconds for the last throw."""
        self._ready = self._clock() + showing
        self._deadline = self._ready + self._limits.turn
        self._agent_due = self._ready if self.seats.occupant(self.game.seat).agent else math.inf

    def _play(self, shot: AnyShot | None, skipped: str | None) -> None:
        seat = self.game.seat
        turn = self.game.turn
        throw = throw_view(self.game.play(shot, self.seats.occupant(seat).hand))
        self.wanted = None
        self.calls = {}
        if self.game.state.is_over:
            self._finish()
        else:
            showing = throw["duration"] if shot else max(0.0, self._ready - self._clock())
            if throw["points"] is not None:
                showing += END_PAUSE
            self._open_turn(showing)
        self._schedule()
        made = {"type": "throw", "turn": turn, "seat": seat, "skipped": skipped, "throw": throw}
        self._send({**made, "room": self.view()})

    def _skip_leavers(self) -> None:
        while self.phase == "playing" and self.seats.occupant(self.game.seat).left:
            self._play(None, "left")

    def _finish(self) -> None:
        self.phase = "over"
        self.wanted = None
        self._deadline = math.inf
        self._agent_due = math.inf
        self._record = self.record()
        self.calls = {}
        for seat in self.seats.vacant():
            self._note_lost(seat, self.seats.occupant(seat))

    def _close(self, reason: str) -> None:
        for seat, player in self.seats.clients():
            player.lost_because = None if player.away_since is None else reason
            self._note_lost(seat, player)
        self.phase = "closed"
        self.wanted = None
        self.due = math.inf
        self._send({"type": "error", "code": "room_closed", "message": reason})


def _span(seconds: float) -> str:
    return f"{seconds / 60:g} minutes" if seconds > 60 else f"{seconds:g} seconds"
