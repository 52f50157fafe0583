"""Every throw of the games that are reviewed, kept so that any of them can be played again."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from curling_env.agents.driver import OPENING_SEAT, Ply
from curling_env.evaluation.match import Fixture, Match
from curling_env.game import engine
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules

AGENT_SEAT = 0


def _describe(ply: Ply) -> np.ndarray:
    """A record of each throw of a ply. `intended` is NaN for the opening's."""
    shot = ("f8", ply.delivered.shape[1:])
    fields = [("game", "i8"), ("seat", "i1"), ("before", engine.GAME)]
    throws = np.zeros(len(ply.rows), [*fields, ("intended", shot), ("delivered", shot)])
    throws["before"] = ply.before.records
    throws["delivered"] = ply.delivered
    throws["seat"] = OPENING_SEAT if ply.intended is None else ply.before.to_throw
    throws["intended"] = np.nan if ply.intended is None else ply.intended
    return throws


def keeping_throws(fixture: Fixture) -> Fixture:
    """The same games, whose match keeps what `Decisions` needs."""
    return replace(fixture, describe=_describe)


def positions_of(rules: Rules, throws: np.ndarray) -> GameBatch:
    """The positions before some kept throws."""
    return GameBatch(rules, throws["before"].astype(engine.GAME))


@dataclass(frozen=True, eq=False)
class Decisions:
    """Some of the agent's throws in a match.

    Attributes:
        throws: every throw that was kept, game by game and in order.
        rows: (k,) where in those the decisions are.
    """

    rules: Rules
    throws: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, rules: Rules, match: Match) -> Self:
        """All of the agent's throws."""
        throws = match.throws[match.throws["game"].argsort(kind="stable")]
        return cls(rules, throws, np.flatnonzero(throws["seat"] == AGENT_SEAT))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: np.ndarray | range) -> Self:
        """Some of the decisions, by their indices or a mask."""
        return replace(self, rows=self.rows[which])

    @property
    def games(self) -> np.ndarray:
        """(k,) the number of each one's game."""
        return self.throws["game"][self.rows]

    @property
    def positions(self) -> GameBatch:
        """The position of each."""
        return positions_of(self.rules, self.throws[self.rows])

    @property
    def intended(self) -> np.ndarray:
        """(k, size) the shots that the agent chose."""
        return self.throws["intended"][self.rows]

    @property
    def delivered(self) -> np.ndarray:
        """(k, size) those shots as they left its hand, brought within the legal range."""
        return self.rules.physics.shot_space.clamp(self.throws["delivered"][self.rows])

    def pasts(self) -> list[np.ndarray]:
        """For each, the throws of its game up to and including itself."""
        firsts = np.searchsorted(self.throws["game"], self.games)
        return [self.throws[first : row + 1] for first, row in zip(firsts, self.rows, strict=True)]
