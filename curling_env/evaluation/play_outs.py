"""Throwing given shots, and letting the real players finish the end or the game."""

import numpy as np

from curling_env.evaluation.advised import AdvisedFixture
from curling_env.evaluation.match import match_score, naming_faults
from curling_env.game.batch import GameBatch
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
