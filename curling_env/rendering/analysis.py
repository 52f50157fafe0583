"""The picture of an analysis: the best throw's paths, the map of value, and the end's score."""

from typing import TYPE_CHECKING

import numpy as np

from curling_env.agents.search.analysis import Analysis
from curling_env.rendering.plots import draw_paths, draw_sheet, draw_stones
from curling_env.rendering.style import CORAL, INK, MINT

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _paths(axes: "Axes", analysis: Analysis) -> None:
    state, shot = analysis.state, analysis.options[0].shot
    throw = state.follow(shot)
    draw_sheet(axes, state.rules.physics)
    draw_stones(axes, state.stones, state.rules, ghost=True)
    draw_paths(axes, throw)
    draw_stones(axes, throw.stones, state.rules)
    axes.set_title(f"Best: {shot.angle:+.3f} rad at {shot.weight:.1%}")


def _map(figure: "Figure", axes: "Axes", analysis: Analysis) -> None:
    mesh = axes.pcolormesh(
        analysis.angles, 100 * analysis.weights, analysis.values, cmap="viridis", rasterized=True
    )
    label = "Expected match score" if analysis.objective == "match" else "Expected points"
    figure.colorbar(mesh, ax=axes, label=label, pad=0.02)
    ring = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "edgecolor": INK, "alpha": 0.85}
    for rank, option in reversed(list(enumerate(analysis.options, 1))):
        spot = (option.shot.angle, 100 * option.shot.weight)
        axes.annotate(str(rank), spot, ha="center", va="center", fontsize=7, bbox=ring)
    axes.grid(False)
    axes.set(xlabel="Angle (rad)", ylabel="Weight (%)", title=f"Every throw, {analysis.hand} hand")


def _spread(axes: "Axes", analysis: Analysis) -> None:
    spread, team = analysis.options[0].spread, analysis.state.to_throw
    reach = max([2, *(abs(points) for points, chance in spread.items() if chance >= 0.005)])
    points = np.arange(-reach, reach + 1)
    chances = [100 * spread.get(p, 0.0) for p in points.tolist()]
    own, other = (CORAL, MINT)[:: 1 - 2 * team.number]
    bars = axes.bar(
        points, chances, color=[own if p > 0 else other if p else "grey" for p in points]
    )
    axes.bar_label(bars, [f"{chance:.0f}" if chance >= 0.5 else "" for chance in chances])
    axes.set_xticks(points, [f"{p:+d}" if p else "0" for p in points])
    axes.set(xlabel=f"{team.title()}'s points", ylabel="Chance (%)", ylim=(0, 108))
    axes.set_title("This end, after the best")
    axes.yaxis.set(ticks_position="right", label_position="right")  # Clear of the colour bar.


def draw_analysis(figure: "Figure", analysis: Analysis) -> None:
    """Fill an empty figure of about 12 by 4.2 inches."""
    sheet, values, spread = figure.subplots(1, 3, width_ratios=(1.0, 1.9, 0.9))
    _paths(sheet, analysis)
    _map(figure, values, analysis)
    _spread(spread, analysis)
