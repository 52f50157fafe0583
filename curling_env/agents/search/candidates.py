"""Which shots a search tries: a wide first scatter, and then the neighbours of the best."""

import math

import numpy as np

from curling_env.game import engine
from curling_env.physics.table.sheet import clamp_shot, weight_to_slide
from curling_env.support.draws import CHOICE, Key, derive, symmetric, uniform
from curling_env.support.jit import Struct, inline, kernel

ANYWHERE = 0.92
"""A draw of this `kind` or more has no spot."""


@inline
def draw_spot(sheet: Struct, kind: float, u: float, v: float) -> tuple[float, float]:
    """A place near the button, elsewhere in the house, or in front of it.

    `kind` runs from 0 through those, and `u` and `v` from -1 to 1 across and along each.
    """
    radius = sheet.counting_radius
    if kind < 0.25:
        return 0.5 * radius * u * abs(u), 0.5 * radius * v * abs(v)
    if kind < 0.6:
        return radius * u, radius * v
    return 0.5 * radius * u * (1.0 + u * u), radius * (0.85 * v - 1.65)


@inline
def draw_shot(sheet: Struct, kind: float, u: float, v: float) -> tuple[float, float]:
    """A throw that stops at a `draw_spot`, or anywhere."""
    if kind >= ANYWHERE:
        return sheet.max_angle * u, 1.0 - (1.0 - sheet.min_weight) * abs(v)
    x, y = draw_spot(sheet, kind, u, v)
    ahead = max(y - sheet.delivery_y, 1.0)
    return x / ahead, weight_to_slide(sheet, math.sqrt(x * x + ahead * ahead))


@inline
def _hit(sheet: Struct, key: Key, bearing: float, length: float) -> tuple[float, float]:
    """A throw at a stone, from a freeze in front of it to full weight."""
    kind = uniform(key, 1)
    u = symmetric(key, 2)
    v = uniform(key, 3)
    touch = weight_to_slide(sheet, max(length - sheet.stone_diameter, 0.0))
    if kind < 0.15:
        weight = touch + 0.08 * v - 0.03
    else:
        weight = touch + (1.0 - touch) * v if kind < 0.8 else 1.0
    return bearing + u * (0.6 + 0.45 * u * u) * sheet.stone_diameter / length, weight


@kernel
def scatter(rules_: np.ndarray, games: np.ndarray, shots: np.ndarray) -> None:
    """Fill (k, m, 2) with legal shots. The more stones there are, the more are aimed at them."""
    sheet = rules_[0].sheet
    polar = engine.new_house()
    for row in range(len(games)):
        game = games[row]
        for i in range(game.count):
            ahead = game.y[i] - sheet.delivery_y
            polar.x[i] = math.atan2(game.x[i], ahead)
            polar.y[i] = max(math.sqrt(game.x[i] * game.x[i] + ahead * ahead), 1.0)
        choice = engine.draw_key(game, CHOICE)
        hits = 0.85 * game.count / (game.count + 0.7)
        for k in range(shots.shape[1]):
            key = derive(choice, k)
            pick = uniform(key, 0)
            if pick < hits:
                i = min(int(pick / hits * game.count), game.count - 1)
                angle, weight = _hit(sheet, key, polar.x[i], polar.y[i])
            else:
                kind = uniform(key, 1)
                u = symmetric(key, 2)
                v = symmetric(key, 3)
                angle, weight = draw_shot(sheet, kind, u, v)
            shots[row, k, 0], shots[row, k, 1] = clamp_shot(sheet, angle, weight)


@inline
def _sift_down(values: np.ndarray, heap: np.ndarray, size: int, place: int) -> None:
    """Restore a heap of indices in which the highest value, and then the lowest index, is first."""
    item = heap[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        a, b = heap[child], heap[min(child + 1, size - 1)]
        child += (values[b] > values[a]) | (values[b] == values[a]) & (b < a)
        a = heap[child]
        if (values[item] > values[a]) | (values[item] == values[a]) & (item < a):
            break
        heap[place], place = a, child
    heap[place] = item


@kernel
def pick_apart(
    shots: np.ndarray,
    values: np.ndarray,
    apart: tuple[float, float],
    heap: np.ndarray,
    best_shots: np.ndarray,
    best_values: np.ndarray,
) -> None:
    """Fill (k, n) `best_values` and their shots from (k, m), passing over shots close to a better.

    Two shots are close when angle and weight both differ by less than `apart`, and on ice they have
    the same turn. Places for which no shot is left get NaN and -inf. The (m,) `heap` is working
    space: few of the m are ever needed, so they are not sorted.
    """
    last = shots.shape[2] - 1
    for row in range(len(shots)):
        size = count = 0
        for k in range(len(heap)):
            heap[size] = k
            size += values[row, k] > -math.inf
        for place in range(size // 2 - 1, -1, -1):
            _sift_down(values[row], heap, size, place)
        best = best_shots[row]
        while size and count < len(best):
            k = heap[0]
            size = size - 1
            heap[0] = heap[size]
            _sift_down(values[row], heap, size, 0)
            angle = shots[row, k, 0]
            weight = shots[row, k, 1]
            close = False
            for i in range(count):
                near = (abs(angle - best[i, 0]) < apart[0]) & (abs(weight - best[i, 1]) < apart[1])
                close |= near & ((last == 1) | (shots[row, k, last] == best[i, last]))
            best[count, last] = shots[row, k, last]
            best[count, 0] = angle
            best[count, 1] = weight
            best_values[row, count] = values[row, k]
            count += not close
        for i in range(count, len(best)):
            best[i, 0] = best[i, 1] = best[i, last] = math.nan
            best_values[row, i] = -math.inf


@kernel
def surround(centres: np.ndarray, side: int, step: tuple[float, float], out: np.ndarray) -> None:
    """Fill (k, n * side * side, size) with a square of shots around each of (k, n, size)."""
    middle = (side - 1) / 2
    for row in range(len(centres)):
        for n in range(centres.shape[1]):
            for i in range(side):
                for j in range(side):
                    k = (n * side + i) * side + j
                    out[row, k, -1] = centres[row, n, -1]  # On ice, the turn.
                    out[row, k, 0] = centres[row, n, 0] + (i - middle) * step[0]
                    out[row, k, 1] = centres[row, n, 1] + (j - middle) * step[1]


@kernel
def box_means(values: np.ndarray, box: int, out: np.ndarray) -> None:
    """Fill (n, span, span) with the means of each `box` by `box` part of (n, side, side)."""
    for n in range(len(values)):
        for i in range(out.shape[1]):
            for j in range(out.shape[2]):
                total = 0.0
                for b in range(box):
                    column = 0.0
                    for a in range(box):
                        column += values[n, i + a, j + b]
                    total += column
                out[n, i, j] = total / (box * box)
