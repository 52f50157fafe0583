"""`curling train`: one run, in one folder."""

import itertools
import os
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from curling_env.cli.options import (
    JsonOption,
    RayOption,
    WorkersOption,
    only_results_on_stdout,
    print_json,
    say,
)
from curling_env.reporting.tables import Table
from curling_env.support.assignments import parse_assignment
from curling_env.support.errors import InputError, printable
from curling_env.training import run
from curling_env.training.algorithms import ALGORITHMS
from curling_env.training.config import load_config
from curling_env.training.folder import Progress, RunFolder
from curling_env.training.settings import TrainConfig

app = typer.Typer(add_completion=False)

_RUNS = Path("runs")


def _option(metavar: str, help: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, show_default=False)


def _new_folder(name: str) -> RunFolder:
    paths = (_RUNS / (f"{name}-{n}" if n > 1 else name) for n in itertools.count(1))
    return RunFolder(next(path for path in paths if not os.path.lexists(path)))


def _latest_folder() -> RunFolder:
    starts = list(_RUNS.glob("*/run.json"))
    if not starts:
        raise InputError(f"There is no run to resume in {_RUNS}; name its folder with --out.")
    return RunFolder(max(starts, key=lambda file: file.stat().st_mtime).parent)


def _report(folder: RunFolder, config: TrainConfig, progress: Progress) -> str:
    best = progress.best
    table = Table(
        ("Opponent", "Opening", "Score", "95% interval"),
        [(c.opponent, c.opening, c.score, f"{c.low:.3f} to {c.high:.3f}") for c in best.cells],
        f"Best model, after {best.steps:,} steps: {config.hand} hand, "
        f"{best.cells[0].games:,} games a cell, seed {config.evaluation.seed}",
        text_columns=2,
    )
    lines = (
        f"Learning curve: {folder.curve}",
        f"Those games chose the model. For fresh ones: curling evaluate {_quoted(folder)}",
    )
    return "\n".join([table.text(), "", *map(printable, lines)])


def _quoted(folder: RunFolder) -> str:
    """As an agent's name, a bare `ppo` would be the shipped player and not the folder."""
    path = str(folder.path) if len(folder.path.parts) > 1 else f".{os.sep}{folder.path}"
    return f'"{path}"' if os.name == "nt" else shlex.quote(path)


@app.command()
def train(
    config: Annotated[
        Path | None,
        typer.Argument(help="A YAML config, or with --resume a run folder.", show_default=False),
    ] = None,
    algo: Annotated[str | None, _option("NAME", f"One of {', '.join(ALGORITHMS)}.")] = None,
    steps: Annotated[str | None, _option("N", "How long to train, such as 1e6.")] = None,
    seed: Annotated[int | None, _option("N", "Fixes every random draw.")] = None,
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
    workers: WorkersOption = 1,
    ray: RayOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train an agent, and keep everything about the run in one folder."""
    flags = {"--algo": algo, "--steps": steps, "--seed": seed}
    given = [(flag, str(value)) for flag, value in flags.items() if value is not None]
    texts = [*(assignments or ()), *(f"{flag[2:]}={value}" for flag, value in given)]
    changes = [parse_assignment(text) for text in texts]
    if resume and config is not None and out is None and RunFolder(config).holds_run:
        config, out = None, config
    if resume:
        folder = _latest_folder() if out is None else RunFolder(out)
        recipe = folder.config(changes) if config is None else load_config(config, changes)
    else:
        recipe = load_config(config, changes)
        folder = RunFolder(out) if out else _new_folder(config.stem if config else recipe.algo)

    command = ["curling", "train", *([str(config)] if config else [])]
    command += itertools.chain(*given, *(("--set", text) for text in assignments or ()))
    command += ["--out", str(folder.path), *["--resume"] * resume]
    try:
        with only_results_on_stdout():
            progress = run.train(
                recipe,
                folder.path,
                resume=resume,
                workers=workers,
                ray=ray,
                command=command,
                show=True,
            )
    except KeyboardInterrupt:
        if folder.holds_run:
            say(f"Stopped. To go on: curling train --resume --out {_quoted(folder)}")
        raise
    if as_json:
        best = progress.best.model_dump(mode="json")
        print_json({**progress.model_dump(mode="json"), "out": str(folder.path), "best": best})
    else:
        print(_report(folder, recipe, progress))
