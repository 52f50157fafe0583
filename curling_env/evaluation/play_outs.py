"""Throwing given shots, and letting the real players finish the end or the game."""

import numpy as np

from curling_env.agents.driver import Ply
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
        if fixture.has_memory and not fixture.one_end:
            results[0][wanted] = _finish_games(fixture, games, end) - lead
            results[1][wanted] = match_score(games.lead)
        else:
            _finish_ends(fixture, games, end)
            results[0][wanted] = games.lead - lead
            if not fixture.one_end:
                results[1][wanted] = match_score(_final_leads(fixture, games))
    return np.take_along_axis(results, first_alike(shots)[None, :, :, None], axis=2)


def _finish_ends(fixture: AdvisedFixture, games: GameBatch, ends: np.ndarray) -> None:
    """Play games in place until each is past its one of some (k,) ends."""
    unfinished = np.flatnonzero(games.end == ends)
    rest = games.take(unfinished)
    fixture.play_on(rest, one_end=True)
    games.put(unfinished, rest)


def _final_leads(fixture: AdvisedFixture, games: GameBatch) -> np.ndarray:
    """(k,) Coral's lead at the finish of games that stand between ends, with no memory in them."""
    # Games with the same score and the same draws have the same play ahead of them.
    state = np.column_stack([games.keys.astype(np.int64), games.first, games.scores])
    _, firsts, twins = np.unique(state, axis=0, return_index=True, return_inverse=True)
    rest = games.take(firsts)
    fixture.play_on(rest, one_end=False)
    return rest.lead[twins.ravel()]


def _finish_games(fixture: AdvisedFixture, games: GameBatch, ends: np.ndarray) -> np.ndarray:
    """Play games in place without a break, and return Coral's lead after each's one of `ends`."""
    leads = games.lead

    def note_leads(ply: Ply) -> None:
        rows = ply.rows[ply.before.end == ends[ply.rows]]
        leads[rows] = games.lead[rows]

    fixture.play_on(games, one_end=False, watch=note_leads)
    return leads
