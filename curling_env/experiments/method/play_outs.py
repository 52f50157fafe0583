"""Throwing given shots, and letting the real players finish the end or the game."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curling_env.evaluation.match import match_score, naming_faults
from curling_env.experiments.method.fixtures import AdvisedFixture
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.game.rules import TEAMS, Rules
from curling_env.game.scoring import next_first
from curling_env.game.state import GameState, Score
from curling_env.support.draws import child_keys


def first_alike(shots: np.ndarray) -> np.ndarray:
    """(k, m): for each of (k, m, 2) shots, the first column that holds the same one."""
    alike = (shots[:, :, None] == shots[:, None]).all(axis=-1) | np.eye(shots.shape[1], dtype=bool)
    return alike.argmax(axis=2)


def without_repeats(shots: np.ndarray) -> np.ndarray:
    """(k, m, 2) shots, with NaN in place of any that an earlier column holds."""
    return np.where((first_alike(shots) == np.arange(shots.shape[1]))[..., None], shots, np.nan)


def play_on(
    fixture: AdvisedFixture, positions: GameBatch, shots: np.ndarray, numbers: range
) -> np.ndarray:
    """(2, k, m, play-outs): the end's points, and the match score, after (k, m, 2) shots.

    The play-outs of one position and number meet the same draws, whatever the shot. A NaN shot
    gives NaN, and so does the match score if the fixture stops after one end.
    """
    results = np.full((2, *shots.shape[:2], len(numbers)), np.nan)
    wanted = np.broadcast_to(~np.isnan(without_repeats(shots)[..., :1]), results.shape[1:])
    rows, columns, repeats = np.nonzero(wanted)
    if not len(rows):
        return results
    games = positions.take(rows).with_keys(child_keys(positions.keys[rows], repeats + numbers[0]))
    lead, end = games.lead, games.end
    with naming_faults(fixture.player, fixture.opponent):
        fixture.throw(games, shots[rows, columns])
        unfinished = np.flatnonzero(games.end == end)
        fixture.play_on(rest := games.take(unfinished), one_end=True)
        games.put(unfinished, rest)
        results[0][wanted] = games.lead - lead
        if not fixture.one_end:
            # Shots that leave the same score with the same draws have the same game ahead of them.
            state = np.column_stack([games.keys.astype(np.int64), games.first, games.scores])
            _, firsts, twins = np.unique(state, axis=0, return_index=True, return_inverse=True)
            fixture.play_on(rest := games.take(firsts), one_end=False)
            results[1][wanted] = match_score(rest.lead[twins.ravel()])
    return np.take_along_axis(results, first_alike(shots)[None, :, :, None], axis=2)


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
