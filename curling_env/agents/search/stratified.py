"""A first scatter that leaves no gaps, and so finds a narrow shot in far fewer throws.

Most shots that a random scatter misses are thin hits and doubles, which need a nearly exact angle
and are easiest at full weight. So the angles that meet a stone are covered evenly, twice: once at
full weight, and once at weights from a freeze upward. Draws follow a low-discrepancy sequence.
On ice the turns alternate, and each throw is aimed to curl onto its place.
"""

import math
from typing import NamedTuple

import numpy as np

from curling_env.agents.search.candidates import ANYWHERE, draw_shot, draw_spot
from curling_env.game import engine
from curling_env.physics.games import put_shot
from curling_env.physics.ice import sheet as ice
from curling_env.physics.ice.aiming import curl_by, rough_draw, rough_speed
from curling_env.physics.table.sheet import clamp_shot, weight_to_slide
from curling_env.support.draws import CHOICE, Key, uniform
from curling_env.support.jit import Struct, by_game, inline, kernel, scratch, struct

_Shot = tuple[float, ...]
_GOLDEN = (5**0.5 - 1) / 2
"""The step whose multiples fill a line most evenly."""
_PLASTIC = 0.7548776662466927
"""The step whose multiples, with those of its square, fill a plane most evenly."""

_EACH = ("f8", engine.SLOTS)
_new_shadows = scratch(struct(low=_EACH, high=_EACH, range=_EACH, count="i8", width="f8"))


class _Mix(NamedTuple):
    """The throws of a scatter that are aimed at stones.

    Attributes:
        share: of the game's usual number of them.
        full_weight: the share of those that are at full weight.
        lightest, heaviest: the range of the others, from a freeze at 0 to full weight at 1.
    """

    share: float
    full_weight: float
    lightest: float
    heaviest: float


_EVEN = _Mix(1.0, 0.4, 0.0, 0.95)
_SOFT = _Mix(0.8, 0.15, 0.12, 0.75)


@inline
def _find_shadows(sheet: Struct, game: Struct, shadows: Struct) -> None:
    """The angles that meet each stone, from left to right, and the width of their union."""
    shadows.count = 0
    radius = sheet.counting_radius
    for i in range(game.count):
        x, y = game.x[i], game.y[i]
        ahead = y - sheet.delivery_y
        spent = y > 0.5 * radius and x * x + y * y > radius * radius  # No hit on it can score.
        if ahead > 0.0 and not spent:
            length = math.sqrt(x * x + ahead * ahead)
            bearing = math.atan2(x, ahead)
            half = math.asin(min(sheet.stone_diameter / length, 1.0))
            at = shadows.count
            low = max(bearing - half, -sheet.max_angle)
            while at and shadows.low[at - 1] > low:
                shadows.low[at], shadows.high[at] = shadows.low[at - 1], shadows.high[at - 1]
                shadows.range[at] = shadows.range[at - 1]
                at = at - 1
            shadows.low[at] = low
            shadows.high[at] = min(bearing + half, sheet.max_angle)
            shadows.range[at] = length
            shadows.count = shadows.count + 1
    shadows.width = 0.0
    edge = -math.inf
    for i in range(shadows.count):
        shadows.width += max(shadows.high[i] - max(shadows.low[i], edge), 0.0)
        edge = max(edge, shadows.high[i])


@inline
def _line(shadows: Struct, across: float) -> tuple[float, float]:
    """The bearing a share of the way across the shadows, and the range of the first stone on it."""
    rest = across * shadows.width
    edge = -math.inf
    angle = 0.0
    length = math.inf
    for i in range(shadows.count):
        start = max(shadows.low[i], edge)
        angle = start + rest if rest >= 0.0 else angle
        rest = rest - max(shadows.high[i] - start, 0.0)
        edge = max(edge, shadows.high[i])
    for i in range(shadows.count):
        if shadows.low[i] <= angle <= shadows.high[i]:
            length = min(length, shadows.range[i])
    return angle, length


@inline
def _table_hit(sheet: Struct, line: tuple[float, float], heavy: float, turn: float) -> _Shot:
    light = min(weight_to_slide(sheet, max(line[1] - sheet.stone_diameter, 0.0)) - 0.02, 1.0)
    return clamp_shot(sheet, line[0], 1.0 - (1.0 - light) * (1.0 - heavy))


@inline
def _ice_hit(sheet: Struct, line: tuple[float, float], heavy: float, turn: float) -> _Shot:
    length = min(line[1], sheet.top_limit - sheet.delivery_y) - sheet.stone_diameter
    light = rough_speed(sheet, length) - 0.01
    speed = light + (sheet.max_speed - light) * heavy**3  # Taps need finer steps than take-outs.
    return ice.clamp_shot(sheet, (line[0] - turn * curl_by(sheet, length, speed), speed, turn))


@inline
def _table_draw(sheet: Struct, kind: float, u: float, v: float, turn: float) -> _Shot:
    angle, weight = draw_shot(sheet, kind, u, v)
    return clamp_shot(sheet, angle, weight)


@inline
def _ice_draw(sheet: Struct, kind: float, u: float, v: float, turn: float) -> _Shot:
    x, y = draw_spot(sheet, kind, u, v)
    if kind >= ANYWHERE:  # From hogged to through the house.
        x, y = sheet.side_limit * u, -sheet.hog_line * (1.1 * v - 0.2)
    return ice.clamp_shot(sheet, rough_draw(sheet, x, y, turn))


@inline
def _table_hits(sheet: Struct, size: int, width: float) -> int:
    return int(size * 0.85 * width / (width + 0.06))


@inline
def _ice_hits(sheet: Struct, size: int, width: float) -> int:
    return int(size * 0.72 * width / (width + 0.01))


_hit = by_game(table=_table_hit, ice=_ice_hit)
"""A throw along a `_line`, from a freeze when `heavy` is 0 to full weight when it is 1."""
_draw = by_game(table=_table_draw, ice=_ice_draw)
_hits = by_game(table=_table_hits, ice=_ice_hits)
"""How many of a scatter are aimed at stones, by the width of their shadows."""


@inline
def _term(key: Key, number: int, step: float) -> float:
    """From 0 to 1: a sequence's term, moved on by a draw that holds for the whole decision."""
    term = uniform(key, number) + step
    return term - math.floor(term)


@kernel
def _scatter(
    rules_: np.ndarray, games: np.ndarray, mix: tuple[float, ...], shots: np.ndarray
) -> None:
    share, full_weight, lightest, heaviest = mix
    rules = rules_[0]
    sheet = rules_[0].sheet
    shadows = _new_shadows()
    size = shots.shape[1]
    for row in range(len(games)):
        game = games[row]
        _find_shadows(sheet, game, shadows)
        key = engine.draw_key(game, CHOICE)
        last = game.thrown + 1 == 2 * rules.stones_per_team
        hits = int(share * _hits(sheet, size, shadows.width))
        full = int(hits * full_weight)
        for k in range(size):
            turn = 1.0 - 2.0 * ((k + (uniform(key, 5) < 0.5)) % 2)
            if k < hits:
                if k < full:
                    across = (k + uniform(key, 0)) / full
                    heavy = 1.0
                else:
                    across = (k - full + uniform(key, 1)) / (hits - full)
                    heavy = lightest + (heaviest - lightest) * _term(key, 2, k * _GOLDEN)
                shot = _hit(sheet, _line(shadows, across), heavy, turn)
            else:
                kind = (k - hits + 0.5) / (size - hits)
                kind *= 0.6 if last and kind < ANYWHERE else 1.0  # A last stone guards nothing.
                u, v = _term(key, 3, k * _PLASTIC), _term(key, 4, k * _PLASTIC * _PLASTIC)
                shot = _draw(sheet, kind, 2.0 * u - 1.0, 2.0 * v - 1.0, turn)
            put_shot(shots[row], k, shot)


def scatter_evenly(rules_: np.ndarray, games: np.ndarray, shots: np.ndarray) -> None:
    """Fill (k, m, size) with legal shots. The wider the stones' shadows, the more are hits."""
    _scatter(rules_, games, tuple(_EVEN), shots)


def scatter_softly(rules_: np.ndarray, games: np.ndarray, shots: np.ndarray) -> None:
    """Scatter evenly, with more draws, taps and gentle hits. On ice most best shots are those."""
    _scatter(rules_, games, tuple(_SOFT), shots)
