"""Playing a batch of games to their finish between two agents."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from curling_env.agents.base import Agent, choose_shots, hand_of
from curling_env.game.batch import GameBatch
from curling_env.game.shots import HANDS, HandLike


class Ply(NamedTuple):
    """One throw in each of k games, all by one team's agent or all by the opening.

    Attributes:
        rows: (k,) the games' indices in the batch, which already holds the results.
        before: those games before the throw.
        intended: (k, 2) the agent's shots, or None for the opening's.
        delivered: (k, 2) the shots after the hand's error.
    """

    rows: np.ndarray
    before: GameBatch
    intended: np.ndarray | None
    delivered: np.ndarray


def play_out(
    games: GameBatch,
    agents: tuple[Agent, Agent],
    hands: tuple[HandLike, HandLike] = ("hard", "hard"),
    watch: Callable[[Ply], None] | None = None,
    one_end: bool = False,
) -> None:
    """Play games in place until each is over, or with `one_end` until its present end is.

    `agents` and `hands` are Coral's and then Mint's. A computer level uses its own hand.
    """
    last_end = games.records["end"].copy() if one_end else np.inf
    bounds = [hand_of(agent, hand) for agent, hand in zip(agents, hands, strict=True)]

    def going() -> np.ndarray:
        return ~games.over & (games.records["end"] <= last_end)

    while going().any():
        for team in (None, 0, 1):
            due = games.opening_due
            waiting = due if team is None else ~due & (games.to_throw == team)
            rows = np.flatnonzero(waiting & going())
            if not len(rows):
                continue
            before = games.take(rows)
            intended = None if team is None else choose_shots(agents[team], before)
            delivered = games.throw(
                rows, intended, HANDS["exact"] if team is None else bounds[team]
            )
            if watch:
                watch(Ply(rows, before, intended, delivered))
