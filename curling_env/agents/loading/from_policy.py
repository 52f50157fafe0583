"""Any function from observations to actions, as an agent."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from curling_env.agents.base import Agent
from curling_env.agents.loading.wrapper_layers import Layer, layers_of, rows_of
from curling_env.agents.trained import TrainedAgent
from curling_env.game.batch import GameBatch
from curling_env.game.encoding import actions_to_shots
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show


class PolicyAgent(TrainedAgent):
    """Shows a policy what its environment would, and throws what the environment would."""

    def __init__(
        self, act: Callable[[Any], Any], batched: bool, layers: list[Layer], rules: Rules | None
    ) -> None:
        super().__init__("The policy", rules)
        self._act, self._batched, self._layers = act, batched, layers

    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, 2) intended angles and weights."""
        games = self.as_trained(games)
        views = [layer(len(games)) for layer in self._layers]
        observations = games.observations()
        for view in views:
            observations = view.show(observations)
        if self._batched:
            actions = _as_array(self._act(observations))
        else:
            answers = [_as_array(self._act(row)) for row in rows_of(observations)]
            if len({answer.shape for answer in answers}) > 1:
                raise InputError("The policy returned actions of different shapes.")
            actions = np.array(answers)
        for view in reversed(views):
            actions = view.act(actions)
        if actions.shape != (len(games), 2):
            wanted = (len(games), 2) if self._batched else (2,)
            raise InputError(
                f"The policy must return shape {wanted}, not {actions.shape[not self._batched :]}; "
                "if it was trained under wrappers, pass that environment as env=."
            )
        return actions_to_shots(games.rules, actions)


def _as_array(action: Any) -> np.ndarray:
    if hasattr(action, "detach"):  # A torch tensor, perhaps with a gradient or on a GPU.
        action = action.detach().cpu()
    try:
        array = np.asarray(None if isinstance(action, Mapping) else action)
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.dtype.kind not in "fiu":
        hint = "; with model.predict, take [0] of its result" if isinstance(action, tuple) else ""
        raise InputError(f"The policy must return an action, not {show(action)}{hint}.")
    return array


def agent_from_policy(
    act: Callable[[Any], Any], *, env: Any = None, batched: bool = False
) -> Agent:
    """Make an agent of a policy from any framework.

    Args:
        act: from an observation to an action, as it would be called around `env.step`.
        env: the wrapped environment that it was trained on, in any form. Its wrappers then stand
            between the game and the policy. The environment is neither stepped nor changed.
        batched: `act` takes k observations at once and returns k actions, which is much faster.
    """
    if not callable(act):
        raise InputError(f"A policy is a function from observation to action, not {show(act)}.")
    layers, rules = ([], None) if env is None else layers_of(env)
    return PolicyAgent(act, batched, layers, rules)
