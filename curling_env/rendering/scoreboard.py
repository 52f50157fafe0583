"""The right part of a frame: the end, the score, the hammer, the stones left and the shot."""

import functools
from dataclasses import dataclass

import numpy as np
from PIL import Image

from curling_env.game.description import Game
from curling_env.game.rules import TEAMS, Team
from curling_env.game.shots import AnyShot
from curling_env.rendering import style
from curling_env.rendering.canvas import Canvas

WIDTH = 216
"""The scoreboard's width, in pixels at scale 1."""

_LEFT = 2
_RIGHT = WIDTH - 12
_PAD = 14
_INSIDE, _INSIDE_RIGHT = _LEFT + _PAD, _RIGHT - _PAD
_ROOM = _INSIDE_RIGHT - _INSIDE
_SHOT_TOP = 508


@dataclass(frozen=True)
class Scoreboard:
    """What the board shows. Pairs are Coral's and then Mint's."""

    title: str
    names: tuple[str, str]
    score: tuple[int, int]
    stones_left: tuple[int, int]
    stones_per_team: int
    hammer: Team | None
    thrower: Team | None
    caption: str
    game: Game
    shot: AnyShot | None = None


def _draw_hammer(canvas: Canvas, x: float, y: float) -> None:
    canvas.line((x - 6, y + 7), (x + 3, y - 2), style.GOLD, 2.6)
    canvas.line((x - 2, y - 7), (x + 8, y + 3), style.GOLD, 6.5)
    canvas.text((x + 14, y), "hammer", 13, style.GOLD)


def _draw_team(canvas: Canvas, board: Scoreboard, team: Team, top: float) -> None:
    colour = style.TEAM_COLOURS[team]
    name = board.names[team.number]
    if board.thrower is team:
        canvas.box((_LEFT, top, _RIGHT, top + 142), colour, 12)
    canvas.box((_LEFT + 2, top + 2, _RIGHT - 2, top + 140), style.CARD, 10)
    canvas.stone((_INSIDE + 13, top + 30), 13, team)
    canvas.text((_INSIDE + 34, top + 30), team.title(), 22, colour)
    score = str(board.score[team.number])
    canvas.text((_INSIDE_RIGHT, top + 30), score, 38 if len(score) < 4 else 28, style.WHITE, "rm")
    if name.lower() != team.value:
        canvas.text((_INSIDE, top + 62), name, 15, style.WHITE, room=_ROOM)
    for slot in range(board.stones_per_team):
        centre = (_INSIDE + 9 + 22.2 * slot, top + 91)
        if slot < board.stones_left[team.number]:
            canvas.stone(centre, 9.5, team)
        else:
            canvas.disc(centre, 9.5, style.INK)
    canvas.text((_INSIDE, top + 120), f"{board.stones_left[team.number]} left", 13, style.MUTED)
    if board.hammer is team:
        _draw_hammer(canvas, _INSIDE_RIGHT - 64, top + 120)


def _draw_shot(canvas: Canvas, board: Scoreboard) -> None:
    """Three rows: the shot's strength, then any gauge of it, then its other numbers."""
    game = board.game
    labels = [wording.label for wording in game.wording]
    texts = game.in_words(board.shot) if board.shot else [""] * len(labels)
    angle, strength, *others = zip(labels, texts, strict=True)
    rows = [strength, angle, *others]
    for y, (label, text) in zip(np.linspace(24, 80, len(rows)) + _SHOT_TOP, rows, strict=True):
        canvas.text((_INSIDE, y), label, 14, style.MUTED)
        canvas.text((_INSIDE_RIGHT, y), text, 16, style.WHITE, "rm")
    if game.look.gauge:
        top, bottom = _SHOT_TOP + 44, _SHOT_TOP + 56
        canvas.box((_INSIDE, top, _INSIDE_RIGHT, bottom), style.INK, 6)
        if board.shot:
            colour = style.TEAM_COLOURS[board.thrower or Team.CORAL]
            canvas.box((_INSIDE, top, _INSIDE + _ROOM * board.shot[1], bottom), colour, 6)


@functools.lru_cache(maxsize=16)
def draw_scoreboard(board: Scoreboard, scale: float, size: tuple[int, int]) -> Image.Image:
    """The board as a picture of `size` pixels. It is shared, so nobody may change it."""
    canvas = Canvas(size, scale, style.INK)
    middle = (_LEFT + _RIGHT) / 2
    canvas.text((middle, 26), board.game.title.upper(), 13, style.MUTED, "mm")
    canvas.text((middle, 56), board.title, 26, style.WHITE, "mm")
    for team in TEAMS:
        _draw_team(canvas, board, team, 90 + 152 * team.number)
    canvas.text(
        (middle, 446), board.caption, 22 if len(board.caption) < 18 else 17, style.GOLD, "mm"
    )
    canvas.box((_LEFT + 2, _SHOT_TOP, _RIGHT - 2, _SHOT_TOP + 104), style.CARD, 10)
    _draw_shot(canvas, board)
    return canvas.finish().convert("RGB")
