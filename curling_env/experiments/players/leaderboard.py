"""The built-in players in the six cells and against the champion, and the champion's outsiders."""

from typing import ClassVar

from pydantic import Field

from curling_env.agents.loading.players import Player
from curling_env.evaluation import benchmark
from curling_env.evaluation.match import Fixture
from curling_env.experiments.blocks import DataTable, Section, Value
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Rules
from curling_env.reporting.intervals import worst_interval


class Leaderboard(Recipe):
    """Everyone throws with Hard's hand, but for the three levels, which have their own.

    Attributes:
        games: in each of the six cells.
        champion_games: against the champion, from random openings.
        outsiders: more opponents for the champion, from random openings.
    """

    TITLE: ClassVar = "Leaderboard"
    QUICK: ClassVar = {"games": 20, "champion_games": 10}

    champion: str = "champion"
    players: tuple[str, ...] = Field(
        ("champion", "points", "policy", "ppo", "hard", "normal", "easy", "random"), min_length=1
    )
    outsiders: tuple[str, ...] = (
        "hard@angles=61@weights=37@min_weight=0.4@max_weight=1",
        "hard@angles=41@weights=19@guard_bonus=4@closeness_bonus=5@other_stone=12",
    )
    games: SampleSize = benchmark.GAMES
    champion_games: SampleSize = 500

    def agents(self) -> list[str]:
        """Everyone who plays."""
        return [self.champion, *self.players, *self.outsiders]


def run(recipe: Leaderboard, runner: TaskRunner) -> Section:
    """Play every match, and rank the players by their worst cell."""
    players = {name: Player.of(name) for name in (*recipe.agents(), *benchmark.OPPONENTS)}

    def fixture(one: str, other: str, opening: str, games: int) -> Fixture:
        return Fixture(players[one], players[other], Rules(), opening, games, recipe.seed)

    cells = [(level, opening) for level in benchmark.OPPONENTS for opening in benchmark.OPENINGS]
    ranked = []
    for name in recipe.players:
        fixtures = {
            f"{one}, {start}": fixture(name, one, start, recipe.games) for one, start in cells
        }
        six = runner.matches(name, fixtures)
        hardest = {
            "Against champion": fixture(name, recipe.champion, "random", recipe.champion_games)
        }
        worst = worst_interval([match.tally for match in six.values()])
        scores = {key: match.score for key, match in (six | runner.matches(name, hardest)).items()}
        row: dict[str, Value] = {"Player": name, "Worst cell": worst, **scores}
        ranked.append((worst.value, row))
    rows = [row for _, row in sorted(ranked, key=lambda pair: -pair[0])]
    how = f"Match scores with 95% intervals, with Hard's hand and seed {recipe.seed}"
    caption = (
        f"{how}: {recipe.games:,} games a cell, and {recipe.champion_games:,} against "
        f"{recipe.champion} from random openings."
    )
    tables = [DataTable("leaderboard", caption, rows)]
    if recipe.outsiders:
        fixtures = {
            name: fixture(recipe.champion, name, "random", recipe.champion_games)
            for name in recipe.outsiders
        }
        rows = [
            {"Opponent": name, "Score": match.score, **match.tally._asdict()}
            for name, match in runner.matches("Outsiders", fixtures).items()
        ]
        caption = f"{how}: {recipe.champion} against outsiders, from random openings."
        tables.append(DataTable("outsiders", caption, rows))
    return Section("The players", tables)
