"""The plot of an evaluation."""

import textwrap

import numpy as np

from curling_env.evaluation.results import Evaluation
from curling_env.reporting import plots
from curling_env.reporting.plot_text import short_names
from curling_env.support.errors import printable
from curling_env.support.files import PathLike


def plot_evaluation(results: Evaluation, path: PathLike) -> None:
    """Draw each cell's wins, draws and losses beside its match score and interval."""
    rows = np.arange(len(results))
    shares = np.array([cell.tally for cell in results]) / results[0].games
    with plots.figure(path, 8.0, 1.7 + 0.36 * len(rows)) as figure:
        games, scores = figure.subplots(1, 2, sharey=True)
        kinds = {"Won": plots.MINT, "Drawn": plots.PALE, "Lost": plots.CORAL}
        starts = shares.cumsum(axis=1) - shares
        for (kind, colour), share, start in zip(kinds.items(), shares.T, starts.T, strict=True):
            bars = games.barh(rows, share, 0.7, start, color=colour, label=kind)
            labels = [f"{part:.0%}" if part >= 0.09 else "" for part in share]
            games.bar_label(bars, labels, label_type="center", fontsize=8.5)
        opponents = short_names((cell.opponent for cell in results), 24)
        games.set_yticks(rows, [f"{opponents[cell.opponent]}, {cell.opening}" for cell in results])
        games.set(xlim=(0, 1), xticks=[], ylim=(len(rows) - 0.5, -0.5), title="Games")
        games.spines[["left", "bottom"]].set_visible(False)
        games.grid(False)
        games.legend(ncols=3, loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=0.1)

        scores.axvline(0.5, color=plots.GREY, linewidth=1)
        for row, cell in enumerate(results):
            worst = cell is results.worst_cell
            colour = plots.CORAL if worst else plots.BLUE
            scores.plot(cell.interval, (row, row), color=colour, clip_on=False)
            scores.plot(cell.score, row, "o", color=colour, markersize=4.5, clip_on=False)
            weight = "bold" if worst else "normal"
            scores.text(1.04, row, f"{cell.score:.3f}", va="center", fontweight=weight)
        scores.set(xlim=(0, 1), title="Match score and 95% interval")
        scores.grid(False, axis="y")
        for axes in (games, scores):
            axes.tick_params(axis="y", length=0)

        (name,) = short_names([results.agent["name"]], 44).values()
        title = f"{name}: {results.summary}"
        figure.suptitle(title, x=0.01, ha="left", fontweight="bold", fontsize=11)
        note = textwrap.fill(printable(results.conditions), 120, max_lines=3)
        figure.supxlabel(note, x=0.01, ha="left", fontsize=8.5)
