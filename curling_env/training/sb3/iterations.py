"""Running a model's `learn` a little at a time, with its schedules spanning the whole run."""

import contextlib
import math
from collections.abc import Callable

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm


class _IterationOver(Exception):
    """Leaves `learn` between an update and the next rollout."""


class IterationCallback(BaseCallback):
    """Ends an iteration once the model has taken `until` steps, and calls `between_steps`.

    Attributes:
        leads: the learner's final lead in each game that has finished.
        withheld: steps to give back to the model's count once its `learn` has been set up.
    """

    def __init__(self, until: float, between_steps: Callable[[], None]) -> None:
        super().__init__()
        self._until = until
        self._between_steps = between_steps
        self._has_rollouts = False
        self.leads: list[int] = []
        self.withheld = 0

    def _init_callback(self) -> None:
        self.model.num_timesteps += self.withheld
        self.withheld = 0

    def _on_rollout_start(self) -> None:
        self._has_rollouts = True
        if self.model.num_timesteps >= self._until:
            raise _IterationOver

    def _on_step(self) -> bool:
        self._between_steps()
        for row in np.flatnonzero(self.locals.get("dones", ())):
            score = self.locals["infos"][row].get("score")
            if score is not None:
                self.leads.append(score[0] - score[1])
        return self._has_rollouts or self.model.num_timesteps < self._until


def _rollout_steps(model: OnPolicyAlgorithm | OffPolicyAlgorithm) -> int:
    """The steps between two updates."""
    if isinstance(model, OnPolicyAlgorithm):
        return model.n_steps * model.n_envs
    return model.train_freq[0] * model.n_envs  # type: ignore[index]


def learn_for_an_iteration(model: BaseAlgorithm, total: int, callback: IterationCallback) -> None:
    """Go on with a run of `total` steps until the callback ends the iteration."""
    if isinstance(model, OnPolicyAlgorithm | OffPolicyAlgorithm):
        # These add the steps so far to those asked for. They finish their last rollout, so that
        # is asked for too, or their schedules would run below 0.
        rollout = _rollout_steps(model)
        steps = math.ceil((total - model.num_timesteps) / rollout) * rollout
    else:
        # A loop of a class's own may divide by that sum, or as ARS does by the steps asked for.
        # The two are the same if it sets up with no steps so far.
        steps = total
        callback.withheld = model.num_timesteps
        model.num_timesteps = 0
    with contextlib.suppress(_IterationOver):
        model.learn(steps, callback, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
    model.num_timesteps += callback.withheld  # If it never set the callback up.
