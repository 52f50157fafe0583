"""A comparison's learning curves, and its scores cell by cell."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from curling_env.evaluation.benchmark import OPENINGS
from curling_env.evaluation.figures import shortened
from curling_env.experiments.comparison.curves import Clock, LearnerCurves
from curling_env.experiments.comparison.scores import Scored
from curling_env.game.shots import HANDS
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CLOCKS: dict[Clock, str] = {"steps": "Steps", "cpu_seconds": "CPU seconds of training"}
_DASHES = ((5, 2), (1, 1.5), (6, 1.5, 1, 1.5), (2.5, 4), (10, 2), (1, 4))
_NAME_WIDTH = 32


def _label(learner: LearnerCurves) -> str:
    """Its name, with its seeds and whatever was unusual about its evaluations."""
    openings = sorted({opening for _, opening in learner.cells})
    notes = [f"{len(learner.seeds)} seeds"] * (len(learner.seeds) > 1)
    notes += [f"{learner.hand} hand"] * (learner.hand != HANDS["hard"])
    notes += [f"{' and '.join(openings)} opening"] * (openings != sorted(OPENINGS))
    return shortened(learner.name, _NAME_WIDTH) + f" ({', '.join(notes)})" * bool(notes)


def _set_clock(axes: "Axes", marks: Sequence[Sequence[float]]) -> None:
    """Learners' speeds can differ a hundredfold, and then the axis is logarithmic."""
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
    """Its mean, last. The band of only two seeds would hide the plot, so each gets a faint line."""

    def points(curves: LearnerCurves) -> tuple[Sequence[float], list[Estimate]]:
        marks = curves.marks(clock)
        # A logarithmic axis has no place for the untrained score.
        start = marks.count(0) if axes.get_xscale() == "log" and marks[-1] else 0
        return marks[start:], curves.mean(clock, opponent)[start:]

    marks, means = points(learner)
    if len(learner.seeds) == 2:
        for along, scores in (points(learner.replace(seeds=[one])) for one in learner.seeds):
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
            looks = itertools.cycle(itertools.product(".xs^", plots.SERIES))
            for learner, (marker, colour) in zip(learners, looks, strict=False):
                if opponent in dict(learner.cells):
                    _draw_learner(axes, learner, clock, opponent, color=colour, marker=marker)
                    keys[_label(learner)] = axes.lines[-1]
            for agent, dashes in zip(agents, itertools.cycle(_DASHES), strict=False):
                if scores := [c.score for c in agent.evaluations[0] if c.opponent == opponent]:
                    line = axes.axhline(np.mean(scores), color=plots.INK, lw=0.9, dashes=dashes)
                    keys[shortened(agent.entrant.name, _NAME_WIDTH)] = line
            axes.set(xlabel=title, ylim=(-0.02, 1.02))
        row[0].set_ylabel("Match score")
    for axes, opponent in zip(grid[0], opponents, strict=True):
        axes.set_title(f"Against {shortened(opponent, 24)}")
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=min(3, len(opponents) + 1))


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
    names = [shortened(one.entrant.name, _NAME_WIDTH) for one in scored]
    for axes, heading in zip(panels, first.headings, strict=True):
        axes.axvline(0.5, color=plots.GREY, linewidth=1, zorder=1)
        axes.set(title=shortened(heading, 28), xlim=(0, 1), ylim=(len(scored) - 0.5, -0.5))
        axes.set_yticks(range(len(scored)), names)
        axes.tick_params(axis="y", length=0)
    figure.supxlabel("Match score", fontsize="medium")
