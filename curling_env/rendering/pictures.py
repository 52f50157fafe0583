"""`render`, and what a notebook shows for a position, a throw and a game record."""

import base64
import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PIL import Image

from curling_env.game.records import GameRecord
from curling_env.game.state import GameState, Throw, read_state
from curling_env.rendering.frames import draw_state, draw_throw
from curling_env.rendering.gif import gif_parts, replay_frames
from curling_env.reporting import pages

_SCALE = 0.7
_SPEED = 2.0
_MOST_THROWS = 32
"""A notebook draws a record unasked, so it must be quick. This is two ends on ice."""


def render(state: GameState | Throw | Mapping[str, Any], scale: float = 1.0) -> Image.Image:
    """The picture of a position on the table or on ice, as a Pillow image.

    Args:
        state: a position or its dict. What `GameState.follow` returns is drawn with its track.
        scale: from 0.25 to 3. At 1 the picture is 576 pixels wide and 624 high.
    """
    if isinstance(state, Throw):
        return Image.fromarray(draw_throw(state, scale=scale))
    return Image.fromarray(draw_state(read_state(state), scale=scale))


def png(shown: GameState | Throw) -> bytes:
    """The picture for a notebook."""
    stream = io.BytesIO()
    render(shown, _SCALE).save(stream, "PNG")
    return stream.getvalue()


def film(record: GameRecord) -> str:
    """HTML that plays a game, or the start of a long one."""
    throws = len(record.throws)
    shown = record
    if throws > _MOST_THROWS:  # A forfeit in `about` belongs to the part that is left out.
        shown = replace(record, throws=record.throws[:_MOST_THROWS], about={})
    gif = b"".join(gif_parts(replay_frames(shown, _SCALE, _SPEED)))
    encoded = base64.b64encode(gif).decode()
    return pages.render("notebook_film.html", gif=encoded, record=record, shown=len(shown.throws))
