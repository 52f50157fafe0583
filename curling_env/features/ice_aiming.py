"""The kernel that turns a target, an offset, a weight and a turn into an action on ice.

It solves for the angle that curls onto the target, and takes no notice of stones on the way.
"""

import math

import numpy as np

from curling_env.features.repertoire import HIT_OFFSETS
from curling_env.game.encoding import STONE_FEATURES
from curling_env.game.games import shot_to_action
from curling_env.physics.games import put_shot
from curling_env.physics.ice.aiming import curl_by, draw_to, polar
from curling_env.support.jit import kernel

_HOUSE_X = (-1.45, -0.95, -0.55, -0.3, -0.14, 0.0, 0.14, 0.3, 0.55, 0.95, 1.45)
_HOUSE_Y = (-3.2, -1.6, -1.0, -0.5, 0.0)
"""A guard, and four draws up to the button. So the heaviest weight is sound at any target."""
_HIT_SLIDES = (0.0, 1.0, 4.0, 15.0, 50.0)
"""How far past the point of contact a free throw would slide."""

CHOICES = (len(HIT_OFFSETS), len(_HIT_SLIDES), 2)
"""After the target: offsets, weights, and the turns -1 and +1."""
_PER_STONE = len(STONE_FEATURES)


@kernel
def aim_all(
    rules: np.ndarray, observations: np.ndarray, choices: np.ndarray, actions: np.ndarray
) -> None:
    """Fill (k, 3) actions from (k, 4) choices. Target 0, or an empty slot, is the house."""
    sheet = rules[0].sheet
    for row in range(len(choices)):
        at = (choices[row, 0] - 1) * _PER_STONE
        offset = choices[row, 1]
        weight = choices[row, 2]
        seen = observations[row]
        turn = 2.0 * choices[row, 3] - 1.0
        radius = sheet.counting_radius
        if at >= 0 and seen[at] > 0.0:
            bearing, length = polar(sheet, seen[at + 1] * radius, seen[at + 2] * radius)
            aside = HIT_OFFSETS[offset] * sheet.stone_diameter
            bearing += aside / length
            length -= math.sqrt(sheet.stone_diameter**2 - aside**2)
            speed = min(draw_to(sheet, length + _HIT_SLIDES[weight])[1], sheet.max_speed)
            curled = curl_by(sheet, length, speed)
        else:
            bearing, length = polar(sheet, _HOUSE_X[offset], _HOUSE_Y[weight])
            curled, speed = draw_to(sheet, length)
        put_shot(actions, row, shot_to_action(sheet, (bearing - turn * curled, speed, turn)))
