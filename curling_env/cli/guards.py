"""`curling guards`: does my agent guard?"""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from curling_env.cli import options
from curling_env.cli.experiment import run_and_report
from curling_env.evaluation.benchmark import listed
from curling_env.experiments.plan import Plan
from curling_env.parallel.workers import Workers
from curling_env.studies.guards.agent_guards import AgentGuards
from curling_env.studies.registry import CATALOGUE
from curling_env.support.errors import require_extra
from curling_env.support.files import user_path

app = typer.Typer(add_completion=False)

_NAME = "agent-guards"


def _option(metavar: str, help: str, default: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=default)


@app.command()
def guards(
    agent: Annotated[
        str,
        typer.Argument(help="Any agent that `evaluate` takes. A file may run its author's code."),
    ],
    against: Annotated[
        list[str] | None, _option("AGENTS", "Opponents, with commas.", "hard")
    ] = None,
    opening: Annotated[
        list[str] | None, _option("NAMES", "empty, random or mixed, with commas.", "empty,random")
    ] = None,
    hand: Annotated[
        str | None,
        _option(
            "NAME",
            "The throws' error: exact, hard, normal, easy, or ANGLE,WEIGHT.",
            "hard, or a level's own",
        ),
    ] = None,
    games: Annotated[
        int, options.whole("Against each opponent, from each opening.")
    ] = AgentGuards.model_fields["games"].default,
    seed: options.SeedOption = 0,
    game: options.GameOption = None,
    rules: options.RulesOption = None,
    out: Annotated[
        Path | None, _option("DIR", "The folder for the report.", "runs/guards-AGENT")
    ] = None,
    workers: options.WorkersOption = 1,
    ray: options.RayOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show an agent's kinds of throw, where its stones rest, and what forbidding guards costs."""
    require_extra("plot", "The report of curling guards")
    given: dict[str, Any] = {"agent": agent, "hand": hand, "games": games, "seed": seed}
    if against:
        given["opponents"] = listed("opponent", against)
    if opening:
        given["openings"] = listed("opening", opening)
    given["rules"] = options.parse_rules(rules, game)
    recipe = AgentGuards.parse(given, "curling guards")
    stem = re.sub(r"[^a-z0-9]+", "-", Path(agent).name.lower())[:60].strip("-")
    folder = user_path(out) if out else Path("runs", f"guards-{stem}")
    plan = Plan(_NAME, CATALOGUE.parts(_NAME), recipe, CATALOGUE)
    run_and_report(plan, folder, Workers(workers, ray), as_json)
