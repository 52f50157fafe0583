"""What each score of the present end is worth, given the ends that follow it."""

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


def possible_points(rules: Rules) -> np.ndarray:
    """Every score that an end can have, from Mint's best to Coral's."""
    return np.arange(-rules.stones_per_team, rules.stones_per_team + 1)


def _next_ends(rules: Rules, end: int, first: int, coral: int, mint: int) -> list[GameState]:
    """The position after each of an end's `possible_points`."""
    return [
        GameState(
            rules,
            end + 1,
            TEAMS[next_first(first, points)],
            thrown=0,
            score=Score(coral + max(points, 0), mint + max(-points, 0)),
            stones=(),
        )
        for points in possible_points(rules).tolist()
    ]


def end_values(
    runner: TaskRunner, asked: Sequence[tuple[AdvisedFixture, GameBatch, int]]
) -> list[np.ndarray]:
    """For each fixture's k positions, what each of the end's `possible_points` is worth to Coral.

    That is the points themselves, or else the match score of the fixture's players in that number
    of games from the next end's start. So a play-out that chooses a shot can stop with the end.
    """
    afters, later = [], {}
    for number, (fixture, games, count) in enumerate(asked):
        ends = np.column_stack([games.end, games.first, games.scores])
        kinds, which = np.unique(
            ends[: 0 if fixture.one_end else None], axis=0, return_inverse=True
        )
        states = [_next_ends(fixture.rules, *kind) for kind in kinds.tolist()]
        afters.append((states, which.ravel()))
        for state in (state for row in states for state in row):
            if not state.is_over:
                later[number, state] = replace(
                    fixture, games=count, start=state, purpose="later ends, for choosing"
                )
    played = runner.matches("Later ends", later)

    def value(number: int, state: GameState) -> float:
        if (number, state) in played:
            return float(played[number, state].scores.mean())
        return float(match_score(np.array(state.score.coral - state.score.mint)))

    return [
        np.tile(possible_points(fixture.rules) * 1.0, (len(games), 1))
        if fixture.one_end
        else np.array([[value(number, state) for state in row] for row in states])[which]
        for number, ((fixture, games, _), (states, which)) in enumerate(
            zip(asked, afters, strict=True)
        )
    ]
