"""What a seat is told of its game: the position at each turn, and the throws that led there."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from curling_env.game.batch import GameBatch
from curling_env.game.encoding import observe_records
from curling_env.game.rules import Rules


class Positions:
    """Some games at one moment, whose observations are made together when one is first wanted.

    Attributes:
        seen_through: the rules under which the policy is shown them.
    """

    def __init__(self, games: GameBatch, seen_through: Rules) -> None:
        self.games = games
        self.seen_through = seen_through

    @cached_property
    def observations(self) -> np.ndarray:
        """(k, size) each game from its thrower's side."""
        return observe_records(self.seen_through, self.games.records, self.games.to_throw)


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
