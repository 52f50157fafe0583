"""What `curling train` prints when it has finished."""

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from curling_env.game.games import DEFAULT_GAME, game_of
from curling_env.game.rules import Rules, defaults_of
from curling_env.reporting.tables import Table
from curling_env.support.configs import differences
from curling_env.support.errors import printable
from curling_env.training.folder import RunFolder
from curling_env.training.progress import Point
from curling_env.training.runs import Run
from curling_env.training.settings import EvaluationSettings, TrainConfig


def command_line(*words: str) -> str:
    """A `curling` command as this system's shell needs it typed."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["curling", *words])


def as_argument(folder: Path) -> str:
    """A folder as commands must be given it. A bare `ppo` would name the shipped player."""
    if len(folder.parts) > 1 and not str(folder).startswith(("-", "~")):
        return str(folder)
    return f".{os.sep}{folder}"


def _rules_flags(rules: Rules) -> list[str]:
    """The flags that give exactly some rules."""
    flags = []
    if game_of(rules) is not DEFAULT_GAME:
        flags += ["--game", rules.game]
    benchmark = Rules.over(defaults_of(rules.game), None).model_dump(mode="json")
    for key, value, _ in differences(rules.model_dump(mode="json"), benchmark):
        flags += ["--rules", f"{key}={value}"]
    return flags


def _draw_flags(config: TrainConfig) -> list[str]:
    """The flags that draw each game's conditions as a run's evaluations did."""
    flags = []
    for key, value in config.evaluation_draws().items():
        text = ",".join(map(str, value)) if isinstance(value, list) else json.dumps(value)
        flags += ["--randomize", f"{key}={text}"]
    if config.evaluation.hidden:
        flags.append("--hidden")
    return flags


def _match_flags(config: TrainConfig) -> list[str]:
    """The flags that repeat a run's evaluations, wherever those differ from the benchmark."""
    plan = config.evaluation
    usual = EvaluationSettings()
    flags = _rules_flags(config.rules)
    if plan.against != usual.against:
        flags += ["--against", ",".join(plan.against)]
    if plan.opening != usual.opening:
        flags += ["--opening", ",".join(plan.opening)]
    if config.hand != TrainConfig.model_fields["hand"].default:
        flags += ["--hand", str(config.hand)]
    return flags + _draw_flags(config)


def _evaluate_command(run: Run) -> str:
    words = ["evaluate", as_argument(run.path), *_match_flags(run.config)]
    for key, value in run.config.evaluation.agent.items():
        words += ["--set", f"{key}={json.dumps(value)}"]
    return command_line(*words)


def run_report(run: Run) -> str:
    """The best model's scores, and how to measure it on fresh games."""
    table = Table(
        ("Opponent", "Opening", "Score", "95% interval"),
        [(c.opponent, c.opening, c.score, f"{c.low:.3f} to {c.high:.3f}") for c in run.best.cells],
        f"Best model, after {run.best.steps:,} steps: {run.config.evaluation_conditions()}",
        text_columns=2,
    )
    lines = (
        f"Learning curve: {RunFolder(run.path).curve}",
        f"Those games helped to choose the model. For fresh ones: {_evaluate_command(run)}",
    )
    return "\n".join([table.text(), "", *map(printable, lines)])


def _scores(point: Point) -> dict[str, float]:
    """An evaluation in brief, by heading. One cell is its own worst and mean."""
    if len(point.cells) == 1:
        (cell,) = point.cells
        return {f"Against {cell.opponent}, {cell.opening}": cell.score}
    return {"Worst cell": point.worst, "Mean": point.mean}


def seeds_report(runs: list[Run], out: Path) -> str:
    """Each seed's best model, and how to measure them all on fresh games."""
    table = Table(
        ("Seed", "Best after", *_scores(runs[0].best)),
        [(str(r.config.seed), f"{r.best.steps:,} steps", *_scores(r.best).values()) for r in runs],
        f"Best models: {runs[0].config.evaluation_conditions()}",
        text_columns=2,
    )
    command = command_line("compare", as_argument(out), *_match_flags(runs[0].config))
    advice = f"Those games helped to choose the models. For fresh ones: {command}"
    return f"{table.text()}\n\n{printable(advice)}"


def run_as_json(run: Run) -> dict[str, Any]:
    """A run's progress, its folder and its best evaluation."""
    progress = RunFolder(run.path).progress().model_dump(mode="json")
    return {**progress, "out": str(run.path), "best": run.best.model_dump(mode="json")}
