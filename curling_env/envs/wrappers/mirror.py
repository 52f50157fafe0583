"""Exchanging left and right, under which the game is the same."""

from typing import Any

import numpy as np

from curling_env.envs.inputs import random_roots, read_actions, read_seeds
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import ALL, Rows, Transform
from curling_env.features.mirror import TIMES, mirror_actions, mirror_observations
from curling_env.game.engine import set_up_draw
from curling_env.support.draws import MIRROR_SIDE, child_keys
from curling_env.support.errors import choice


class _MirrorTransform(Transform):
    def __init__(self, *inner: Any, when: str) -> None:
        super().__init__(*inner)
        self.require_own_observations("Mirror")
        self.require_own_actions("Mirror")
        self._when = choice("time to mirror", when, TIMES)
        self.changes_play = self._when != "random"

    def allocate(self, count: int) -> None:
        self._flipped = np.full(count, self._when == "always")
        self._roots, self._games = np.zeros(count, np.uint64), np.zeros(count, np.uint64)
        self._has_roots = False

    def seed(self, seed: Any, rows: Rows) -> None:
        if self.in_play:
            return
        count = len(self._roots)
        if not self._has_roots:
            self._roots = random_roots(count)
            self._has_roots = True
        seeded, roots = read_seeds(seed, count)
        chosen = np.arange(count)[rows][seeded[rows]]
        self._roots[chosen] = roots[chosen]
        self._games[chosen] = 0

    def begin(self, rows: Rows) -> None:
        if self._when == "random" and not self.in_play:
            keys = child_keys(self._roots[rows], self._games[rows])
            self._flipped[rows] = set_up_draw(keys, MIRROR_SIDE) < 0.5  # type: ignore[arg-type]
            self._games[rows] += 1

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        shown = np.array(observations, np.float32, order="C")
        flipped = self._flipped[rows]
        mirror_observations(shown, self.rules.stones_per_team, TIMES.index(self._when), flipped)
        self._flipped[rows] = flipped
        return shown

    def act(self, actions: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
        size = self.action_space.shape[0]  # type: ignore[index]
        mirrored = read_actions(actions, (*(self._flipped.shape if shape is None else shape), size))
        mirrored = np.array(mirrored, order="C")
        mirror_actions(mirrored.reshape(-1, size), self._flipped)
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
