"""Where an experiment does its work: on workers, keeping each result as it comes."""

import contextlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from curling_env.agents.spending import Spending
from curling_env.evaluation.match import Fixture, Match, play_chunk
from curling_env.experiments.cache import load_result, save_result, task_key
from curling_env.parallel.workers import Workers
from curling_env.support.progress import progress_bar
from curling_env.training.runs import seed_folder
from curling_env.training.settings import TrainConfig

_T = TypeVar("_T")


@dataclass(frozen=True)
class TaskRunner:
    """What an experiment's `run` is given beside its recipe.

    Attributes:
        folder: this recipe's own. Anything more that an experiment keeps goes in a subfolder of it.
        progress: whether to show bars.
    """

    folder: Path
    workers: Workers
    progress: bool = False

    def map(self, label: str, function: Callable[[_T], Any], tasks: Sequence[_T]) -> list[Any]:
        """`function(task)` for each task, computing only those that no earlier run finished.

        `function` is a module's own, and its result depends on the task alone. A task is made of
        dataclasses, `Settings`, named `Player`s, arrays and plain values. A result is made of
        dicts, lists, arrays and plain values, and always comes back as it was read from disk.
        """
        paths = [self.folder / "tasks" / f"{task_key([function, task])}.npz" for task in tasks]
        results = {}
        for path in paths:
            with contextlib.suppress(LookupError):
                results[path] = load_result(path)
        waiting = {p: task for p, task in zip(paths, tasks, strict=True) if p not in results}
        show = self.progress and bool(waiting)
        with progress_bar(label, len(waiting), show=show) as advance:
            finished = self.workers.imap(function, waiting.values())
            for path, result in zip(waiting, finished, strict=True):
                save_result(path, result)
                results[path] = load_result(path)
                advance(1)
        return [results[path] for path in paths]

    def run_folder(self, name: str, config: TrainConfig) -> Path:
        """Where to train. It is named as a task is, so a run is never resumed with other code."""
        stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "run"
        group = self.folder / "runs" / f"{stem}-{task_key(config.replace(seed=0))[:10]}"
        return seed_folder(group, config.seed)

    def map_groups(
        self, label: str, function: Callable[[_T], Any], groups: Sequence[Sequence[_T]]
    ) -> list[list[Any]]:
        """`map` over several lists of tasks at once, with a list of results for each."""
        results = iter(self.map(label, function, [task for group in groups for task in group]))
        return [[next(results) for _ in group] for group in groups]

    def matches(self, label: str, fixtures: Mapping[_T, Fixture]) -> dict[_T, Match]:
        """Play fixtures, without game records. A longer one reuses a shorter one's tasks."""
        groups = []
        for fixture in fixtures.values():
            fixture.check_players()
            groups.append([(replace(fixture, games=1), part) for part in fixture.chunks()])
        matches = {}
        for key, parts in zip(fixtures, self.map_groups(label, _play, groups), strict=True):
            matches[key] = Match.joined([_stored_match(*part) for part in parts])
        return matches


def _play(task: tuple[Fixture, range]) -> list[Any]:
    match = play_chunk(task)
    return [match.margins, match.ends, match.throws, match.spending]


def _stored_match(
    margins: np.ndarray, ends: np.ndarray, throws: np.ndarray, spending: list[Any]
) -> Match:
    return Match(margins, ends, throws, spending=Spending(*spending))
