"""Whether the chances that `forecast` gives come true, along a search's games against itself."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from curling_env.agents.driver import Ply
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.names.values import forecast
from curling_env.evaluation.match import Fixture, Match
from curling_env.experiments.blocks import DataTable, Section, Value
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.game.games import game_of
from curling_env.game.rules import Rules

_FIFTHS = 5
_TOLD = np.dtype([("game", "i4"), ("chances", "f4", 3)])


class Forecasts(Recipe):
    """A search plays itself from mixed openings, and is asked its chances before each decision.

    Attributes:
        player: unless given, the game's own, as for `forecast`.
    """

    TITLE: ClassVar = "Do forecasts come true?"
    QUICK: ClassVar = {"games": 40}

    player: str | None = None
    games: SampleSize = 1000
    rules: Rules = Rules()

    def agents(self) -> list[str]:
        """The one search that plays."""
        return [self.player or game_of(self.rules).analyst]

    def check(self) -> None:
        """Refuse a player that is no search."""
        as_search(self.agents()[0])


@dataclass(frozen=True)
class _Forecaster:
    """Describes a ply by the chances before it. They are NaN before a throw of the opening."""

    player: Player

    def __call__(self, ply: Ply) -> np.ndarray:
        told = np.zeros(len(ply.before), _TOLD)
        is_opening = ply.intended is None
        told["chances"] = np.nan if is_opening else forecast(ply.before, self.player.make())
        return told


def _rows(match: Match) -> list[dict[str, Value]]:
    """For each event and each fifth of the range: the mean chance, and how often it came true."""
    told = match.throws[~np.isnan(match.throws["chances"][:, 0])]
    happened = np.eye(3)[1 - np.sign(match.margins[told["game"]])]
    rows: list[dict[str, Value]] = []
    for event, columns in (("A team wins", [0, 2]), ("It ends level", [1])):
        chances = told["chances"][:, columns].ravel()
        outcomes = happened[:, columns].ravel()
        games = told["game"].repeat(len(columns))
        fifths = np.minimum(_FIFTHS * chances, _FIFTHS - 1).astype(int)
        for fifth in np.unique(fifths):
            among = fifths == fifth
            rows.append(
                {
                    "Event": event,
                    "Fifth": f"{fifth / _FIFTHS:.0%} to {(fifth + 1) / _FIFTHS:.0%}",
                    "Forecasts": int(among.sum()),
                    "Games": len(np.unique(games[among])),
                    "Chance given": float(chances[among].mean()),
                    "Share that did": mean_of(outcomes, 1, "share", games, among),
                }
            )
    return rows


def run(recipe: Forecasts, runner: TaskRunner) -> Section:
    """Set the chances beside what happened."""
    player = Player.of(recipe.agents()[0])
    describe = _Forecaster(player)
    fixture = Fixture(player, player, recipe.rules, "mixed", recipe.games, recipe.seed, 0, describe)
    (match,) = runner.matches("Playing", {player.name: fixture}).values()
    caption = (
        f"The forecast before each decision in {recipe.games:,} games of {player.name} against "
        "itself, and what happened. The 95% intervals resample whole games. Mixed openings, "
        f"Hard's hand, seed {recipe.seed}."
    )
    return Section(recipe.TITLE, [DataTable("forecast", caption, _rows(match))])
