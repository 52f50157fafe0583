"""Throwing other shots at an agent's decisions, and letting the real players finish the game."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curling_env.evaluation.advised import AdvisedFixture, stream
from curling_env.evaluation.match import in_parts, naming_faults
from curling_env.evaluation.play_outs import play_on
from curling_env.evaluation.review.plies import Decisions
from curling_env.evaluation.review.remembering import play_on_remembering
from curling_env.game.batch import GameBatch
from curling_env.game.shots import HANDS
from curling_env.parallel.workers import Workers


class _Task(NamedTuple):
    """Play-outs of some positions. There are `pasts` only if a player has a memory."""

    fixture: AdvisedFixture
    positions: GameBatch
    pasts: list[np.ndarray]
    shots: np.ndarray
    play_outs: int
    exactly: bool


def _play(task: _Task) -> np.ndarray:
    fixture, positions, pasts, shots, count, exactly = task
    if not pasts:
        return play_on(fixture, positions, shots, range(count), exactly)[1]
    hand = HANDS["exact"] if exactly else fixture.hand
    with naming_faults(fixture.player, fixture.opponent):
        return play_on_remembering(fixture, pasts, positions.keys, shots, count, hand)


@dataclass(frozen=True)
class Trials:
    """Where a review's play-outs are played.

    Attributes:
        batch: about how many make one task.
        advance: is told how many have been played.
    """

    fixture: AdvisedFixture
    workers: Workers
    batch: int
    advance: Callable[[float], None]

    def scores(
        self,
        purpose: str,
        decisions: Decisions,
        shots: np.ndarray,
        count: int,
        exactly: bool = False,
    ) -> np.ndarray:
        """(k, m, count): the match score after each of (k, m, size) shots, or NaN for a NaN shot.

        A decision's shots all meet the same draws, and each `purpose` has fresh ones. The shots are
        thrown with the agent's hand, unless `exactly`.
        """
        fixture = self.fixture
        each = shots.shape[1] * count
        positions = decisions.positions.with_keys(stream(fixture.seed, purpose, decisions.rows))
        pasts = decisions.pasts() if fixture.has_memory else []
        tasks = (
            _Task(
                fixture,
                positions.take(part),
                pasts[part.start : part.stop],
                shots[part.start : part.stop],
                count,
                exactly,
            )
            for part in in_parts(len(decisions), max(1, self.batch // each))
        )
        parts = [np.empty((0, shots.shape[1], count))]
        for scores in self.workers.imap(_play, tasks):
            parts.append(scores)
            self.advance(scores.size)
        return np.concatenate(parts)
