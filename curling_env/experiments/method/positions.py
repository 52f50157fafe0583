"""Where a comparison's positions come from: set out by hand, or picked from real play."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curling_env.evaluation.advised import AdvisedFixture
from curling_env.evaluation.match import Match
from curling_env.experiments.method.arms import Place, Span, within
from curling_env.game.batch import GameBatch
from curling_env.game.engine import GAME
from curling_env.game.rules import MAX_ENDS_PLAYED, Rules
from curling_env.game.shot_kinds import survey
from curling_env.game.state import GameState
from curling_env.support.draws import child_keys
from curling_env.support.errors import InputError
from curling_env.support.settings import Settings


class Positions(NamedTuple):
    """k positions with Coral to throw.

    Attributes:
        games: (k,) the source game of each, by which results are resampled.
        share: of the source games, those that held such a position.
    """

    batch: GameBatch
    games: np.ndarray
    share: float = 1.0

    def alike(self) -> list[np.ndarray]:
        """The rows that hold each different position."""
        games = self.batch
        stones = np.nan_to_num(games.stones).reshape(len(games), 2 * games.teams.shape[1])
        columns = [games.end, games.first, games.thrown, games.scores, games.teams, stones]
        _, which, counts = np.unique(
            np.column_stack(columns), axis=0, return_inverse=True, return_counts=True
        )
        return np.split(np.argsort(which.ravel(), kind="stable"), np.cumsum(counts))[:-1]

    def first(self, count: int) -> "Positions":
        """The first `count` positions, or all if there are fewer."""
        rows = np.arange(len(self.games))[:count]
        return Positions(self.batch.take(rows), self.games[rows], self.share)


def _as_coral(games: GameBatch) -> GameBatch:
    return games.swapped(games.to_throw == 1)


def set_out(states: Sequence[GameState], count: int) -> Positions:
    """`count` positions that go round the states in turn. Each is its own source game."""
    numbers = np.arange(count)
    return Positions(_as_coral(GameBatch.of(states)).take(numbers % len(states)), numbers)


class Situation(Settings):
    """The positions that meet every condition given, as their thrower sees them.

    Attributes:
        end: from 1.
        hammer: whether the thrower has it.
        throw: the number in the end of the throw to come, from 1.
        lead: in the score.
        lies: the points that the thrower lies, or minus the opponent's.
        best: where the thrower's best counting stone lies.
    """

    end: Span | None = None
    throw: Span | None = None
    hammer: bool | None = None
    lead: Span | None = None
    lies: Span | None = None
    best: Place | None = None

    def check(self, rules: Rules) -> None:
        """Refuse ends and throws that these rules do not have."""
        throws = np.arange(1, 2 * rules.stones_per_team + 1)
        last_end = MAX_ENDS_PLAYED if rules.extra_ends else rules.ends
        if not within(np.arange(1, last_end + 1), self.end).any():
            raise InputError(f"real_play.end: the ends are numbered from 1 to {last_end}.")
        throws = throws[within(throws, self.throw)]
        if not len(throws):
            raise InputError(f"real_play.throw: they run from 1 to {2 * rules.stones_per_team}.")
        has_hammer = throws % 2 == 0
        if self.hammer is not None and self.hammer not in has_hammer:
            raise InputError("real_play: the team with the hammer makes the even-numbered throws.")

    def pick(self, fixture: AdvisedFixture, match: Match, most: int) -> Positions:
        """At most `most` of the advised team's such positions, drawn at random from real play."""
        throws = match.throws[np.argsort(match.throws["game"], kind="stable")]
        if not fixture.is_even:
            throws = throws[throws["team"] == 0]
        # A record read from disk has lost its alignment, which would compile every kernel again.
        games = _as_coral(GameBatch(fixture.rules, throws["before"].astype(GAME)))
        houses = survey(games)
        fits = within(games.end, self.end) & within(games.thrown + 1, self.throw)
        fits &= within(games.lead, self.lead) & within(houses["lies"], self.lies)
        if self.hammer is not None:
            fits &= (games.first == 1) == self.hammer
        if self.best:
            fits &= self.best.holds(houses["best"])
        shuffled = np.argsort(child_keys(0, np.arange(fits.sum())))
        rows = np.flatnonzero(fits)[shuffled]
        sources = throws["game"][rows]
        share = len(set(sources)) / len(match.margins)
        return Positions(games.take(rows), sources, share).first(most)
