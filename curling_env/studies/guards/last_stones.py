"""Claim 4: ahead in the last end, finish behind a guard or exposed at the ring's front?"""

import itertools
from typing import Any, NamedTuple

from curling_env.experiments.blocks import Answer, Block, DataTable, Plot, Section
from curling_env.experiments.method.arms import Arm, Place
from curling_env.experiments.method.control import Compared, Control
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.shown_shots import diagram, panels_of
from curling_env.experiments.method.trials import FREE, TrialResult
from curling_env.experiments.method.verdicts import weighed
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Team
from curling_env.game.state import Stone
from curling_env.studies.guards.answers import Gain, advice, amounts, is_right
from curling_env.studies.guards.design import StudyCell, StudyDesign, shots_table, verdicts
from curling_env.studies.guards.recipe import GuardStudy

CLAIM = "4. Ahead in end 2, finish behind a guard rather than exposed at the ring's front."

ARMS = {
    "behind": Arm(lies=(1, None), best=Place(cover=(1, 1))),
    "front": Arm(lies=(1, None), best=Place(y=(None, -60), distance=(68, None), cover=(0, 0))),
}


class Route(NamedTuple):
    """A way to get behind a guard, and two houses that offer both it and the ring's front."""

    title: str
    houses: tuple[list[Stone], list[Stone]]


_OURS, _THEIRS = Team.CORAL, Team.MINT
ROUTES = (
    Route(
        "Guard it afterwards",
        ([Stone(_OURS, 0.0, -75.0)], [Stone(_OURS, 40.0, -65.0)]),
    ),
    Route(
        "Raise a guard in",
        ([Stone(_OURS, 0.0, -160.0)], [Stone(_OURS, 30.0, -135.0)]),
    ),
    Route(
        "Hit and roll",
        (
            [Stone(_THEIRS, 0.0, -160.0), Stone(_THEIRS, 50.0, -55.0)],
            [Stone(_OURS, -20.0, -180.0), Stone(_THEIRS, 35.0, -65.0)],
        ),
    ),
)
_STONES = {7: "last stone", 5: "last but one"}
"""The advised team's stone, by the number of its throw in the end."""


def by_every_route(design: StudyDesign) -> dict[StudyCell, TrialResult]:
    """Compare finishing behind a guard and at the front. Position i is of route i modulo 3."""
    size = design.recipe.last_stones
    states = [
        design.position(throw, route.houses[house], end=2, lead=1)
        for throw in _STONES
        for house in range(2)
        for route in ROUTES
    ]
    return design.compare("The last stones", "match", states, ARMS, size)


def draw_choice(cell: StudyCell, answer: TrialResult) -> Plot | None:
    """The answer's diagram: each route beside the exposed finish in the same position."""
    panels = []
    for number, route in enumerate(ROUTES):
        titles = dict(zip(ARMS, (route.title, "or stay exposed"), strict=True))
        panels += panels_of(answer, titles, answer.rows % len(ROUTES) == number)
    return diagram(
        "last-stones-routes",
        "You lead by one in the last end, without the hammer. Each pair is a way to get behind a "
        "guard, and the exposed finish in the same position. They are tried with your last stone, "
        "as here, and with the one before it, the “last but one”.",
        panels,
        cell.chosen_for,
    )


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """The gain from finishing behind a guard, by route and for each of the last two stones."""
    design = StudyDesign(recipe, runner)
    answers = by_every_route(design)
    margin = recipe.matters.match_score
    count = 4 * len(answers) * len(ROUTES) * len(_STONES)
    rows: list[dict[str, Any]] = []
    compared = []
    gains = []
    findings = {}
    for (cell, result), (number, route), throw in itertools.product(
        answers.items(), enumerate(ROUTES), _STONES
    ):
        where = (result.rows % len(ROUTES) == number) & (result.throws == throw)
        case = f"{route.title}, {_STONES[throw]}"
        gain = result.gain("behind", "front", count, "score", where)
        rows.append(
            {
                **cell.columns,
                "Route": case,
                "Play-outs": result.results("behind")[where].size,
                "Gain from cover": gain,
                "Free choice's gain": result.gain(FREE, "front", count, "score", where),
                "Behind a guard": result.mean("behind", count, "score", where),
                "At the front": result.mean("front", count, "score", where),
            }
        )
        compared.append(Compared(cell.columns | {"Route": case}, result, "score", where))
        gains.append(Gain(cell, "", gain))
        findings[cell, case] = weighed(gain, margin)
    control = Control.of("last-stones-control", compared)
    answer = Answer(
        "When you lead in the last end, finish with your stone behind a guard, and not in the open "
        "at the front of the house.",
        is_right(findings),
        advice(gains, margin, "finish behind a guard", "stay at the front"),
        amounts(gains, "finishing behind a guard", "of games"),
    )
    title = "Gain over finishing at the front (match score)"
    blocks: list[Block] = [
        Plot(
            "last-stones",
            "The gain in games from finishing behind a guard.",
            lambda figure: dot_plot(
                figure, rows, "Route", "Gain from cover", title, margin, free="Free choice's gain"
            ),
            (9.0, 4.0),
        ),
        "Nothing curls, so a straight draw can never stop behind a guard: the line that it came in "
        "on is still open. A stone gets there in three ways. It is guarded afterwards, or a guard "
        "is raised into the house with the thrown stone left in front, or the thrown stone hits "
        "another and rolls sideways.",
        "The advised team is one ahead in end 2, without the hammer, with its last stone or the "
        "one before to throw. Each route has two houses. The throw must leave the team lying shot, "
        "with its best stone either covered, or exposed in the front of the outer ring.",
        DataTable("last-stones", "The match score after each finish", rows, folded=True),
        shots_table("last-stones", {"Ahead in the last end": answers}),
        *control.blocks,
    ]
    found = verdicts(CLAIM, findings)
    heading = "4. The last stones, when ahead"
    picture = draw_choice(design.drawn, answers[design.drawn])
    return Section(heading, blocks, found, answer, control.flags, diagram=picture)
