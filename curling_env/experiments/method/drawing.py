"""Plots of a table's rows: a panel for each kind of play, and a colour for each hand."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import FigureBase

from curling_env.experiments.words import hand_title
from curling_env.reporting import plots

Rows = Sequence[Mapping[str, Any]]

_MARKERS = "osD^v<>P"


def distinct(rows: Rows, key: str) -> list[Any]:
    """A column's values, once each and in order."""
    return list(dict.fromkeys(row[key] for row in rows))


def _panels(figure: FigureBase, rows: Rows) -> dict[str, Axes]:
    plays = distinct(rows, "Play")
    axes = figure.subplots(1, len(plays), sharex=True, sharey=True, squeeze=False)[0]
    for panel, play in zip(axes, plays, strict=True):
        panel.set_title(play)
    return dict(zip(plays, axes, strict=True))


def _marks(rows: Rows, series: str) -> dict[str, dict[str, Any]]:
    return {
        name: {
            "color": plots.LEVEL_COLOURS.get(name.lower(), plots.SERIES[(3 + i) % 7]),
            "marker": _MARKERS[i % len(_MARKERS)],
            "markersize": 4.5,
            "label": hand_title(name) if series == "Hand" else name,
        }
        for i, name in enumerate(distinct(rows, series))
    }


def _finish(figure: FigureBase, panels: Iterable[Axes], axis: str, share: bool) -> None:
    """Add one legend for all the panels, and if an axis holds a `share`, show it in percent."""
    keys: dict[str, Any] = {}
    for axes in panels:
        if share:
            getattr(axes, f"{axis}axis").set_major_formatter(lambda value, _: f"{value * 100:.4g}%")
        handles, labels = axes.get_legend_handles_labels()
        keys |= dict(zip(labels, handles, strict=True))
    figure.legend(keys.values(), keys, loc="outside upper right", ncols=len(keys))


def dot_plot(
    figure: FigureBase,
    rows: Rows,
    case: str,
    column: str,
    title: str,
    margin: float | None = None,
    series: str = "Hand",
    free: str | None = None,
) -> None:
    """A line for each case, with each hand's interval. What is within `margin` is shaded.

    `free` is the column of the free choice, which is drawn as a tick beside each interval.
    """
    cases = distinct(rows, case)
    marks = _marks(rows, series)
    panels = _panels(figure, rows)
    for play, axes in panels.items():
        for place, (name, mark) in enumerate(marks.items()):
            own = [row for row in rows if row["Play"] == play and row[series] == name]
            if not own:
                continue
            shift = (place - (len(marks) - 1) / 2) * 0.6 / len(marks)
            values, errors = plots.error_bars([row[column] for row in own])
            heights = [cases.index(row[case]) + shift for row in own]
            axes.errorbar(values, heights, xerr=errors, linestyle="", linewidth=1.4, **mark)
            if free:
                ticks = [row[free].value for row in own]
                label = "A free choice" if place == 0 else ""
                axes.plot(ticks, heights, "|", color=plots.INK, ms=6, zorder=3, label=label)
        axes.axvline(0, color=plots.INK, linewidth=0.8)
        if margin is not None:
            axes.axvspan(-margin, margin, color=plots.PALE, alpha=0.6, linewidth=0, zorder=0)
        axes.set(yticks=range(len(cases)), yticklabels=cases, ylim=(len(cases) - 0.5, -0.5))
        axes.grid(axis="y", visible=False)
    figure.supxlabel(title, fontsize="medium")
    _finish(figure, panels.values(), "x", "share" in rows[0][column].style)


def line_plot(figure: FigureBase, rows: Rows, x: str, column: str, title: str) -> list[Axes]:
    """A curve for each hand, in a band of its intervals."""
    panels = _panels(figure, rows)
    for play, axes in panels.items():
        for name, mark in _marks(rows, "Hand").items():
            own = [row for row in rows if row["Play"] == play and row["Hand"] == name]
            plots.band(axes, [row[x] for row in own], [row[column] for row in own], **mark)
        axes.set(xlabel=x, xticks=distinct(rows, x))
    next(iter(panels.values())).set_ylabel(title)
    _finish(figure, panels.values(), "y", "share" in rows[0][column].style)
    return list(panels.values())


def stacked_bars(
    figure: FigureBase,
    rows: Rows,
    group: str,
    colours: Mapping[str, str],
    title: str,
    note: str | None = None,
    label: Callable[[Mapping[str, Any]], str] = lambda row: hand_title(row["Hand"]),
) -> None:
    """A bar of shares for each hand, in a panel for each `group`, with any `note` column beside."""
    groups = {name: [row for row in rows if row[group] == name] for name in distinct(rows, group)}
    heights = [len(own) for own in groups.values()]
    panels = figure.subplots(len(groups), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    for axes, (name, own) in zip(panels, groups.items(), strict=True):
        names = [label(row) for row in own]
        left = np.zeros(len(own))
        for column, colour in colours.items():
            shares = np.array([row[column].value for row in own]) * 100
            bars = axes.barh(names, shares, left=left, color=colour, label=column)
            ink = plots.INK if np.dot(to_rgb(colour), (0.3, 0.6, 0.1)) > 0.6 else "white"
            labels = [f"{share:.0f}" if share >= 3 else "" for share in shares]
            axes.bar_label(bars, labels, label_type="center", color=ink, fontsize="small")
            left += shares
        if note:
            for place, row in enumerate(own):
                axes.text(101.5, place, f"{note} {row[note].value:+z.2f}", va="center")
        axes.set(title=name, xlim=(0, 100), ylim=(len(own) - 0.5, -0.5))
        axes.grid(visible=False)
    axes.set_xlabel(title)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(colours))
