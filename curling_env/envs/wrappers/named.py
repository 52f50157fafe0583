"""The observation with its parts named."""

from typing import Any

import numpy as np
from gymnasium import spaces

from curling_env.envs.batch import make_spaces
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import ALL, Rows, Transform
from curling_env.game.encoding import GAME_FEATURES, stones_of


class _DictTransform(Transform):
    def __init__(self, *inner: Any) -> None:
        super().__init__(*inner)
        self.require_own_observations("DictObservation")
        flat = make_spaces(self.rules)[0]
        bounds = self.show(np.array([flat.low, flat.high]))
        self.observation_space = spaces.Dict(
            {key: spaces.Box(low, high, dtype=np.float32) for key, (low, high) in bounds.items()}
        )

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> dict[str, np.ndarray]:
        stones = stones_of(observations)
        game = observations[:, -len(GAME_FEATURES) :]
        parts = {"own_stones": stones[:, 0], "other_stones": stones[:, 1]}
        parts |= {name: game[:, i : i + 1] for i, name in enumerate(GAME_FEATURES)}
        return {key: part.copy() for key, part in parts.items()}


class DictObservation(CurlingWrapper):
    """The observation by name: `own_stones` and `other_stones`, a row a stone, and the rest."""

    transform_class = _DictTransform

    def __init__(self, env: Any) -> None:
        super().__init__(env)
