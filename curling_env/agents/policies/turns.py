"""What a seat is told of its game: the position at each turn, and the throws that led there."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from curling_env.game.batch import GameBatch


@dataclass(eq=False)
class Positions:
    """Some games at one moment.

    Attributes:
        observations, masks: each game's, which are made together if one of them is a turn.
    """

    games: GameBatch
    observations: list[Any] | None = None
    masks: np.ndarray | None = None


class Played(NamedTuple):
    """One throw of a game.

    Attributes:
        before, row: the position in which it was thrown.
        own: it was the policy's team's.
        opening: the random opening made it.
        delivered: the shot after the hand's error, or NaN if it was skipped.
        points: if it finished an end, what the policy's team scored less what the other did.
    """

    before: Positions
    row: int
    own: bool
    opening: bool
    delivered: np.ndarray
    points: int | None


class Turn(NamedTuple):
    """A position in which an environment would ask for an action.

    Attributes:
        team: the policy's, which the seat shows as Coral.
        own: the throw is that team's. In self-play the other team has turns too.
        throws: all since the turn before, whose own throw comes first.
        intended: the shot that the policy meant at the turn before, if it was asked then.
    """

    positions: Positions
    row: int
    team: int
    own: bool
    throws: list[Played]
    intended: np.ndarray | None
