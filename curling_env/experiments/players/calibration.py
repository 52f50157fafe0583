"""Whether the chances that `curling analyze` reports come true."""

from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure
from pydantic import Field

from curling_env.agents.driver import Ply
from curling_env.agents.loading.players import Player, as_search
from curling_env.agents.search.valuing import POINTS
from curling_env.evaluation.match import Fixture
from curling_env.experiments.blocks import DataTable, Plot, Section, Value
from curling_env.experiments.recipe import Recipe
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Rules
from curling_env.reporting.intervals import Estimate, share_interval
from curling_env.reporting.plots import error_bars
from curling_env.support.fields import Whole

_EDGES = (0.1, 0.3, 0.5, 0.7, 0.85, 0.95)
_FIELD = "the whole field"
_GAMES = {
    "hard": 2100,
    "normal": 650,
    "easy": 250,
    "points@budget=300": 700,
    "champion@budget=300": 300,
}


class Calibration(Recipe):
    """`games` against each opponent, from mixed openings, in about the shares of its training."""

    TITLE: ClassVar = "Calibration"
    QUICK: ClassVar = {"games": {name: games // 40 for name, games in _GAMES.items()}}

    agent: str = "champion@budget=300"
    games: dict[str, Whole] = Field(_GAMES, min_length=1)

    def agents(self) -> list[str]:
        """Everyone who plays."""
        return [self.agent, *self.games]


def forecasts(task: tuple[Fixture, range]) -> np.ndarray:
    """What was forecast at one random throw of each game, which keeps the forecasts independent.

    Returns (games, 5): the chance to win and whether it did, the chance to score in that end and
    whether it did, and whether that end was the last.
    """
    fixture, numbers = task
    player, games = as_search(fixture.player.make()), fixture.deal(numbers)
    rng = np.random.default_rng([fixture.seed, numbers.start])
    size, rules = len(games), fixture.rules
    told = np.zeros((size, 2))
    leads = np.zeros((size, rules.ends + 1), int)
    # The throw is drawn before play, among those that the random opening leaves.
    end = rng.integers(1, rules.ends + 1, size)
    stone = rng.integers(games.random_opening.astype(int), rules.stones_per_team)

    def watch(ply: Ply) -> None:
        before, rows = ply.before, ply.rows
        leads[rows, before.end] = games.lead[rows]
        due = (before.end == end[rows]) & (before.thrown // 2 == stone[rows])
        chosen = np.flatnonzero(due & (before.to_throw == 0))
        if ply.intended is not None and len(chosen):
            some = before.take(chosen)
            spreads = player.spreads(some, ply.intended[chosen, None], side=5)[:, 0]
            wins = (spreads * player.game_chances(some)[..., 0]).sum(axis=1)
            told[rows[chosen]] = np.column_stack([wins, spreads[:, POINTS > 0].sum(axis=1)])

    fixture.play(games, watch)
    scored = np.diff(leads)[np.arange(size), end - 1] > 0
    return np.column_stack([told[:, 0], games.lead > 0, told[:, 1], scored, end == rules.ends])


def reliability(pairs: np.ndarray) -> list[tuple[float, int, Estimate]]:
    """Group (n, 2) chances and outcomes: the mean chance, size and share true of each group."""
    bins, groups = np.digitize(pairs[:, 0], _EDGES), []
    for group in (pairs[bins == number] for number in np.unique(bins)):
        groups.append((float(group[:, 0].mean()), len(group), share_interval(group[:, 1])))
    return groups


def run(recipe: Calibration, runner: TaskRunner) -> Section:
    """Set the chances beside what happened, against the field and against each opponent."""
    player, found = Player.of(recipe.agent), {}
    for number, (name, games) in enumerate(recipe.games.items()):
        seed = recipe.seed * len(recipe.games) + number
        fixture = Fixture(player, Player.of(name), Rules(), "mixed", games, seed)
        tasks = [(fixture, numbers) for numbers in fixture.chunks()]
        found[name] = np.concatenate(runner.map(f"Against {name}", forecasts, tasks))
    found = {_FIELD: np.concatenate(list(found.values())), **found}
    every = found[_FIELD]
    field = {
        "Scores in this end": reliability(every[:, 2:4]),
        "Wins, from the last end": reliability(every[every[:, 4] == 1, :2]),
        "Wins, from an earlier end": reliability(every[every[:, 4] == 0, :2]),
    }

    def draw(figure: Figure) -> None:
        for axes, (event, groups) in zip(figure.subplots(1, 3), field.items(), strict=True):
            share, errors = error_bars([estimate for _, _, estimate in groups])
            axes.plot((0, 1), (0, 1), color="grey", linestyle=":")
            axes.errorbar([told for told, _, _ in groups], share, errors, fmt="o", capsize=3)
            axes.set(title=event, xlabel="Chance given", ylabel="Share that did")

    groups: list[dict[str, Value]] = [
        {"Event": event, "Chance given": told, "Games": size, "Share that did": share}
        for event in field
        for told, size, share in field[event]
    ]
    each: list[dict[str, Value]] = [
        {
            "Against": name,
            "Games": len(pairs),
            "Chance to win": float(pairs[:, 0].mean()),
            "Share won": share_interval(pairs[:, 1]),
        }
        for name, pairs in found.items()
    ]
    caption = (
        f"What {recipe.agent} forecast at one throw of each game, and what happened, with 95% "
        f"intervals. Mixed openings, Hard's hand, seed {recipe.seed}."
    )
    return Section(
        "Do the chances come true?",
        [
            Plot("calibration", caption, draw, (9.0, 3.1)),
            DataTable("calibration", caption, groups),
            DataTable(
                "calibration-by-opponent", "The search is not told who its opponent is.", each
            ),
        ],
    )
