"""Passing many games at once through wrappers that have no memory."""

from typing import Any

import numpy as np

from curling_env.agents.policies.copying import is_transform
from curling_env.game.actions import actions_to_shots
from curling_env.game.batch import GameBatch
from curling_env.game.encoding import observe_records
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError

SHOWS_BY = {"VecNormalize": "normalize_obs", "VecTransposeImage": "transpose_observations"}
"""The wrappers of Stable-Baselines3 that change only a batch of observations, and by what."""


class View:
    """Some games as a policy sees them through some layers, given from the outside in.

    Attributes:
        observations: each game from its thrower's side, under the `rules` of the policy.
    """

    def __init__(self, layers: list[Any], games: GameBatch, rules: Rules) -> None:
        self._rules = rules
        self._count = len(games)
        self._transforms = []
        self.observations: Any = observe_records(rules, games.records, games.to_throw)
        for layer in reversed(layers):
            transform: Any = vars(layer).get("transform")
            if is_transform(transform) and transform.changes_play:
                self._transforms.append(transform.for_play(self._count))
                self.observations = self._transforms[-1].show(self.observations)
            elif method := SHOWS_BY.get(type(layer).__name__):
                self.observations = getattr(layer, method)(self.observations)

    def masks(self) -> np.ndarray | None:
        """(k, n) the outermost masks, if any layer has them."""
        masking = [each for each in self._transforms if hasattr(each, "action_masks")]
        return masking[-1].action_masks() if masking else None

    def shots(self, actions: np.ndarray) -> np.ndarray:
        """The (k, size) shots that the environment would throw for an action in each game."""
        for transform in reversed(self._transforms):
            actions = transform.act(actions)
        wanted = (self._count, self._rules.physics.shot_space.size)
        if actions.shape != wanted:
            raise InputError(
                f"The policy's actions in {self._count} games must have shape {wanted}, not "
                f"{actions.shape}; if it was trained under wrappers, pass that environment as env=."
            )
        return actions_to_shots(self._rules, actions)
