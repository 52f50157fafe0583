"""The kernel that draws image observations."""

import math

import numpy as np

from curling_env.support.jit import kernel


@kernel
def paint(stones: np.ndarray, bars: np.ndarray, radius: float, images: np.ndarray) -> None:
    """Draw anti-aliased stones and bars onto (k, height, width, 3) images.

    Args:
        stones: (k, 2, n, 2) columns and rows in pixels, NaN where there is none. A team's stones
            go in its own channel.
        bars: (k, g) shares of the width, drawn in the last g rows of the third channel.
        radius: a stone's, in pixels.
    """
    height = images.shape[1]
    width = images.shape[2]
    reach = radius + 0.5
    for k in range(len(images)):
        for team in range(2):
            for i in range(stones.shape[2]):
                u, v = stones[k, team, i, 0], stones[k, team, i, 1]
                if math.isnan(u):
                    continue
                for row in range(max(int(v - reach), 0), min(int(v + reach) + 1, height)):
                    for column in range(max(int(u - reach), 0), min(int(u + reach) + 1, width)):
                        across, along = column + 0.5 - u, row + 0.5 - v
                        alpha = min(reach - math.sqrt(across * across + along * along), 1.0)
                        level = images[k, row, column, team] + 255.0 * max(alpha, 0.0)
                        images[k, row, column, team] = int(min(level + 0.5, 255.0))
        for g in range(bars.shape[1]):
            for column in range(width):
                alpha = min(max(bars[k, g] * width - column, 0.0), 1.0)
                images[k, height - bars.shape[1] + g, column, 2] = int(255.0 * alpha + 0.5)
