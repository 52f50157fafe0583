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


GUARD_STUDY = {
    "cover": Entry("study.cover", "Does a guard cover a stone completely?"),
    "moving": Entry("study.moving", "How hard is it to move a covered stone?"),
    "second-stone": Entry("study.second_stone", "A guard, or a second stone in the house?"),
    "last-stones": Entry("study.last_stones", "When ahead, finish behind a guard or in front?"),
    "lone-stone": Entry("study.lone_stone", "What does a lone, unguarded stone cost?"),
    "weight": Entry("study.weight", "Does extra weight on a take-out cost points?"),
    "hammer": Entry("study.hammer", "What is the hammer worth, and should end 1 be blanked?"),
    "guard-bonus": Entry("study.guard_bonus", "Does the computer gain from its guard bonus?"),
    "learned-guards": Entry("study.learned_guards", "Do learned players find guards?"),
    "no-guards": Entry("study.no_guards", "What does a search lose if it may not guard?"),
    "other-rules": Entry("study.other_rules", "What do a free guard zone and six stones change?"),
    "sensitivity": Entry("study.sensitivity", "Do the findings rest on values that we chose?"),
}
"""The parts of `all`, in the report's order. They share one recipe."""

EXPERIMENTS: dict[str, Entry] = {
    **GUARD_STUDY,
    "leaderboard": Entry("leaderboard", "How strong is each built-in player?"),
    "budget": Entry("budget", "How does a search's strength grow with its budget?"),
    "decisive": Entry("decisive", "Which settings make games between strong players decisive?"),
    "calibration": Entry("calibration", "Do the chances that a search reports come true?"),
    "learners": Entry("learners", "How do PPO, SAC and TD3 compare under one budget?"),
    "exploits": Entry("exploits", "How far can a best response exploit each player?"),
}

OWN_QUESTION = Entry("own_question", "A question of your own, from a YAML file.")
