"""The picture of an analysis: the best throw's paths, the map of value, and the end's score."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from curling_env.agents.search.analysis import Analysis, Option
from curling_env.agents.search.maps import aim_line
from curling_env.game.games import game_of
from curling_env.rendering.plots import draw_paths, draw_sheet, draw_stones
from curling_env.rendering.style import INK, TEAM_COLOURS
from curling_env.reporting.plot_text import short_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_OWN = "A"
"""Marks an agent's own throw on the map."""

_Marked = dict[str, Option]


def _paths(axes: "Axes", analysis: Analysis, name: str, option: Option) -> None:
    state = analysis.state
    shot = option.shot
    throw = state.follow(shot)
    draw_sheet(axes, state.rules.physics)
    draw_stones(axes, state.stones, state.rules, ghost=True)
    draw_paths(axes, throw)
    draw_stones(axes, throw.stones, state.rules)
    angle, strength, *_ = game_of(state.rules).in_words(shot)
    axes.set_title(name)
    axes.set_xlabel(f"{angle} at {strength}\n{_label(analysis)}: {option.value:z.2f}")


def _label(analysis: Analysis) -> str:
    return "Expected match score" if analysis.objective == "match" else "Expected points"


def _number(axes: "Axes", spots: dict[str, tuple[float, float]]) -> None:
    ring = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "edgecolor": INK, "alpha": 0.85}
    for rank, spot in reversed(spots.items()):
        axes.annotate(rank, spot, ha="center", va="center", fontsize=7, bbox=ring)
    axes.grid(False)


def _map(figure: "Figure", axes: "Axes", analysis: Analysis, marked: _Marked) -> None:
    mesh = axes.pcolormesh(
        analysis.angles, 100 * analysis.weights, analysis.values, cmap="viridis", rasterized=True
    )
    figure.colorbar(mesh, ax=axes, label=_label(analysis), pad=0.02)
    _number(axes, {rank: (one.shot[0], 100 * one.shot[1]) for rank, one in marked.items()})
    axes.set(xlabel="Angle (rad)", ylabel="Weight (%)", title=f"Every throw, {analysis.hand} hand")


def _maps_by_turn(
    figure: "Figure", pair: Sequence["Axes"], analysis: Analysis, marked: _Marked
) -> None:
    """A map for each turn. Its rows are of one height, so its scale of speeds is not even."""
    speeds = analysis.weights
    rows = np.arange(len(analysis.weights))
    colours = {"vmin": analysis.values.min(), "vmax": analysis.values.max(), "cmap": "viridis"}
    for axes, turn, values in zip(pair, (-1, 1), analysis.values, strict=True):
        mesh = axes.pcolormesh(analysis.angles, rows, values, rasterized=True, **colours)
        spots = {}
        for rank, option in marked.items():
            angle, speed, own_turn = option.shot
            if own_turn == turn:
                straight, ahead = aim_line(analysis.state.rules.physics, speed)
                aim = (angle - turn * straight) * ahead
                spots[rank] = aim, float(np.interp(speed, speeds, rows))
        _number(axes, spots)
        axes.set_yticks(rows[::10], [f"{speed:.2f}" if turn < 0 else "" for speed in speeds[::10]])
        axes.set(xlabel="Aim (m)", title=f"Curling {'right' if turn > 0 else 'left'}")
    pair[0].set_ylabel(f"Speed (m/s), {analysis.hand} hand")
    figure.colorbar(mesh, ax=pair[1], label=_label(analysis), pad=0.04)


def _spread(axes: "Axes", analysis: Analysis) -> None:
    spread = analysis.options[0].spread
    team = analysis.state.to_throw
    reach = max([2, *(abs(points) for points, chance in spread.items() if chance >= 0.005)])
    points = np.arange(-reach, reach + 1)
    chances = [100 * spread.get(p, 0.0) for p in points.tolist()]
    own, other = TEAM_COLOURS[team], TEAM_COLOURS[team.other]
    bars = axes.bar(
        points, chances, color=[own if p > 0 else other if p else "grey" for p in points]
    )
    axes.bar_label(bars, [f"{chance:.0f}" if chance >= 0.5 else "" for chance in chances])
    axes.set_xticks(points, [f"{p:+d}" if p else "0" for p in points])
    axes.set(xlabel=f"{team.title()}'s points", ylabel="Chance (%)", ylim=(0, 108))
    axes.set_title("This end, after the best")
    axes.yaxis.set(ticks_position="right", label_position="right")  # Clear of the colour bar.


def draw_analysis(
    figure: "Figure", analysis: Analysis, own: tuple[str, Option] | None = None
) -> None:
    """Fill an empty figure of about 12 by 4.2 inches, or 14.5 wide with a named agent's throw."""
    shown = {"Best (1)": analysis.options[0]}
    marked = {str(rank): option for rank, option in enumerate(analysis.options, 1)}
    if own:
        (name,) = short_names([own[0]], 18).values()
        shown[f"{name}'s ({_OWN})"] = own[1]
        marked = {_OWN: own[1], **marked}
    curls = game_of(analysis.state.rules).curls
    maps = [1.1, 1.1] if curls else [1.9]
    widths = [*([0.95] * len(shown)), *maps, 0.9]
    *panels, spread = figure.subplots(1, len(widths), width_ratios=widths)
    for axes, (title, option) in zip(panels, shown.items(), strict=False):
        _paths(axes, analysis, title, option)
    if curls:
        _maps_by_turn(figure, panels[-2:], analysis, marked)
    else:
        _map(figure, panels[-1], analysis, marked)
    _spread(spread, analysis)
