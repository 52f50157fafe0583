"""An online room as a state machine: it is given its clock and its generator, and does no I/O.

A call either raises `InputError` and changes nothing, or leaves what is to be sent in `outbox`.
"""

import math
import random
import secrets
from dataclasses import dataclass

from curling_env.game.rules import TEAMS, Team
from curling_env.game.shots import Hand, Shot
from curling_env.game.state import GameState
from curling_env.physics.table.sheet import in_play
from curling_env.web.limits import Clock, Limits, Refusal
from curling_env.web.seated_game import EXACT, SeatedGame, original_rules, seat_label, team_of
from curling_env.web.views import Json, throw_view

END_PAUSE = 2.0
"""Seconds for which the pages show a finished end."""


@dataclass(eq=False, slots=True)
class Occupant:
    """Whoever holds a seat: a client with a secret `token`, or the server's `agent`."""

    name: str = ""
    hand: Hand = EXACT
    token: str | None = None
    agent: str | None = None
    away_since: float | None = None
    left: bool = False
    rematch: bool = False


class Room:
    """Seats, a game and its clocks.

    Attributes:
        phase: "lobby", "countdown", "playing", "over" or "closed".
        due: when `tick` next has something to do.
        outbox: each message to be sent, with its team, or None for everyone.
        wanted: the agent whose throw has fallen due. The caller asks it, and clears this.
    """

    def __init__(
        self, code: str, size: int, limits: Limits, clock: Clock, rng: random.Random
    ) -> None:
        self.code, self.rules = code, original_rules(2 * size)
        self._limits, self._clock, self._rng = limits, clock, rng
        self.seats: list[Occupant | None] = [None] * (2 * size)
        self.phase = "lobby"
        self.host: int | None = None
        self.forfeit: Team | None = None
        self.wanted: str | None = None
        self.outbox: list[tuple[Json, Team | None]] = []
        self.game = SeatedGame(GameState.new(self.rules), len(self.seats), rng)
        self._record: Json | None = None
        self._active = self._ready = self.due = clock()
        self._deadline = self._agent_due = math.inf

    def join(self, name: str, hand: Hand, token: str) -> int:
        """Seat a newcomer in the first open seat."""
        if self.phase != "lobby":
            raise Refusal("room_full", f"Room {self.code} is full.")
        seat = self.seats.index(None)
        self.seats[seat] = Occupant(name, hand, token)
        self.host = seat if self.host is None else self.host
        self._changed("joined", seat)
        return seat

    def seat_of(self, token: str) -> int | None:
        """The seat that a token still holds."""
        given = token.encode(errors="replace")
        held = (
            s for s, p in self._clients() if secrets.compare_digest(f"{p.token}".encode(), given)
        )
        return next(held, None)

    def resume(self, seat: int) -> None:
        """A seat's client has connected again."""
        self._occupant(seat).away_since = None
        self._changed("returned", seat)

    def drop(self, seat: int) -> None:
        """A seat's connection is lost, which starts its grace time."""
        self._occupant(seat).away_since = self._clock()
        self._changed("dropped", seat, active=False)

    def leave(self, seat: int) -> None:
        """Before a game this opens the seat. In one, its turns are skipped or its team forfeits."""
        self._occupant(seat).left = True
        if self.phase in ("lobby", "countdown"):
            self.seats[seat], self.phase, self._deadline = None, "lobby", math.inf
        if seat == self.host:
            self.host = next((other for other, _ in self._clients()), None)
        if self.host is None:
            return self._close("Everyone has left the room.")
        if self.phase == "playing" and all(p and p.left for p in self.seats[seat % 2 :: 2]):
            self.forfeit = team_of(seat)
            self._finish()
        self._changed("left", seat, active=False)
        self._skip_leavers()

    def rename(self, seat: int, name: str) -> None:
        """Change a player's name."""
        self._occupant(seat).name = name
        self._changed("renamed", seat)

    def fill(self, by: int, seat: int, agent: Occupant | None) -> None:
        """Let the host give a seat to an agent, or open an agent's seat again."""
        if by != self.host:
            raise Refusal("not_allowed", "Only the host can fill a seat.")
        if self.phase not in ("lobby", "countdown"):
            raise Refusal("not_allowed", "Seats can be filled only before a game.")
        if seat >= len(self.seats) or ((holder := self.seats[seat]) and not holder.agent):
            raise Refusal("not_allowed", f"The seat of {seat_label(seat)} is not open.")
        self.seats[seat], self.phase, self._deadline = agent, "lobby", math.inf
        self._changed("filled", seat)

    def throw(self, seat: int, turn: int, shot: Shot | None) -> None:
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
        message = {"type": "call", "seat": seat, "turn": self.game.turn, "x": x, "y": y}
        self._send(message, team_of(seat))

    def rematch(self, seat: int) -> None:
        """Ask to play again."""
        if self.phase != "over":
            raise Refusal("not_allowed", "A rematch can be asked for once the game is over.")
        self._occupant(seat).rematch = True
        self._changed("rematch", seat)

    def tick(self) -> None:
        """Do whatever has fallen due, in the order that it did."""
        while self.phase != "closed" and self.due <= self._clock():
            due = self.due
            gone = [seat for seat, player in self._clients() if self._leaves(seat, player) <= due]
            if gone:
                self.leave(gone[0])
            elif self._active + self._limits.room_idle <= due:
                self._close(f"Room {self.code} was idle for too long, and has closed.")
            elif self._agent_due <= due:
                self.wanted, self._agent_due = self._occupant(self.game.seat).agent, math.inf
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
        game = self.game.view()
        if self.forfeit:
            game |= {"over": True, "winner": self.forfeit.other}
        return {
            "code": self.code,
            "phase": self.phase,
            "host": self.host,
            "seats": [player and _seat_view(s, player) for s, player in enumerate(self.seats)],
            "game": game,
            "ready_in": round(max(0.0, self._ready - now), 3),
            "seconds": round(self._deadline - now, 3) if self._deadline < math.inf else None,
            "forfeit": self.forfeit,
            "record": self._record,
        }

    def _send(self, message: Json, team: Team | None = None) -> None:
        self.outbox.append((message, team))

    def _occupant(self, seat: int) -> Occupant:
        player = self.seats[seat]
        assert player is not None
        return player

    def _clients(self) -> list[tuple[int, Occupant]]:
        return [(s, p) for s, p in enumerate(self.seats) if p and p.token and not p.left]

    def _leaves(self, seat: int, player: Occupant) -> float:
        # A phone drops its connection while its owner is in another app, sending the link.
        waiting = self.phase == "lobby" and seat == self.host
        grace = self._limits.waiting_host_grace if waiting else self._limits.grace
        return math.inf if player.away_since is None else player.away_since + grace

    def _schedule(self) -> None:
        leaving = (self._leaves(seat, player) for seat, player in self._clients())
        idle = self._active + self._limits.room_idle
        self.due = min(idle, self._deadline, self._agent_due, *leaving)

    def _changed(self, event: str, seat: int | None, active: bool = True) -> None:
        now = self._clock()
        self._active = now if active else self._active
        if self.phase == "over" and all(player.rematch for _, player in self._clients()):
            self._reset()
        if self.phase == "lobby" and all(self.seats):
            self.phase, self._deadline = "countdown", now + self._limits.countdown
            for _, player in self._clients():
                player.away_since = None if player.away_since is None else now
        self._schedule()
        self._send({"type": "room", "event": event, "seat": seat, "room": self.view()})

    def _reset(self) -> None:
        """Open the leavers' seats for a rematch, in which the other team throws first."""
        self.seats = [None if not player or player.left else player for player in self.seats]
        for _, player in self._clients():
            player.rematch = False
        start = GameState.new(self.rules, TEAMS[1 - self.game.start.first.number])
        # Turns count on, past any that a forfeit cut short, so no late throw lands in this game.
        turn = self.game.turn + (self.forfeit is not None)
        self.game = SeatedGame(start, len(self.seats), self._rng, turn)
        self.phase, self.forfeit, self._record = "lobby", None, None

    def _open_turn(self, showing: float) -> None:
        """The clock starts once the last throw has been shown."""
        self._ready = self._clock() + showing
        self._deadline = self._ready + self._limits.turn
        self._agent_due = self._ready if self._occupant(self.game.seat).agent else math.inf

    def _play(self, shot: Shot | None, skipped: str | None) -> None:
        seat, turn = self.game.seat, self.game.turn
        throw = throw_view(self.game.play(shot, self._occupant(seat).hand))
        self.wanted = None
        if self.game.state.is_over:
            self._finish()
        else:
            showing = throw["duration"] if shot else max(0.0, self._ready - self._clock())
            self._open_turn(showing + (0.0 if throw["points"] is None else END_PAUSE))
        self._schedule()
        made = {"type": "throw", "turn": turn, "seat": seat, "skipped": skipped, "throw": throw}
        self._send({**made, "room": self.view()})

    def _skip_leavers(self) -> None:
        while self.phase == "playing" and self._occupant(self.game.seat).left:
            self._play(None, "left")

    def _finish(self) -> None:
        self.phase, self.wanted, self._deadline, self._agent_due = "over", None, math.inf, math.inf
        names = [self._occupant(s).name or seat_label(s) for s in range(len(self.seats))]
        about = {"forfeit": self.forfeit.value} if self.forfeit else {}
        self._record = self.game.record(names, about).to_dict()

    def _close(self, reason: str) -> None:
        self.phase, self.wanted, self.due = "closed", None, math.inf
        self._send({"type": "error", "code": "room_closed", "message": reason})


def _seat_view(seat: int, player: Occupant) -> Json:
    return {
        "name": player.name or seat_label(seat),
        "agent": player.agent,
        "hand": str(player.hand),
        "status": "left" if player.left else "here" if player.away_since is None else "away",
        "rematch": player.rematch or player.agent is not None,
    }
