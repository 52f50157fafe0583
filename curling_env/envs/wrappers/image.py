"""A small picture of the position, for convolutional networks."""

from typing import Any

import numpy as np
from gymnasium import spaces

from curling_env.envs.batch import make_spaces
from curling_env.envs.wrappers.forms import CurlingWrapper
from curling_env.envs.wrappers.transform import ALL, Rows, Transform
from curling_env.features.paint import paint
from curling_env.game.encoding import GAME_FEATURES, stones_of
from curling_env.support.counts import check_count

_BARS = len(GAME_FEATURES)
_HOUSE_LEVEL = 160


class _ImageTransform(Transform):
    def __init__(self, *inner: Any, width: int) -> None:
        super().__init__(*inner)
        self.require_own_observations("ImageObservation")
        sheet = self.rules.physics
        flat = make_spaces(self.rules)[0]
        width = check_count("width", width, 512, least=16)
        pixels = width / sheet.sheet_width
        height = round(sheet.sheet_length * pixels) + _BARS
        self._radius = 0.5 * sheet.stone_diameter * pixels
        self._button = np.array([width / 2, sheet.top_edge * pixels])
        self._scale = sheet.counting_radius * pixels * np.array([1.0, -1.0])
        self._least, self._span = flat.low[-_BARS:], (flat.high - flat.low)[-_BARS:]
        rows, columns = np.mgrid[:height, :width] + 0.5
        radii = np.hypot(columns - self._button[0], rows - self._button[1]) / self._scale[0]
        self._background = np.zeros((height, width, 3), np.uint8)
        self._background[..., 2] = np.where(radii <= 1, _HOUSE_LEVEL * (1 - 0.6 * radii), 0)
        self.observation_space = spaces.Box(0, 255, self._background.shape, np.uint8)

    def show(self, observations: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        stones = stones_of(observations)
        places = np.where(
            stones[..., :1] > 0, self._button + self._scale * stones[..., 1:3], np.nan
        )
        bars = (observations[:, -_BARS:] - self._least) / self._span
        images = np.repeat(self._background[None], len(observations), axis=0)
        paint(np.ascontiguousarray(places), np.ascontiguousarray(bars), self._radius, images)
        return images


class ImageObservation(CurlingWrapper):
    """The whole sheet from above as a uint8 image, by default of shape (94, 48, 3).

    On ice it shows the playing end.

    The channels hold the learner's stones, the other team's, and the house. The last six rows of
    the third are bars for the stones left, the hammer, the end, the lead and the count.
    """

    transform_class = _ImageTransform

    def __init__(self, env: Any, width: int = 48) -> None:
        super().__init__(env, width=width)
