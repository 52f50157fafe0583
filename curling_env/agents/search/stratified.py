"""A first scatter that leaves no gaps, and so finds a narrow shot in far fewer throws.

Most shots that a random scatter misses are thin hits and doubles, which need a nearly exact angle
and are easiest at full weight. So the angles that meet a stone are covered evenly, twice: once at
full weight, and once at weights from a freeze upward. Draws follow a low-discrepancy sequence.
"""

import math

import numpy as np

from curling_env.agents.search.candidates import draw_shot
from curling_env.game import engine
from curling_env.physics.table.sheet import clamp_shot, weight_to_slide
from curling_env.support.draws import CHOICE, Key, uniform
from curling_env.support.jit import Record, inline, kernel, record, scratch

_HITS, _FULL_WEIGHT = 0.85, 0.4
"""The most of a scatter that is aimed at stones, and the share of that at full weight."""
_GOLDEN, _PLASTIC = (5**0.5 - 1) / 2, 0.7548776662466927
"""Their multiples fill a line, and with the second's square a plane, most evenly."""

_EACH = ("f8", engine.SLOTS)
_new_shadows = scratch(record(low=_EACH, high=_EACH, range=_EACH, count="i8", width="f8"))


@inline
def _find_shadows(sheet: Record, game: Record, shadows: Record) -> None:
    """The angles that meet each stone, from left to right, and the width of their union."""
    shadows.count, radius = 0, sheet.counting_radius
    for i in range(game.count):
        x, y, ahead = game.x[i], game.y[i], game.y[i] - sheet.delivery_y
        spent = y > 0.5 * radius and x * x + y * y > radius * radius  # No hit on it can score.
        if ahead > 0.0 and not spent:
            length, bearing = math.sqrt(x * x + ahead * ahead), math.atan2(x, ahead)
            half, at = math.asin(min(sheet.stone_diameter / length, 1.0)), shadows.count
            low = max(bearing - half, -sheet.max_angle)
            while at and shadows.low[at - 1] > low:
                shadows.low[at], shadows.high[at] = shadows.low[at - 1], shadows.high[at - 1]
                shadows.range[at], at = shadows.range[at - 1], at - 1
            shadows.low[at], shadows.high[at] = low, min(bearing + half, sheet.max_angle)
            shadows.range[at], shadows.count = length, shadows.count + 1
    shadows.width, edge = 0.0, -math.inf
    for i in range(shadows.count):
        shadows.width += max(shadows.high[i] - max(shadows.low[i], edge), 0.0)
        edge = max(edge, shadows.high[i])


@inline
def _hit(sheet: Record, shadows: Record, across: float, heavy: float) -> tuple[float, float]:
    """The throw a share of the way `across` the shadows, and from a freeze to full weight."""
    rest, edge, angle, length = across * shadows.width, -math.inf, 0.0, math.inf
    for i in range(shadows.count):
        start = max(shadows.low[i], edge)
        angle = start + rest if rest >= 0.0 else angle
        rest, edge = rest - max(shadows.high[i] - start, 0.0), max(edge, shadows.high[i])
    for i in range(shadows.count):
        if shadows.low[i] <= angle <= shadows.high[i]:
            length = min(length, shadows.range[i])
    light = min(weight_to_slide(sheet, max(length - sheet.stone_diameter, 0.0)) - 0.02, 1.0)
    return angle, 1.0 - (1.0 - light) * (1.0 - heavy)


@inline
def _term(key: Key, number: int, step: float) -> float:
    """From 0 to 1: a sequence's term, moved on by a draw that holds for the whole decision."""
    term = uniform(key, number) + step
    return term - math.floor(term)


@kernel
def scatter_evenly(rules_: np.ndarray, games: np.ndarray, shots: np.ndarray) -> None:
    """Fill (k, m, 2) with legal shots. The wider the stones' shadows, the more are hits."""
    rules, sheet, shadows, size = rules_[0], rules_[0].sheet, _new_shadows(), shots.shape[1]
    for row in range(len(games)):
        game = games[row]
        _find_shadows(sheet, game, shadows)
        key, last = engine.draw_key(game, CHOICE), game.thrown + 1 == 2 * rules.stones_per_team
        hits = int(size * _HITS * shadows.width / (shadows.width + 0.06))
        full = int(hits * _FULL_WEIGHT)
        for k in range(size):
            if k < full:
                angle, weight = _hit(sheet, shadows, (k + uniform(key, 0)) / full, 1.0)
            elif k < hits:
                across = (k - full + uniform(key, 1)) / (hits - full)
                angle, weight = _hit(sheet, shadows, across, 0.95 * _term(key, 2, k * _GOLDEN))
            else:
                kind = (k - hits + 0.5) / (size - hits)
                kind *= 0.6 if last and kind < 0.92 else 1.0  # A last stone guards nothing.
                u, v = _term(key, 3, k * _PLASTIC), _term(key, 4, k * _PLASTIC * _PLASTIC)
                angle, weight = draw_shot(sheet, kind, 2.0 * u - 1.0, 2.0 * v - 1.0)
            shots[row, k, 0], shots[row, k, 1] = clamp_shot(sheet, angle, weight)
