"""An online room as a state machine: it is given its clock and its generator, and does no I/O.

A call either raises `InputError` and changes nothing, or leaves what is to be sent in `outbox`.
"""

import math
import random

from curling_env.game.rules import Rules, Team
from curling_env.game.shots import AnyShot, Hand
from curling_env.game.state import GameState
from curling_env.web.limits import Clock, Limits, Refusal
from curling_env.web.rooms.grace import Grace
from curling_env.web.rooms.seats import NO_SEAT, Occupant, Seats
from curling_env.web.rooms.series import Series
from curling_env.web.seated_game import EXACT, SeatedGame, seat_label, team_of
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
        self, code: str, size: int, rules: Rules, limits: Limits, clock: Clock, rng: random.Random
    ) -> None:
        self.code = code
        self.rules = rules
        self._limits = limits
        self._clock = clock
        self._rng = rng
        self.seats = Seats([None] * (2 * size))
        self.phase = "lobby"
        self.watchers = 0
        self.series = Series(self.seats, limits.results_per_room)
        self._grace = Grace(self.seats, limits)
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
        self.seats.host = NO_SEAT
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
        if self.seats.host is None:
            self.seats.host = seat
        self._changed("joined", seat)
        return seat

    def resume(self, seat: int) -> None:
        """A seat's client has connected again. After an outage, the others get a fresh grace."""
        if seat != NO_SEAT and self._grace.is_outage(self.phase):
            for _, other in self.seats.players():
                other.away_since = self._clock()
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
        if player.elsewhere != away and (self.phase != "playing" or not away):
            player.elsewhere = away
            self._changed("dropped" if away else "returned", seat)

    def leave(self, seat: int, because: str | None = None) -> None:
        """Before a game this opens the seat. In one, its turns are skipped or its team forfeits.

        `because` is for a client that did not choose to leave, and may come back to ask.
        """
        self._note_lost(seat, self.seats.give_up(seat, because))
        if seat != NO_SEAT and self.phase in _BEFORE_A_GAME:
            self.seats[seat] = None
            self.phase = "lobby"
            self._deadline = math.inf
        if seat != NO_SEAT and self.phase == "playing" and self.seats.all_left(team_of(seat)):
            self.game.forfeit = team_of(seat)
            self._finish()
        if self.seats.host is None:
            self._close("Everyone has left the room.")
            return
        if seat == NO_SEAT:
            self._changed("host", self.seats.host, active=False)
        else:
            self._changed("left", seat, active=False)
        self._skip_leavers()

    def rename(self, seat: int, name: str) -> None:
        """Change a player's name."""
        self.seats.occupant(seat).name = name
        self._changed("renamed", seat)

    def fill(self, by: int, seat: int, agent: Occupant | None) -> None:
        """Let the host give a seat to an agent, or open an agent's seat again."""
        if by != self.seats.host:
            raise Refusal("not_allowed", "Only the host can fill a seat.")
        if self.phase not in _BEFORE_A_GAME:
            raise Refusal("not_allowed", "Seats can be filled only before a game.")
        if seat >= len(self.seats) or ((holder := self.seats[seat]) and not holder.agent):
            raise Refusal("not_allowed", f"The seat of {seat_label(seat)} is not open.")
        self.seats[seat] = agent
        self.phase = "lobby"
        self._deadline = math.inf
        self._changed("filled", seat)

    def free(self, by: int, seat: int) -> str:
        """Let the host take the seat of a player who is away. It returns what to tell them."""
        if by != self.seats.host or self.phase == "playing":
            raise Refusal("not_allowed", "Only the host can free a seat, and not during a game.")
        holder = dict(self.seats.players()).get(seat)
        if seat == by or not holder or not holder.away:
            raise Refusal("not_allowed", f"{seat_label(seat)} is not a player who is away.")
        reason = f"The host freed your seat in room {self.code} while you were away."
        self.leave(seat, reason)
        return reason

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
        sheet = self.rules.physics
        if not (abs(x) < sheet.side_limit and sheet.bottom_limit < y < sheet.top_limit):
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
            gone = [seat for seat, end in self._grace.ends(self.phase).items() if end <= due]
            if gone and gone[0] != NO_SEAT and self._grace.is_outage(self.phase):
                self._abandon()
            elif gone:
                away = f"You were away for more than {self._grace.words(gone[0], self.phase)}"
                self.leave(gone[0], f"{away}, so you lost your place in room {self.code}.")
            elif self._active + self._limits.room_idle <= due:
                self._close(f"Room {self.code} was idle for too long, and has closed.")
            elif self._agent_due <= due:
                self.wanted = self.seats.occupant(self.game.seat).agent
                self._agent_due = math.inf
            elif self._deadline <= due and self.phase == "countdown":
                self.phase = "playing"
                self._ready = self._clock()
                self._open_turn()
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
            "host": None if self.seats.host == NO_SEAT else self.seats.host,
            "seats": self.seats.view(),
            "series": self.series.tally(),
            "watchers": self.watchers,
            "game": self.game.view(),
            "ready_in": round(max(0.0, self._ready - now), 3),
            "seconds": round(self._deadline - now, 3) if self._deadline < math.inf else None,
            "forfeit": self.game.forfeit,
            "record": self._record,
        }

    def next_game(self) -> SeatedGame:
        """A rematch, in which the other team throws first."""
        start = GameState.new(self.rules, self.game.start.first.other)
        # Turns count on, past any that was cut short, so no late throw lands in this game.
        turn = self.game.turn if self.game.state.is_over else self.game.turn + 1
        return SeatedGame(start, len(self.seats), self._rng, turn)

    def record(self) -> Json:
        """The record of the game so far."""
        hands = [player.hand if player else EXACT for player in self.seats]
        return self._record or self.game.record(self.seats.names(), hands).to_dict()

    def _send(self, message: Json, team: Team | None = None) -> None:
        self.outbox.append((message, team))

    def _note_lost(self, seat: int, player: Occupant) -> None:
        if player.token and player.lost_because:
            result = self.view() if self.phase == "over" and not player.newcomer else None
            story = {"reason": player.lost_because, "seat": None if seat == NO_SEAT else seat}
            self.lost[player.token] = {**story, "result": result}

    def _schedule(self) -> None:
        idle = self._active + self._limits.room_idle
        self.due = min(idle, self._deadline, self._agent_due, self._grace.next_end(self.phase))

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

    def _reset(self) -> None:
        self.seats.clear_for_next_game()
        self.phase = "lobby"
        self.game = self.next_game()
        self._record = None

    def _open_turn(self) -> None:
        """Start the next turn's clock from when the pages will have shown the last throw."""
        self._deadline = self._ready + self._limits.turn
        self._agent_due = self._ready if self.seats.occupant(self.game.seat).agent else math.inf

    def _close_turn(self) -> None:
        self.wanted = None
        self.calls = {}
        self._deadline = math.inf
        self._agent_due = math.inf

    def _play(self, shot: AnyShot | None, skipped: str | None) -> None:
        seat = self.game.seat
        turn = self.game.turn
        throw = throw_view(self.game.play(shot, self.seats.occupant(seat).hand))
        self._close_turn()
        now = self._clock()
        self._ready = now + throw["duration"] if shot else max(now, self._ready)
        if self.game.state.is_over:
            self._finish()
        else:
            if throw["points"] is not None:
                self._ready += END_PAUSE
            self._open_turn()
        self._schedule()
        made = {"type": "throw", "turn": turn, "seat": seat, "skipped": skipped, "throw": throw}
        self._send({**made, "room": self.view()})

    def _skip_leavers(self) -> None:
        while self.phase == "playing" and self.seats.occupant(self.game.seat).left:
            self._play(None, "left")

    def _finish(self) -> None:
        self.phase = "over"
        self._close_turn()
        self._record = self.record()
        self.series.count(self.game.view()["winner"])
        self.series.keep(self.view())
        for seat in self.seats.vacant():
            self._note_lost(seat, self.seats.occupant(seat))

    def _abandon(self) -> None:
        """End a game with no result, as neither team is there to have won it."""
        reason = f"Both teams lost their connections, so nobody won the game in room {self.code}."
        for seat, _ in self.seats.players():
            self._note_lost(seat, self.seats.give_up(seat, reason))
        if self.seats.host is None:
            self._close(reason)
            return
        self._close_turn()
        self._reset()
        self._changed("abandoned", None, active=False)

    def _close(self, reason: str) -> None:
        for seat, player in self.seats.clients():
            player.lost_because = None if player.away_since is None else reason
            self._note_lost(seat, player)
        self.phase = "closed"
        self.wanted = None
        self.due = math.inf
        closed = {"type": "error", "code": "room_closed", "message": reason}
        self._send({**closed, "last_game": self.series.last()})
