"""Claim 4: ahead in the last end, finish behind a guard or exposed at the ring's front?"""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.guards.design import SEARCH, StudyCell, StudyDesign, verdicts
from curling_env.experiments.guards.recipe import GuardStudy
from curling_env.experiments.method.arms import Arm, Place
from curling_env.experiments.method.drawing import dot_plot, draw_shot
from curling_env.experiments.method.trials import TrialResult
from curling_env.experiments.method.verdicts import hand_name, weigh
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Team
from curling_env.game.state import Stone
from curling_env.reporting.intervals import Estimate

CLAIM = "4. Ahead in end 2, finish behind a guard rather than exposed at the ring's front."

ARMS = {
    "behind": Arm(lies=(1, None), best=Place(cover=(1, 1))),
    "front": Arm(lies=(1, None), best=Place(y=(None, -60), distance=(68, None), cover=(0, 0))),
}


class Route(NamedTuple):
    """A way to get behind a guard, and two houses that offer both it and the ring's front."""

    title: str
    clause: str
    houses: tuple[list[Stone], list[Stone]]


_OURS, _THEIRS = Team.CORAL, Team.MINT
ROUTES = (
    Route(
        "Guard it afterwards",
        "you guard it afterwards",
        ([Stone(_OURS, 0.0, -75.0)], [Stone(_OURS, 40.0, -65.0)]),
    ),
    Route(
        "Raise a guard in",
        "you raise it in",
        ([Stone(_OURS, 0.0, -160.0)], [Stone(_OURS, 30.0, -135.0)]),
    ),
    Route(
        "Hit and roll",
        "you hit and roll",
        (
            [Stone(_THEIRS, 0.0, -160.0), Stone(_THEIRS, 50.0, -55.0)],
            [Stone(_OURS, -20.0, -180.0), Stone(_THEIRS, 35.0, -65.0)],
        ),
    ),
)
_STONES = {7: "last stone", 5: "last but one"}


def _answers(design: StudyDesign) -> dict[StudyCell, TrialResult]:
    """The positions go round the routes, so a position's number tells its route."""
    size = design.recipe.last_stones
    states = [
        design.position(throw, route.houses[house], end=2, lead=1)
        for throw in _STONES
        for house in range(2)
        for route in ROUTES
    ]
    return design.compare("The last stones", "match", states, ARMS, size)


def headline(design: StudyDesign, comparisons: int) -> dict[StudyCell, Estimate]:
    """The gain in match score from finishing behind a guard, by any route."""
    answers = _answers(design)
    return {cell: a.gain("behind", "front", comparisons, "score") for cell, a in answers.items()}


def _draw_routes(figure: Figure, answer: TrialResult) -> None:
    panels = figure.subplots(1, len(ROUTES) * len(ARMS)).reshape(len(ROUTES), -1)
    for number, route in enumerate(ROUTES):
        for row in np.flatnonzero(answer.rows % len(ROUTES) == number)[:1]:
            titles = (route.title, "or stay exposed")
            for axes, arm, title in zip(panels[number], ARMS, titles, strict=True):
                draw_shot(axes, answer.batch.state(row), answer.shots_of(arm)[row], title)


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Both finishes, for each route and each of the last two stones."""
    answers, margin = _answers(StudyDesign(recipe, runner)), recipe.matters.match_score

    def row(cell: StudyCell, route: int, throw: int, comparisons: int) -> dict:
        answer = answers[cell]
        where = (answer.rows % len(ROUTES) == route) & (answer.throws == throw)
        return {
            **cell.columns,
            "Route": f"{ROUTES[route].title}, {_STONES[throw]}",
            "Play-outs": answer.results("behind")[where].size,
            "Gain from cover": answer.gain("behind", "front", comparisons, "score", where),
            "Behind a guard": answer.mean("behind", comparisons, "score", where),
            "At the front": answer.mean("front", comparisons, "score", where),
        }

    cases = [(cell, route) for cell in answers for route in range(len(ROUTES))]
    by_stone = [row(*case, throw, 6 * len(cases)) for case in cases for throw in _STONES]
    hand, title = recipe.hands[0], "Behind a guard less at the front (match score)"
    blocks: list[Block] = [
        "Nothing curls, so a straight draw can never stop behind a guard: the line that it came in "
        "on is still open. A stone gets there in three ways. It is guarded afterwards, or a guard "
        "is raised into the house with the thrown stone left in front, or the thrown stone hits "
        "another and rolls sideways.",
        Plot(
            "last-stones-routes",
            "Each way to get behind a guard, and the exposed finish in the same position. These "
            f"are the search's own shots for the {hand_name(hand)} hand.",
            lambda figure: _draw_routes(figure, answers[StudyCell(SEARCH, hand)]),
            (11.0, 2.6),
        ),
        "The advised team is one ahead in end 2, without the hammer, with its last stone or the "
        "one before to throw. Each route has two houses. The throw must leave the team lying shot, "
        "with its best stone either covered, or exposed in the front of the outer ring.",
        Plot(
            "last-stones",
            "The gain in match score from finishing behind a guard.",
            lambda figure: dot_plot(figure, by_stone, "Route", "Gain from cover", title, margin),
            (9.0, 4.0),
        ),
        DataTable("last-stones", "The match score after each finish", by_stone, folded=True),
    ]
    clauses = [
        (cell, (ROUTES[r].clause, f"with the {s}")) for cell, r in cases for s in _STONES.values()
    ]
    gains = (result["Gain from cover"] for result in by_stone)
    findings = {key: weigh(gain, margin) for key, gain in zip(clauses, gains, strict=True)}
    return Section("4. The last stones, when ahead", blocks, verdicts(CLAIM, findings))
