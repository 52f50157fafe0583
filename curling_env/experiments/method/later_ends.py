"""What each score of the present end is worth, given the ends that follow it."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curling_env.evaluation.advised import AdvisedFixture
from curling_env.evaluation.match import match_score
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.game.rules import TEAMS, Rules
from curling_env.game.scoring import next_first
from curling_env.game.state import GameState, Score

_LARGEST_END = 4
"""A larger end is too rare to be worth its own games, and is valued as one of so many points."""


def possible_points(rules: Rules) -> np.ndarray:
    """Every score that an end can have, from Mint's best to Coral's."""
    return np.arange(-rules.stones_per_team, rules.stones_per_team + 1)


def _after(rules: Rules, end: int, first: int, lead: int, points: int) -> GameState:
    """The position after an end. It keeps only the lead, so that scores can share their games."""
    lead += points
    score = Score(max(lead, 0), max(-lead, 0))
    return GameState(rules, end + 1, TEAMS[next_first(first, points)], 0, score, ())


def _next_ends(rules: Rules, end: int, first: int, lead: int) -> list[GameState]:
    """The position that stands for what follows each of an end's `possible_points`."""
    starts = []
    for points in possible_points(rules).tolist():
        start = _after(rules, end, first, lead, points)
        if not start.is_over and abs(points) > _LARGEST_END:
            start = _after(rules, end, first, lead, _LARGEST_END * int(np.sign(points)))
        starts.append(start)
    return starts


def _starts_that_may_follow(rules: Rules, games: GameBatch) -> list[list[GameState]]:
    """For each position, the next end's start after each of this end's `possible_points`."""
    ends = np.column_stack([games.end, games.first, games.lead])
    distinct, which = np.unique(ends, axis=0, return_inverse=True)
    starts = [_next_ends(rules, *end) for end in distinct.tolist()]
    return [starts[index] for index in which.ravel()]


def end_values(
    runner: TaskRunner, asked: Sequence[tuple[AdvisedFixture, GameBatch, int]]
) -> list[np.ndarray]:
    """For each fixture's k positions, what each of the end's `possible_points` is worth to Coral.

    That is the points themselves if the fixture stops with the end. Otherwise it is the match score
    of the fixture's players, in the given number of games from the next end's start. So a play-out
    that chooses a shot can always stop with the end.
    """
    starts = {
        number: _starts_that_may_follow(fixture.rules, games)
        for number, (fixture, games, _) in enumerate(asked)
        if not fixture.one_end
    }
    scores, to_play = {}, {}
    for number, by_position in starts.items():
        fixture, _, count = asked[number]
        for start in dict.fromkeys(itertools.chain(*by_position)):
            if start.is_over:
                scores[number, start] = match_score(np.array(start.score.coral - start.score.mint))
            else:
                purpose = "later ends, for choosing"
                to_play[number, start] = replace(fixture, games=count, start=start, purpose=purpose)
    for key, match in runner.matches("Later ends", to_play).items():
        scores[key] = match.scores.mean()
    values = []
    for number, (fixture, games, _) in enumerate(asked):
        if fixture.one_end:
            worth = np.tile(possible_points(fixture.rules), (len(games), 1))
        else:
            worth = np.array([[scores[number, start] for start in row] for row in starts[number]])
        values.append(worth.astype(float))
    return values
