"""The sheet, stones and paths on matplotlib axes, in sheet units. They need the [plot] extra."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from curling_env.game.games import game_of
from curling_env.game.rules import Rules, Team
from curling_env.game.state import Stone, Throw, scoring_stones
from curling_env.physics.solvers import AnyPhysics
from curling_env.physics.table.sheet import Physics
from curling_env.rendering import style
from curling_env.support.errors import choice

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHEET = 0.1
_LINES = 0.2
_PATHS = 3
_GOLD = 4
_STONES = 5
"""The order of drawing. What a caller adds lies above the sheet and below the stones."""
_POINTS_ON_A_CURVE = 300


def draw_sheet(axes: "Axes", physics: AnyPhysics | None = None, view: str = "house") -> None:
    """Paint the ice and frame the axes: the "house" with its guards, or the "full" sheet."""
    from matplotlib.patches import Circle

    physics = physics or Physics()
    bottom = physics.top_edge - physics.sheet_length
    if choice("view", view, ("house", "full")) == "house":
        bottom = max(bottom, physics.hog_line - 2.5 * physics.stone_diameter)
    axes.set(xticks=[], yticks=[], aspect="equal", facecolor=style.ICE)
    axes.set(xlim=(-physics.sheet_width / 2, physics.sheet_width / 2))
    axes.set(ylim=(bottom, physics.top_edge))
    for spine in axes.spines.values():
        spine.set(visible=True, color=style.BUMPER, linewidth=1.5)
    for share, colour in style.RINGS:
        radius = share * physics.house_radius
        axes.add_patch(Circle((0, 0), radius, facecolor=colour, zorder=_SHEET))
    axes.axvline(0, color=style.LINE, linewidth=0.7, zorder=_LINES)
    axes.axhline(0, color=style.LINE, linewidth=0.7, zorder=_LINES)
    axes.axhline(physics.hog_line, color=style.HOG, linewidth=1.8, zorder=_LINES)
    for line in game_of(physics).look.lines:
        axes.axhline(getattr(physics, line), color=style.LINE, linewidth=1.2, zorder=_LINES)


def draw_stones(
    axes: "Axes", stones: Iterable[Stone], rules: Rules | None = None, ghost: bool = False
) -> None:
    """Add stones, with gold on those that would score. A `ghost` is faint and has no gold."""
    from matplotlib.patches import Circle, RegularPolygon

    stones = tuple(stones)
    rules = rules or Rules()
    radius = rules.physics.stone_diameter / 2
    if not ghost:
        for _, x, y in scoring_stones(stones, rules):
            axes.add_patch(Circle((x, y), radius * style.GLOW, facecolor=style.GOLD, zorder=_GOLD))
    for team, x, y in stones:
        mark = radius * style.MARK
        parts = {
            style.GRANITE: Circle((x, y), radius),
            style.TEAM_COLOURS[team]: Circle((x, y), radius * style.CAP),
            style.MARK_COLOURS[team]: Circle((x, y), mark)
            if team is Team.CORAL
            else RegularPolygon((x, y), 4, radius=mark * style.DIAMOND),
        }
        for colour, patch in parts.items():
            patch.set(facecolor=colour, linewidth=0, alpha=0.25 if ghost else 1)
            patch.set(zorder=_PATHS if ghost else _STONES)
            axes.add_patch(patch)


def draw_paths(axes: "Axes", throw: Throw, linewidth: float = 1.6) -> None:
    """Add the path of each stone that a throw moves, with a cross where one leaves play."""
    trajectory = throw.trajectory
    if trajectory is None:
        return
    teams = [*(stone.team for stone in throw.before.stones), throw.before.to_throw]
    times = trajectory.times
    if game_of(throw.before.rules).curls:
        times = np.union1d(times, np.linspace(0, trajectory.duration, _POINTS_ON_A_CURVE))
    corners = trajectory.at(times, before=True)
    for i in np.flatnonzero(trajectory.velocities.any(axis=(0, 2))):
        path = corners[~np.isnan(corners[:, i, 0]), i]
        colour = style.PATH_COLOURS[teams[i]]
        axes.plot(*path.T, color=colour, linewidth=linewidth, zorder=_PATHS)
        if np.isnan(trajectory.rest[i, 0]):
            axes.plot(*path[-1], "x", color=colour, markeredgewidth=2, zorder=_PATHS)
