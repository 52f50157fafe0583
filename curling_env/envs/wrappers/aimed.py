"""Actions that name a target, and observations that say how each stone is covered."""

from typing import Any

import numpy as np
from gymnasium import spaces

from curling_env.agents.policies.live import check_read
from curling_env.envs.wrappers.actions import read_indices
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import ALL, Rows, Transform
from curling_env.features import ice_aiming, stones, table_aiming
from curling_env.game.encoding import observation_size, stones_of
from curling_env.game.rules import pack_rules
from curling_env.support.errors import InputError, show

_AIMING: dict[str, Any] = {"table": table_aiming, "ice": ice_aiming}


class _AimedTransform(Transform):
    def __init__(self, *inner: Any, flat: bool) -> None:
        super().__init__(*inner)
        self.require_own_observations("AimedActions")
        self.require_own_actions("AimedActions")
        if not isinstance(flat, bool | np.bool_):
            raise InputError(f"flat must be True or False, not {show(flat)}.")
        self._flat = flat
        targets = 1 + 2 * self.rules.stones_per_team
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
        choices = choices.reshape(count, len(self._sizes))
        aim_all = _AIMING[self.rules.game].aim_all
        aim_all(pack_rules(self.rules), self._observations, choices, aimed)
        return aimed.reshape(*shape, aimed.shape[1])

    def action_masks(self) -> np.ndarray:
        """(k, n): false for the actions, or the targets, that name an empty slot."""
        if not self.in_play:
            check_read(self, "action_masks")
        count = len(self._observations)
        targets = self._sizes[0]
        masks = np.ones((count, targets if self._flat else sum(self._sizes)), bool)
        masks[:, 1:targets] = stones_of(self._observations)[..., 0].reshape(count, -1) > 0
        return masks.repeat(np.prod(self._sizes[1:]), axis=1) if self._flat else masks


class AimedActions(CurlingWrapper):
    """The action is a target, an offset and a weight: `MultiDiscrete([9, 14, 5])` by default.

    **Targets.** 0 is the house. 1 to 4 are the learner's stones, nearest the button first, and 5
    to 8 are the other team's. A stone that is not there stands for the house. Other rules have one
    target for each stone.

    **Offsets at a stone.** A clear line passes 1.08 diameters or more from the centre of every
    stone in the way. A stone's partner is the other team's best stone, or for that stone itself
    their second best.

    - 0 to 10 aim to the right of its centre by -0.8, -0.62, -0.45, -0.27, -0.12, 0, 0.12, 0.27,
      0.45, 0.62 or 0.8 diameters.
    - 11 is the fullest hit on a clear line, or failing that a thin hit on the side nearer to one.
    - 12 drives it at its partner, and 13 glances off it towards its partner. With no partner they
      hit half a diameter to the left and to the right.

    **Offsets at the house.**

    - 0 to 10 stop at x = -85, -55, -32, -18, -8, 0, 8, 18, 32, 55 or 85.
    - 11 takes the clear line nearest the button, 12 the nearest on the left, and 13 the nearest on
      the right. The stone stops as near as it can to the weight's place on the centre line.

    **Weights.** At a stone, weights 0 to 3 would slide 0, 35, 100 or 210 units past the point of
    contact, and 4 is full weight. At the house they stop at y = -165, -95, -60, -28 or 0.

    On ice a turn follows the three, and the default is `MultiDiscrete([17, 11, 5, 2])`.

    Args:
        flat: make it one `Discrete` action, `(target * 14 + offset) * 5 + weight`, as DQN needs.
    """

    transform_class = _AimedTransform
    transform: _AimedTransform

    def __init__(self, env: Any, flat: bool = False) -> None:
        super().__init__(env, flat=flat)

    def action_masks(self) -> np.ndarray:
        """Which actions have a target that is there, laid out as MaskablePPO expects.

        It is one flag an action if `flat`, and otherwise the three parts' flags in one row. A batch
        gives a row a game. Under other wrappers, use `env.get_wrapper_attr("action_masks")()`.
        """
        return self.transform.action_masks()[0]


class _FeatureTransform(Transform):
    def __init__(self, *inner: Any) -> None:
        super().__init__(*inner)
        self.require_own_observations("StoneFeatures")
        bound = stones.input_bound(self.rules)
        self.observation_space = spaces.Box(-bound, bound, (stones.input_size(self.rules),))

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        return stones.describe(self.rules, observations)


class StoneFeatures(CurlingWrapper):
    """A richer observation, which tells what lies in front of each stone and behind it.

    There are 20 numbers for each stone, the learner's first, and then 24 for the game: 184 by
    default. An empty slot is all zeros. Lengths are in counting radii, of 115 units.

    **For a stone:**

    - 0 and 1: the number 1; and 1 for the learner's stone or -1 for the other team's.
    - 2 to 4: 2x; 1.5y, with y kept within ±2; and 2d - 1 for its distance d from the button, with
      d at most 1.5.
    - 5 and 6: whether it is in the house; whether it would score.
    - 7 to 10 describe its cover, the stone most in line in front of it: the overlap, from 2 when
      dead in line to 0 at two diameters aside; a number whose sign is the side; whose it is; and
      how far in front.
    - 11 to 14: the same for its backing, the stone most in line behind it.
    - 15 to 19 describe its partner, as `AimedActions` defines it: whether it has one; the direction
      across and along the throw; how far away it is; and whether it is in the house.

    **For the game:**

    - 0 to 2: the share of the learner's stones left; 1 with the hammer or -1 without; 1 in the
      last end, and below 0 before it.
    - 3 to 5: half the lead, kept within ±4; half the count; in the last end, who would win as the
      stones lie.
    - 6 to 13, one-hot: one, two, three or more stones left, without the hammer and then with it.
    - 14 to 18, one-hot: in the last end, the lead from -2 to 2.
    - 19 to 23, one-hot: the count from -2 to 2.
    """

    transform_class = _FeatureTransform

    def __init__(self, env: Any) -> None:
        super().__init__(env)
