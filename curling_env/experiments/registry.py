"""The experiments by name. A module is imported only when its experiment is run.

An experiment's module has `run(recipe: MyRecipe, runner: TaskRunner) -> Section`. The annotation
of `recipe` names a subclass of `Recipe`, which holds the experiment's settings.
"""

import importlib
from collections.abc import Callable
from typing import NamedTuple, get_type_hints

from curling_env.experiments.blocks import Section
from curling_env.experiments.recipe import Recipe


class Experiment(NamedTuple):
    """An experiment's module, within `curling_env.experiments`, and its line in the list."""

    module: str
    summary: str

    @property
    def run(self) -> Callable[..., Section]:
        """Its module's `run`."""
        return importlib.import_module(f"curling_env.experiments.{self.module}").run

    @property
    def recipe(self) -> type[Recipe]:
        """The class of its recipe."""
        return get_type_hints(self.run)["recipe"]


GUARD_STUDY = {
    "cover": Experiment("guards.cover", "Does a guard cover a stone completely?"),
    "moving": Experiment("guards.moving", "How hard is it to move a covered stone?"),
    "second-stone": Experiment("guards.second_stone", "A guard, or a second stone in the house?"),
    "last-stones": Experiment(
        "guards.last_stones", "When ahead, finish behind a guard or in front?"
    ),
    "lone-stone": Experiment("guards.lone_stone", "What does a lone, unguarded stone cost?"),
    "weight": Experiment("guards.weight", "Does extra weight on a take-out cost points?"),
    "hammer": Experiment("guards.hammer", "What is the hammer worth, and should end 1 be blanked?"),
    "guard-bonus": Experiment("guards.guard_bonus", "Does the computer gain from its guard bonus?"),
    "learned-guards": Experiment("guards.learned_guards", "Do learned players find guards?"),
    "no-guards": Experiment("guards.no_guards", "What does a search lose if it may not guard?"),
    "other-rules": Experiment(
        "guards.other_rules", "What do a free guard zone and six stones change?"
    ),
    "sensitivity": Experiment(
        "guards.sensitivity", "Do the findings rest on values that we chose?"
    ),
}
"""The parts of `all`, in the report's order. They share one recipe."""

EXPERIMENTS: dict[str, Experiment] = {
    **GUARD_STUDY,
    "agent-guards": Experiment("agent_guards", "Does my agent guard? `curling guards` runs this."),
    "curl": Experiment("curl.study", "Do guards work because nothing curls? On ice."),
    "leaderboard": Experiment("players.leaderboard", "How strong is each built-in player?"),
    "budget": Experiment("players.budget", "How does a search's strength grow with its budget?"),
    "decisive": Experiment(
        "players.decisive", "Which settings make games between strong players decisive?"
    ),
    "calibration": Experiment(
        "players.calibration", "Do the chances that a search reports come true?"
    ),
    "game-value": Experiment(
        "players.game_value", "Is the game a win for the first hammer, or a draw?"
    ),
    "learners": Experiment("players.learners", "How do six learners compare under one budget?"),
    "exploits": Experiment("players.exploits", "How far can a best response exploit each player?"),
}

OWN_QUESTION = Experiment("own_question", "A question of your own, from a YAML file.")
