"""Does the computer's bonus for guards make it any stronger?"""

from typing import Any

from curling_env.agents.computer import ComputerSettings
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.guards.recipe import GuardStudy
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.outcomes import GUARD
from curling_env.experiments.method.plays import GAMES_A_TASK, Play, Series, play_series
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import HANDS

RECIPE = GuardStudy

_LEVELS = ("hard", "normal")
_FACTORS = {"As it is": 1, "Taken out": 0, "Doubled": 2}


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Each level with another bonus against its usual self, on the same draws."""
    rules, usual, margin = Rules(), ComputerSettings().guard_bonus, recipe.matters.match_score
    plays = {
        (level, name): Play.of(f"{level}@guard_bonus={usual * factor}", level, HANDS[level], rules)
        for level in _LEVELS
        for name, factor in _FACTORS.items()
    }
    watched = min(recipe.bonus_games, 2 * GAMES_A_TASK)
    several = [
        Series(play, games, recipe.seed, "guard bonus", keep_throws=keep)
        for play in plays.values()
        for games, keep in ((recipe.bonus_games, False), (watched, True))
    ]
    played = play_series(runner, "The guard bonus", several)
    games = dict(zip(plays, played[::2], strict=True))
    rows: list[dict[str, Any]] = []
    count = 3 * len(plays)
    for (level, name), sample in zip(plays, played[1::2], strict=True):
        own = sample.throws[GameBatch(rules, sample.throws["before"]).to_throw == 0]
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
    dots = [{**row, "Hand": "Its own"} for row in rows if row["Change"]]
    blocks: list[Block] = [
        f"The computer rates a stone in the guard strip {usual:g} higher. That figure is ours, as "
        f"the guide gives none. Each row is {recipe.bonus_games:,} games, half from each seat.",
        Plot(
            "guard-bonus",
            "The change in match score when the bonus is changed.",
            lambda figure: dot_plot(
                figure, dots, "Bonus", "Change", "Change in match score", margin
            ),
            (8.0, 2.2),
        ),
        DataTable("guard-bonus", "The computer with another bonus", rows),
    ]
    return Section("The computer's guard bonus", blocks)
