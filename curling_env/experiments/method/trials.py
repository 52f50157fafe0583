"""Intervention: force each arm's best shot in one position, and play on with the same draws."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from curling_env.agents.names.players import Player, as_search, unused_name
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
_CHOOSING_A_TASK, _PLAYED_A_TASK = 20_000, 3000
_OF_AN_AGENT = 4
"""How many of an agent's shots in one position the free choice may take."""


@dataclass(frozen=True)
class Trial:
    """One comparison.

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
        """The arms and the control."""
        return {**self.arms, self.free: Arm()}

    @property
    def restricted(self) -> list[str]:
        """The names of the arms that are not free."""
        return [name for name, arm in self.arms.items() if not arm.is_free]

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
        shots: (k, arms, 2) as intended, for `every_arm`.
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
        """(k,) their source games."""
        return self.trial.positions.games[self.rows]

    @property
    def throws(self) -> np.ndarray:
        """(k,) the number in the end of the forced throw, from 1. The even ones have the hammer."""
        return self.batch.thrown + 1

    def shots_of(self, arm: str) -> np.ndarray:
        """(k, 2) one arm's."""
        return self.shots[:, list(self.trial.every_arm).index(arm)]

    def results(self, arm: str, measure: Measure = "points") -> np.ndarray:
        """(k, play-outs) one arm's."""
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


def _ask(task: tuple[GameBatch, Arm, Player]) -> np.ndarray:
    """(k, 2): an agent's own shots, or a search's best of an arm."""
    games, arm, player = task
    if arm.is_searched:
        return arm.best_shots(games, as_search(player.make()))
    with naming_faults(player):
        return ask_once(player.make(), games)


def _given_shots(runner: TaskRunner, label: str, trials: Sequence[Trial]) -> list[np.ndarray]:
    """For each trial, (k, arms, 2): the shots that need no play-outs, and zero for the others."""
    shots, asked = [], []
    for trial in trials:
        games, arms = trial.keyed("search"), trial.every_arm.values()
        shots.append(own := np.zeros((len(games), len(arms), 2)))
        for column, arm in enumerate(arms):
            if arm.shot:
                own[:, column] = arm.shot.angle, arm.shot.weight
            elif arm.agent or trial.effort.candidates == 1:
                player = Player.of(arm.agent, trial.fixture.hand) if arm.agent else trial.search
                for part in in_parts(len(games), _ASKED_A_TASK):
                    place = own[part.start : part.stop, column]
                    asked.append((place, (games.take(part), arm, player)))
    answers = runner.map(f"{label}: asking for shots", _ask, [task for _, task in asked])
    for (place, _), answer in zip(asked, answers, strict=True):
        place[:] = answer
    return shots


def _searched(trial: Trial) -> list[Arm]:
    """The different arms that need a search, with the free choice last."""
    arms = (arm for arm in trial.arms.values() if arm.is_searched and not arm.is_free)
    return [*dict.fromkeys(arms), Arm()]


def _choices(
    trial: Trial, shots: np.ndarray, worth: np.ndarray
) -> list[tuple[list[np.ndarray], Choice]]:
    """A trial's tasks, each with the rows of its positions. Rows that are alike share a choice."""
    games, effort, arms = trial.keyed("search"), trial.effort, _searched(trial)
    by_count: dict[int, list[np.ndarray]] = {}
    for rows in trial.positions.alike():
        by_count.setdefault(len(rows), []).append(rows)
    tasks = []
    for count, groups in by_count.items():
        play_outs, rows = effort.play_outs_for(count * trial.play_outs), np.array(groups)
        given = [np.empty((len(rows), 0, 2))] + [
            shots[rows[:, : _OF_AN_AGENT if arm.agent else 1], column]
            for column, arm in enumerate(trial.every_arm.values())
            if not arm.is_searched
        ]
        whole = Choice(
            trial.fixture,
            games.take(rows[:, 0]),
            arms,
            np.concatenate(given, axis=1),
            worth[rows[:, 0]],
            trial.search,
            effort.candidates_for(play_outs),
            play_outs,
            count,
        )
        for part in in_parts(len(rows), max(1, _CHOOSING_A_TASK // (play_outs * len(arms)))):
            tasks.append((list(rows[part]), whole.take(np.array(part))))
    return tasks


def _all_shots(runner: TaskRunner, label: str, trials: Sequence[Trial]) -> list[np.ndarray]:
    """For each trial, (k, arms, 2): every arm's shot, or NaN where it has none."""
    shots = _given_shots(runner, label, trials)
    wanted = [(t, own) for t, own in zip(trials, shots, strict=True) if t.effort.candidates > 1]
    wanted = [(trial, own) for trial, own in wanted if len(own)]
    ends = [(t.fixture, t.keyed("search"), t.effort.later_ends) for t, _ in wanted]
    tasks = [
        (trial, own, *task)
        for (trial, own), worth in zip(wanted, end_values(runner, ends), strict=True)
        for task in _choices(trial, own, worth)
    ]
    chosen = runner.map(f"{label}: choosing shots", choose, [task[-1] for task in tasks])
    for (trial, own, groups, choice), found in zip(tasks, chosen, strict=True):
        for column, arm in enumerate(trial.every_arm.values()):
            for rows, best in zip(groups, found, strict=True) if arm.is_searched else ():
                own[rows, column] = best[choice.arms.index(arm)]
    return shots


def _score(task: tuple[AdvisedFixture, GameBatch, np.ndarray, range]) -> np.ndarray:
    return play_on(*task)


def run_trials(runner: TaskRunner, label: str, trials: Sequence[Trial]) -> list[TrialResult]:
    """Run each trial. A position in which the search finds no shot for some arm is left out."""
    kept, groups = [], []
    for trial, found in zip(trials, _all_shots(runner, label, trials), strict=True):
        missing = np.isnan(found[..., 0])
        rows, numbers = np.flatnonzero(~missing.any(axis=1)), range(trial.play_outs)
        games, shots = trial.keyed("play").take(rows), found[rows]
        ranges = in_parts(len(rows), max(1, _PLAYED_A_TASK // (found.shape[1] * len(numbers))))
        groups.append([(trial.fixture, games.take(r), shots[r], numbers) for r in ranges])
        lacking = zip(trial.every_arm, map(np.flatnonzero, missing.T), strict=True)
        kept.append((trial, rows, games, shots, {arm: r for arm, r in lacking if len(r)}))
    results, played = [], runner.map_groups(f"{label}: playing on", _score, groups)
    for (trial, rows, games, shots, without), parts in zip(kept, played, strict=True):
        nothing = np.empty((2, 0, shots.shape[1], trial.play_outs))
        points, scores = np.concatenate([nothing, *parts], axis=1)
        results.append(TrialResult(trial, rows, games, shots, points, scores, without))
    return results
