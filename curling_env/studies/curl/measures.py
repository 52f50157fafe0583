"""What a guard does on one ice, as trials and fixtures of the guard study's method.

The stone is on the button, and its guard on the centre line. Every position is in the last end.
"""

from dataclasses import dataclass, replace

import numpy as np

from curling_env.agents.names.players import Player
from curling_env.evaluation.advised import AdvisedFixture
from curling_env.experiments.method.arms import Arm, Place
from curling_env.experiments.method.positions import set_out
from curling_env.experiments.method.trials import FREE, Trial, TrialResult
from curling_env.game.rules import Rules, Team
from curling_env.game.shots import Hand
from curling_env.game.state import GameState, Score, Stone
from curling_env.physics.ice.sheet import IcePhysics

ROUND = "round the guard"
COME_AROUND = "come-around"
_COME_AROUND = Arm(kind=("come-around",))
_THROWS = 16


@dataclass(frozen=True)
class Layout:
    """One ice, and how many metres in front of the button Coral's guard lies on it."""

    ice: IcePhysics
    distance: float
    seed: int

    @property
    def rules(self) -> Rules:
        """The two ends of the benchmark, on this ice."""
        return Rules.ice(ends=2, extra_ends=False, physics=self.ice)

    @property
    def guard(self) -> Stone:
        """Coral's guard."""
        return Stone(Team.CORAL, 0.0, -self.distance)

    def _trial(
        self, state: GameState, arms: dict[str, Arm], search: str, hand: Hand, tries: int
    ) -> Trial:
        fixture = AdvisedFixture.of(("hard", "hard"), hand, self.rules, 1, self.seed)
        return Trial(fixture, set_out([state], tries), arms, Player.of(search, hand), play_outs=1)

    def last_stones(self, search: str, hand: Hand, tries: int) -> dict[str, Trial]:
        """Coral is one up with the last stone, and wins only if Mint's on the button is beaten.

        The guard is Coral's own, so that running it back counts as much as any other way. A
        trial is empty if one arm has no shot, so "guarded" serves where no throw gets round.
        """
        stone = Stone(Team.MINT, 0.0, 0.0)
        exposed = GameState(self.rules, 2, Team.MINT, _THROWS - 1, Score(1, 0), (stone,))
        guarded = replace(exposed, stones=(stone, self.guard))
        through = {"through the guard": Arm(hit=Place(y=(self.guard.y, self.guard.y)))}
        both = {ROUND: Arm(hit=Place(y=(0, 0))), **through}
        return {
            "exposed": self._trial(exposed, {FREE: Arm()}, search, hand, tries),
            "guarded": self._trial(guarded, through, search, hand, tries),
            ROUND: self._trial(guarded, both, search, hand, tries),
        }

    def come_around(self, search: str, hand: Hand, play_outs: int) -> Trial:
        """Coral draws behind its guard in a level game, and Hard has the last stone."""
        state = GameState(self.rules, 2, Team.CORAL, _THROWS - 2, Score(0, 0), (self.guard,))
        return self._trial(state, {COME_AROUND: _COME_AROUND}, search, hand, play_outs)

    def last_throws(self, name: str, left: int, guarded: bool, games: int) -> AdvisedFixture:
        """The last stones of a level game, in which Coral lies one and Mint has the hammer."""
        stones = [Stone(Team.CORAL, 0.0, 0.0)]
        if guarded:
            stones.append(self.guard)
        start = GameState(self.rules, 2, Team.CORAL, _THROWS - left, Score(0, 0), tuple(stones))
        hand = Player.of(name).hand
        return AdvisedFixture.of((name, name), hand, self.rules, games, self.seed, start=start)


def wins(result: TrialResult, arm: str, tries: int) -> np.ndarray:
    """(tries,) whether each try of an arm's shot won. An arm that has no shot never does."""
    return result.results(arm, "wins").ravel() == 1 if len(result.rows) else np.zeros(tries, bool)


def come_off(result: TrialResult, tries: int) -> np.ndarray:
    """(tries,) whether the chosen come-around is still one as the hand delivers it."""
    if not len(result.rows):
        return np.zeros(tries, bool)
    fixture = replace(result.trial.fixture, start=result.batch.state(0), purpose="deliveries")
    games = fixture.deal(range(tries))
    delivered = fixture.throw(games.copy(), np.tile(result.shots_of(COME_AROUND)[0], (tries, 1)))
    return _COME_AROUND.allows(games, delivered[:, None])[:, 0]
