"""Choosing each arm's shot for the players who really play on.

A search values a shot for an opponent like itself, so it only offers candidates. Play-outs by the
real players then drop the worse half of them, again and again, until one is left.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.rounds import Found, lattices
from curling_env.evaluation.advised import AdvisedFixture
from curling_env.evaluation.play_outs import play_on, without_repeats
from curling_env.experiments.method.arms import SPREADS, TRIES, Arm
from curling_env.game.batch import GameBatch
from curling_env.support.draws import STUDY_FINAL, STUDY_PLAY_OUTS, STUDY_RETRIES, child_keys
from curling_env.support.fields import Number, Whole
from curling_env.support.settings import Settings

_SEARCH_COUNTS_AS = 8
"""The search's own value of a shot counts as so many play-outs, which settles close cases."""
_PLAY_OUTS_A_CANDIDATE = 24
_FEWEST_CANDIDATES = 4
_MOST_PLAY_OUTS = 20_000


class Effort(Settings):
    """How much work goes into choosing one arm's shot in one position.

    Attributes:
        candidates: the most shots that are played out. Fewer are quicker, but leave more of the
            choice to the search, which expects an opponent like itself.
        play_outs: the least that the candidates share.
        times: if it comes to more, they share this many times the play-outs that score the shot.
        later_ends: when playing for the match, the games from each score that the end can leave.
    """

    candidates: Whole = Field(48, ge=1, le=256)
    play_outs: Whole = Field(48, ge=4, le=100_000)
    times: Number = Field(3.0, ge=0, le=100)
    later_ends: Whole = Field(200, ge=2, le=100_000)

    def play_outs_for(self, scoring: int) -> int:
        """The play-outs that choose a shot, when so many will score it."""
        return max(self.play_outs, min(round(self.times * scoring), _MOST_PLAY_OUTS))

    def candidates_for(self, play_outs: int) -> int:
        """How many candidates to offer: no more than so many play-outs can tell apart."""
        return min(self.candidates, max(play_outs // _PLAY_OUTS_A_CANDIDATE, _FEWEST_CANDIDATES))


@dataclass(frozen=True)
class Choice:
    """The work of choosing shots in k different positions, of which each arm's takes `play_outs`.

    Attributes:
        positions: with the keys of the search, from which the play-outs' own derive.
        arms: those that need a search. The last is the free choice.
        given: (k, n, size) the shots of the other arms, which the free choice may take too.
        worth: (k, scores) what each of the end's `possible_points` is worth to the thrower.
        tries: the searches after which an arm has no shot.
    """

    fixture: AdvisedFixture
    positions: GameBatch
    arms: Sequence[Arm]
    given: np.ndarray
    worth: np.ndarray
    search: Player
    candidates: int
    play_outs: int
    tries: int

    def take(self, rows: np.ndarray) -> "Choice":
        """The part of this work that is for some of its positions."""
        positions = self.positions.take(rows)
        return replace(self, positions=positions, given=self.given[rows], worth=self.worth[rows])


def _values(search: SearchPlayer, games: GameBatch, shots: np.ndarray, side: int) -> np.ndarray:
    """(k, m): the search's values of shots, over `side` by `side` errors of its hand."""
    errors = lattices(shots, side, 2 * np.array(search.bounds) / side)
    return search.values(games, errors).reshape(*shots.shape[:2], -1).mean(axis=2)


def _best_shots(arm: Arm, games: GameBatch, search: SearchPlayer, tries: int) -> np.ndarray:
    """(k, size): a search's best shot of an arm, or NaN where so many tries found none."""
    shots = arm.best_shots(games, search)
    for again in range(1, min(tries, TRIES)):
        rows = np.flatnonzero(np.isnan(shots[:, 0]))
        if len(rows):
            keys = child_keys(games.keys[rows], STUDY_RETRIES + again)
            shots[rows] = arm.best_shots(games.take(rows).with_keys(keys), search)
    return shots


def _other_candidates(arm: Arm, games: GameBatch, search: SearchPlayer, count: int) -> np.ndarray:
    """(k, count, size): good shots of an arm, half of them close together and half far apart."""
    shots = games.rules.physics.shot_space.clamp(arm.propose(games, max(120, 12 * count)))
    values = np.where(arm.allows(games, shots), _values(search, games, shots, 2), -np.inf)
    spread = SPREADS[games.rules.game]
    close = Found(shots, values).best((count + 1) // 2, spread.close).shots
    taken = (shots[:, :, None] == close[:, None]).all(axis=-1).any(axis=-1)
    far = Found(shots, np.where(taken, -np.inf, values)).best(count // 2, spread.far).shots
    return np.concatenate([close, far], axis=1)


def _halve(
    task: Choice, search: SearchPlayer, shots: np.ndarray, play_outs: int, stage: int
) -> np.ndarray:
    """(k, size): the best of (k, m, size) shots, by successive halving with common draws."""
    fixture = replace(task.fixture, one_end=True)
    games = task.positions
    shots = without_repeats(shots)
    totals = _values(search, games, shots, 3)
    if (search.objective == "points") == task.fixture.one_end:
        totals *= _SEARCH_COUNTS_AS
    else:  # Its values are in another unit, so they only settle ties.
        totals *= 1e-6
    games = games.with_keys(child_keys(games.keys, stage))
    rows = np.arange(len(games))[:, None]
    blank = task.worth.shape[1] // 2  # The column of no points.
    rounds = math.ceil(math.log2(shots.shape[1]))
    done = 0
    for _ in range(rounds):
        each = max(play_outs // rounds // shots.shape[1], 1)
        numbers = range(done, done + each)
        done += each
        points = np.nan_to_num(play_on(fixture, games, shots, numbers)[0]).astype(int)
        totals += task.worth[rows[..., None], blank + points].sum(axis=2)
        kept = np.argsort(-totals, axis=1, kind="stable")[:, : (shots.shape[1] + 1) // 2]
        shots, totals = shots[rows, kept], totals[rows, kept]
    return shots[:, 0]


def choose(task: Choice) -> np.ndarray:
    """(k, arms, size): each arm's shot. Only the first arm that has none in a position is NaN.

    The free choice ends by playing its own best off against every other arm's shot.
    """
    search = as_search(task.search.make())
    rows = np.arange(len(task.positions))
    shots = np.zeros((len(rows), len(task.arms), task.given.shape[-1]))
    for column, arm in enumerate(task.arms):
        shots[rows, column] = _best_shots(arm, task.positions.take(rows), search, task.tries)
        rows = rows[~np.isnan(shots[rows, column, 0])]
        if not len(rows):
            return shots
    task = task.take(rows)
    for column, arm in enumerate(task.arms):
        others = _other_candidates(arm, task.positions, search, task.candidates - 1)
        offered = np.concatenate([shots[rows, column, None], others], axis=1)
        shots[rows, column] = _halve(task, search, offered, task.play_outs, STUDY_PLAY_OUTS)
    finalists = np.concatenate([shots[rows, ::-1], task.given], axis=1)
    play_outs = task.play_outs * finalists.shape[1] // 2
    shots[rows, -1] = _halve(task, search, finalists, play_outs, STUDY_FINAL)
    return shots
