"""Turn order in Python: whose throw it is, one throw, and whole games between two agents.

Whatever runs games outside the environments' compiled loop is built on these three.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from curling_env.agents.base import Agent, hand_of
from curling_env.agents.sides import side_of
from curling_env.game.batch import GameBatch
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
    agents: tuple[Agent, Agent],
    hands: tuple[HandLike, HandLike] = ("hard", "hard"),
    watch: Callable[[Ply], None] | None = None,
    one_end: bool = False,
    coral_hands: np.ndarray | None = None,
) -> None:
    """Play games in place until each is over, or with `one_end` until its present end is.

    `agents` and `hands` are Coral's and then Mint's. A computer level uses its own hand.
    `coral_hands` has a hand's bounds for each game, to use in place of Coral's.
    """
    last_end = games.end if one_end else np.full(len(games), np.inf)
    bounds = [hand_of(agent, hand) for agent, hand in zip(agents, hands, strict=True)]
    sides = [side_of(agent) for agent in agents]
    remembering = [side for side in sides if side.remembers]

    def throw(seat: int, rows: np.ndarray) -> list[Ply]:
        if seat == OPENING_SEAT:
            return [play_throw(games, rows, None)]
        intended = sides[seat].choose(rows, games.take(rows))
        if seat == 0 and coral_hands is not None:
            return _throw_by_hand(games, rows, intended, coral_hands[rows])
        return [play_throw(games, rows, intended, bounds[seat])]

    def going(rows: np.ndarray) -> np.ndarray:
        return rows[(~games.over & (games.end <= last_end))[rows]]

    def play_together(rows: np.ndarray) -> None:
        for team, side in enumerate(sides):
            if side.remembers:
                side.start(rows, games.take(rows), np.full(len(rows), team))
        while len(going(rows)):
            for seat in (OPENING_SEAT, 0, 1):
                rows = going(rows)
                due = rows[seat_to_throw(games)[rows] == seat]
                for ply in throw(seat, due) if len(due) else []:
                    if watch:
                        watch(ply)
                    for side in remembering:
                        side.inform(ply.rows, ply.before, ply.delivered, games.take(ply.rows))

    unfinished = np.flatnonzero(~games.over)
    in_order = any(side.one_game_at_a_time for side in sides)
    for rows in unfinished[:, None] if in_order else [unfinished]:
        try:
            play_together(rows)
        finally:
            for side in remembering:
                side.end(rows)


def _throw_by_hand(
    games: GameBatch, rows: np.ndarray, intended: np.ndarray, hands: np.ndarray
) -> list[Ply]:
    """Play one throw in games that each have their own hand, a ply for each different one."""
    kinds, which = np.unique(hands, axis=0, return_inverse=True)
    groups = ((which.ravel() == kind, Hand(*bounds)) for kind, bounds in enumerate(kinds.tolist()))
    return [play_throw(games, rows[some], intended[some], hand) for some, hand in groups]
