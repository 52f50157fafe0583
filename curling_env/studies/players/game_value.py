"""What the game is worth to the team with the first hammer, and how a strong player opens it."""

from functools import partial
from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure
from pydantic import Field

from curling_env.agents.driver import Ply
from curling_env.agents.names.players import Player
from curling_env.evaluation.match import Fixture, Match
from curling_env.experiments.blocks import DataTable, Plot, Section, Value
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS, Hand, HandSetting, Shot
from curling_env.game.state import GameState
from curling_env.rendering import style
from curling_env.rendering.plots import draw_paths, draw_sheet, draw_stones
from curling_env.reporting.intervals import share_interval

_THROW = np.dtype([("game", "i4"), ("end", "i1"), ("thrown", "i1"), ("shot", "f8", 2)])
_SHOWN = 6
"""The throws of an opening that the picture shows."""
_MOST_DOTS = 300
"""The games whose stones the picture shows as dots."""


class GameValue(Recipe):
    """Each player plays itself from the empty sheet, with each hand. The first one is drawn."""

    TITLE: ClassVar = "What the game is worth"
    QUICK: ClassVar = {"games": 10}

    players: tuple[str, ...] = Field(("master", "master@budget=150"), min_length=1)
    hands: tuple[HandSetting, ...] = Field(tuple(HANDS.values()), min_length=1, max_length=8)
    games: SampleSize = 1000

    def agents(self) -> list[str]:
        """Everyone who plays."""
        return list(self.players)


def _delivered(ply: Ply) -> np.ndarray:
    throws = np.zeros(len(ply.rows), _THROW)
    throws["end"], throws["thrown"] = ply.before.end, ply.before.thrown
    throws["shot"] = ply.delivered
    return throws


def _lines(match: Match) -> np.ndarray:
    """(games, _SHOWN, 2) the first shots, mirrored so that the first stone goes to the right."""
    throws = match.throws
    shots = np.empty((len(match.margins), _SHOWN, 2))
    early = throws[(throws["end"] == 1) & (throws["thrown"] < _SHOWN)]
    shots[early["game"], early["thrown"]] = early["shot"]
    shots[..., 0] *= np.where(shots[:, :1, 0] < 0, -1, 1)
    return shots[:_MOST_DOTS]


def typical(lines: np.ndarray) -> int:
    """The line of (games, throws, 2) shots that is nearest to the nearest quarter of the others."""
    gaps = np.linalg.norm(lines[:, None] - lines, axis=-1).sum(axis=-1)
    return int(np.quantile(gaps, 0.25, axis=1).argmin())


def _draw(lines: dict[Hand, np.ndarray], figure: Figure) -> None:
    grid = figure.subplots(len(lines), _SHOWN, squeeze=False)
    for row, (hand, shots) in zip(grid, lines.items(), strict=True):
        games = GameBatch.start(len(shots))
        state = GameState.new()
        line = shots[typical(shots)]
        for number, axes in enumerate(row):
            team = state.to_throw
            throw = state.follow(Shot(*line[number]))
            state = throw.after
            games = games.play(shots[:, number])
            own = games.stones[games.teams == team.number]
            draw_sheet(axes)
            axes.scatter(*own.T, s=4, color=style.PATH_COLOURS[team], alpha=0.3, linewidths=0)
            draw_paths(axes, throw, 1.1)
            draw_stones(axes, throw.stones)
            if row[0] is grid[0, 0]:
                axes.set_title(f"Throw {number + 1}", fontsize="medium")
        row[0].set_ylabel(f"Hand: {hand}")


def _row(name: str, hand: Hand, match: Match) -> dict[str, Value]:
    first = match.first_ends
    sign = np.where(first["hammer"], 1, -1)
    margins = match.margins * sign
    points = first["points"] * sign
    return {
        "Players": name,
        "Hand": str(hand),
        "First hammer wins": share_interval(margins > 0),
        "Drawn": share_interval(margins == 0),
        "First hammer loses": share_interval(margins < 0),
        "End 1: blank": float(np.mean(points == 0)),
        "End 1: it takes one": float(np.mean(points == 1)),
        "End 1: it takes more": float(np.mean(points > 1)),
        "End 1: stolen": float(np.mean(points < 0)),
    }


def run(recipe: GameValue, runner: TaskRunner) -> Section:
    """Count how the first hammer fares, and draw the first throws."""
    fixtures = {}
    for name in recipe.players:
        for hand in recipe.hands:
            player = Player.of(name, hand)  # A computer level keeps its own hand.
            fixtures[name, player.hand] = Fixture(
                player, player, Rules(), "empty", recipe.games, recipe.seed, describe=_delivered
            )
    matches = runner.matches("Playing itself", fixtures)
    drawn = recipe.players[0]
    lines = {hand: _lines(match) for (name, hand), match in matches.items() if name == drawn}
    caption = (
        f"Shares of {recipe.games:,} games of a player against itself from the empty sheet, with "
        f"95% intervals and seed {recipe.seed}."
    )
    picture = (
        f"The most typical opening of {drawn} with each hand. Mint has the hammer. "
        "Dots show where the thrower's stones lay after the same throw of other games, mirrored "
        "so that the first stone goes to the right."
    )
    rows = [_row(*key, match) for key, match in matches.items()]
    size = (9.0, 2.1 * len(lines) + 0.3)
    return Section(
        "What is the game worth?",
        [
            DataTable("game-value", caption, rows),
            Plot("openings", picture, partial(_draw, lines), size),
        ],
    )
