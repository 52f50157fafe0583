"""Anti-aliased drawing: Pillow's shapes have hard edges, so they are drawn large and shrunk."""

import functools
from collections.abc import Sequence

from anyascii import anyascii
from PIL import Image, ImageDraw, ImageFont

from curling_env.game.rules import Team
from curling_env.rendering import style
from curling_env.support.errors import printable

OVERSAMPLE = 4

Point = tuple[float, float]
Box = tuple[float, float, float, float]


@functools.lru_cache(maxsize=64)
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _lettered(text: str) -> str:
    """Text in the only letters that Pillow's own font has, which are ASCII's."""
    return printable(anyascii(text))


class Canvas:
    """A picture of `size` pixels, drawn on in units of `scale` pixels from its top left."""

    def __init__(self, size: tuple[int, int], scale: float, colour: str = "#00000000") -> None:
        self._image = Image.new("RGBA", (size[0] * OVERSAMPLE, size[1] * OVERSAMPLE), colour)
        self._draw = ImageDraw.Draw(self._image)
        self._scale = scale * OVERSAMPLE

    def finish(self) -> Image.Image:
        """The RGBA picture at its true size."""
        return self._image.reduce(OVERSAMPLE)

    def _box(self, box: Box) -> list[int]:
        left, top, right, bottom = (round(edge * self._scale) for edge in box)
        return [left, top, max(left, right - 1), max(top, bottom - 1)]

    def _width(self, width: float) -> int:
        return max(1, round(width * self._scale))

    def box(self, box: Box, colour: str, radius: float = 0) -> None:
        """Fill a rectangle, with corners of a radius."""
        self._draw.rounded_rectangle(self._box(box), round(radius * self._scale), colour)

    def disc(self, centre: Point, radius: float, colour: str) -> None:
        """Fill a circle."""
        x, y = centre
        self._draw.ellipse(self._box((x - radius, y - radius, x + radius, y + radius)), colour)

    def polygon(self, points: Sequence[Point], colour: str) -> None:
        """Fill a polygon."""
        self._draw.polygon([(x * self._scale, y * self._scale) for x, y in points], colour)

    def line(self, start: Point, stop: Point, colour: str, width: float) -> None:
        """Draw a straight line."""
        ends = [value * self._scale for value in (*start, *stop)]
        self._draw.line(ends, colour, self._width(width))

    def text(
        self, at: Point, text: str, size: float, colour: str, anchor: str = "lm", room: float = 200
    ) -> None:
        """Write one line. Where it is wider than `room` its start is cut, as a path's may be."""
        font = _font(size * self._scale)
        shown = kept = _lettered(text[-60:])
        while kept and font.getlength(shown) > room * self._scale:
            kept = kept[1:]
            shown = f"...{kept}"
        place = (at[0] * self._scale, at[1] * self._scale)
        weight = round(size * self._scale / 60)
        self._draw.text(place, shown, colour, font, anchor, stroke_width=weight)

    def stone(self, centre: Point, radius: float, team: Team, scoring: bool = False) -> None:
        """Draw a stone from above."""
        if scoring:
            self.disc(centre, radius * style.GLOW, style.GOLD)
        self.disc(centre, radius, style.GRANITE)
        self.disc(centre, radius * style.CAP, style.TEAM_COLOURS[team])
        (x, y) = centre
        mark = radius * style.MARK
        colour = style.MARK_COLOURS[team]
        if team is Team.CORAL:
            self.disc(centre, mark, colour)
        else:
            mark *= style.DIAMOND
            self.polygon([(x - mark, y), (x, y - mark), (x + mark, y), (x, y + mark)], colour)
