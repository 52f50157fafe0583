"""Intervention: force each arm's best shot in one position, and play on with the same draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from curling_env.agents.loading.players import Player, as_search
from curling_env.evaluation.match import in_parts, match_score
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.fixtures import AdvisedFixture, stream
from curling_env.experiments.method.positions import Positions
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.reporting.intervals import Estimate, Style
from curling_env.support.draws import child_keys

Measure = Literal["points", "score"]
"""The advised team's net points in the present end, or its match score."""

_SEARCHED_A_TASK = 200_000
_PLAYED_A_TASK = 800


@dataclass(frozen=True)
class Trial:
    """One comparison.

    Attributes:
        fixture: who plays on, and whether past the present end. Its seed and purpose fix the draws.
        search: finds each arm's shot, on draws that the play-outs never meet.
        play_outs: of each arm in each position.
    """

    fixture: AdvisedFixture
    positions: Positions
    arms: Mapping[str, Arm]
    search: Player
    play_outs: int

    def keyed(self, stage: str) -> GameBatch:
        """The positions under the fixture's rules, with the draws of one stage of the work."""
        fixture, games = self.fixture, self.positions.batch
        keys = stream(fixture.seed, f"{fixture.purpose}: {stage}", np.arange(len(games)))
        return replace(games, rules=fixture.rules).with_keys(keys)


@dataclass(frozen=True, eq=False)
class TrialResult:
    """What happened in the k positions of a trial in which every arm had a shot.

    Attributes:
        rows: (k,) their indices among the trial's positions.
        batch: the positions themselves.
        shots: (k, arms, 2) as intended.
        points, score: (k, arms, play-outs). The score needs a whole game.
    """

    trial: Trial
    rows: np.ndarray
    batch: GameBatch
    shots: np.ndarray
    points: np.ndarray
    score: np.ndarray

    @property
    def games(self) -> np.ndarray:
        """(k,) their source games."""
        return self.trial.positions.games[self.rows]

    @property
    def throws(self) -> np.ndarray:
        """(k,) the number in the end of the forced throw, from 1. The even ones have the hammer."""
        return self.batch.thrown + 1

    def shots_of(self, arm: str) -> np.ndarray:
        """(k, 2) one arm's."""
        return self.shots[:, list(self.trial.arms).index(arm)]

    def results(self, arm: str, measure: Measure = "points") -> np.ndarray:
        """(k, play-outs) one arm's."""
        return getattr(self, measure)[:, list(self.trial.arms).index(arm)]

    def mean(
        self,
        arm: str,
        comparisons: int,
        measure: Measure = "points",
        where: np.ndarray | None = None,
    ) -> Estimate:
        """An arm's mean result, over the positions or those `where` is true."""
        style: Style = "signed" if measure == "points" else "share"
        means = self.results(arm, measure).mean(axis=1)
        return mean_of(means, comparisons, style, self.games, where)

    def gain(
        self,
        arm: str,
        over: str,
        comparisons: int,
        measure: Measure = "points",
        where: np.ndarray | None = None,
    ) -> Estimate:
        """How much better one arm did than another."""
        gains = (self.results(arm, measure) - self.results(over, measure)).mean(axis=1)
        style: Style = "signed" if measure == "points" else "signed share"
        return mean_of(gains, comparisons, style, self.games, where)


def _find_shots(task: tuple[GameBatch, list[Arm], Player]) -> np.ndarray:
    games, arms, search = task
    shots, rows = np.full((len(games), len(arms), 2), np.nan), np.arange(len(games))
    for column, arm in enumerate(arms):
        if len(rows):
            shots[rows, column] = arm.best_shots(games.take(rows), as_search(search.make()))
            rows = rows[~np.isnan(shots[rows, column, 0])]
    return shots


def _play_on(task: tuple[AdvisedFixture, GameBatch, np.ndarray, int]) -> list[np.ndarray]:
    fixture, positions, shots, play_outs = task
    shape = (*shots.shape[:2], play_outs)
    keys = np.broadcast_to(child_keys(positions.keys[:, None, None], np.arange(play_outs)), shape)
    games = positions.take(np.indices(shape)[0].ravel()).with_keys(keys.ravel())
    lead, end = games.lead, games.end

    fixture.throw(games, np.repeat(shots.reshape(-1, 2), play_outs, axis=0))
    unfinished = np.flatnonzero(games.end == end)
    fixture.play_on(rest := games.take(unfinished), one_end=True)
    games.put(unfinished, rest)
    points, scores = games.lead - lead, np.full(len(games), np.nan)

    if not fixture.one_end:
        # Arms that leave the same score with the same draws have the same game ahead of them.
        state = np.column_stack([games.keys.astype(np.int64), games.first, games.scores])
        _, firsts, twins = np.unique(state, axis=0, return_index=True, return_inverse=True)
        fixture.play_on(rest := games.take(firsts), one_end=False)
        scores = match_score(rest.lead[twins.ravel()])
    return [points.reshape(shape), scores.reshape(shape)]


def _searches(trial: Trial) -> list[tuple[GameBatch, list[Arm], Player]]:
    games, arms = trial.keyed("search"), list(trial.arms.values())
    size = max(1, _SEARCHED_A_TASK // as_search(trial.search.make()).budget)
    return [(games.take(part), arms, trial.search) for part in in_parts(len(games), size)]


def run_trials(runner: TaskRunner, label: str, trials: Sequence[Trial]) -> list[TrialResult]:
    """Run each trial. A position in which the search finds no shot for some arm is left out."""
    searched = runner.map_groups(f"{label}: best shots", _find_shots, [*map(_searches, trials)])
    kept, groups = [], []
    for trial, parts in zip(trials, searched, strict=True):
        found = np.concatenate([np.empty((0, len(trial.arms), 2)), *parts])
        rows = np.flatnonzero(~np.isnan(found).any(axis=(1, 2)))
        games, shots = trial.keyed("play").take(rows), found[rows]
        ranges = in_parts(len(rows), max(1, _PLAYED_A_TASK // (len(trial.arms) * trial.play_outs)))
        groups.append([(trial.fixture, games.take(r), shots[r], trial.play_outs) for r in ranges])
        kept.append((trial, rows, games, shots))
    results, played = [], runner.map_groups(f"{label}: playing on", _play_on, groups)
    for (trial, rows, games, shots), parts in zip(kept, played, strict=True):
        nothing = np.empty((2, 0, len(trial.arms), trial.play_outs))
        points, scores = np.concatenate([nothing, *parts], axis=1)
        results.append(TrialResult(trial, rows, games, shots, points, scores))
    return results
