"""Turn order in Python: whose throw it is, one throw, and whole games between two agents.

Whatever runs games outside the environments' compiled loop is built on these.
"""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from curling_env.agents.base import Agent, hand_of
from curling_env.agents.sides import Side, side_of
from curling_env.game.batch import GameBatch
from curling_env.game.lone_game import LoneGame
from curling_env.game.shots import HANDS, Hand, HandLike

OPENING_SEAT = -1
"""Stands for the seat of a throw that the random opening makes."""


class Ply(NamedTuple):
    """One throw in each of k games, all by one team's agent or all by the opening.

    Attributes:
        rows: (k,) the games' indices in the batch, which already holds the results.
        before: those games before the throw.
        intended: (k, size) the agent's shots, or None for the opening's or a skipped throw.
        delivered: (k, size) the shots after the hand's error, or NaN where skipped.
    """

    rows: np.ndarray
    before: GameBatch
    intended: np.ndarray | None
    delivered: np.ndarray


def seat_to_throw(games: GameBatch, seats: int = 2) -> np.ndarray:
    """(k,) whose throw it is, or `OPENING_SEAT`.

    Seats are numbered Coral 1, Mint 1, Coral 2 and so on, from 0. A team's players take turns,
    from its first in every end.
    """
    team = games.to_throw
    player = games.thrown // 2 % ((seats + 1 - team) // 2)
    return np.where(games.opening_due, OPENING_SEAT, team + 2 * player)


def play_throw(
    games: GameBatch, rows: ArrayLike, intended: np.ndarray | None, hand: Hand = HANDS["exact"]
) -> Ply:
    """Play one throw in place in some games. None is the opening's throw if due, or else a skip."""
    return Ply(np.asarray(rows), games.take(rows), intended, games.throw(rows, intended, hand))


def play_out(
    games: GameBatch,
    agents: Sequence[Agent | Side],
    hands: Sequence[HandLike] = ("hard", "hard"),
    watch: Callable[[Ply], None] | None = None,
    one_end: bool = False,
    coral_hands: np.ndarray | None = None,
) -> None:
    """Play games side by side, in place, until each is over or, with `one_end`, its end is.

    `agents` and `hands` are Coral's and then Mint's. A computer level uses its own hand.
    `coral_hands` has a hand's bounds for each game, to use in place of Coral's.
    """
    last_end = games.end if one_end else np.inf
    bounds = [hand_of(agent, hand) for agent, hand in zip(agents, hands, strict=True)]
    sides = [side_of(agent) for agent in agents]

    def going() -> np.ndarray:
        return ~games.over & (games.end <= last_end)

    def throw(seat: int, rows: np.ndarray) -> list[Ply]:
        if seat == OPENING_SEAT:
            return [play_throw(games, rows, None)]
        intended = sides[seat].choose(rows, games.take(rows))
        if seat == 0 and coral_hands is not None:
            return play_throws_by_hand(games, rows, intended, coral_hands[rows])
        return [play_throw(games, rows, intended, bounds[seat])]

    with _in_play(games, np.flatnonzero(going()), sides) as inform:
        while going().any():
            for seat in (OPENING_SEAT, 0, 1):
                rows = np.flatnonzero((seat_to_throw(games) == seat) & going())
                if not len(rows):
                    continue
                for ply in throw(seat, rows):
                    inform(ply)
                    if watch:
                        watch(ply)


def play_alone(
    games: GameBatch,
    row: int,
    sides: Sequence[Side],
    hands: Sequence[Hand],
    watch: Callable[[Ply], None],
) -> None:
    """Play one game of a batch in place, to its finish. `sides` and `hands` are by team.

    It makes the throws that `play_out` would, at a fraction of that loop's cost for one game.
    """
    game = LoneGame(games, row, hands)
    rows = np.array([row])
    with _in_play(games, rows, sides) as inform:
        while True:
            over, opening_due, team = game.turn()
            if over:
                return
            before = game.batch.copy()
            intended = None if opening_due else sides[team].choose(rows, before)
            ply = Ply(rows, before, intended, game.throw(team, intended))
            inform(ply)
            watch(ply)


def rehearse(
    games: GameBatch, sides: Sequence[Side], hands: Sequence[Hand], coral_hands: np.ndarray | None
) -> Side:
    """Play copies of games one after another, and return a side that repeats both teams' shots.

    Agents then see each game whole and in order, while whatever watches the games is still given
    many at a time, by `play_out`. Throws are cheap, and watching them one by one is not.
    """
    copies = games.copy()
    script = _Script(len(games))
    for row in range(len(games)):
        coral = hands[0] if coral_hands is None else Hand(*coral_hands[row].tolist())
        play_alone(copies, row, sides, (coral, hands[1]), script.note)
    return script


class _Script(Side):
    """The intended shots of some games, which it gives out again in the same order."""

    def __init__(self, count: int) -> None:
        self._shots: list[deque[np.ndarray]] = [deque() for _ in range(count)]

    def note(self, ply: Ply) -> None:
        if ply.intended is not None:
            self._shots[ply.rows[0]].append(ply.intended.copy())  # An agent may reuse its array.

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        return np.concatenate([self._shots[row].popleft() for row in rows.tolist()])


@contextlib.contextmanager
def _in_play(
    games: GameBatch, rows: np.ndarray, sides: Sequence[Side]
) -> Iterator[Callable[[Ply], None]]:
    """Start games for the teams' sides, give a function that tells them of a ply, and end them."""
    remembering = {team: side for team, side in enumerate(sides) if side.remembers}

    def inform(ply: Ply) -> None:
        for side in remembering.values():
            side.inform(ply.rows, ply.before, ply.delivered, games.take(ply.rows))

    try:
        for team, side in remembering.items():
            side.start(rows, games.take(rows), np.full(len(rows), team))
        yield inform
    finally:
        for side in remembering.values():
            side.end(rows)


def play_throws_by_hand(
    games: GameBatch, rows: np.ndarray, intended: np.ndarray, hands: np.ndarray
) -> list[Ply]:
    """Play one throw in games that have (k, 2) hands of their own, with a ply for each hand."""
    kinds, which = np.unique(hands, axis=0, return_inverse=True)
    groups = ((which.ravel() == kind, Hand(*bounds)) for kind, bounds in enumerate(kinds.tolist()))
    return [play_throw(games, rows[some], intended[some], hand) for some, hand in groups]
