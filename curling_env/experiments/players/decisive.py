"""Which settings keep games between strong players from being drawn."""

import warnings
from typing import ClassVar

from pydantic import Field

from curling_env.agents.loading.players import Player
from curling_env.evaluation.match import Fixture
from curling_env.experiments.blocks import DataTable, Section, Value
from curling_env.experiments.recipe import Recipe
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS, HandSetting
from curling_env.reporting.intervals import Estimate, Tally, score_interval
from curling_env.support.fields import Whole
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
    games: Whole = Field(300, ge=2, le=1_000_000)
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


RECIPE = Decisive


def _share(count: int, total: int) -> Estimate:
    return score_interval(Tally(int(count), 0, total - int(count)))


def run(recipe: Decisive, runner: TaskRunner) -> Section:
    """Count the draws, and how the first hammer fares."""
    rows: list[dict[str, Value]] = []
    for name in recipe.players:
        fixtures = []
        for given in recipe.conditions.values():
            player = Player.of(name, given.hand)
            fixtures.append(
                Fixture(player, player, given.rules, given.opening, recipe.games, recipe.seed)
            )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "This search was trained")  # The caption says so.
            matches = runner.matches(name, fixtures)
        for label, match in zip(recipe.conditions, matches, strict=True):
            opening_ends = match.ends[match.ends["end"] == 1]
            margins = match.margins * (2 * opening_ends["hammer"] - 1)
            rows.append(
                {
                    "Players": name,
                    "Conditions": label,
                    "Drawn": _share(match.tally.draws, recipe.games),
                    "First hammer wins": _share((margins > 0).sum(), recipe.games),
                    "First hammer loses": _share((margins < 0).sum(), recipe.games),
                }
            )
    caption = (
        f"Shares of {recipe.games:,} games of a player against itself, with 95% intervals and seed "
        f"{recipe.seed}. The players were not retrained for other rules."
    )
    return Section("Draws between strong players", [DataTable("decisive", caption, rows)])
