"""The sheet and the stones on it, as the left part of a frame."""

import functools
import math
from collections.abc import Iterable

from PIL import Image

from curling_env.game.games import game_of
from curling_env.game.rules import Team
from curling_env.game.state import Stone
from curling_env.physics.solvers import AnyPhysics
from curling_env.rendering import style
from curling_env.rendering.canvas import OVERSAMPLE, Canvas, Point

WIDTH = 360
HEIGHT = 624
"""The size of the sheet's picture, in pixels at scale 1. A sheet of any shape is fitted in."""

_MARGIN = 18
_BUMPER = 6


@functools.lru_cache(maxsize=512)
def _sprite(team: Team, kind: str, radius: float, offset: Point) -> Image.Image:
    """A stone, or a mark in its colour, whose centre is `offset` from the picture's."""
    half = math.ceil(radius * style.GLOW) + 1
    canvas = Canvas((2 * half, 2 * half), 1.0)
    x, y = centre = half + offset[0], half + offset[1]
    colour = style.TEAM_COLOURS[team]
    if kind == "trail":
        canvas.disc(centre, radius, colour)
    elif kind == "out":
        arm = radius * 0.55
        for side in (-arm, arm):
            canvas.line((x - arm, y - side), (x + arm, y + side), colour, radius / 3.5)
    else:
        canvas.stone(centre, radius, team, scoring=kind == "scoring")
    sprite = canvas.finish()
    if kind == "ghost":
        sprite.putalpha(sprite.getchannel("A").point(lambda alpha: alpha // 2))
    return sprite


def nearest_in_view(physics: AnyPhysics) -> float:
    """The least y at which a whole stone is in the picture, which on ice is the playing end."""
    return physics.top_edge - physics.sheet_length + physics.stone_diameter / 2


class SheetPainter:
    """Draws on one sheet at one scale. `painter_for` gives one, and keeps it."""

    def __init__(self, physics: AnyPhysics, scale: float, size: tuple[int, int]) -> None:
        self._physics = physics
        self._scale = scale
        self._zoom = min(
            (WIDTH - 2 * _MARGIN) / physics.sheet_width,
            (HEIGHT - 2 * _MARGIN) / physics.sheet_length,
        )
        self.background = self._paint(size)

    def _place(self, x: float, y: float) -> Point:
        middle = self._physics.top_edge - self._physics.sheet_length / 2
        return WIDTH / 2 + x * self._zoom, HEIGHT / 2 - (y - middle) * self._zoom

    def box_beyond(self, y: float) -> tuple[int, int, int, int]:
        """The pixels of the sheet and its bumpers beyond some y, as Pillow's `crop` takes them."""
        left, top = self._place(-self._physics.sheet_width / 2, self._physics.top_edge)
        bottom = min(self._place(0, y)[1], HEIGHT - top + _BUMPER)
        edges = left - _BUMPER, top - _BUMPER, WIDTH - left + _BUMPER, bottom
        left, top, right, bottom = (round(edge * self._scale) for edge in edges)
        return left, top, right, bottom

    def _paint(self, size: tuple[int, int]) -> Image.Image:
        physics = self._physics
        canvas = Canvas(size, self._scale, style.INK)
        left, top = self._place(-physics.sheet_width / 2, physics.top_edge)
        right, bottom = WIDTH - left, HEIGHT - top
        canvas.box((left, top, right, bottom), style.ICE)
        button = self._place(0, 0)
        hog = self._place(0, physics.hog_line)[1]
        for share, colour in style.RINGS:
            canvas.disc(button, share * physics.house_radius * self._zoom, colour)
        canvas.line((button[0], top), (button[0], bottom), style.LINE, 1)
        canvas.line((left, button[1]), (right, button[1]), style.LINE, 1)
        canvas.line((left, hog), (right, hog), style.HOG, 3)
        for line in game_of(physics).look.lines:
            y = self._place(0, getattr(physics, line))[1]
            canvas.line((left, y), (right, y), style.LINE, 2)
        if physics.delivery_y >= nearest_in_view(physics):
            x, y = self._place(0, physics.delivery_y)
            half = physics.stone_diameter * self._zoom * 0.8
            canvas.line((x - half, y), (x + half, y), style.LINE, 2)
        # The surround goes over the ice's edge, because a house may be wider than its sheet.
        ice = [round(edge * self._scale) for edge in (left, top, right, bottom)]
        surround = Canvas(size, self._scale, style.INK)
        rim = (left - _BUMPER, top - _BUMPER, right + _BUMPER, bottom + _BUMPER)
        surround.box(rim, style.BUMPER, _BUMPER + 2)
        picture = surround.finish().convert("RGB")
        picture.paste(canvas.finish().crop((ice[0], ice[1], ice[2], ice[3])), (ice[0], ice[1]))
        return picture

    def draw(self, picture: Image.Image, stones: Iterable[Stone], kind: str = "stone") -> None:
        """Add a "stone", "scoring" or "ghost" stone, "trail" dot or "out" cross where in view."""
        radius = self._physics.stone_diameter / 2 * self._zoom * self._scale
        radius = max(radius / 7 if kind == "trail" else radius, 1.0)
        for team, x, y in stones:
            if not y >= nearest_in_view(self._physics):  # NaN is not.
                continue
            fine = (round(value * self._scale * OVERSAMPLE) for value in self._place(x, y))
            (column, dx), (row, dy) = (divmod(value, OVERSAMPLE) for value in fine)
            sprite = _sprite(team, kind, radius, (dx / OVERSAMPLE, dy / OVERSAMPLE))
            picture.paste(sprite, (column - sprite.width // 2, row - sprite.height // 2), sprite)


painter_for = functools.lru_cache(maxsize=8)(SheetPainter)
