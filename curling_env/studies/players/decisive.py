"""Which settings keep games between strong players from being drawn."""

import warnings
from typing import ClassVar

import numpy as np
from pydantic import Field

from curling_env.agents.names.players import Player
from curling_env.evaluation.match import Fixture
from curling_env.experiments.blocks import DataTable, Section, Value
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hands_of
from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS, HandSetting
from curling_env.reporting.intervals import share_interval
from curling_env.support.settings import Settings


class Variant(Settings):
    """How some games are played."""

    hand: HandSetting = HANDS["hard"]
    opening: str = "empty"
    rules: Rules = Rules()


class Decisive(Recipe):
    """Each agent plays itself under each of the conditions."""

    TITLE: ClassVar = "What makes games decisive"
    QUICK: ClassVar = {"games": 6}

    players: tuple[str, ...] = Field(("points@budget=300", "champion@budget=300"), min_length=1)
    games: SampleSize = 300
    conditions: dict[str, Variant] = Field(
        {
            "The original, with Hard's hand": Variant(),
            "Random openings": Variant(opening="random"),
            "Normal's hand": Variant(hand=HANDS["normal"]),
            "Easy's hand": Variant(hand=HANDS["easy"]),
            "Six stones": Variant(rules=Rules(stones_per_team=6)),
            "A free guard zone of four throws": Variant(rules=Rules(free_guard_zone=4)),
        },
        min_length=1,
    )

    def agents(self) -> list[str]:
        """Everyone who plays."""
        return list(self.players)


def run(recipe: Decisive, runner: TaskRunner) -> Section:
    """Count the draws, and how the first hammer fares."""
    rows: list[dict[str, Value]] = []
    for name in recipe.players:
        fixtures = {}
        for label, given in recipe.conditions.items():
            player = Player.of(name, given.hand)
            note = "" if player.hand == given.hand else f" (but it keeps {hands_of([player])})"
            fixtures[label + note] = Fixture(
                player, player, given.rules, given.opening, recipe.games, recipe.seed
            )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "This search was trained")  # The caption says so.
            matches = runner.matches(name, fixtures)
        for label, match in matches.items():
            margins = np.where(match.first_ends["hammer"], match.margins, -match.margins)
            rows.append(
                {
                    "Players": name,
                    "Conditions": label,
                    "Drawn": share_interval(margins == 0),
                    "First hammer wins": share_interval(margins > 0),
                    "First hammer loses": share_interval(margins < 0),
                }
            )
    caption = (
        f"Shares of {recipe.games:,} games of a player against itself, with 95% intervals and seed "
        f"{recipe.seed}. The players were not retrained for other rules."
    )
    return Section("Draws between strong players", [DataTable("decisive", caption, rows)])
