"""`curling compare`: runs, groups of seeds and agents in one table, with their curves."""

import contextlib
import warnings
from pathlib import Path
from typing import Annotated

import typer

from curling_env.cli import options
from curling_env.cli.evaluate import AgainstOption, OpeningsOption
from curling_env.evaluation import benchmark
from curling_env.evaluation.outputs import check_folder
from curling_env.experiments.blocks import DataTable, Remark, Section
from curling_env.experiments.comparison.curves import MAX_CURVES_BYTES
from curling_env.experiments.comparison.entrants import check_entrants, read_entrants
from curling_env.experiments.comparison.scores import Scored, score_entrants
from curling_env.experiments.comparison.section import CURVES, comparison_section
from curling_env.experiments.report import held_for_a_report, results_of, write_report
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.parallel.workers import Workers
from curling_env.reporting.tables import Table
from curling_env.support.errors import InputError, choice, printable, require_extra
from curling_env.support.files import atomic_files, read_json

app = typer.Typer(add_completion=False)

_NAME = "comparison"
_TITLE = "Comparison"
_FILES = [
    *("report.html", "results.json", CURVES),
    *(
        f"{_NAME}{part}.{kind}"
        for part in ("", "-gains", "-costs")
        for kind in ("csv", "md", "tex")
    ),
    *(f"{_NAME}-{part}.{kind}" for part in ("curves", "cells") for kind in ("png", "pdf")),
    *(f"{_NAME}-{part}.csv" for part in ("cells", "gains-cells", "seeds", "points")),
]
"""Every file that a comparison may write."""
_FORMATS = ("text", "csv", "markdown", "latex")


def _earlier_files(folder: Path) -> list[Path]:
    """An earlier comparison's files, which a new one replaces. Nothing else is overwritten."""
    files = [folder / name for name in _FILES if (folder / name).exists()]
    stored = folder / "results.json"
    results = read_json(stored, MAX_CURVES_BYTES) if stored in files else None
    if files and not (isinstance(results, dict) and results.get("title") == _TITLE):
        raise InputError(f"A comparison would overwrite {files[0]}; choose another --out.")
    return files


def _rules(of_runs: Rules | None, changes: list[str] | None, game: str | None) -> Rules:
    """The rules to play: those of any runs, with what `--rules` changes in them."""
    if of_runs is None:
        return options.parse_rules(changes, game)
    if game is not None and options.parse_rules(None, game).game != of_runs.game:
        raise InputError(f"The runs are of the {of_runs.game} game, so leave out --game.")
    return options.parse_rules(changes, defaults={**of_runs.to_dict(), "game": of_runs.game})


def _digests(scored: list[Scored]) -> dict[str, str]:
    """The SHA-256 of each agent and opponent that came from a file, by name."""
    digests = {}
    for one in scored:
        for results in one.evaluations:
            if "sha256" in results.agent:
                digests[results.agent["name"]] = results.agent["sha256"]
            digests |= results.opponent_files
    return digests


def _print(section: Section, form: str) -> None:
    tables = [one for one in section.blocks if isinstance(one, DataTable) and not one.folded]
    if form == "text":
        print("\n\n".join(f"{printable(t.caption)}\n{t.shown().text()}" for t in tables))
    elif form == "csv":
        print(Table.of(tables[0].plain_rows()).csv(), end="")
    else:
        print("\n\n".join(getattr(table.shown(), form)() for table in tables))
    for block in section.blocks:
        if isinstance(block, Remark):
            options.say(printable(block))


@app.command()
def compare(
    names: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN|AGENT...",
            help="Run folders, folders of seeds, agents' names, or a curves.json to draw beside "
            "them. LABEL=NAME names a row, and runs with one label are a group of seeds.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write report.html, the tables and the curves here."),
    ] = None,
    form: Annotated[
        str, typer.Option("--format", metavar="NAME", help="Print text, csv, markdown or latex.")
    ] = "text",
    last: Annotated[
        bool, typer.Option("--last", help="Play each run's last model, and not its best.")
    ] = False,
    against: AgainstOption = None,
    opening: OpeningsOption = None,
    hand: options.HandOption = "hard",
    games: Annotated[int, options.whole("In each cell, for each seed.")] = benchmark.DEFAULT_GAMES,
    seed: options.SeedOption = 0,
    game: options.GameOption = None,
    rules: options.RulesOption = None,
    randomize: options.RandomizeOption = None,
    hidden: options.HiddenOption = False,
    workers: options.WorkersOption = 1,
    ray: options.RayOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Play runs and agents in the same games, and set their scores and curves side by side."""
    form = choice("format", form, _FORMATS)
    bounds = Hand.parse(hand)
    if as_json and form != "text":
        raise InputError("Give either --json or --format.")
    entrants = read_entrants(names, last)
    chosen = _rules(check_entrants(entrants), rules, game)
    if out is not None:
        require_extra("plot", "A comparison's report")
        out = check_folder(out)
    elif stored := [entrant.name for entrant in entrants if not entrant.agents]:
        raise InputError(f"{stored[0]} has only its curves, so add --out DIR to draw them.")
    if not last and any(run.config.evaluation.seed == seed for e in entrants for run in e.runs):
        warnings.warn(f"Seed {seed} chose the best models, so it flatters them.", stacklevel=1)
    protocol = {
        "against": benchmark.listed("opponent", against or benchmark.OPPONENTS),
        "opening": benchmark.listed("opening", opening or benchmark.OPENINGS),
        "games": games,
        "seed": seed,
        "randomize": options.parse_randomize(randomize),
        "hidden": hidden,
    }
    recipe = {"compare": names, "last": last, **protocol, "hand": hand, "rules": chosen.to_dict()}
    with contextlib.nullcontext() if out is None else held_for_a_report(out):
        earlier = [] if out is None else _earlier_files(out)
        with options.only_results_on_stdout(), Workers(workers, ray) as pool:
            scored = score_entrants(entrants, chosen, bounds, True, workers=pool, **protocol)
        section = comparison_section(_NAME, _TITLE, entrants, scored, with_costs=True)
        results = results_of(_TITLE, {_NAME: section}, recipe, _digests(scored))
        if as_json:
            options.print_json(results)
        elif scored:
            _print(section, form)
        if out is not None:
            with atomic_files(out, outdated=earlier) as staging:
                write_report(staging, results, {_NAME: section})
            page = out / "report.html"
            options.say(f"The report is {page}, with its tables and figures beside it.")
