"""A run's learning curve."""

from curling_env.reporting import plots
from curling_env.reporting.plot_text import short_names
from curling_env.support.errors import printable
from curling_env.support.files import PathLike
from curling_env.training.progress import Progress
from curling_env.training.settings import TrainConfig


def plot_curve(config: TrainConfig, progress: Progress, path: PathLike) -> None:
    """Draw the match score against each opponent, with a panel for each opening."""
    points = progress.points
    cells = points[0].cells
    openings = list(dict.fromkeys(cell.opening for cell in cells))
    names = short_names((cell.opponent for cell in cells), 24)
    steps = [point.steps for point in points]
    with plots.figure(path, 2.0 + 3.2 * len(openings), 3.8) as figure:
        from matplotlib.ticker import EngFormatter, MaxNLocator

        row = figure.subplots(1, len(openings), sharey=True, squeeze=False)[0]
        panels = dict(zip(openings, row, strict=True))
        others = [c for c in plots.SERIES if c not in plots.LEVEL_COLOURS.values()]
        for index, cell in enumerate(cells):
            axes = panels[cell.opening]
            line = [point.cells[index] for point in points]
            spare = others[index // len(openings) % len(others)]
            colour = plots.LEVEL_COLOURS.get(cell.opponent, spare)
            scores, lows, highs = zip(*((c.score, c.low, c.high) for c in line), strict=True)
            label = f"against {names[cell.opponent]}"
            axes.plot(steps, scores, ".-", color=colour, label=label, clip_on=False)
            axes.fill_between(steps, lows, highs, color=colour, alpha=0.15, linewidth=0)
        for opening, axes in panels.items():
            axes.axhline(0.5, color=plots.GREY, linewidth=1)
            axes.axvline(progress.best.steps, color=plots.GREY, linestyle=":", label="best model")
            axes.set(title=f"{opening.capitalize()} opening", xlabel="Steps", ylim=(0, 1))
            axes.set_xlim(0, 1.02 * max(steps[-1], config.steps or 1))
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        row[0].set_ylabel("Match score")
        row[0].legend(loc="lower right", frameon=True, framealpha=1)
        note = (
            f"{printable(config.name)}, training seed {config.seed}, with 95% intervals.\n"
            f"Evaluations: {config.evaluation_conditions()}."
        )
        figure.supxlabel(note, x=0.01, ha="left", fontsize=8.5, wrap=True)
