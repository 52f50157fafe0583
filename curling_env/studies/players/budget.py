"""A search's strength over the number of throws that it may simulate."""

from typing import Annotated, ClassVar

from matplotlib.figure import Figure
from pydantic import Field

from curling_env.agents.names.players import Player
from curling_env.agents.search.rounds import MIN_BUDGET
from curling_env.evaluation.match import Fixture
from curling_env.experiments.blocks import DataTable, Plot, Section, Value
from curling_env.experiments.recipe import Recipe
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hands_of
from curling_env.game.rules import Rules
from curling_env.reporting.plots import error_bars
from curling_env.support.fields import Whole


class Budgets(Recipe):
    """A search at several budgets, against each opponent, from random openings.

    Attributes:
        games: for each budget, against each opponent. A large budget is slow, so it gets fewer.
    """

    TITLE: ClassVar = "Strength against budget"
    QUICK: ClassVar = {"games": {100: 20, 300: 20, 1500: 10, 6000: 4, 35_000: 2}}

    agent: str = "champion"
    opponents: tuple[str, ...] = Field(("hard", "points@budget=300"), min_length=1)
    games: dict[Annotated[Whole, Field(ge=MIN_BUDGET)], Annotated[Whole, Field(ge=2)]] = Field(
        {100: 1000, 300: 1000, 1500: 500, 6000: 200, 35_000: 60}, min_length=1
    )

    def agents(self) -> list[str]:
        """Everyone who plays."""
        return [self.agent, *self.opponents]


def run(recipe: Budgets, runner: TaskRunner) -> Section:
    """Play each budget against each opponent."""
    budgets = sorted(recipe.games)
    opponents = {name: Player.of(name) for name in recipe.opponents}
    players = {n: Player.of(recipe.agent, settings={"budget": n}) for n in budgets}
    scores = {}
    for name, opponent in opponents.items():
        fixtures = {
            n: Fixture(player, opponent, Rules(), "random", recipe.games[n], recipe.seed)
            for n, player in players.items()
        }
        scores[name] = [m.score for m in runner.matches(f"Against {name}", fixtures).values()]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for name, estimates in scores.items():
            value, errors = error_bars(estimates)
            axes.errorbar(budgets, value, errors, marker="o", capsize=3, label=f"against {name}")
        axes.set(xscale="log", xlabel="Throws simulated a decision", ylabel="Match score")
        axes.set_xticks(budgets, [f"{budget:,}" for budget in budgets])
        axes.minorticks_off()
        axes.legend()

    rows: list[dict[str, Value]] = [
        {"Budget": budget, "Games": recipe.games[budget], **{n: s[i] for n, s in scores.items()}}
        for i, budget in enumerate(budgets)
    ]
    hands = hands_of([*players.values(), *opponents.values()])
    caption = (
        f"The match score of {recipe.agent}, with 95% intervals, from random openings with "
        f"{hands} and seed {recipe.seed}."
    )
    plot = Plot("budget", caption, draw, (6.5, 3.4))
    return Section("Strength against budget", [plot, DataTable("budget", caption, rows)])
