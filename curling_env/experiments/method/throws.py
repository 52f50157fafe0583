"""What a player throws in real play: the share of each kind, and where its stones rest."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from curling_env.experiments.method.statistics import mean_of
from curling_env.game.shot_kinds import KINDS, NAMES
from curling_env.physics.solvers import AnyPhysics
from curling_env.rendering.plots import draw_sheet
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate

_COLOURS = (plots.BLUE, plots.GOLD, plots.CORAL, plots.PURPLE, plots.MINT, plots.GREY)
KIND_COLOURS = {kind.capitalize(): colour for kind, colour in zip(KINDS, _COLOURS, strict=True)}
MAPPED = 1200
"""The throws that one map shows."""

KINDS_IN_WORDS = (
    "Each shot is classed by what it would do if thrown exactly. A take-out shifts an opposing "
    "stone by more than its width, and a raise an own one. A draw stops in the house, and a freeze "
    "does so just short of another stone. A guard stops short of the house, in the way of some "
    "throw into it. A throw-away is none of these."
)


def shares_of_kinds(throws: np.ndarray, rows: int) -> dict[str, Estimate]:
    """Each kind's share of some `THROW`s, with intervals that hold together over so many rows."""
    return {
        name: mean_of(throws["kind"] == kind, rows * len(KINDS), "share", throws["game"])
        for kind, name in enumerate(KIND_COLOURS)
    }


def shares_of_names(throws: np.ndarray, rows: int) -> dict[str, Estimate]:
    """The share of some `THROW`s that has each of the curlers' names, as `shares_of_kinds`."""
    return {
        name: mean_of(throws["name"] == number, rows * len(NAMES), "share", throws["game"])
        for number, name in enumerate(NAMES)
        if (throws["name"] == number).any()
    }


def draw_maps(
    figure: Figure,
    throws: Mapping[str, np.ndarray],
    rows: int = 1,
    physics: AnyPhysics | None = None,
) -> None:
    """A sheet for each title, filled column by column, with a dot where each stone came to rest."""
    panels = figure.subplots(rows, len(throws) // rows, squeeze=False).T.ravel()
    for axes, (title, own) in zip(panels, throws.items(), strict=True):
        shown = own[np.argsort(own["game"], kind="stable")[:MAPPED]]
        draw_sheet(axes, physics)
        colours = np.array(_COLOURS)[shown["kind"]]
        axes.scatter(shown["rest"]["x"], shown["rest"]["y"], s=4, c=colours, linewidths=0, zorder=3)
        axes.set_title(title, fontsize="small")
    for kind, colour in KIND_COLOURS.items():
        panels[-1].scatter([], [], s=20, color=colour, label=kind)
    figure.legend(loc="outside upper center", ncols=len(KINDS), columnspacing=1, handletextpad=0)
