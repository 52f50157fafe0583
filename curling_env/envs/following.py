"""Telling agents with a memory of the games that the environments' kernel plays.

The kernel keeps no account of its throws. But between two of its returns to Python, a game against
an opponent that is not compiled has at most one chosen throw, and then any opening throws. Those
are made again here in a copy of the game, by the same keyed draws.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from curling_env.agents.driver import Ply, play_throw, play_throws_by_hand
from curling_env.agents.sides import Side
from curling_env.envs.layout import ANSWERED, FINISHED, READY
from curling_env.envs.opponents import Opponents
from curling_env.game.batch import GameBatch


class Follower:
    """Keeps the sides that remember in step with k environments. A game's row is its number.

    Attributes:
        learners: by team, the sides of whoever is choosing the environments' actions.
    """

    def __init__(self, games: GameBatch, opponents_teams: Sequence[int]) -> None:
        self.learners: dict[int, Side] = {}
        self._opponents_teams = opponents_teams
        self._copies = games.copy()
        self._followed = np.zeros(len(games), bool)

    def resume(self, envs: np.ndarray, games: GameBatch, opponents: Opponents) -> None:
        """Take up any game that was dropped in its course, as one that starts where it stands."""
        rows = self._wanted(envs, opponents, (envs["stage"] == READY) & ~self._followed)
        if len(rows):
            self._start(rows, games.take(rows), envs, opponents)

    def after_run(
        self,
        before: np.ndarray,
        envs: np.ndarray,
        games: GameBatch,
        opponents: Opponents,
        intended: np.ndarray | None,
    ) -> None:
        """Tell of what one call of the kernel did.

        Args:
            before, envs: the layout's `env` for each environment, before the call and after it.
            intended: (k, size) the learners' shots, if the call was given actions.
        """
        if intended is None:
            rows = np.flatnonzero(self._followed & (before["stage"] == ANSWERED))
            shots = before["answer"][rows]
            hands = opponents.packed["hand"][before["opponent"][rows]]
        else:
            rows = np.flatnonzero(self._followed)
            shots = intended[rows]
            hands = before["hand"][rows]
        if len(rows):
            for ply in play_throws_by_hand(self._copies, rows, shots, hands):
                self._tell(ply, before, opponents)

        begun = envs["games_begun"] != before["games_begun"]
        ended = np.flatnonzero(self._followed & (begun | (envs["stage"] == FINISHED)))
        for side, _, some in self._sides(ended, before, opponents):
            side.end(some)
        self._followed[ended] = False

        rows = self._wanted(envs, opponents, begun)
        if len(rows):
            self._start(rows, _rewound(games.take(rows), envs["given_end"][rows]), envs, opponents)
        self._allow_openings(envs, games)
        while len(rows := np.flatnonzero(self._followed & self._copies.opening_due)):
            self._tell(play_throw(self._copies, rows, None), envs, opponents)

    def drop_all(self, opponents: Opponents) -> None:
        """End every game for every side."""
        rows = np.flatnonzero(self._followed)
        for side in itertools.chain(self.learners.values(), *opponents.sides):
            side.end(rows)
        self._followed[rows] = False

    def _wanted(self, envs: np.ndarray, opponents: Opponents, mask: np.ndarray) -> np.ndarray:
        """Those rows of a mask whose games some side must be told of."""
        return np.flatnonzero(mask & (opponents.remembers[envs["opponent"]] | bool(self.learners)))

    def _start(
        self, rows: np.ndarray, starts: GameBatch, envs: np.ndarray, opponents: Opponents
    ) -> None:
        starts.records["random_opening"] &= starts.end > envs["given_end"][rows]
        self._copies.put(rows, starts)
        self._followed[rows] = True
        for side, team, some in self._sides(rows, envs, opponents):
            side.start(some, self._copies.take(some), np.full(len(some), team))

    def _allow_openings(self, envs: np.ndarray, games: GameBatch) -> None:
        """A game from a given position has its opening only in later ends."""
        later = self._copies.end > envs["given_end"]
        self._copies.records["random_opening"] = games.random_opening & later

    def _tell(self, ply: Ply, envs: np.ndarray, opponents: Opponents) -> None:
        for side, _, some in self._sides(ply.rows, envs, opponents):
            places = np.searchsorted(ply.rows, some)
            before = ply.before.take(places)
            after = self._copies.take(some)
            side.inform(some, before, ply.delivered[places], after)

    def _sides(
        self, rows: np.ndarray, envs: np.ndarray, opponents: Opponents
    ) -> Iterator[tuple[Side, int, np.ndarray]]:
        """Each side that remembers some of these games, with its team and its rows among them."""
        if not len(rows):
            return
        for team, side in self.learners.items():
            yield side, team, rows
        facing = envs["opponent"][rows]
        for number in np.unique(facing[opponents.remembers[facing]]):
            for team in self._opponents_teams:
                yield opponents.sides[number][team], team, rows[facing == number]


def _rewound(games: GameBatch, given_ends: np.ndarray) -> GameBatch:
    """Games that have just begun, changed in place to stand before any opening throws."""
    opened = games.random_opening & (given_ends == 0)
    games.records["thrown"][opened] = 0
    games.records["count"][opened] = 0
    return games
