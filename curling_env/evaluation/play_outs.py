"""Throwing given shots, and letting the real players finish the end or the game."""

import numpy as np

from curling_env.agents.driver import Ply
from curling_env.evaluation.advised import AdvisedFixture
from curling_env.evaluation.match import match_score, naming_faults
from curling_env.game.batch import GameBatch
from curling_env.game.shots import HANDS
from curling_env.support.draws import child_keys


def first_alike(shots: np.ndarray) -> np.ndarray:
    """(k, m): for each of (k, m, 2) shots, the first column of its row that holds the same one."""
    alike = (shots[:, :, None] == shots[:, None]).all(axis=-1)
    alike |= np.eye(shots.shape[1], dtype=bool)  # NaN is not equal to itself.
    return alike.argmax(axis=2)


def without_repeats(shots: np.ndarray) -> np.ndarray:
    """(k, m, 2) shots, with NaN in place of any that an earlier column holds."""
    is_first = first_alike(shots) == np.arange(shots.shape[1])
    return np.where(is_first[..., None], shots, np.nan)


def _finish_end(fixture: AdvisedFixture, games: GameBatch, end: np.ndarray) -> None:
    """Play in place those games that are still in this end, until it is over."""
    rows = np.flatnonzero(games.end == end)
    unfinished = games.take(rows)
    fixture.play_on(unfinished, one_end=True)
    games.put(rows, unfinished)


def _final_leads(fixture: AdvisedFixture, games: GameBatch) -> np.ndarray:
    """(k,) Coral's lead when games at the start of an end have been played to their finish.

    Games with the same score, hammer and draws have the same play ahead, so only one is played.
    """
    state = np.column_stack([games.keys.astype(np.int64), games.first, games.scores])
    _, firsts, twins = np.unique(state, axis=0, return_index=True, return_inverse=True)
    distinct = games.take(firsts)
    fixture.play_on(distinct, one_end=False)
    return distinct.lead[twins.ravel()]


def _finish_without_a_break(
    fixture: AdvisedFixture, games: GameBatch, end: np.ndarray
) -> np.ndarray:
    """Play games in place to their finish, and return Coral's lead in each after this end."""
    lead_after_end = games.lead.copy()

    def watch(ply: Ply) -> None:
        rows = ply.rows[ply.before.end == end[ply.rows]]
        lead_after_end[rows] = games.lead[rows]

    fixture.play_on(games, one_end=False, watch=watch)
    return lead_after_end


def _play_shots(
    fixture: AdvisedFixture, games: GameBatch, shots: np.ndarray, exactly: bool
) -> np.ndarray:
    """(2, k): the end's points and the match score, after one shot in each of k games."""
    lead, end = games.lead, games.end
    if exactly:
        games.throw(np.arange(len(games)), shots, HANDS["exact"])
    else:
        fixture.throw(games, shots)
    if fixture.has_memory and not fixture.one_end:
        points = _finish_without_a_break(fixture, games, end) - lead
        return np.stack([points, match_score(games.lead)])
    _finish_end(fixture, games, end)
    points = games.lead - lead
    if fixture.one_end:
        return np.stack([points, np.full(len(games), np.nan)])
    return np.stack([points, match_score(_final_leads(fixture, games))])


def play_on(
    fixture: AdvisedFixture,
    positions: GameBatch,
    shots: np.ndarray,
    numbers: range,
    exactly: bool = False,
) -> np.ndarray:
    """(2, k, m, play-outs): the end's points, and the match score, after (k, m, 2) shots.

    `numbers` are those of the play-outs. Play-outs of one position and number meet the same draws,
    whatever the shot. A NaN shot gives NaN, and so does the match score if the fixture stops after
    one end. The shots are thrown with the advised team's hand, unless `exactly`.
    """
    results = np.full((2, *shots.shape[:2], len(numbers)), np.nan)
    is_new = ~np.isnan(without_repeats(shots)[..., :1])
    rows, columns, repeats = np.nonzero(np.broadcast_to(is_new, results.shape[1:]))
    if not len(rows):
        return results
    keys = child_keys(positions.keys[rows], repeats + numbers[0])
    games = positions.take(rows).with_keys(keys)
    with naming_faults(fixture.player, fixture.opponent):
        played = _play_shots(fixture, games, shots[rows, columns], exactly)
    results[:, rows, columns, repeats] = played
    return np.take_along_axis(results, first_alike(shots)[None, :, :, None], axis=2)
