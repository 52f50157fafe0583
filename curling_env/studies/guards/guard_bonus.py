"""Does the computer's bonus for guards make it any stronger?"""

import itertools
from typing import Any

from curling_env.agents.computer import ComputerSettings
from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.evaluation.match import Match
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Rules
from curling_env.game.shot_kinds import GUARD
from curling_env.game.shots import HANDS
from curling_env.studies.guards.recipe import GuardStudy

_LEVELS = ("hard", "normal")
_FACTORS = {"As it is": 1, "Taken out": 0, "Doubled": 2}
_WATCHED = 400


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Each level with another bonus against its usual self, on the same draws."""
    usual, margin = ComputerSettings().guard_bonus, recipe.matters.match_score

    def play(games: int, **how: Any) -> dict[tuple[str, str], Match]:
        fixtures = {}
        for level, (name, factor) in itertools.product(_LEVELS, _FACTORS.items()):
            names = f"{level}@guard_bonus={usual * factor}", level
            fixtures[level, name] = AdvisedFixture.of(
                names, HANDS[level], Rules(), games, recipe.seed, purpose="guard bonus", **how
            )
        return runner.matches("The guard bonus", fixtures)

    games, count = play(recipe.bonus_games), 3 * len(_LEVELS) * len(_FACTORS)
    rows: list[dict[str, Any]] = []
    for (level, name), sample in play(min(recipe.bonus_games, _WATCHED), describe=classify).items():
        own = sample.throws[sample.throws["team"] == 0]
        scores, changed = games[level, name].scores, name != "As it is"
        change = mean_of(scores - games[level, "As it is"].scores, count, "signed share")
        small = -margin < change.low and change.high < margin
        effect = "stronger" if change.low > 0 else "weaker" if change.high < 0 else "none shown"
        effect += ", and too small to matter" * small
        rows.append(
            {
                "Play": f"{level.title()} against its usual self",
                "Bonus": name,
                "Effect": effect if changed else "",
                "Guards thrown": mean_of(own["kind"] == GUARD, count, "share", own["game"]),
                "Match score": mean_of(scores, count, "share"),
                "Change": change if changed else None,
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
