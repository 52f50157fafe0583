"""Exchanging left and right, under which the game is the same."""

from typing import Any

import numpy as np

from curling_env.agents.networks.anchors import best_is_left
from curling_env.agents.policies.stamps import stamp_wrapper
from curling_env.envs.inputs import random_roots, read_actions, read_seeds
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import ALL, Rows, Transform
from curling_env.game.encoding import STONE_FEATURES
from curling_env.game.engine import set_up_draw
from curling_env.support.draws import child_keys
from curling_env.support.errors import choice
from curling_env.support.jit import inline, kernel

_PER_STONE = len(STONE_FEATURES)
_X, _Y, _DISTANCE, _BEARING = map(STONE_FEATURES.index, ("x", "y", "distance", "bearing"))
_TIMES = ("random", "left", "always", "best")
_LEFT, _BEST = _TIMES.index("left"), _TIMES.index("best")
_SIDE_DRAW = 16
"""A set-up draw that the game itself does not use."""


@inline
def _first_is_left(seen: np.ndarray, each: int) -> bool:
    for i in range(2 * each):
        if seen[i * _PER_STONE + _X] != 0.0:
            return seen[i * _PER_STONE + _X] < 0.0
    return False


@inline
def _comes_first(seen: np.ndarray, a: int, b: int) -> bool:
    """Whether the stone at index a belongs before that at b: at one distance, by x and then y."""
    tied = seen[a] > 0.0 and seen[a + _DISTANCE] == seen[b + _DISTANCE]
    return tied and (seen[a + _X], seen[a + _Y]) < (seen[b + _X], seen[b + _Y])


@kernel
def _mirror_all(observations: np.ndarray, each: int, when: int, flipped: np.ndarray) -> None:
    """Mirror the flipped rows in place. If `when` goes by the position, it sets `flipped`."""
    for row in range(len(observations)):
        seen = observations[row]
        if when in (_LEFT, _BEST):
            flipped[row] = _first_is_left(seen, each) if when == _LEFT else best_is_left(seen, each)
        for i in range(2 * each if flipped[row] else 0):
            at = i * _PER_STONE
            # Subtracting from 0 makes no negative zero.
            seen[at + _X], seen[at + _BEARING] = 0.0 - seen[at + _X], 0.0 - seen[at + _BEARING]
            while at % (each * _PER_STONE) and _comes_first(seen, at, at - _PER_STONE):
                at -= _PER_STONE
                for k in range(at, at + _PER_STONE):
                    seen[k], seen[k + _PER_STONE] = seen[k + _PER_STONE], seen[k]


class _MirrorTransform(Transform):
    def __init__(self, *inner: Any, when: str) -> None:
        super().__init__(*inner)
        self.require_own_observations("Mirror")
        self.require_own_actions("Mirror")
        self._when = choice("time to mirror", when, _TIMES)
        if self._when != "random":
            self.observation_space = stamp_wrapper(self.observation_space, "Mirror")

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
        shown, flipped = np.array(observations, np.float32, order="C"), self._flipped[rows]
        _mirror_all(shown, self.rules.stones_per_team, _TIMES.index(self._when), flipped)
        self._flipped[rows] = flipped
        return shown

    def act(self, actions: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
        size = self.action_space.shape[0]  # type: ignore[index]
        mirrored = read_actions(actions, (*(self._flipped.shape if shape is None else shape), size))
        mirrored = np.array(mirrored, order="C")
        angles, _, *turns = mirrored.reshape(-1, size).T
        np.subtract(0.0, angles, out=angles, where=self._flipped)
        for turn in turns:
            turn[self._flipped] = np.where(turn[self._flipped] < 0, 1.0, -1.0)
        return mirrored


class Mirror(CurlingWrapper):
    """Shows the learner the sheet in a mirror, and mirrors its throws back.

    Shots in `info` stay those of the real sheet.

    Args:
        when: `random` mirrors half the games, as augmentation, and none when the policy is scored.
            `left` mirrors each position whose first stone off the centre line lies to the left,
            so a position and its image look the same. `best` does so by the stone nearest the
            button. `always` mirrors everything.
    """

    transform_class = _MirrorTransform

    def __init__(self, env: Any, when: str = "random") -> None:
        super().__init__(env, when=when)
