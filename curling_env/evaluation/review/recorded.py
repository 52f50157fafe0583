"""What each throw of a recorded game cost, by a search's chances before and after it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from curling_env.agents.driver import seat_to_throw
from curling_env.agents.search.player import SearchPlayer
from curling_env.evaluation.review.hands import hands_of
from curling_env.evaluation.review.outlook import Chances, outlook
from curling_env.game.batch import GameBatch
from curling_env.game.numbering import ThrowNumber
from curling_env.game.records import GameRecord, RecordedThrow
from curling_env.game.rules import Team
from curling_env.game.shots import HANDS, AnyShot, Hand, shot_from
from curling_env.game.state import GameState
from curling_env.game.transcripts import playable

LEAST_COST = 0.01
"""The least match score that counts as a fault."""


@dataclass(frozen=True)
class JudgedThrow:
    """One throw of a record. Costs are in the thrower's match score, and a gain is negative.

    Attributes:
        index: its place in the record's `throws`.
        state: the position before it.
        shot, intended: as delivered and as chosen. Both are None if it was skipped.
        is_choice: False if it was skipped or was the opening's.
        better: the search's own shot.
        before, after: the `outlook` of the position before it, and of the one that it left. So one
            throw's `after` is the next one's `before`.
        hand_cost: how much worse the search rates the delivered shot than the intended one.
        foreseen: how much worse it rates the delivered shot than its own. The cost differs from
            this where the search changes its mind on seeing the next position.
    """

    index: int
    state: GameState
    hand: Hand
    shot: AnyShot | None
    intended: AnyShot | None
    is_choice: bool
    better: AnyShot
    before: Chances
    after: Chances
    hand_cost: float
    foreseen: float

    @property
    def team(self) -> Team:
        """Whose throw it was."""
        return self.state.to_throw

    @property
    def number(self) -> ThrowNumber:
        """Its end, and its place in that end."""
        return ThrowNumber.of(self.state)

    @property
    def cost(self) -> float:
        """The fall in the thrower's chances."""
        return self.before.score(self.team) - self.after.score(self.team)

    @property
    def choice_cost(self) -> float:
        """The part of the cost that the hand's error does not explain."""
        return self.cost - self.hand_cost

    @property
    def avoidable(self) -> float:
        """The choice's cost, as far as the search knew of a better shot beforehand."""
        return max(min(self.choice_cost, self.foreseen - self.hand_cost), 0.0)

    @property
    def is_fault(self) -> bool:
        """Whether it cost something, and the search knew of a better shot beforehand."""
        return self.is_choice and min(self.cost, self.foreseen) >= LEAST_COST


def _costs_seen(
    state: GameState, throw: RecordedThrow, before: Chances, search: SearchPlayer
) -> tuple[float, float]:
    """A throw's `hand_cost` and `foreseen`."""
    if throw.shot is None or throw.opening:
        return 0.0, 0.0
    team = state.to_throw
    steady = search.using(HANDS["exact"], search.budget)
    legal = shot_from(state.rules.physics.shot_space.clamp(np.array(tuple(throw.shot))))
    delivered = Chances.after(state, legal, steady).score(team)
    chosen = delivered
    if throw.intended and throw.intended != throw.shot:
        chosen = Chances.after(state, throw.intended, search).score(team)
    return chosen - delivered, before.score(team) - delivered


def _throwers_hands(
    record: GameRecord, states: list[GameState], given: Sequence[Hand] | None
) -> list[Hand]:
    """The hand that is to throw in each position. A server gives each of four players their own."""
    hands = given or hands_of(record)
    seated = [hands[seat] for seat in seat_to_throw(GameBatch.of(states), len(hands))]
    if given:
        return seated
    return [record.server_hand(state) or hand for state, hand in zip(states, seated, strict=True)]


def review_record(
    record: GameRecord,
    search_for: Callable[[Hand], SearchPlayer],
    hands: Sequence[Hand] | None = None,
) -> list[JudgedThrow]:
    """Judge every throw of a game. The record's own positions are the truth.

    Args:
        search_for: gives the search that allows for a hand.
        hands: by seat. By default they are those that the record names or shows.
    """
    states = record.states()
    in_hand = _throwers_hands(record, states, hands)
    views = [outlook(state, search_for(hand)) for state, hand in zip(states, in_hand, strict=True)]
    judged = []
    for index, throw in enumerate(record.throws):
        state = states[index]
        better, before = views[index]
        assert better is not None  # No throw follows a finished game.
        hand_cost, foreseen = _costs_seen(state, throw, before, search_for(in_hand[index]))
        judged.append(
            JudgedThrow(
                index=index,
                state=state,
                hand=in_hand[index],
                shot=throw.shot and playable(throw.shot, state.rules),
                intended=throw.shot and (throw.intended or playable(throw.shot, state.rules)),
                is_choice=throw.shot is not None and not throw.opening,
                better=better,
                before=before,
                after=views[index + 1].chances,
                hand_cost=hand_cost,
                foreseen=foreseen,
            )
        )
    return judged
