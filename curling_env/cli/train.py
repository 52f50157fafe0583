"""`curling train`: one run in one folder, or one for each of several seeds."""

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
from curling_env.cli.train_report import (
    as_argument,
    command_line,
    run_as_json,
    run_report,
    seeds_report,
)
from curling_env.support.assignments import parse_assignment
from curling_env.training.algorithms import ALGORITHMS
from curling_env.training.api import TrainingPlan
from curling_env.training.folder import RunFolder
from curling_env.training.runs import seeds_in

app = typer.Typer(add_completion=False)


def _option(metavar: str, help: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, show_default=False)


def _typed(
    config: Path | None, plan: TrainingPlan, flags: list[tuple[str, Any]], allow_changes: bool
) -> str:
    """The command in full, for the run's record. `flags` are those that take a value."""
    words = ["train"]
    if config and config != plan.out:
        words.append(str(config))
    for flag, value in flags:
        if value is not None:
            words += [flag, str(value)]
    if plan.resume:
        words.append("--resume")
    if allow_changes:
        words.append("--allow-changes")
    return command_line(*words)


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
    keys = {"algo": algo, "steps": steps, "cpu_minutes": cpu_minutes, "seed": seed, "game": game}
    texts = list(assignments or ())
    texts += [f"{key}={value}" for key, value in keys.items() if value is not None]
    plan = TrainingPlan.of(config, [parse_assignment(text) for text in texts], out, seeds, resume)

    flags: list[tuple[str, Any]] = [("--" + key.replace("_", "-"), keys[key]) for key in keys]
    flags += [("--set", text) for text in assignments or ()]
    flags += [("--seeds", seeds), ("--out", plan.out)]
    command = _typed(config, plan, flags, allow_changes)
    try:
        with only_results_on_stdout():
            runs = plan.train(workers, ray, allow_changes, command, show=True)
    except KeyboardInterrupt:
        if RunFolder(plan.out).holds_run or seeds_in(plan.out):
            resuming = command_line("train", "--resume", "--out", as_argument(plan.out))
            say(f"Stopped. To go on: {resuming}")
        raise
    if as_json and plan.seeds is None:
        print_json(run_as_json(runs[0]))
    elif as_json:
        print_json({"out": str(plan.out), "runs": [run_as_json(run) for run in runs]})
    elif plan.seeds is None:
        print(run_report(runs[0]))
    else:
        print(seeds_report(runs, plan.out))
