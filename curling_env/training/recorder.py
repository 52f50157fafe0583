"""`curling_env.Recorder`: a run folder for a training loop of the user's own."""

import contextlib
from collections.abc import Mapping
from typing import Any, Self

from curling_env.game.shots import HandLike
from curling_env.parallel.workers import Workers
from curling_env.support.clock import cpu_seconds
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError, require_extra
from curling_env.support.files import PathLike
from curling_env.training.folder import RunFolder
from curling_env.training.monitor import RunMonitor
from curling_env.training.progress import Point
from curling_env.training.references import as_references
from curling_env.training.runs import Run
from curling_env.training.settings import MAX_STEPS, RecordedConfig


class Recorder:
    """Evaluates an agent as it learns, and writes the folder that `curling train` would.

    Use it in a `with` block, and call `record` after each update.

    Args:
        out: the run's folder. One that holds a run is refused.
        steps: how long the loop means to train. Evaluations are spaced evenly over that.
        seed: the loop's own, for the record.
        name, settings: what to call the learner, and its hyperparameters, for the record.
        evaluation: the keys of that section of a config, such as `{"times": 5, "games": 400}`.
        rules, hand: of the evaluations.
    """

    def __init__(
        self,
        out: PathLike,
        steps: float,
        *,
        seed: int = 0,
        name: str = "learner",
        settings: Mapping[str, Any] | None = None,
        evaluation: Mapping[str, Any] | None = None,
        rules: Any = None,
        hand: HandLike = "hard",
    ) -> None:
        require_extra("train", "Recording a run")
        fields = {
            "steps": steps,
            "seed": seed,
            "hand": hand,
            "rules": rules or {},
            "evaluation": evaluation or {},
            "recorded": {"name": name, "settings": as_references(settings or {})},
        }
        folder = RunFolder(out)
        folder.check_free()
        self._monitor = RunMonitor(RecordedConfig.parse(fields, "Recorder"), folder, Workers())
        self._open = contextlib.ExitStack()
        self._agent: Any = None
        self._clock = cpu_seconds()

    def record(
        self, steps: int, agent: Any, metrics: Mapping[str, Any] | None = None
    ) -> Point | None:
        """Note the steps taken so far, and log any metrics for TensorBoard.

        `agent` is the learner as it stands: anything that `save_agent` takes. It is evaluated and
        saved at the first call and whenever an evaluation is due, and that point is then returned.
        """
        spent = cpu_seconds() - self._clock
        steps = check_count("steps", steps, MAX_STEPS, 0)
        monitor = self._monitor
        done = monitor.progress
        if done.points and steps <= done.steps:
            raise InputError(
                f"steps counts all the steps so far, so it must grow, but {steps:,} "
                f"follows {done.steps:,}."
            )
        monitor.add(steps - done.steps, spent)
        self._agent = agent
        point = self._evaluate() if monitor.evaluation_due else None
        self._log({name: float(value) for name, value in (metrics or {}).items()})
        self._clock = cpu_seconds()
        return point

    def _evaluate(self) -> Point:
        monitor = self._monitor
        folder = monitor.folder
        monitor.evaluate(self._agent)
        if len(monitor.progress.points) == 1:  # Nothing is written until the agent has played.
            self._open.enter_context(folder.claimed(lambda: monitor.progress.steps))
            folder.begin(monitor.config, {})
            self._log = self._open.enter_context(monitor.logging())
        monitor.keep(self._agent)
        folder.save_progress(monitor.progress)
        return monitor.progress.points[-1]

    @property
    def run(self) -> Run:
        """The run so far."""
        return Run.read(self._monitor.folder.path)

    def __enter__(self) -> Self:
        self._clock = cpu_seconds()
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: Any) -> None:
        """A loop that ended between two evaluations gets a last one."""
        if failure is not None:
            self._open.__exit__(failure, *details)
            return
        with self._open:
            progress = self._monitor.progress
            if progress.points and progress.points[-1].steps < progress.steps:
                self._evaluate()
                self._log({})
