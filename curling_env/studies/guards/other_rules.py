"""What a free guard zone, and six stones a team, do to guards and to the hammer."""

from curling_env.evaluation.advised import classify
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Rules
from curling_env.game.shot_kinds import GUARD
from curling_env.studies.guards.design import StudyDesign
from curling_env.studies.guards.hammer import hammers_points
from curling_env.studies.guards.recipe import GuardStudy

_ZONE = 4
_RULES = {
    "Original": Rules(),
    "Free guard zone": Rules(free_guard_zone=_ZONE),
    "Six stones": Rules(stones_per_team=6),
    "Both": Rules(stones_per_team=6, free_guard_zone=_ZONE),
}


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """First ends under each set of rules."""
    cells = StudyDesign(recipe, runner).cells
    ends = {
        name: StudyDesign(recipe, runner, rules).matches(
            f"Rules: {name}", "points", recipe.rule_ends, describe=classify
        )
        for name, rules in _RULES.items()
    }
    count = 4 * len(cells) * len(_RULES)
    rows = []
    for cell in cells:
        for name in _RULES:
            points = hammers_points(ends[name][cell])
            throws = ends[name][cell].throws
            change = mean_of(points - hammers_points(ends["Original"][cell]), count)
            rows.append(
                {
                    **cell.columns,
                    "Rules": name,
                    "Ends": len(points),
                    "Guards thrown": mean_of(
                        throws["kind"] == GUARD, count, "share", throws["game"]
                    ),
                    "Hammer's worth": mean_of(points, count),
                    "Change in it": None if name == "Original" else change,
                    "Steals": mean_of(points < 0, count, "share"),
                }
            )
    blocks: list[Block] = [
        Plot(
            "rules-guards",
            "The share of both teams' throws that are guards.",
            lambda figure: dot_plot(
                figure, rows, "Rules", "Guards thrown", "Guards, of all throws"
            ),
            (8.0, 2.9),
        ),
        Plot(
            "rules-hammer",
            "The hammer's worth.",
            lambda figure: dot_plot(figure, rows, "Rules", "Hammer's worth", "Points an end"),
            (8.0, 2.9),
        ),
        f"Under the free guard zone, none of an end's first {_ZONE} throws may put an opposing "
        "stone in front of the house out of play. The search players were not retrained: they see "
        "these rules in every throw that they try, but judge what follows as they learned to.",
        DataTable("rules", "Guards and the hammer under other rules", rows, folded=True),
    ]
    return Section("A free guard zone, and six stones", blocks)
