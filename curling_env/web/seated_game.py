"""One game among numbered seats, as both a local game and an online room hold it."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from curling_env.agents.driver import play_throw, seat_to_throw
from curling_env.agents.sides import PastThrow
from curling_env.game.batch import GameBatch
from curling_env.game.games import game_named
from curling_env.game.records import GameRecord, RecordedThrow
from curling_env.game.rules import TEAMS, Rules, Team
from curling_env.game.shots import HANDS, AnyShot, Hand, shot_from
from curling_env.game.state import GameState, Throw
from curling_env.support.errors import InputError
from curling_env.web.limits import Refusal
from curling_env.web.views import Json, log_entry, position_view

EXACT = HANDS["exact"]
"""A person's hand, unless they choose another."""


def team_of(seat: int) -> Team:
    """Seats are numbered from 0: Coral 1, Mint 1, Coral 2 and so on."""
    return TEAMS[seat % 2]


def seat_label(seat: int) -> str:
    """A seat's name, such as "Mint 2"."""
    return f"{team_of(seat).title()} {seat // 2 + 1}"


def original_rules(seats: int) -> Rules:
    """The original's rules for so many players: a team of three has six stones."""
    return Rules(stones_per_team=6) if seats > 4 else Rules()


def chosen_rules(asked: Mapping[str, Any], seats: int) -> Rules:
    """The rules of a new game: its usual ones for so many players, with the changes asked for."""
    game = game_named(asked.get("game"))
    stones = game.default_rules.get("stones_per_team", original_rules(seats).stones_per_team)
    rules = Rules.parse({"stones_per_team": stones, **asked})
    if rules.physics != game.physics():
        raise InputError("A game in the browser is played with the original physics.")
    return rules


class SeatedGame:
    """A game in progress, with its history.

    Attributes:
        seat: whose throw it is.
        turn: the number of the next throw. A throw names it, so that a repeat is harmless.
        ends: each finished end's points, positive for Coral, or None if played before the start.
        log: each throw so far, with its turn and seat, for a page that missed it.
        history: each throw so far, for an agent with a memory.
        forfeit: the team that gave the game up, if one did.
    """

    def __init__(self, start: GameState, seats: int, rng: random.Random, turn: int = 0) -> None:
        self.start = self.state = start
        self._batch = GameBatch.of([start], rng.getrandbits(63))
        self._seats = seats
        self.seat = int(seat_to_throw(self._batch, seats)[0])
        self.turn = turn
        self.ends: list[int | None] = [None] * (start.end - 1)
        self.log: list[Json] = []
        self.history: list[PastThrow] = []
        self.forfeit: Team | None = None
        self._throws: list[RecordedThrow] = []
        self._last: Throw | None = None

    def expect(self, turn: int) -> None:
        """Refuse any turn but the next."""
        if turn < self.turn:
            raise Refusal("stale_turn", f"Turn {turn} has already been played.", 409)
        if self.state.is_over:
            raise Refusal("game_over", "The game is over.", 409)
        if turn > self.turn:
            raise Refusal("out_of_turn", f"It is turn {self.turn}, not turn {turn}.", 409)

    def play(self, intended: AnyShot | None, hand: Hand = EXACT) -> Throw:
        """Throw with a hand's error, or skip the stone for None."""
        shots = np.array([intended]) if intended else None
        delivered = play_throw(self._batch, [0], shots, hand).delivered[0]
        shot = shot_from(delivered) if intended and hand != EXACT else intended
        throw = self.state.follow(shot)
        self.note(throw, intended)
        return throw

    def note(self, throw: Throw, intended: AnyShot | None) -> None:
        """Go on past a throw that has been made. A game is played or replayed, and never both."""
        self._throws.append(RecordedThrow(throw.shot, intended))
        self.log.append({**log_entry(throw), "turn": self.turn, "seat": self.seat})
        self.history.append((throw.before, throw.shot, throw.after))
        self.state = throw.after
        self.turn = self.turn + 1
        self._last = throw
        self.seat = int(seat_to_throw(GameBatch.of([self.state]), self._seats)[0])
        if (points := throw.points) is not None:
            self.ends.append(points)

    def view(self) -> Json:
        """The game as the page shows it."""
        view = position_view(self.state, self.ends, self._last)
        if self.forfeit:
            view |= {"over": True, "winner": self.forfeit.other}
        return {**view, "turn": self.turn, "seat": self.seat, "forfeit": self.forfeit}

    def record(self, names: Sequence[str], hands: Sequence[Hand]) -> GameRecord:
        """The game so far, given each seat's name and hand."""
        coral = ", ".join(names[0::2])
        mint = ", ".join(names[1::2])
        about: Json = {"seat_hands": [str(hand) for hand in hands]}
        if self.forfeit:
            about["forfeit"] = self.forfeit.value
        return GameRecord(self.start, tuple(self._throws), coral, mint, about)
