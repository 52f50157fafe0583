"""Intervention: force each arm's best shot in one position, and play on with the same draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from curling_env.agents.loading.players import Player, as_search
from curling_env.experiments.blocks import Measured
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.plays import Play, in_parts, match_score, stream
from curling_env.experiments.method.positions import Positions
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.support.draws import child_keys

Measure = Literal["points", "score"]
"""The advised team's net points in the present end, or its match score."""

_SEARCHED_A_TASK = 200_000
_PLAYED_A_TASK = 800


@dataclass(frozen=True)
class Trial:
    """One comparison.

    Attributes:
        purpose: with the seed, it fixes every draw.
        search: finds each arm's shot, on draws that the play-outs never meet.
        play_outs: of each arm in each position.
        whole_game: play on past the present end.
    """

    purpose: str
    seed: int
    positions: Positions
    arms: Mapping[str, Arm]
    search: Player
    play: Play
    play_outs: int
    whole_game: bool = False


@dataclass(frozen=True, eq=False)
class TrialResult:
    """What happened in the k positions of a trial in which every arm had a shot.

    Attributes:
        rows: (k,) their indices among the trial's positions.
        shots: (k, arms, 2) as intended.
        points, score: (k, arms, play-outs). The score needs a whole game.
    """

    trial: Trial
    rows: np.ndarray
    shots: np.ndarray
    points: np.ndarray
    score: np.ndarray

    @property
    def batch(self) -> GameBatch:
        """The positions."""
        return GameBatch(self.trial.play.rules, self.trial.positions.records[self.rows])

    @property
    def games(self) -> np.ndarray:
        """(k,) their source games."""
        return self.trial.positions.games[self.rows]

    @property
    def throws(self) -> np.ndarray:
        """(k,) the number in the end of the forced throw, from 1. The even ones have the hammer."""
        return self.trial.positions.records["thrown"][self.rows] + 1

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
    ) -> Measured:
        """An arm's mean result, over the positions or those `where` is true."""
        style: Literal["signed", "share"] = "signed" if measure == "points" else "share"
        return mean_of(
            self.results(arm, measure).mean(axis=1), comparisons, style, self.games, where
        )

    def gain(
        self,
        arm: str,
        over: str,
        comparisons: int,
        measure: Measure = "points",
        where: np.ndarray | None = None,
    ) -> Measured:
        """How much better one arm did than another."""
        gains = (self.results(arm, measure) - self.results(over, measure)).mean(axis=1)
        style: Literal["signed", "signed share"] = (
            "signed" if measure == "points" else "signed share"
        )
        return mean_of(gains, comparisons, style, self.games, where)


def _find_shots(task: tuple[Rules, np.ndarray, list[Arm], Player]) -> np.ndarray:
    rules, records, arms, search = task
    games = GameBatch(rules, records)
    shots, rows = np.full((len(games), len(arms), 2), np.nan), np.arange(len(games))
    for column, arm in enumerate(arms):
        if len(rows):
            shots[rows, column] = arm.best_shots(games.take(rows), as_search(search.make()))
            rows = rows[~np.isnan(shots[rows, column, 0])]
    return shots


def _play_on(task: tuple[Play, np.ndarray, np.ndarray, int, bool]) -> list[np.ndarray]:
    play, records, shots, play_outs, whole_game = task
    shape = (*shots.shape[:2], play_outs)
    games = GameBatch(play.rules, np.repeat(records, shape[1] * play_outs))
    keys = child_keys(records["key"][:, None, None], np.arange(play_outs))
    games.records["key"] = np.broadcast_to(keys, shape).ravel()
    lead, end = games.lead, games.records["end"].copy()

    play.throw(games, np.repeat(shots.reshape(-1, 2), play_outs, axis=0))
    unfinished = np.flatnonzero(games.records["end"] == end)
    rest = games.take(unfinished)
    play.play_out(rest, one_end=True)
    games.records[unfinished] = rest.records
    margins = games.lead
    points = margins - lead

    if whole_game:
        # Arms that leave the same score with the same draws have the same game ahead of them.
        now = games.records
        state = np.column_stack([now["key"].astype(np.int64), now["first"], now["score"]])
        _, firsts, twins = np.unique(state, axis=0, return_index=True, return_inverse=True)
        rest = games.take(firsts)
        play.play_out(rest, one_end=False)
        margins = rest.lead[twins.ravel()]
    return [points.reshape(shape), margins.reshape(shape)]


def _keyed(trial: Trial, stage: str) -> np.ndarray:
    records = trial.positions.records.copy()
    records["key"] = stream(trial.seed, f"{trial.purpose}: {stage}", np.arange(len(records)))
    return records


def _best_shots(runner: TaskRunner, label: str, trials: Sequence[Trial]) -> list[np.ndarray]:
    groups = []
    for trial in trials:
        records, arms = _keyed(trial, "search"), list(trial.arms.values())
        size = max(1, _SEARCHED_A_TASK // as_search(trial.search.make()).budget)
        parts = in_parts(len(records), size)
        groups.append([(trial.play.rules, records[part], arms, trial.search) for part in parts])
    found = iter(runner.map(f"{label}: best shots", _find_shots, [t for g in groups for t in g]))
    return [
        np.concatenate([np.empty((0, len(trial.arms), 2)), *(next(found) for _ in group)])
        for trial, group in zip(trials, groups, strict=True)
    ]


def run_trials(runner: TaskRunner, label: str, trials: Sequence[Trial]) -> list[TrialResult]:
    """Answer each trial. A position in which the search finds no shot for some arm is left out."""
    kept, groups = [], []
    for trial, found in zip(trials, _best_shots(runner, label, trials), strict=True):
        rows = np.flatnonzero(~np.isnan(found).any(axis=(1, 2)))
        records, shots = _keyed(trial, "play")[rows], found[rows]
        parts = in_parts(len(rows), max(1, _PLAYED_A_TASK // (len(trial.arms) * trial.play_outs)))
        rest = (trial.play_outs, trial.whole_game)
        groups.append([(trial.play, records[part], shots[part], *rest) for part in parts])
        kept.append((rows, shots))
    played = iter(runner.map(f"{label}: playing on", _play_on, [t for g in groups for t in g]))
    answers = []
    for trial, (rows, shots), group in zip(trials, kept, groups, strict=True):
        nothing = np.empty((2, 0, len(trial.arms), trial.play_outs))
        points, margins = np.concatenate([nothing, *(next(played) for _ in group)], axis=1)
        scores = match_score(margins) if trial.whole_game else np.full_like(margins, np.nan)
        answers.append(TrialResult(trial, rows, shots, points, scores))
    return answers
