"""`curling dice`: exact odds, play, simulation and a printable sheet."""

import json
import secrets
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from curling_env import dice
from curling_env.cli.options import whole
from curling_env.dice import figures, reports, wording
from curling_env.dice.rolls import SeededDice
from curling_env.dice.rules import MAX_ENDS
from curling_env.dice.screen import Lineup
from curling_env.dice.sheet import write_sheet
from curling_env.dice.terminal import Terminal
from curling_env.support.counts import check_count
from curling_env.support.errors import choice, printable

app = typer.Typer(add_completion=False)

_COLOURS = ["red", "yellow"]


def _rule_option(flag: str, help: str = "") -> typer.models.OptionInfo:
    help = help or wording.VARIATIONS[flag.replace("-", "_")][1]
    return typer.Option(f"--{flag}", help=help, rich_help_panel="Rules")


Guard = Annotated[bool, _rule_option("guard")]
DoubleTakeout = Annotated[bool, _rule_option("double-takeout")]
MixedDoubles = Annotated[bool, _rule_option("mixed-doubles")]
Skins = Annotated[bool, _rule_option("skins")]
Ends = Annotated[int, whole(f"Regular ends, from 1 to {MAX_ENDS}.", rich_help_panel="Rules")]
UntilDecided = Annotated[bool, _rule_option("until-decided", "Play extra ends until one scores.")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON, with unrounded numbers.")]


def _rules(context: typer.Context) -> dice.DiceRules:
    """The rules that a command's options give."""
    check_count("--ends", context.params["ends"], MAX_ENDS)
    return dice.DiceRules(**{name: context.params[name] for name in dice.DiceRules.model_fields})


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


@app.callback(invoke_without_command=True)
def _root(context: typer.Context) -> None:
    """Dice Curling: curling's scoring and hammer, with two dice and no decisions."""
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


@app.command()
def odds(
    context: typer.Context,
    guard: Guard = False,
    double_takeout: DoubleTakeout = False,
    mixed_doubles: MixedDoubles = False,
    skins: Skins = False,
    ends: Ends = 6,
    until_decided: UntilDecided = False,
    plot: Annotated[Path | None, typer.Option(help="Draw them in a PNG, SVG or PDF.")] = None,
    as_json: Json = False,
) -> None:
    """Show the exact odds of a roll, an end and a game."""
    rules = _rules(context)
    exact = dice.exact_odds(rules)
    if plot is not None:
        figures.plot_odds(rules, exact, plot)
        print(printable(f"Wrote {plot}"), file=sys.stderr)
    if as_json:
        print(json.dumps(reports.odds_json(rules, exact), indent=1))
    else:
        reports.print_odds(_console(), rules, exact)


@app.command()
def play(
    context: typer.Context,
    red: Annotated[str, typer.Option(help="A name, or a team's names with commas.")] = "Red",
    yellow: Annotated[str, typer.Option(help="The other player or team.")] = "Yellow",
    hammer: Annotated[
        str | None, typer.Option(help="Who has the first hammer, red or yellow; else a toss.")
    ] = None,
    auto: Annotated[bool, typer.Option("--auto", help="Play the whole game unasked.")] = False,
    seed: Annotated[int | None, whole("Fixes the toss and the dice.")] = None,
    guard: Guard = False,
    double_takeout: DoubleTakeout = False,
    mixed_doubles: MixedDoubles = False,
    skins: Skins = False,
    ends: Ends = 6,
    until_decided: UntilDecided = False,
) -> None:
    """Play a game in the terminal, with its dice or your own."""
    rules = _rules(context)
    teams = Lineup.parse(red, rules), Lineup.parse(yellow, rules)
    if seed is None:
        seed = secrets.randbelow(1_000_000)
    source = SeededDice(seed)
    if hammer is None:
        first = source.toss()
        how = "by the toss"
    else:
        first = _COLOURS.index(choice("team", hammer, _COLOURS))
        how = "as chosen"
    console = _console()
    console.print(f"Dice Curling. {wording.describe(rules)}.", style="bold")
    console.print(f"Seed {seed}. The first hammer (*) goes to {teams[first].name}, {how}.")
    terminal = Terminal(console, teams, source)
    game = dice.DiceGame(rules, hammer=first)
    if auto:
        terminal.watch(game)
    else:
        terminal.play(game)


@app.command()
def simulate(
    context: typer.Context,
    games: Annotated[int, whole("How many games to play.")] = 100_000,
    seed: Annotated[int, whole("Fixes the dice.")] = 0,
    as_json: Json = False,
    guard: Guard = False,
    double_takeout: DoubleTakeout = False,
    mixed_doubles: MixedDoubles = False,
    skins: Skins = False,
    ends: Ends = 6,
    until_decided: UntilDecided = False,
) -> None:
    """Play many games, and set their shares beside the exact odds."""
    rules = _rules(context)
    sample = dice.simulate(rules, games=games, seed=seed, progress=True)
    report = reports.sample_json(rules, dice.exact_odds(rules), sample, seed)
    if as_json:
        print(json.dumps(report, indent=1))
    else:
        reports.print_sample(_console(), rules, report)


@app.command()
def sheet(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="The PDF to write.")],
    paper: Annotated[str, typer.Option(help="a4 or letter.")] = "a4",
    guard: Guard = False,
    double_takeout: DoubleTakeout = False,
    mixed_doubles: MixedDoubles = False,
    skins: Skins = False,
    ends: Ends = 6,
    until_decided: UntilDecided = False,
) -> None:
    """Write a page to print: the house, the dice chart and score sheets."""
    write_sheet(_rules(context), out, paper)
    print(printable(f"Wrote {out}"))
