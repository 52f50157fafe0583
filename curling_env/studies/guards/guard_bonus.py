"""Does the computer's bonus for guards make it any stronger?"""

import itertools
from typing import Any

from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.evaluation.match import Match
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.runner import TaskRunner
from curling_env.game.grids import ComputerSettings
from curling_env.game.rules import Rules
from curling_env.game.shot_kinds import GUARD
from curling_env.game.shots import HANDS
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.recipe import GuardStudy

_LEVELS = ("hard", "normal")
_UNCHANGED = "As it is"
_FACTORS = {_UNCHANGED: 1, "Taken out": 0, "Doubled": 2}
_WATCHED = 400
"""The games whose throws are classed."""


def _play(
    recipe: GuardStudy, runner: TaskRunner, games: int, **how: Any
) -> dict[tuple[str, str], Match]:
    """Each level with each bonus against its usual self. `how` has more of the fixture's fields."""
    fixtures = {}
    for level, (bonus, factor) in itertools.product(_LEVELS, _FACTORS.items()):
        names = f"{level}@guard_bonus={ComputerSettings().guard_bonus * factor}", level
        fixtures[level, bonus] = AdvisedFixture.of(
            names, HANDS[level], Rules(), games, recipe.seed, purpose="guard bonus", **how
        )
    return runner.matches("The guard bonus", fixtures)


def _effect(change: Estimate, margin: float) -> str:
    """A change in match score, in words."""
    if change.low > 0:
        effect = "stronger"
    elif change.high < 0:
        effect = "weaker"
    else:
        effect = "none shown"
    if -margin < change.low and change.high < margin:
        effect += ", and too small to matter"
    return effect


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Each level with another bonus against its usual self, on the same draws."""
    usual = ComputerSettings().guard_bonus
    margin = recipe.matters.match_score
    games = _play(recipe, runner, recipe.bonus_games)
    watched = _play(recipe, runner, min(recipe.bonus_games, _WATCHED), describe=classify)
    count = 3 * len(games)
    rows: list[dict[str, Any]] = []
    for (level, bonus), sample in watched.items():
        own = sample.throws[sample.throws["team"] == 0]
        scores = games[level, bonus].scores
        change = None
        if bonus != _UNCHANGED:
            change = mean_of(scores - games[level, _UNCHANGED].scores, count, "signed share")
        rows.append(
            {
                "Play": f"{level.title()} against its usual self",
                "Bonus": bonus,
                "Effect": _effect(change, margin) if change else "",
                "Guards thrown": mean_of(own["kind"] == GUARD, count, "share", own["game"]),
                "Match score": mean_of(scores, count, "share"),
                "Change": change,
            }
        )
    dots = [{**row, "Hand": row["Play"].split()[0]} for row in rows if row["Change"]]
    blocks: list[Block] = [
        Plot(
            "guard-bonus",
            "The change in match score when the bonus is changed.",
            lambda figure: dot_plot(
                figure, dots, "Bonus", "Change", "Change in match score", margin
            ),
            (8.0, 2.2),
        ),
        DataTable("guard-bonus", "The computer with another bonus", rows),
        f"The computer rates a stone in the guard strip {usual:g} higher. That figure is ours, as "
        f"the guide gives none. Each row is {recipe.bonus_games:,} games, half from each seat.",
    ]
    return Section("The computer's guard bonus", blocks)
