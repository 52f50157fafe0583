"""Learners under one budget: train each on several seeds, and then compare the runs."""

from collections.abc import Mapping
from dataclasses import replace

from curling_env.evaluation.results import settings_phrases
from curling_env.experiments.blocks import Block, DataTable, Section
from curling_env.experiments.comparison.entrants import Entrant, check_entrants
from curling_env.experiments.comparison.scores import score_entrants
from curling_env.experiments.comparison.section import comparison_section
from curling_env.experiments.runner import TaskRunner
from curling_env.studies.players.learners_recipe import GUARD_STRATEGY, LearnersRecipe
from curling_env.training.runs import Run
from curling_env.training.seeds import train_runs
from curling_env.training.settings import TrainConfig


def _train(runner: TaskRunner, configs: Mapping[tuple[str, int], TrainConfig]) -> list[Run]:
    """Train or resume some learners' runs. Two that are the same are trained once."""
    folders = [runner.run_folder(name, config) for (name, _), config in configs.items()]
    plans = dict(zip(folders, configs.values(), strict=True))
    train_runs([(plans[folder], folder) for folder in plans], runner.workers, show=runner.progress)
    return [Run.read(folder) for folder in folders]


def _tune(recipe: LearnersRecipe, runner: TaskRunner) -> dict[tuple[str, int], float]:
    """The mean of the cells at the end of each learner's each trial."""
    configs = {
        (name, number): recipe.config(name, trial, None)
        for name, trials in recipe.trials.items()
        for number, trial in enumerate(trials)
    }
    runs = _train(runner, configs)
    return {key: run.points[-1].mean for key, run in zip(configs, runs, strict=True)}


def _method(recipe: LearnersRecipe) -> str:
    budget = f"{recipe.steps:,} steps" if recipe.steps else f"{recipe.cpu_minutes:g} CPU-minutes"
    own = [name for name, learner in recipe.learners.items() if recipe.has_own_budget(learner)]
    text = f"Each learner is trained on {recipe.seeds} seeds for {budget} a run"
    if own:
        text += f", but for those with a budget of their own: {'; '.join(own)}"
    text += (
        f". Each run's {recipe.model} model is measured. The ranking holds for this budget only."
    )
    if len(recipe.agents()) < len(recipe.baselines):
        text += f" {GUARD_STRATEGY} is left out, as it is only in a clone of the project."
    return text


def run(recipe: LearnersRecipe, runner: TaskRunner) -> Section:
    """Tune the learners that have trials, train each on every seed, and compare them."""
    tried = _tune(recipe, runner)
    best = {
        name: max(enumerate(trials), key=lambda pair: tried[name, pair[0]])[1]
        for name, trials in recipe.trials.items()
    }
    configs = {
        (name, number): recipe.config(name, best.get(name, {}), number)
        for number in range(recipe.seeds)  # Seed by seed, so that a stopped study is balanced.
        for name in recipe.learners
    }
    runs = _train(runner, configs)
    count = len(recipe.learners)
    entrants = [
        Entrant.of_runs(name, runs[place::count], last=recipe.model == "last")
        for place, name in enumerate(recipe.learners)
    ]
    entrants += [Entrant(name, [name]) for name in recipe.agents()]
    rules = check_entrants(entrants)
    assert rules is not None  # A recipe has at least one learner.
    scored = score_entrants(
        entrants,
        rules,
        progress=runner.progress,
        games=recipe.games,
        seed=recipe.seed,
        workers=runner.workers,
    )
    section = comparison_section("learners", recipe.TITLE, entrants, scored)
    blocks: list[Block] = [_method(recipe), *section.blocks]
    folders = [
        {"Learner": name, "Folder": f"runs/{first.path.parent.name}"}
        for name, first in zip(recipe.learners, runs, strict=False)
    ]
    blocks.append(DataTable("learners-folders", "Where the runs are", folders, folded=True))
    if tried:
        rows = [
            {"Learner": name, "Settings": ", ".join(settings_phrases(recipe.trials[name][number]))}
            | {"Mean": mean}
            for (name, number), mean in tried.items()
        ]
        blocks.append(DataTable("learners-tuning", "The tuning trials", rows, folded=True))
    return replace(section, blocks=blocks)
