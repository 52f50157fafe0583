"""Showing the shots that were compared: as a diagram, and as a table."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from curling_env.experiments.blocks import DataTable, Plot
from curling_env.experiments.method.positions import Positions
from curling_env.experiments.method.trials import TrialResult
from curling_env.game.games import game_of
from curling_env.game.shot_kinds import NAMES, foresee, shot_name
from curling_env.game.shots import shot_from
from curling_env.game.state import GameState
from curling_env.rendering.plots import draw_paths, draw_sheet, draw_stones

_PANEL = 1.4
"""The width of a sheet in a diagram, in inches."""
_LETTERS = 20
"""How many fit across a sheet."""
_SHOWN_ROWS = 40


class Panel(NamedTuple):
    """One sheet of a diagram: a shot in a position."""

    title: str
    state: GameState
    shot: Sequence[float]


def panels_of(
    result: TrialResult,
    titles: Mapping[str, str],
    where: np.ndarray | None = None,
    numbers: bool = False,
) -> list[Panel]:
    """Some arms' shots in a trial's first position, or in the first for which `where` is true.

    With `numbers`, each arm's title is followed by its shot's name, angle and strength.
    """
    rows = np.arange(len(result.rows)) if where is None else np.flatnonzero(where)
    if not len(rows):
        return []
    state = result.batch.state(rows[0])
    panels = []
    for arm, title in titles.items():
        shot = shot_from(result.shots_of(arm)[rows[0]])
        lines = textwrap.wrap(title, _LETTERS)
        if numbers:
            lines += textwrap.wrap(f"({shot_name(state, shot)})", _LETTERS + 4)
            lines += game_of(state.rules).in_words(shot)[:2]
        panels.append(Panel("\n".join(lines), state, tuple(shot)))
    return panels


def _draw(figure: Figure, panels: Sequence[Panel], label: str) -> None:
    figure.set_layout_engine("compressed")  # The usual one crops the titles of a tall sheet.
    sheets = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, state, shot) in zip(sheets, panels, strict=True):
        throw = state.follow(shot_from(shot))
        draw_sheet(axes, state.rules.physics)
        draw_stones(axes, state.stones, state.rules, ghost=True)
        draw_paths(axes, throw)
        draw_stones(axes, throw.stones, state.rules)
        axes.set_title(title, fontsize="small")
    figure.supxlabel(label, fontsize="small")


def diagram(name: str, caption: str, panels: Sequence[Panel], label: str) -> Plot | None:
    """Small sheets side by side, each with a throw's paths and where the stones rest.

    `label` is drawn beneath them, and says which hand the shots are for.
    """
    if not panels:
        return None
    physics = panels[0].state.rules.physics
    sheet = _PANEL * (physics.top_edge - physics.hog_line) / physics.sheet_width
    lines = max(panel.title.count("\n") + 1 for panel in panels)
    inches = max(_PANEL * len(panels), 0.06 * len(label)), sheet + 0.15 * lines + 0.52
    return Plot(name, caption, lambda figure: _draw(figure, panels, label), inches)


def _stones_in_words(state: GameState) -> str:
    spec = f"z.{game_of(state.rules).decimals}f"
    return " ".join(f"{team} ({x:{spec}}, {y:{spec}})" for team, x, y in state.stones) or "none"


def _rows_of(result: TrialResult) -> list[dict[str, Any]]:
    """A row for each arm in each different position."""
    if not len(result.rows):
        return []
    firsts = sorted(rows[0] for rows in Positions(result.batch, result.games).alike())
    games = result.batch.take(firsts)
    shots = result.shots[firsts]
    names = foresee(games, shots)["name"]
    labels = [wording.label for wording in game_of(games.rules).wording]
    rows = []
    for row in range(len(games)):
        state = games.state(row)
        position = {"Stones": _stones_in_words(state), "End": state.end, "Throw": state.thrown + 1}
        position["Lead"] = state.score.lead(state.to_throw)
        for column, arm in enumerate(result.trial.every_arm):
            numbers = dict(zip(labels, shot_from(shots[row, column]), strict=True))
            rows.append({"Arm": arm, "Shot": NAMES[names[row, column]], **position, **numbers})
    return rows


def chosen_shots(name: str, results: Sequence[tuple[Mapping[str, str], TrialResult]]) -> DataTable:
    """Every arm's shot in every position, after the words that start each trial's rows.

    An agent may choose differently each time that it meets a position, and its first is given.
    """
    rows = [{**words, **row} for words, result in results for row in _rows_of(result)]
    caption = "Each arm's shot in each position, with Coral to throw"
    if len(rows) > _SHOWN_ROWS:
        caption += f": the first {_SHOWN_ROWS} of {len(rows):,}"
    return DataTable(name, caption, rows, folded=True, shown_rows=rows[:_SHOWN_ROWS])
