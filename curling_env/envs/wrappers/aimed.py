"""Actions that name a target, and observations that say how each stone is covered."""

from typing import Any

import numpy as np
from gymnasium import spaces

from curling_env.agents.networks import anchors
from curling_env.envs.wrappers import aiming, ice_aiming
from curling_env.envs.wrappers.actions import read_indices
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.named import stones_of
from curling_env.envs.wrappers.transform import ALL, Rows, Transform
from curling_env.game.encoding import observation_size
from curling_env.game.rules import pack_rules
from curling_env.support.errors import InputError, show

_AIMING: dict[str, Any] = {"table": aiming, "ice": ice_aiming}


class _AimedTransform(Transform):
    def __init__(self, *inner: Any, flat: bool) -> None:
        super().__init__(*inner)
        self.require_own_observations("AimedActions")
        self.require_own_actions("AimedActions")
        if not isinstance(flat, bool | np.bool_):
            raise InputError(f"flat must be True or False, not {show(flat)}.")
        self._flat, targets = flat, 1 + 2 * self.rules.stones_per_team
        self._sizes = (targets, *_AIMING[self.rules.game].CHOICES)
        self.action_space = (
            spaces.Discrete(np.prod(self._sizes)) if flat else spaces.MultiDiscrete([*self._sizes])
        )

    def allocate(self, count: int) -> None:
        self._observations = np.zeros((count, observation_size(self.rules)), np.float32)

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        self._observations[rows] = observations
        return observations

    def act(self, actions: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
        count = len(self._observations)
        shape = (count,) if shape is None else shape
        choices = read_indices(actions, self.action_space, shape)
        if self._flat:
            choices = np.stack(np.unravel_index(choices, self._sizes), axis=-1)
        aimed = np.empty((count, len(self._sizes) - 1), np.float32)
        choices, aim_all = (
            choices.reshape(count, len(self._sizes)),
            _AIMING[self.rules.game].aim_all,
        )
        aim_all(pack_rules(self.rules), self._observations, choices, aimed)
        return aimed.reshape(*shape, aimed.shape[1])

    def action_masks(self) -> np.ndarray:
        """(k, n): false for the actions, or the targets, that name an empty slot."""
        count, targets = len(self._observations), self._sizes[0]
        masks = np.ones((count, targets if self._flat else sum(self._sizes)), bool)
        masks[:, 1:targets] = stones_of(self._observations)[..., 0].reshape(count, -1) > 0
        return masks.repeat(np.prod(self._sizes[1:]), axis=1) if self._flat else masks


class AimedActions(CurlingWrapper):
    """The action is a target, an offset and a weight: `MultiDiscrete([9, 14, 5])` by default.

    Target 0 is the house, and the rest are the observation's stones in order; an empty slot stands
    for the house. docs/aimed.md lists the offsets and weights. On ice a turn follows, and the
    default is `MultiDiscrete([17, 11, 5, 2])`.

    Args:
        flat: make it one `Discrete` action, `(target * 14 + offset) * 5 + weight`.
    """

    transform_class = _AimedTransform
    transform: _AimedTransform

    def __init__(self, env: Any, flat: bool = False) -> None:
        super().__init__(env, flat=flat)

    def action_masks(self) -> np.ndarray:
        """Which actions have a target that is there, laid out as MaskablePPO expects."""
        return self.transform.action_masks()[0]


class _FeatureTransform(Transform):
    def __init__(self, *inner: Any) -> None:
        super().__init__(*inner)
        self.require_own_observations("StoneFeatures")
        bound = anchors.input_bound(self.rules)
        self.observation_space = spaces.Box(-bound, bound, (anchors.input_size(self.rules),))

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        return anchors.describe(self.rules, observations)


class StoneFeatures(CurlingWrapper):
    """The anchored policy's inputs: each stone's place, cover and backing, and then the game's.

    There are 20 numbers a stone and 24 for the game. docs/aimed.md lists them.
    """

    transform_class = _FeatureTransform

    def __init__(self, env: Any) -> None:
        super().__init__(env)
