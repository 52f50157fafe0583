"""From an experiment's name or file to its report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curling_env.experiments.blocks import Section
from curling_env.experiments.folder import claim_folder
from curling_env.experiments.recipe import RECIPE_FORMAT, Recipe
from curling_env.experiments.registry import EXPERIMENTS, GUARD_STUDY, OWN_QUESTION, Experiment
from curling_env.experiments.report import results_of, write_report
from curling_env.experiments.runner import TaskRunner
from curling_env.parallel.workers import Workers
from curling_env.support.assignments import apply_assignments
from curling_env.support.errors import InputError, choice, require_extra
from curling_env.support.settings import check_format
from curling_env.support.yaml_files import read_yaml


@dataclass(frozen=True)
class Plan:
    """What to run: some experiments by name, and the recipe that they share."""

    name: str
    parts: Mapping[str, Experiment]
    recipe: Recipe
    quick: bool = False

    def cautions(self) -> list[str]:
        """What to say before any finding."""
        caution = "This is a quick run, for a first look. Leave out --quick for figures to rely on."
        return [caution] * self.quick


def _parts(name: object) -> dict[str, Experiment]:
    chosen = choice("experiment", name, ["all", *EXPERIMENTS])
    return GUARD_STUDY if chosen == "all" else {chosen: EXPERIMENTS[chosen]}


def _read(path: str) -> tuple[dict[str, Experiment], dict[str, Any]]:
    """A file with the key `experiment` is a recipe for that one. Any other is a user's question."""
    data = read_yaml(path)
    if data is None:
        raise InputError(f"{path} is empty.")
    check_format(data, RECIPE_FORMAT, path)
    if not {"experiment", "arms"} & data.keys():
        raise InputError(
            f"{path} needs the key 'arms' for a question, or 'experiment' for a recipe."
        )
    try:
        parts = _parts(data["experiment"]) if "experiment" in data else {"question": OWN_QUESTION}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return parts, {key: value for key, value in data.items() if key not in ("format", "experiment")}


def make_plan(what: str, changes: Iterable[str] = (), quick: bool = False) -> Plan:
    """Read an experiment's name or a YAML file, with any `KEY=VALUE` changes to its recipe."""
    require_extra("plot", "An experiment's report")
    what = what.strip()
    is_file = what.lower().endswith((".yaml", ".yml"))
    parts, given = _read(what) if is_file else (_parts(what), {})
    recipe = next(iter(parts.values())).recipe.read(apply_assignments(changes, given), what, quick)
    return Plan(Path(what).stem if is_file else what.lower(), parts, recipe, quick)


def run_plan(
    plan: Plan, folder: Path, workers: Workers, progress: bool = False
) -> tuple[dict[str, Section], dict[str, Any]]:
    """Run or resume a plan. Return the report's sections, and what results.json holds.

    Parts that the folder has already finished stay in its report.
    """
    plan.recipe.check()
    manifest = claim_folder(folder, plan.recipe)
    wanted = {*manifest.finished, *plan.parts}
    parts = {name: entry for name, entry in {**EXPERIMENTS, **plan.parts}.items() if name in wanted}
    runner = TaskRunner(folder, workers, progress)
    sections = {name: entry.run(plan.recipe, runner) for name, entry in parts.items()}
    results = results_of(plan.recipe.heading, sections, manifest.recipe, manifest.agents)
    preface = [*plan.cautions(), *plan.recipe.preface()]
    write_report(folder, results, sections, preface, plan.recipe.method())
    manifest.replace(finished=tuple(sections)).save(folder)
    return sections, results
