"""The experiments by name. A module is imported only when its experiment is run.

An experiment's module has `RECIPE`, a subclass of `Recipe`, and `run(recipe, lab) -> Section`.
"""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

from curling_env.experiments.blocks import Section
from curling_env.experiments.recipe import Recipe


class Entry(NamedTuple):
    """An experiment's module, within `curling_env.experiments`, and its line in the list."""

    module: str
    summary: str

    @property
    def recipe(self) -> type[Recipe]:
        """The class of its recipe."""
        return self._load().RECIPE

    @property
    def run(self) -> Callable[..., Section]:
        """Its `run(recipe, lab)`."""
        return self._load().run

    def _load(self) -> Any:
        return importlib.import_module(f"curling_env.experiments.{self.module}")


GUARD_STUDY: dict[str, Entry] = {}
"""The parts of `all`, in the report's order. They share one recipe."""

EXPERIMENTS: dict[str, Entry] = {
    **GUARD_STUDY,
}

OWN_QUESTION = Entry("own_question", "A question of your own, from a YAML file.")
