"""The agent that a function from observations to actions becomes."""

import contextlib
import copy
import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from curling_env.agents.policies.pickling import PicklesAlone
from curling_env.agents.policies.wrapper_views import Layer, live_reads, rows_of, views_of
from curling_env.agents.trained import TrainedAgent
from curling_env.game.actions import actions_to_shots
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError, show


def takes_masks(function: Callable[..., Any]) -> bool:
    """Whether a function has a parameter called `action_masks`, as MaskablePPO's `predict` has."""
    with contextlib.suppress(TypeError, ValueError):
        return "action_masks" in inspect.signature(function).parameters
    return False


class PolicyAgent(PicklesAlone, TrainedAgent):
    """Shows a policy what its environment would, and throws what the environment would.

    Attributes:
        batched: `act` takes k observations at once.
        layers: the environment's wrappers, from the inside out.
    """

    name = "PolicyAgent"

    def __init__(
        self,
        act: Callable[..., Any],
        batched: bool,
        layers: Sequence[Layer],
        rules: Rules | None,
        source: str = "The policy",
    ) -> None:
        super().__init__(source, rules)
        self.act, self.batched, self.layers = act, batched, tuple(layers)
        self._takes_masks, self._checked = takes_masks(act), False

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        other = memo[id(self)] = copy.copy(self)
        other.act, other.layers = copy.deepcopy((self.act, self.layers), memo)
        return other

    def choose_as_trained(self, games: GameBatch) -> np.ndarray:
        """The (k, 2) intended angles and weights."""
        views = views_of(self.layers, games)
        observations = games.observations()
        for view in views:
            observations = view.show(observations)
        masking = [view for view in views if self._takes_masks and hasattr(view, "action_masks")]
        masks = {"action_masks": masking[-1].action_masks()} if masking else {}
        actions = (self._ask if self._checked else self._ask_and_check)(observations, masks)
        for view in reversed(views):
            actions = view.act(actions)
        size = games.rules.physics.shot_space.size
        if actions.shape != (len(games), size):
            wanted = (len(games), size) if self.batched else (size,)
            raise InputError(
                f"The policy must return shape {wanted}, not {actions.shape[not self.batched :]}; "
                "if it was trained under wrappers, pass that environment as env=."
            )
        return actions_to_shots(games.rules, actions)

    def _ask(self, observations: Any, masks: dict[str, np.ndarray]) -> np.ndarray:
        if self.batched:
            return _as_array(self.act(observations, **masks))
        answers = [
            _as_array(self.act(row, **{key: each[index] for key, each in masks.items()}))
            for index, row in enumerate(rows_of(observations))
        ]
        if len({answer.shape for answer in answers}) > 1:
            raise InputError("The policy returned actions of different shapes.")
        return np.array(answers)

    def _ask_and_check(self, observations: Any, masks: dict[str, np.ndarray]) -> np.ndarray:
        with live_reads() as reads:
            actions = self._ask(observations, masks)
        self._checked = True
        if reads:
            warnings.warn(
                f"The policy reads the {reads[0]} of a live environment, which is not the game "
                "being scored; use its observation, and a parameter called action_masks for masks.",
                stacklevel=2,
            )
        return actions


def _as_array(action: Any) -> np.ndarray:
    if hasattr(action, "detach"):  # A torch tensor, perhaps with a gradient or on a GPU.
        action = action.detach().cpu()
    try:
        array = np.array(None if isinstance(action, Mapping) else np.asarray(action))
    except (TypeError, ValueError):
        array = np.asarray(None)
    if array.dtype.kind not in "fiu":
        hint = "; with model.predict, take [0] of its result" if isinstance(action, tuple) else ""
        raise InputError(f"The policy must return an action, not {show(action)}{hint}.")
    return array
