"""Exchanging left and right, under which the game is the same."""

from typing import Any

import numpy as np

from curling_env.envs.inputs import random_roots, read_actions, read_seeds
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.named import stones_of
from curling_env.envs.wrappers.transform import ALL, Rows, Transform
from curling_env.game.encoding import STONE_FEATURES
from curling_env.game.engine import set_up_draw
from curling_env.support.draws import child_keys
from curling_env.support.errors import choice

_PRESENT, _X, _Y, _DISTANCE, _BEARING = map(
    STONE_FEATURES.index, ("present", "x", "y", "distance", "bearing")
)
_SIDE_DRAW = 16
"""A set-up draw that the game itself does not use."""


def _mirrored(observations: np.ndarray, flipped: np.ndarray) -> np.ndarray:
    shown = observations.copy()
    stones, sign = stones_of(shown), np.where(flipped, -1, 1).astype(np.float32)[:, None, None]
    for feature in (_X, _BEARING):
        stones[..., feature] = stones[..., feature] * sign + 0.0  # Adding 0 clears a negative zero.
    # Stones at one distance are ordered by x, so those must change places.
    distance = stones[..., _DISTANCE]
    tied = (distance[..., 1:] == distance[..., :-1]) & (stones[..., 1:, _PRESENT] > 0)
    for row, team in np.argwhere(tied.any(axis=-1) & flipped[:, None]):
        own = stones[row, team]
        own[:] = own[np.lexsort((own[:, _Y], own[:, _X], own[:, _DISTANCE], -own[:, _PRESENT]))]
    return shown


class _MirrorTransform(Transform):
    def __init__(self, *inner: Any, when: str) -> None:
        super().__init__(*inner)
        self.require_own_observations("Mirror")
        self.require_own_actions("Mirror")
        self._when = choice("time to mirror", when, ("random", "left", "always"))

    def allocate(self, count: int) -> None:
        self._flipped = np.full(count, self._when == "always")
        self._roots, self._games = np.zeros(count, np.uint64), np.zeros(count, np.uint64)
        self._has_roots = False

    def seed(self, seed: Any, rows: Rows) -> None:
        count = len(self._roots)
        if not self._has_roots:
            self._roots, self._has_roots = random_roots(count), True
        seeded, roots = read_seeds(seed, count)
        chosen = np.arange(count)[rows][seeded[rows]]
        self._roots[chosen], self._games[chosen] = roots[chosen], 0

    def begin(self, rows: Rows) -> None:
        if self._when == "random":
            keys = child_keys(self._roots[rows], self._games[rows])
            self._flipped[rows] = set_up_draw(keys, _SIDE_DRAW) < 0.5  # type: ignore[arg-type]
            self._games[rows] += 1

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        if self._when == "left":
            xs = stones_of(observations)[..., _X].reshape(len(observations), -1)
            self._flipped[rows] = xs[np.arange(len(xs)), np.argmax(xs != 0, axis=1)] < 0
        return _mirrored(observations, self._flipped[rows])

    def act(self, actions: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
        mirrored = read_actions(actions, (*(self._flipped.shape if shape is None else shape), 2))
        mirrored = np.array(mirrored, order="C")
        pairs = mirrored.reshape(-1, 2)
        pairs[self._flipped, 0] = 0.0 - pairs[self._flipped, 0]
        return mirrored


class Mirror(CurlingWrapper):
    """Shows the learner the sheet in a mirror, and mirrors its throws back.

    Args:
        when: `random` mirrors half the games, as augmentation, and none when the policy is scored.
            `left` mirrors each position whose first stone off the centre line lies to the left,
            so a position and its image look the same. `always` mirrors everything.
    """

    transform_class = _MirrorTransform

    def __init__(self, env: Any, when: str = "random") -> None:
        super().__init__(env, when=when)
