"""`curling train`: one run in one folder, or one for each of several seeds."""

import itertools
import os
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from curling_env.cli.options import (
    GameOption,
    JsonOption,
    RayOption,
    WorkersOption,
    only_results_on_stdout,
    print_json,
    say,
    whole,
)
from curling_env.reporting.tables import Table
from curling_env.support.assignments import parse_assignment
from curling_env.support.errors import printable
from curling_env.training.algorithms import ALGORITHMS
from curling_env.training.api import TrainingPlan
from curling_env.training.folder import RunFolder
from curling_env.training.runs import Run, seeds_in

app = typer.Typer(add_completion=False)


def _option(metavar: str, help: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, show_default=False)


def _report(run: Run) -> str:
    best, config = run.best, run.config
    table = Table(
        ("Opponent", "Opening", "Score", "95% interval"),
        [(c.opponent, c.opening, c.score, f"{c.low:.3f} to {c.high:.3f}") for c in best.cells],
        f"Best model, after {best.steps:,} steps: {config.hand} hand, "
        f"{best.cells[0].games:,} games a cell, seed {config.evaluation.seed}",
        text_columns=2,
    )
    lines = (
        f"Learning curve: {RunFolder(run.path).curve}",
        f"Those games chose the model. For fresh ones: curling evaluate {_quoted(run.path)}"
        + " --game ice" * (config.rules.game == "ice"),
    )
    return "\n".join([table.text(), "", *map(printable, lines)])


def _report_seeds(runs: list[Run], out: Path) -> str:
    table = Table(
        ("Seed", "Best after", "Worst cell", "Mean"),
        [(str(r.config.seed), f"{r.best.steps:,} steps", r.best.worst, r.best.mean) for r in runs],
        f"Best models: {runs[0].config.hand} hand, {runs[0].best.cells[0].games:,} games a cell, "
        f"seed {runs[0].config.evaluation.seed}",
        text_columns=2,
    )
    advice = f"Those games chose the models. For fresh ones: curling compare {_quoted(out)}"
    return f"{table.text()}\n\n{printable(advice)}"


def _as_json(run: Run) -> dict[str, Any]:
    progress = RunFolder(run.path).progress().model_dump(mode="json")
    return {**progress, "out": str(run.path), "best": run.best.model_dump(mode="json")}


def _quoted(folder: Path) -> str:
    """As an agent's name, a bare `ppo` would be the shipped player and not the folder."""
    path = str(folder) if len(folder.parts) > 1 else f".{os.sep}{folder}"
    return f'"{path}"' if os.name == "nt" else shlex.quote(path)


@app.command()
def train(
    config: Annotated[
        Path | None,
        typer.Argument(help="A YAML config, or with --resume a run folder.", show_default=False),
    ] = None,
    algo: Annotated[
        str | None,
        _option(
            "NAME",
            f"One of {', '.join(ALGORITHMS)}, or a Stable-Baselines3 class as MODULE:CLASS or "
            "file.py:Class.",
        ),
    ] = None,
    game: GameOption = None,
    steps: Annotated[int | None, whole("How long to train, such as 1e6.")] = None,
    cpu_minutes: Annotated[
        str | None, _option("N", "Train for this much CPU time, in place of --steps.")
    ] = None,
    seed: Annotated[int | None, whole("Fixes every random draw.")] = None,
    seeds: Annotated[int | None, whole("Train N runs, from --seed up, on the workers.")] = None,
    out: Annotated[Path | None, _option("DIR", "The run folder; by default, one in runs/.")] = None,
    assignments: Annotated[
        list[str] | None,
        _option(
            "KEY=VALUE", "Any key of the config, as in env.opening=empty. Repeatable.", "--set"
        ),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the run in --out, or with the latest.")
    ] = False,
    allow_changes: Annotated[
        bool,
        typer.Option("--allow-changes", help="Resume although your code or agents have changed."),
    ] = False,
    workers: WorkersOption = 1,
    ray: RayOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train an agent, and keep everything about the run in one folder."""
    flags = {"--algo": algo, "--steps": steps, "--cpu-minutes": cpu_minutes, "--seed": seed}
    flags["--game"] = game
    given = [(flag, str(value)) for flag, value in flags.items() if value is not None]
    texts = [*(assignments or ()), *(f"{f[2:].replace('-', '_')}={value}" for f, value in given)]
    plan = TrainingPlan.of(config, [parse_assignment(text) for text in texts], out, seeds, resume)

    command = ["curling", "train", *([str(config)] if config and config != plan.out else [])]
    command += itertools.chain(*given, *(("--set", text) for text in assignments or ()))
    command += ["--seeds", str(seeds)] if seeds else []
    command += ["--out", str(plan.out), *["--resume"] * resume]
    command += ["--allow-changes"] * allow_changes
    try:
        with only_results_on_stdout():
            runs = plan.train(workers, ray, allow_changes, shlex.join(command), show=True)
    except KeyboardInterrupt:
        if RunFolder(plan.out).holds_run or seeds_in(plan.out):
            say(f"Stopped. To go on: curling train --resume --out {_quoted(plan.out)}")
        raise
    if plan.seeds is None:
        print_json(_as_json(runs[0])) if as_json else print(_report(runs[0]))
    elif as_json:
        print_json({"out": str(plan.out), "runs": [_as_json(run) for run in runs]})
    else:
        print(_report_seeds(runs, plan.out))
