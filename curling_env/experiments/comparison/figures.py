"""A comparison's learning curves, and its scores cell by cell."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from curling_env.evaluation.benchmark import OPENINGS
from curling_env.experiments.comparison.curves import Clock, LearnerCurves
from curling_env.experiments.comparison.scores import Scored
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate
from curling_env.reporting.plot_text import short_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CLOCKS: dict[Clock, str] = {"steps": "Steps", "cpu_seconds": "CPU seconds of training"}
_DASHES = ((5, 2), (1, 1.5), (6, 1.5, 1, 1.5), (2.5, 4), (10, 2), (1, 4))
_MARKERS = ".xs^vD+*"
"""The curves' markers. With the colours, they tell apart all the rows of any comparison."""
_NAME_WIDTH = 32


def _label(name: str, seeds: int, hand: str, openings: Iterable[str]) -> str:
    """A legend's entry: a name, with its seeds and whatever was unusual about its evaluations."""
    notes = []
    if seeds > 1:
        notes.append(f"{seeds} seeds")
    if hand not in ("hard", name):
        notes.append(f"{hand} hand")
    played = sorted(set(openings))
    if played != sorted(OPENINGS):
        notes.append(f"{' and '.join(played)} opening")
    return f"{name} ({', '.join(notes)})" if notes else name


def _labels(learners: Sequence[LearnerCurves], agents: Sequence[Scored]) -> dict[str, str]:
    """The legend's entry for each row's name."""
    names = [one.name for one in learners] + [one.entrant.name for one in agents]
    short = short_names(names, _NAME_WIDTH)
    labels = {}
    for learner in learners:
        openings = (opening for _, opening in learner.cells)
        name = learner.name
        labels[name] = _label(short[name], len(learner.seeds), str(learner.hand), openings)
    for agent in agents:
        openings = (cell.opening for cell in agent.evaluations[0])
        name = agent.entrant.name
        labels[name] = _label(short[name], 1, agent.hand, openings)
    return labels


def _set_clock(axes: "Axes", marks: Sequence[Sequence[float]]) -> None:
    """Set the axis of steps or time. It is logarithmic if the learners' curves differ tenfold."""
    from matplotlib import ticker

    ends = [times[-1] for times in marks if times[-1] > 0] or [1]
    if max(ends) > 10 * min(ends):
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    else:
        axes.set_xlim(0, 1.04 * max(ends))
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5))
    axes.xaxis.set_major_formatter(ticker.EngFormatter(sep="") if max(ends) > 1000 else "{x:g}")


def _draw_learner(
    axes: "Axes", learner: LearnerCurves, clock: Clock, opponent: str, **look: str
) -> None:
    """Draw a learner's mean, as the axes' last line, in a band of its intervals.

    The band of only two seeds would hide the plot, so each of those gets a faint line instead.
    """

    def points(curves: LearnerCurves) -> tuple[Sequence[float], list[Estimate]]:
        marks = curves.marks(clock)
        # A logarithmic axis has no place for the untrained score.
        start = marks.count(0) if axes.get_xscale() == "log" and marks[-1] else 0
        return marks[start:], curves.mean(clock, opponent)[start:]

    marks, means = points(learner)
    if len(learner.seeds) == 2:
        for seed in learner.seeds:
            along, scores = points(learner.replace(seeds=[seed]))
            axes.plot(along, [s.value for s in scores], color=look["color"], alpha=0.4, lw=0.7)
        means = [Estimate.exact(mean.value) for mean in means]
    plots.band(axes, marks, means, markersize=4, **look)


def draw_curves(
    learners: Sequence[LearnerCurves], agents: Sequence[Scored], figure: "Figure"
) -> None:
    """A column for each opponent, by steps above and by time below. Agents are level lines."""
    opponents = list(dict.fromkeys(name for one in learners for name, _ in one.cells))
    grid = figure.subplots(2, len(opponents), sharex="row", sharey=True, squeeze=False)
    keys: dict[str, Any] = {}
    for row, (clock, title) in zip(grid, _CLOCKS.items(), strict=True):
        _set_clock(row[0], [learner.marks(clock) for learner in learners])
        for axes, opponent in zip(row, opponents, strict=True):
            looks = itertools.product(_MARKERS, plots.SERIES)
            for learner, (marker, colour) in zip(learners, looks, strict=False):
                if opponent in dict(learner.cells):
                    _draw_learner(axes, learner, clock, opponent, color=colour, marker=marker)
                    keys[learner.name] = axes.lines[-1]
            lines = itertools.cycle(itertools.product(reversed(plots.SERIES), _DASHES))
            for agent, (colour, dashes) in zip(agents, lines, strict=False):
                if scores := [c.score for c in agent.evaluations[0] if c.opponent == opponent]:
                    line = axes.axhline(np.mean(scores), color=colour, lw=0.9, dashes=dashes)
                    keys[agent.entrant.name] = line
            axes.set(xlabel=title, ylim=(-0.02, 1.02))
        row[0].set_ylabel("Match score")
    for axes, opponent in zip(grid[0], short_names(opponents, 24).values(), strict=True):
        axes.set_title(f"Against {opponent}")
    labels = _labels(learners, agents)
    entries = [labels[name] for name in keys]
    # As many columns as fit, of which a character is about a twelfth of an inch.
    columns = int(12 * figure.get_figwidth()) // (max(map(len, entries)) + 6)
    figure.legend(keys.values(), entries, loc="outside lower center", ncols=np.clip(columns, 1, 3))


def draw_cells(scored: Sequence[Scored], figure: "Figure") -> None:
    """A panel for each cell, with each entrant's interval and a tick for each of its seeds."""
    first = scored[0]
    openings = len({cell.opening for cell in first.evaluations[0]})
    shape = openings, len(first.headings) // openings
    panels = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False).T.ravel()
    for row, one in enumerate(scored):
        seeds = one.scores.mean(axis=2).T
        for axes, estimate, own in zip(panels, one.cells().values(), seeds, strict=True):
            colour = plots.BLUE if one.entrant.runs else plots.GREY
            axes.plot(estimate[1:], (row, row), color=colour, clip_on=False)
            axes.plot(estimate.value, row, "o", color=colour, markersize=5, clip_on=False)
            if len(own) > 1:
                axes.plot(own, [row] * len(own), "|", color=plots.INK, ms=8, mew=0.7, clip_on=False)
    names = list(short_names((one.entrant.name for one in scored), _NAME_WIDTH).values())
    for axes, heading in zip(panels, short_names(first.headings, 28).values(), strict=True):
        axes.axvline(0.5, color=plots.GREY, linewidth=1, zorder=1)
        axes.set(title=heading, xlim=(0, 1), ylim=(len(scored) - 0.5, -0.5))
        axes.set_yticks(range(len(scored)), names)
        axes.tick_params(axis="y", length=0)
    figure.supxlabel("Match score", fontsize="medium")
