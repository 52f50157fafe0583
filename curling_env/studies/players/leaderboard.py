"""The built-in players on the ladder, in the six cells and against the champion."""

from typing import ClassVar

from pydantic import Field

from curling_env.agents.names.players import Player
from curling_env.evaluation import benchmark
from curling_env.evaluation.ladder.climb import climb
from curling_env.evaluation.ladder.protocol import LADDER
from curling_env.evaluation.ladder.results import LadderEvaluation
from curling_env.evaluation.match import Fixture, Match
from curling_env.experiments.blocks import DataTable, Section, Value
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hands_of
from curling_env.game.rules import Rules
from curling_env.reporting.intervals import worst_interval


class Leaderboard(Recipe):
    """The players to rank. Each throws with Hard's hand, unless it has one of its own.

    Attributes:
        games: in each of the six cells. With fewer than the ladder's own, it plays that many too.
        champion_games: against the champion, from random openings.
        outsiders: more opponents for the champion, from random openings.
    """

    TITLE: ClassVar = "Leaderboard"
    QUICK: ClassVar = {"games": 20, "champion_games": 10}

    champion: str = "champion"
    players: tuple[str, ...] = Field(
        ("master", "champion", "points", "policy", "ppo", "hard", "normal", "easy", "random"),
        min_length=1,
    )
    outsiders: tuple[str, ...] = (
        "hard@angles=61@weights=37@min_weight=0.4@max_weight=1",
        "hard@angles=41@weights=19@guard_bonus=4@closeness_bonus=5@other_stone=12",
    )
    games: SampleSize = benchmark.DEFAULT_GAMES
    champion_games: SampleSize = 500

    def agents(self) -> list[str]:
        """Everyone who plays."""
        return [self.champion, *self.players, *self.outsiders]


def _climb(player: Player, recipe: Leaderboard, runner: TaskRunner) -> LadderEvaluation:
    """A player's rating. The runner reuses its games in the six cells for the ladder's levels."""

    def play(label: str, fixtures: list[Fixture]) -> list[Match]:
        return list(runner.matches(f"{player.name}: {label}", dict(enumerate(fixtures))).values())

    return climb(LADDER, player, play, min(recipe.games, LADDER.games), recipe.seed)


def _ladder_table(climbs: dict[str, LadderEvaluation]) -> DataTable:
    rows: list[dict[str, Value]] = [
        {
            "Player": name,
            "Protocol": f"not {LADDER.name}" if results.departures else LADDER.name,
            "Rating": results.rating,
            **{rung: result.score for rung, result in results.rungs.items()},
            **dict.fromkeys(results.skipped),
        }
        for name, results in climbs.items()
    ]
    first = next(iter(climbs.values()))
    caption = (
        f"Ratings on {LADDER.name} and match scores on the rungs played, with 95% intervals and "
        f"seed {first.seed}: {first[0].games:,} games from each opening."
    )
    for departure in dict.fromkeys(one for each in climbs.values() for one in each.departures):
        names = ", ".join(name for name, each in climbs.items() if departure in each.departures)
        caption += f" Not by the protocol for {names}: {departure}."
    return DataTable("ladder", caption, rows)


def _how(players: list[Player], recipe: Leaderboard) -> str:
    return f"Match scores with 95% intervals, with {hands_of(players)} and seed {recipe.seed}"


def run(recipe: Leaderboard, runner: TaskRunner) -> Section:
    """Play every match, and rank the players by their rating on the ladder."""
    players = {name: Player.of(name) for name in (*recipe.agents(), *benchmark.OPPONENTS)}

    def fixture(one: str, other: str, opening: str, games: int) -> Fixture:
        return Fixture(players[one], players[other], Rules(), opening, games, recipe.seed)

    cells = [(level, opening) for level in benchmark.OPPONENTS for opening in benchmark.OPENINGS]
    scores: dict[str, dict[str, Value]] = {}
    climbs = {}
    for name in recipe.players:
        fixtures = {
            f"{one}, {start}": fixture(name, one, start, recipe.games) for one, start in cells
        }
        six = runner.matches(name, fixtures)
        hardest = {
            f"Against {recipe.champion}": fixture(
                name, recipe.champion, "random", recipe.champion_games
            )
        }
        scores[name] = {"Worst cell": worst_interval([match.tally for match in six.values()])}
        scores[name] |= {key: m.score for key, m in (six | runner.matches(name, hardest)).items()}
        climbs[name] = _climb(players[name], recipe, runner)
    ranked = sorted(climbs, key=lambda name: climbs[name].rating, reverse=True)
    how = _how([players[name] for name in (*ranked, recipe.champion, *benchmark.OPPONENTS)], recipe)
    caption = (
        f"{how}: {recipe.games:,} games a cell, and {recipe.champion_games:,} against "
        f"{recipe.champion} from random openings."
    )
    rows: list[dict[str, Value]] = [{"Player": name, **scores[name]} for name in ranked]
    ladder = _ladder_table({name: climbs[name] for name in ranked})
    tables = [ladder, DataTable("leaderboard", caption, rows)]
    if recipe.outsiders:
        fixtures = {
            name: fixture(recipe.champion, name, "random", recipe.champion_games)
            for name in recipe.outsiders
        }
        rows = [
            {"Opponent": name, "Score": match.score, **match.tally._asdict()}
            for name, match in runner.matches("Outsiders", fixtures).items()
        ]
        how = _how([players[name] for name in (recipe.champion, *recipe.outsiders)], recipe)
        caption = f"{how}: {recipe.champion} against outsiders, from random openings."
        tables.append(DataTable("outsiders", caption, rows))
    return Section("The players", tables)
