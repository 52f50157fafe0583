"""The repertoire: the hits and draws from which the distilled policy and aimed actions choose.

A hit needs an aim within about 0.005 rad, which a network cannot learn to output. So a hit is
placed by its stone's bearing, and the network only chooses an offset and a weight. The functions
take numbers in a kernel, and arrays from Python.
"""

from typing import Any

import numpy as np

from curling_env.support.jit import inline


def _symmetric(*values: float) -> tuple[float, ...]:
    return (*(-value for value in reversed(values)), 0.0, *values)


HIT_OFFSETS = _symmetric(0.12, 0.27, 0.45, 0.62, 0.8)
"""How far to the right of a stone's centre to aim, in diameters."""
HIT_SLIDES = (0.0, 35.0, 100.0, 210.0, 9999.0)
"""How far past the point of contact a free throw would slide. The last is full weight."""

DRAW_X = _symmetric(8.0, 18.0, 32.0, 55.0, 85.0)
DRAW_Y = (-215.0, -165.0, -125.0, -95.0, -60.0, -28.0, 0.0, 30.0, 70.0)
"""Where a draw would stop."""


@inline
def draw_path(x: Any, ahead: Any) -> tuple[Any, Any]:
    """The angle and the length of slide from the delivery point to a point `ahead` of it."""
    return np.arctan2(x, ahead), np.hypot(x, ahead)


@inline
def hit_path(diameter: float, bearing: Any, length: Any, offset: Any, past: Any) -> tuple[Any, Any]:
    """The angle and the length of free slide of a hit on a stone, from its `draw_path`."""
    aside = offset * diameter
    return bearing + aside / length, length - np.sqrt(diameter**2 - aside**2) + past
