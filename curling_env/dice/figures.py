"""The plot of the odds. It needs the [plot] extra."""

from pathlib import Path
from typing import TYPE_CHECKING

from curling_env.dice import wording
from curling_env.dice.odds import Odds
from curling_env.dice.rules import OUTER_RING, TAKEOUT_ROLL, WAYS, DiceRules
from curling_env.reporting import plots
from curling_env.reporting.plots import BLUE, CORAL, GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _bars(
    axes: "Axes",
    title: str,
    groups: dict[str, tuple[str, dict[int, float]]],
    labels: dict[int, str],
) -> None:
    """A bar chart. Each named group has a colour and its bars' chances, and each bar a label."""
    for name, (colour, chances) in groups.items():
        heights = [100 * chance for chance in chances.values()]
        bars = axes.bar(list(chances), heights, color=colour, label=name)
        axes.bar_label(bars, [labels[x] for x in chances], fontsize=7.5, padding=2)
    axes.set(title=title, xticks=list(labels), ylabel="Chance (%)")
    axes.margins(y=0.25, x=0.02)
    axes.legend(ncols=3, loc="upper center", fontsize=8, columnspacing=1)


def plot_odds(rules: DiceRules, odds: Odds, path: Path) -> None:
    """Draw the dice chart, the spread of an end's results, and the odds of a game."""
    with plots.figure(path, 10, 5.6) as figure:
        _draw_odds(figure, rules, odds)


def _draw_odds(figure: "Figure", rules: DiceRules, odds: Odds) -> None:
    figure.suptitle(f"Dice Curling. {wording.describe(rules)}", fontweight="bold", fontsize=11)
    axes = figure.subplot_mosaic(
        [["roll", "end"], ["game", "game"]], height_ratios=(3, 1), width_ratios=(4, 5)
    )

    def rolls(low: int, high: int) -> dict[int, float]:
        return {roll: ways / 36 for roll, ways in WAYS.items() if low <= roll < high}

    def ends(low: int, high: int) -> dict[int, float]:
        return {points: float(c) for points, c in odds.end.items() if low <= points < high}

    chart = {
        "Out of play": (GREY, rolls(0, OUTER_RING)),
        "Lands": (BLUE, rolls(OUTER_RING, TAKEOUT_ROLL)),
        "Takes out, then lands": (CORAL, rolls(TAKEOUT_ROLL, 99)),
    }
    _bars(axes["roll"], "A roll", chart, {roll: f"{ways}/36" for roll, ways in WAYS.items()})
    axes["roll"].set_xlabel("Sum of two dice")
    spread = {
        f"Steal, {wording.percent(odds.steal, 1)}": (CORAL, ends(-99, 0)),
        "Blank": (GREY, ends(0, 1)),
        f"Hammer scores, {wording.percent(odds.hammer_scores, 1)}": (BLUE, ends(1, 99)),
    }
    shown = {points: wording.percent(chance).rstrip("%") for points, chance in odds.end.items()}
    _bars(axes["end"], "An end", spread, shown)
    axes["end"].set_xlabel("Points, as the hammer team sees them")

    game = {label: getattr(odds, name) for name, label in wording.GAME_RESULTS.items()}
    widths = [100 * float(chance) for chance in game.values()]
    bars = axes["game"].barh(range(len(game)), widths, color=(GREY, GREY, BLUE, CORAL))
    labels = [f"{label}: {wording.percent(chance)}" for label, chance in game.items()]
    axes["game"].bar_label(bars, labels, padding=4, fontsize=9)
    axes["game"].set(title="A game", xlabel="Chance (%)", xlim=(0, 100), yticks=[])
    axes["game"].invert_yaxis()
    for panel in axes.values():
        panel.grid(False)
