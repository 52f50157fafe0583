"""A position as text, for a terminal or a log."""

import math

from curling_env.game.games import game_of
from curling_env.game.rules import TEAMS, Team
from curling_env.game.state import GameState
from curling_env.physics.solvers import AnyPhysics
from curling_env.rendering import captions

_COLUMNS = 37
_ROWS = 33
"""The most cells across and along the sheet. A cell is twice as tall as it is wide."""

_ANSI = {Team.CORAL: "\x1b[1;91m{}\x1b[0m", Team.MINT: "\x1b[1;92m{}\x1b[0m"}


class _Grid:
    """The sheet in cells, with the button at the centre of one."""

    def __init__(self, physics: AnyPhysics) -> None:
        self.width = max(physics.sheet_width / (_COLUMNS - 1), physics.sheet_length / _ROWS / 2)
        self.height = 2 * self.width
        self.side = round(physics.side_limit / self.width)
        self.top = round(physics.top_limit / self.height)
        bottom = round(min(physics.bottom_limit, physics.hog_line) / self.height)
        rows = range(self.top, bottom - 1, -1)
        columns = range(-self.side, self.side + 1)
        self.cells = [[self._paint(physics, column, row) for column in columns] for row in rows]

    def _paint(self, physics: AnyPhysics, column: int, row: int) -> str:
        if column == 0 and row in (0, round(physics.delivery_y / self.height)):
            return "^" if row else "+"
        if row == round(physics.hog_line / self.height):
            return "-"
        ring = 3 * math.hypot(column * self.width, row * self.height) / physics.house_radius
        return ":" if ring <= 1 else "." if 2 < ring <= 3 else " "

    def put(self, x: float, y: float, text: str) -> None:
        self.cells[self.top - round(y / self.height)][self.side + round(x / self.width)] = text


def draw_text(state: GameState, color: bool = False) -> str:
    """The sheet beside the score and each stone's place. A capital is a stone that would score."""
    grid = _Grid(state.rules.physics)
    scoring = state.scoring

    def paint(team: Team, text: str) -> str:
        return _ANSI[team].format(text) if color else text

    notes = [captions.end_caption(state), ""]
    for team in TEAMS:
        note = f"{paint(team, f'{team.title():5}')} {state.score[team]:2}"
        if not state.is_over:
            note += f"  {state.stones_left(team)} left{', hammer' if state.hammer is team else ''}"
        notes.append(note)
    notes += ["", captions.state_caption(state)]
    if not state.is_over:
        notes += [f"{state.to_throw.title()} to throw", ""]
    digits = game_of(state.rules).decimals
    for stone in sorted(state.stones, key=lambda stone: stone.distance):
        letter = paint(stone.team, stone.team[0].upper() if stone in scoring else stone.team[0])
        grid.put(stone.x, stone.y, letter)
        notes.append(f"{letter} {stone.x:7.{digits}f} {stone.y:7.{digits}f}")

    edge = f"+{'-' * len(grid.cells[0])}+"
    sheet = [edge, *(f"|{''.join(row)}|" for row in grid.cells), edge]
    sheet += [" " * len(edge)] * (len(notes) - len(sheet))
    notes += [""] * (len(sheet) - len(notes))
    return "".join(f"{row}  {note}".rstrip() + "\n" for row, note in zip(sheet, notes, strict=True))
