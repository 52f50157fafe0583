"""`curling experiment`: the guard study, the other experiments, and users' own questions."""

import itertools
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from curling_env.cli import options
from curling_env.experiments.blocks import DataTable, Remark, Section
from curling_env.experiments.plan import Plan, make_plan, run_plan
from curling_env.experiments.report import by_claim
from curling_env.parallel.workers import Workers
from curling_env.reporting.tables import Table
from curling_env.studies.registry import CATALOGUE, EXPERIMENTS, GUARD_STUDY
from curling_env.support.errors import InputError, printable
from curling_env.support.files import user_path

app = typer.Typer(add_completion=False)


def _list(as_json: bool) -> None:
    summaries = {
        "all": f"The guard study: the {len(GUARD_STUDY)} experiments that follow, in one report.",
        **{name: entry.summary for name, entry in EXPERIMENTS.items()},
    }
    if as_json:
        listed = [{"name": name, "summary": summary} for name, summary in summaries.items()]
        options.print_json({"format": 1, "experiments": listed})
    else:
        print(Table(["Name", "Question"], list(summaries.items()), text_columns=2).text())


def _print_grids(grids: Sequence[Table]) -> None:
    for grid in grids:
        print(textwrap.indent(grid.text(), "    "), end="\n\n")


def _summarise(sections: Mapping[str, Section], quick: bool) -> None:
    for section in sections.values():
        if section.answer:
            print(printable(section.title))
            for heading, lines in section.answer.lines().items():
                for start, line in itertools.zip_longest([heading], lines, fillvalue=""):
                    print(textwrap.fill(f"    {start:<17}{line}", 100, subsequent_indent=" " * 23))
            print()
            _print_grids(section.grids(quick))
            if quick and section.left_open():
                print(f"    {section.left_open()}\n")
            continue
        for claim, verdicts in by_claim(section).items():
            print(printable(claim))
            for verdict in verdicts:
                print(printable(f"    {verdict.play}: {verdict}"))
            _print_grids([verdict.grid() for verdict in verdicts if verdict.cases])
    if len(sections) == 1:
        (section,) = sections.values()
        for block in section.blocks:
            if isinstance(block, Remark):
                print(f"\n{textwrap.fill(printable(block), 100)}")
            if isinstance(block, DataTable) and not block.folded:
                print(f"\n{printable(block.caption)}\n{block.shown().text()}")


def run_and_report(plan: Plan, folder: Path, workers: Workers, as_json: bool) -> None:
    """Run a plan, and print what it found."""
    try:
        with options.only_results_on_stdout(), workers as pool:
            sections, results = run_plan(plan, folder, pool, progress=True)
    except KeyboardInterrupt:
        options.say("Stopped. The same command goes on from here.")
        raise
    for caution in plan.cautions():
        options.say(caution)
    if as_json:
        options.print_json(results)
    else:
        _summarise(sections, plan.quick)
    for flagged in results["flags"]:
        options.say(f"Failed control: {flagged['flag']}")
    options.say(
        f"The report is {folder / 'report.html'}, with its numbers as CSV and JSON beside it."
    )


@app.command()
def experiment(
    what: Annotated[
        str,
        typer.Argument(
            metavar="NAME|FILE.yaml",
            help="An experiment, all, list, or a file with a recipe or a question of your own.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder for the report. The default is runs/NAME."),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Fewer games, for a first look.")] = False,
    seed: Annotated[int | None, options.whole("In place of the recipe's seed.")] = None,
    seeds: Annotated[
        int | None, options.whole("How many seeds each learner is trained on.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the recipe. Repeatable."),
    ] = None,
    workers: options.WorkersOption = 1,
    ray: options.RayOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Run an experiment and write its report. The same command resumes one that was stopped."""
    if what.strip().lower() == "list":
        return _list(as_json)
    plan = make_plan(CATALOGUE, what, changes or (), quick)
    recipe = plan.recipe
    if seeds is not None and "seeds" not in type(recipe).model_fields:
        raise InputError(f"{plan.name} takes no --seeds; --seed N chooses its one seed.")
    for key, value in (("seed", seed), ("seeds", seeds)):
        if value is not None:
            recipe = recipe.parse({**dict(recipe), key: value}, f"--{key}")
    name = f"{plan.name}-quick" if quick else plan.name
    folder = user_path(out) if out else Path("runs", name)
    run_and_report(replace(plan, recipe=recipe), folder, Workers(workers, ray), as_json)
