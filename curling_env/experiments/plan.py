"""From an experiment's name or file to its report."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curling_env.evaluation.outputs import check_folder
from curling_env.experiments.blocks import Section
from curling_env.experiments.catalogue import Catalogue, Experiment
from curling_env.experiments.folder import claim_folder
from curling_env.experiments.recipe import RECIPE_FORMAT, Recipe
from curling_env.experiments.report import held_for_a_report, results_of, write_report
from curling_env.experiments.runner import TaskRunner
from curling_env.parallel.workers import Workers
from curling_env.support.assignments import apply_assignments
from curling_env.support.errors import InputError, require_extra
from curling_env.support.files import atomic_files
from curling_env.support.settings import check_format
from curling_env.support.yaml_files import read_yaml

_OWN_QUESTION = Experiment("experiments.own_question", "A question of your own, from a YAML file.")


@dataclass(frozen=True)
class Plan:
    """What to run: some experiments by name, and the recipe that they share.

    Attributes:
        catalogue: where to find any other parts that the folder's report already holds.
    """

    name: str
    parts: Mapping[str, Experiment]
    recipe: Recipe
    catalogue: Catalogue
    quick: bool = False

    def cautions(self) -> list[str]:
        """What to say before any finding."""
        if not self.quick:
            return []
        more = self.recipe.full_run_adds()
        return [f"This is a quick run, for a first look. Leave out --quick for {more}."]


def _read(path: str, catalogue: Catalogue) -> tuple[Mapping[str, Experiment], dict[str, Any]]:
    """A file with the key `experiment` is a recipe for that one. Any other is a user's question."""
    data = read_yaml(path)
    if data is None:
        raise InputError(f"{path} is empty.")
    check_format(data, RECIPE_FORMAT, path)
    if not {"experiment", "arms"} & data.keys():
        raise InputError(
            f"{path} needs the key 'arms' for a question, or 'experiment' for a recipe."
        )
    given = {key: value for key, value in data.items() if key not in ("format", "experiment")}
    if "experiment" not in data:
        return {"question": _OWN_QUESTION}, given
    try:
        return catalogue.parts(data["experiment"]), given
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def make_plan(
    catalogue: Catalogue, what: str, changes: Iterable[str] = (), quick: bool = False
) -> Plan:
    """Read an experiment's name or a YAML file, with any `KEY=VALUE` changes to its recipe."""
    require_extra("plot", "An experiment's report")
    what = what.strip()
    is_file = what.lower().endswith((".yaml", ".yml"))
    parts, given = _read(what, catalogue) if is_file else (catalogue.parts(what), {})
    recipe_class = next(iter(parts.values())).recipe
    recipe = recipe_class.read(apply_assignments(changes, given), what, quick)
    name = Path(what).stem if is_file else what.lower()
    return Plan(name, parts, recipe, catalogue, quick)


def run_plan(
    plan: Plan, folder: Path, workers: Workers, progress: bool = False
) -> tuple[dict[str, Section], dict[str, Any]]:
    """Run or resume a plan. Return the report's sections, and what results.json holds.

    Parts that the folder has already finished stay in its report.
    """
    plan.recipe.check()
    with held_for_a_report(check_folder(folder)):
        manifest = claim_folder(folder, plan.recipe)
        wanted = {*manifest.finished, *plan.parts}
        known = {**plan.catalogue.experiments, **plan.parts}
        runner = TaskRunner(folder, workers, progress)
        sections = {name: known[name].run(plan.recipe, runner) for name in known if name in wanted}
        results = results_of(plan.recipe.heading, sections, manifest.recipe, manifest.agents)
        preface = [*plan.cautions(), *plan.recipe.preface()]
        with atomic_files(folder) as staging:
            write_report(staging, results, sections, preface, plan.recipe.method(), plan.quick)
            manifest.replace(finished=tuple(sections)).save(staging)
    return sections, results
