"""Intervention: force each arm's best shot in one position, and play on with the same draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from curling_env.agents.names.players import Player, unused_name
from curling_env.agents.sides import ask_once
from curling_env.evaluation.advised import AdvisedFixture, stream
from curling_env.evaluation.match import in_parts, naming_faults
from curling_env.evaluation.play_outs import play_on
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.choosing import Choice, Effort, choose
from curling_env.experiments.method.later_ends import end_values
from curling_env.experiments.method.positions import Positions
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.reporting.intervals import Estimate, Style

Measure = Literal["points", "score", "wins"]
"""The advised team's net points in the present end, its match score, or whether it wins."""

FREE = "free choice"

_ASKED_A_TASK = 100
"""The positions in which an agent is asked for its shot, in one task."""
_CHOOSING_A_TASK = 20_000
"""The play-outs that choose shots, in one task."""
_PLAYED_A_TASK = 3000
"""The play-outs that score shots, in one task."""
_OF_AN_AGENT = 4
"""How many of an agent's shots in one position the free choice may take."""


@dataclass(frozen=True)
class Trial:
    """One comparison of some arms in some positions.

    Attributes:
        fixture: who plays on, and whether past the present end. Its seed and purpose fix the draws.
        arms: a free choice is added to them as a control, unless one of them is that.
        search: offers each arm's candidates.
        play_outs: that score each arm in each position, on draws that the choice never met.
    """

    fixture: AdvisedFixture
    positions: Positions
    arms: Mapping[str, Arm]
    search: Player
    play_outs: int
    effort: Effort = field(default_factory=Effort)

    @property
    def free(self) -> str:
        """The name of the free choice."""
        own = (name for name, arm in self.arms.items() if arm.is_free)
        return next(own, unused_name(FREE, "{} ({})", self.arms))

    @property
    def every_arm(self) -> dict[str, Arm]:
        """The arms by name, with the free choice that is their control."""
        return {**self.arms, self.free: Arm()}

    @property
    def restricted(self) -> list[str]:
        """The names of the arms that are not free."""
        return [name for name, arm in self.arms.items() if not arm.is_free]

    def keyed(self, stage: str) -> GameBatch:
        """The positions under the fixture's rules, with the draws of one stage of the work."""
        fixture = self.fixture
        games = self.positions.batch
        keys = stream(fixture.seed, f"{fixture.purpose}: {stage}", np.arange(len(games)))
        return replace(games, rules=fixture.rules).with_keys(keys)


@dataclass(frozen=True, eq=False)
class TrialResult:
    """What happened in the k positions of a trial in which every arm had a shot.

    Attributes:
        rows: (k,) their indices among the trial's positions.
        batch: the positions themselves.
        shots: (k, arms, size) as intended, for `every_arm`.
        points, score: (k, arms, play-outs). The score needs a whole game.
        without: for each arm that cost the trial positions, the rows in which it had no shot.
    """

    trial: Trial
    rows: np.ndarray
    batch: GameBatch
    shots: np.ndarray
    points: np.ndarray
    score: np.ndarray
    without: Mapping[str, np.ndarray]

    @property
    def wins(self) -> np.ndarray:
        """(k, arms, play-outs) 1 for a game that is won, and else 0."""
        return np.floor(self.score)

    @property
    def games(self) -> np.ndarray:
        """(k,) the source game of each position, by which results are resampled."""
        return self.trial.positions.games[self.rows]

    @property
    def throws(self) -> np.ndarray:
        """(k,) the number in the end of the forced throw, from 1. The even ones have the hammer."""
        return self.batch.thrown + 1

    def shots_of(self, arm: str) -> np.ndarray:
        """(k, size) the shot that an arm intended in each position."""
        return self.shots[:, list(self.trial.every_arm).index(arm)]

    def results(self, arm: str, measure: Measure = "points") -> np.ndarray:
        """(k, play-outs) what came of an arm's shots, by one measure."""
        return getattr(self, measure)[:, list(self.trial.every_arm).index(arm)]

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


def _ask(task: tuple[GameBatch, Player]) -> np.ndarray:
    """(k, size): what an agent would throw in k positions."""
    games, player = task
    with naming_faults(player):
        return ask_once(player.make(), games)


def _given_shots(runner: TaskRunner, label: str, trials: Sequence[Trial]) -> list[np.ndarray]:
    """For each trial, (k, arms, size): the shots that need no search, and zero for the others."""
    every_trials_shots, tasks, places = [], [], []
    for trial in trials:
        games = trial.keyed("search")
        shots = np.zeros((len(games), len(trial.every_arm), games.rules.physics.shot_space.size))
        every_trials_shots.append(shots)
        for column, arm in enumerate(trial.every_arm.values()):
            if arm.shot:
                shots[:, column] = arm.shot.numbers(games.rules)
            elif arm.agent:
                player = Player.of(arm.agent, trial.fixture.hand)
                for part in in_parts(len(games), _ASKED_A_TASK):
                    tasks.append((games.take(part), player))
                    places.append(shots[part.start : part.stop, column])
    answers = runner.map(f"{label}: asking for shots", _ask, tasks)
    for place, answer in zip(places, answers, strict=True):
        place[:] = answer
    return every_trials_shots


def _searched(trial: Trial) -> list[Arm]:
    """The different arms that need a search, with the free choice last."""
    arms = (arm for arm in trial.arms.values() if arm.is_searched and not arm.is_free)
    return [*dict.fromkeys(arms), Arm()]


class _SharedChoice(NamedTuple):
    """A task of choosing, and for each of its positions the trial's rows that are alike to it."""

    choice: Choice
    rows: np.ndarray


def _choices(trial: Trial, shots: np.ndarray, worth: np.ndarray) -> list[_SharedChoice]:
    """A trial's tasks of choosing, from its given `shots` and the `worth` of each end's points.

    Rows that hold the same position share one choice, which gets more play-outs for that.
    """
    games = trial.keyed("search")
    arms = _searched(trial)
    by_count: dict[int, list[np.ndarray]] = {}
    for alike in trial.positions.alike():
        by_count.setdefault(len(alike), []).append(alike)
    tasks = []
    for count, groups in by_count.items():
        rows = np.array(groups)
        play_outs = trial.effort.play_outs_for(count * trial.play_outs)
        given = [np.empty((len(rows), 0, shots.shape[-1]))]
        for column, arm in enumerate(trial.every_arm.values()):
            if not arm.is_searched:
                offered = _OF_AN_AGENT if arm.agent else 1
                given.append(shots[rows[:, :offered], column])
        whole = Choice(
            fixture=trial.fixture,
            positions=games.take(rows[:, 0]),
            arms=arms,
            given=np.concatenate(given, axis=1),
            worth=worth[rows[:, 0]],
            search=trial.search,
            candidates=trial.effort.candidates_for(play_outs),
            play_outs=play_outs,
            tries=count,
        )
        positions_a_task = max(1, _CHOOSING_A_TASK // (play_outs * len(arms)))
        for part in in_parts(len(rows), positions_a_task):
            tasks.append(_SharedChoice(whole.take(np.array(part)), rows[part]))
    return tasks


def _all_shots(runner: TaskRunner, label: str, trials: Sequence[Trial]) -> list[np.ndarray]:
    """For each trial, (k, arms, size): every arm's shot, or NaN where it has none."""
    every_trials_shots = _given_shots(runner, label, trials)
    with_positions = [
        (trial, shots)
        for trial, shots in zip(trials, every_trials_shots, strict=True)
        if len(shots)
    ]
    ends = [(t.fixture, t.keyed("search"), t.effort.later_ends) for t, _ in with_positions]
    tasks = []
    for (trial, shots), worth in zip(with_positions, end_values(runner, ends), strict=True):
        tasks += [(trial, shots, shared) for shared in _choices(trial, shots, worth)]
    choices = [shared.choice for _, _, shared in tasks]
    chosen = runner.map(f"{label}: choosing shots", choose, choices)
    for (trial, shots, shared), found in zip(tasks, chosen, strict=True):
        for column, arm in enumerate(trial.every_arm.values()):
            if arm.is_searched:
                shots[shared.rows, column] = found[:, None, shared.choice.arms.index(arm)]
    return every_trials_shots


_Scoring = tuple[AdvisedFixture, GameBatch, np.ndarray, range]


def _score(task: _Scoring) -> np.ndarray:
    return play_on(*task)


def _rows_with_every_shot(shots: np.ndarray) -> np.ndarray:
    """The rows of (k, arms, size) shots in which no arm's is NaN."""
    return np.flatnonzero(~np.isnan(shots[..., 0]).any(axis=1))


def _scoring_tasks(trial: Trial, shots: np.ndarray) -> list[_Scoring]:
    rows = _rows_with_every_shot(shots)
    games = trial.keyed("play").take(rows)
    positions_a_task = max(1, _PLAYED_A_TASK // (len(trial.every_arm) * trial.play_outs))
    return [
        (trial.fixture, games.take(part), shots[rows[part]], range(trial.play_outs))
        for part in in_parts(len(rows), positions_a_task)
    ]


def _result(trial: Trial, shots: np.ndarray, played: list[np.ndarray]) -> TrialResult:
    """A trial's result, from every position's shots and what its scoring tasks returned."""
    rows = _rows_with_every_shot(shots)
    without = {}
    for column, arm in enumerate(trial.every_arm):
        missing = np.flatnonzero(np.isnan(shots[:, column, 0]))
        if len(missing):
            without[arm] = missing
    nothing = np.empty((2, 0, len(trial.every_arm), trial.play_outs))
    points, scores = np.concatenate([nothing, *played], axis=1)
    games = trial.keyed("play").take(rows)
    return TrialResult(trial, rows, games, shots[rows], points, scores, without)


def run_trials(runner: TaskRunner, label: str, trials: Sequence[Trial]) -> list[TrialResult]:
    """Run each trial. A position in which the search finds no shot for some arm is left out."""
    shots = _all_shots(runner, label, trials)
    tasks = list(map(_scoring_tasks, trials, shots))
    played = runner.map_groups(f"{label}: playing on", _score, tasks)
    return list(map(_result, trials, shots, played))
