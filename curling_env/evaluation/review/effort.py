"""How many games and play-outs a review has time for, and how it shares the play-outs out."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple, Self

from curling_env.evaluation.review.proposals import IDEAS
from curling_env.support.clock import cpu_seconds

USUAL_GAMES = 200
USUAL_PLAY_OUTS = 2**18
FEWEST_GAMES = 2
FEWEST_PLAY_OUTS = 4
MOST_LISTED = 6
SUSPECTS = 4
"""For each position that is listed, this many get a closer look."""
CONFIRMING = 4
"""A listed position is measured by this many times the play-outs that picked it."""

_GAMES_SHARE = 0.15
_PLAY_OUTS_SHARE = 0.65
_TIMING_SHARE = 0.01
"""Of the time allowed. What is left over is for loading, and for a pace that was misjudged."""
_LISTS_SHARE = 0.2
"""Of the play-outs."""
_FEWEST_TO_CHOOSE = 8
"""Fewer play-outs of a shot than this say less about it than the judge does."""
_MOST_FOR_TOTALS = 256
_MOST_FOR_LISTS = 2000
_SHOTS_MEASURED = 4
"""The agent's and the better one, and the agent's as it was meant and as it was delivered."""
_A_LISTED_POSITION = 30
"""What one costs, with its suspects and its part of the slips, in multiples of `checking`."""
_TASKS = 64
_LARGEST_TASK = 8192


class Effort(NamedTuple):
    """A number of play-outs, shared out. It alone decides this, so that a review can be repeated.

    Attributes:
        decisions: how many are measured, for the totals.
        choosing, measuring: the play-outs of each shot there, to pick the better one and then to
            measure it.
        listed: how many of the worst positions are wanted.
        checking: the play-outs of each shot at a suspect for that list.
    """

    play_outs: int
    decisions: int
    choosing: int
    measuring: int
    listed: int
    checking: int

    @classmethod
    def of(cls, play_outs: int, decisions: int) -> Self:
        """Share play-outs among decisions. If they are too few, only a sample is measured."""
        for_lists = int(_LISTS_SHARE * play_outs)
        for_totals = play_outs - for_lists
        decisions = min(decisions, for_totals // _SHOTS_MEASURED)
        each = for_totals // decisions
        choosing = measuring = min(each // (1 + IDEAS + _SHOTS_MEASURED), _MOST_FOR_TOTALS)
        if choosing < _FEWEST_TO_CHOOSE:
            choosing = 0
            measuring = each // _SHOTS_MEASURED
        listed = for_lists // (_A_LISTED_POSITION * _FEWEST_TO_CHOOSE)
        listed = min(max(listed, 1), MOST_LISTED)
        checking = min(for_lists // (_A_LISTED_POSITION * listed), _MOST_FOR_LISTS)
        return cls(play_outs, decisions, choosing, measuring, listed, checking)

    @property
    def slips(self) -> int:
        """How many of the hand's worst throws are wanted."""
        return math.ceil(self.listed / 3)

    @property
    def batch(self) -> int:
        """About how many play-outs make one task."""
        return min(self.play_outs // _TASKS, _LARGEST_TASK)


def _clock() -> float:
    """Seconds of waiting, less compiling. An agent may wait for another process or machine."""
    return time.perf_counter() - (time.process_time() - cpu_seconds())


def seconds_each(work: Callable[[int], object], most: int, allowed: float) -> float:
    """The time of one item of some work, from ever larger batches of up to `most`.

    It spends only a small part of the seconds `allowed`, unless one item takes more than that.
    """
    pace = math.inf
    count = 1
    is_loaded = False
    while True:
        began = _clock()
        work(count)
        taken = _clock() - began
        pace = min(pace, taken / count)
        enough = allowed * (_TIMING_SHARE if is_loaded else _GAMES_SHARE)
        if taken > enough or (is_loaded and count == most):
            return max(pace, 1e-9)
        if is_loaded:
            count = min(6 * count, most)
        is_loaded = True


def games_in(seconds: float, a_game: float) -> int:
    """How many games a review of some seconds can play."""
    return min(max(int(_GAMES_SHARE * seconds / a_game), FEWEST_GAMES), USUAL_GAMES)


def effort_in(seconds: float, decisions: int, a_play_out: float, a_proposal: float) -> Effort:
    """The most that fits a review of some seconds. It is halved, so that a second run agrees."""
    effort = Effort.of(USUAL_PLAY_OUTS, decisions)
    while effort.play_outs > FEWEST_PLAY_OUTS:
        needed = effort.play_outs * a_play_out + effort.decisions * a_proposal
        if needed <= _PLAY_OUTS_SHARE * seconds:
            break
        effort = Effort.of(effort.play_outs // 2, decisions)
    return effort
