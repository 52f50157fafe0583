"""Which shots a search tries: a wide first scatter, and then the neighbours of the best."""

import math

import numpy as np

from curling_env.game import engine
from curling_env.physics.table.sheet import clamp_shot, weight_to_slide
from curling_env.support.draws import CHOICE, Key, derive, symmetric, uniform
from curling_env.support.jit import Record, inline, kernel


@inline
def _draw(sheet: Record, key: Key) -> tuple[float, float]:
    """A throw that stops near the button, elsewhere in the house, in front of it, or anywhere."""
    kind, u, v = uniform(key, 1), symmetric(key, 2), symmetric(key, 3)
    radius = sheet.counting_radius
    if kind < 0.25:
        x, y = 0.5 * radius * u * abs(u), 0.5 * radius * v * abs(v)
    elif kind < 0.6:
        x, y = radius * u, radius * v
    elif kind < 0.92:
        x, y = 0.5 * radius * u * (1.0 + u * u), radius * (0.85 * v - 1.65)
    else:
        return sheet.max_angle * u, 1.0 - (1.0 - sheet.min_weight) * abs(v)
    ahead = max(y - sheet.delivery_y, 1.0)
    return x / ahead, weight_to_slide(sheet, math.sqrt(x * x + ahead * ahead))


@inline
def _hit(sheet: Record, key: Key, bearing: float, length: float) -> tuple[float, float]:
    """A throw at a stone, from a freeze in front of it to full weight."""
    kind, u, v = uniform(key, 1), symmetric(key, 2), uniform(key, 3)
    touch = weight_to_slide(sheet, max(length - sheet.stone_diameter, 0.0))
    if kind < 0.15:
        weight = touch + 0.08 * v - 0.03
    else:
        weight = touch + (1.0 - touch) * v if kind < 0.8 else 1.0
    return bearing + u * (0.6 + 0.45 * u * u) * sheet.stone_diameter / length, weight


@kernel
def scatter(rules_: np.ndarray, games: np.ndarray, shots: np.ndarray) -> None:
    """Fill (k, m, 2) with legal shots. The more stones there are, the more are aimed at them."""
    sheet, polar = rules_[0].sheet, engine.new_house()
    for row in range(len(games)):
        game = games[row]
        for i in range(game.count):
            ahead = game.y[i] - sheet.delivery_y
            polar.x[i] = math.atan2(game.x[i], ahead)
            polar.y[i] = max(math.sqrt(game.x[i] * game.x[i] + ahead * ahead), 1.0)
        choice, hits = engine.draw_key(game, CHOICE), 0.85 * game.count / (game.count + 0.7)
        for k in range(shots.shape[1]):
            key = derive(choice, k)
            pick = uniform(key, 0)
            if pick < hits:
                i = min(int(pick / hits * game.count), game.count - 1)
                angle, weight = _hit(sheet, key, polar.x[i], polar.y[i])
            else:
                angle, weight = _draw(sheet, key)
            shots[row, k, 0], shots[row, k, 1] = clamp_shot(sheet, angle, weight)


@kernel
def pick_apart(
    shots: np.ndarray, order: np.ndarray, apart: tuple[float, float], picked: np.ndarray
) -> None:
    """Fill (k, n) `picked` with the first indices of (k, m) `order` whose shots are not close.

    Two shots are close when angle and weight both differ by less than `apart`. Places for which
    no shot is left get -1.
    """
    for row in range(len(shots)):
        count = 0
        for k in order[row]:
            if count == picked.shape[1]:
                break
            close = False
            for i in range(count):
                other = picked[row, i]
                angle = abs(shots[row, k, 0] - shots[row, other, 0])
                close |= (angle < apart[0]) & (
                    abs(shots[row, k, 1] - shots[row, other, 1]) < apart[1]
                )
            picked[row, count] = k
            count += not close
        for i in range(count, picked.shape[1]):
            picked[row, i] = -1
