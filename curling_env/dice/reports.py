"""The exact odds and a simulation, as terminal tables and as JSON."""

from fractions import Fraction
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from curling_env.dice import wording
from curling_env.dice.odds import Odds
from curling_env.dice.rules import WAYS, DiceRules
from curling_env.dice.simulation import Sample
from curling_env.dice.wording import GAME_RESULTS, counted, percent

_BAR_WIDTH = 30


def odds_json(rules: DiceRules, odds: Odds) -> dict[str, Any]:
    """The odds as unrounded numbers."""
    figures = [*GAME_RESULTS, "hammer_scores", "steal", "points_per_end", "hammer_worth"]
    return {
        "format": 1,
        "rules": rules.model_dump(),
        "rolls": {str(roll): ways / 36 for roll, ways in WAYS.items()},
        "end": {str(points): float(chance) for points, chance in odds.end.items()},
        **{name: float(getattr(odds, name)) for name in figures},
    }


def sample_json(rules: DiceRules, odds: Odds, sample: Sample, seed: int) -> dict[str, Any]:
    """Each sampled share, with Wilson's 95% interval, beside the exact one."""
    from scipy.stats import binomtest

    def compare(count: int, trials: int, exact: Fraction) -> dict[str, Any]:
        interval = list(map(float, binomtest(count, trials).proportion_ci(method="wilson")))
        return {
            "count": count,
            "share": count / trials,
            "interval": interval,
            "exact": float(exact),
        }

    ends = sum(sample.end.values())
    return {
        "format": 1,
        "rules": rules.model_dump(),
        "seed": seed,
        "games": sample.games,
        "ends": ends,
        "end": {
            str(points): compare(n, ends, odds.end[points]) for points, n in sample.end.items()
        },
        **{
            name: compare(getattr(sample, name), sample.games, getattr(odds, name))
            for name in GAME_RESULTS
        },
    }


def _table(*headings: str, right: tuple[int, ...]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, heading in enumerate(headings):
        table.add_column(heading, justify="right" if i in right else "left")
    return table


def _print(console: Console, rules: DiceRules, *parts: Table | str) -> None:
    console.print(f"Dice Curling. {wording.describe(rules)}.", style="bold")
    for part in parts:
        console.print()
        console.print(part)


def print_odds(console: Console, rules: DiceRules, odds: Odds) -> None:
    """Print the dice chart, the spread of an end's results, and the odds of a game."""
    chart = _table("Roll", "Effect", "Ways", "Chance", right=(0, 2, 3))
    for roll, ways in WAYS.items():
        chart.add_row(str(roll), wording.effect(roll, rules), f"{ways}/36", percent(ways / 36))

    spread = _table("Result of an end", "Chance", "", right=(1,))
    block = "#" if console.options.ascii_only else "█"
    tallest = max(odds.end.values())
    for points, chance in reversed(odds.end.items()):
        bar = block * round(_BAR_WIDTH * chance / tallest)
        spread.add_row(wording.end_result(points), percent(chance), bar)

    end = _table("An end".ljust(max(map(len, GAME_RESULTS.values()))), "", right=(1,))
    end.add_row("The hammer team scores", percent(odds.hammer_scores))
    end.add_row("The other team steals", percent(odds.steal))
    end.add_row("Mean points", f"{float(odds.points_per_end):.3f}")
    end.add_row("The hammer's net points", f"{float(odds.hammer_worth):+.3f}")

    game = _table("A game", "", right=(1,))
    for name, label in GAME_RESULTS.items():
        game.add_row(label, percent(getattr(odds, name)))
    _print(console, rules, chart, spread, end, game)


def print_sample(console: Console, rules: DiceRules, report: dict[str, Any]) -> None:
    """Print a simulation's report as a table: each sampled share beside the exact one."""
    table = _table("Result", "Sampled", "95% interval", "Exact", "", right=(1, 2, 3))
    ends = {wording.end_result(int(points)): row for points, row in reversed(report["end"].items())}
    games = {label: report[name] for name, label in GAME_RESULTS.items()}
    for section in (ends, games):
        for label, row in section.items():
            low, high = row["interval"]
            table.add_row(
                label,
                percent(row["share"], 3),
                f"{percent(low, 3)} to {percent(high, 3)}",
                percent(row["exact"], 3),
                "" if low <= row["exact"] <= high else "*",
            )
        table.add_row()
    note = (
        f"{counted(report['games'], 'game')} and their {counted(report['ends'], 'regular end')}, "
        f"seed {report['seed']}.\n"
        "* marks an exact value outside its interval, as about 1 in 20 should be."
    )
    _print(console, rules, table)
    console.print(note)
