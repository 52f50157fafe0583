"""Experiments by name. A module is imported only when its experiment is run.

An experiment's module has `run(recipe: MyRecipe, runner: TaskRunner) -> Section`. The annotation
of `recipe` names a subclass of `Recipe`, which holds the experiment's settings.
"""

import importlib
from collections.abc import Callable, Mapping
from typing import NamedTuple, get_type_hints

from curling_env.experiments.blocks import Section
from curling_env.experiments.recipe import Recipe
from curling_env.support.errors import choice


class Experiment(NamedTuple):
    """An experiment's module, within `curling_env`, and its line in the list."""

    module: str
    summary: str

    @property
    def run(self) -> Callable[..., Section]:
        """The function that runs the experiment."""
        return importlib.import_module(f"curling_env.{self.module}").run

    @property
    def recipe(self) -> type[Recipe]:
        """The class of the experiment's settings."""
        return get_type_hints(self.run)["recipe"]


class Catalogue(NamedTuple):
    """The experiments that can be asked for by name.

    Attributes:
        groups: names that each stand for several experiments with one recipe and one report.
    """

    experiments: Mapping[str, Experiment]
    groups: Mapping[str, Mapping[str, Experiment]]

    def parts(self, name: object) -> Mapping[str, Experiment]:
        """The experiments that a name stands for."""
        chosen = choice("experiment", name, [*self.groups, *self.experiments])
        return self.groups.get(chosen) or {chosen: self.experiments[chosen]}
