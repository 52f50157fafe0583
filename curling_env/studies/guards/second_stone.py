"""Claim 3: with one stone counting, a guard for it or a second stone in the house?"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curling_env.experiments.blocks import Answer, Block, DataTable, Plot, Section
from curling_env.experiments.method.arms import Arm, Place
from curling_env.experiments.method.control import Compared, Control
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.positions import Positions, Situation
from curling_env.experiments.method.shown_shots import diagram, panels_of
from curling_env.experiments.method.statistics import share_that_gain
from curling_env.experiments.method.trials import FREE, Measure, TrialResult
from curling_env.experiments.method.verdicts import Weighed, reaches, weighed
from curling_env.experiments.runner import TaskRunner
from curling_env.game.cover import straight_sheet
from curling_env.game.rules import Team
from curling_env.game.shot_kinds import foresee
from curling_env.game.state import Stone
from curling_env.studies.guards.answers import Gain, advice, amounts, is_right
from curling_env.studies.guards.design import (
    SPOTS,
    Objective,
    StudyCell,
    StudyDesign,
    shots_table,
    verdicts,
)
from curling_env.studies.guards.recipe import GuardStudy

CLAIM = "3. With one stone counting, a guard for it often beats a second stone in the house."

_CLEAR = 150
"""A guard's least distance from the button. Nearer, it would be chosen for sliding in."""
ARMS = {
    "guard": Arm(
        kind=("guard",),
        lies=(1, 1),
        best=Place(cover=(1, 1)),
        thrown=Place(distance=(_CLEAR, None)),
    ),
    "second": Arm(kind=("draw", "freeze"), lies=(2, None)),
}
_THROWS = range(3, 8)
_HAMMER = {"Without the hammer": "without the hammer", "With the hammer": "with the hammer"}
_OFTEN = "Often gains points, in real play"
_LYING_ONE = Situation(throw=(3, 7), lies=(1, 1), best=Place(cover=(0, 0.999)))


def in_set_positions(design: StudyDesign, objective: Objective) -> dict[StudyCell, TrialResult]:
    """Compare a guard and a second stone, with one stone in the house, at each throw and place."""
    size = design.recipe.second_stone_set
    states = [
        design.position(throw, [Stone(Team.CORAL, *spot)])
        for throw in _THROWS
        for spot in SPOTS.values()
    ]
    label = f"Guard or second stone, for {objective}"
    return design.compare(label, objective, states, ARMS, size)


def draw_choice(cell: StudyCell, answer: TrialResult) -> Plot | None:
    """The answer's diagram, from the comparison for points."""
    return diagram(
        "second-stone-diagram",
        "You are Coral, the red stones, and have one in the house. Do you guard it, or add "
        "another? This is one of the positions tried.",
        panels_of(answer, {"guard": "Guard it", "second": "Add a second"}),
        cell.chosen_for,
    )


def _cases(answer: TrialResult) -> dict[str, np.ndarray]:
    """Which of a comparison's positions belong to each case."""
    throws = answer.throws
    stones = answer.batch.stones[:, 0]
    return {
        "All": throws > 0,
        "Without the hammer": throws % 2 == 1,
        "With the hammer": throws % 2 == 0,
        **{f"Throw {throw}": throws == throw for throw in _THROWS},
        **{f"Stone at the {name}": (stones == spot).all(axis=1) for name, spot in SPOTS.items()},
    }


def _real_row(
    answer: TrialResult, source: Positions, margin: float, comparisons: int
) -> dict[str, Any]:
    gains = answer.results("guard") - answer.results("second")
    return {
        "Ends with one": f"{source.share:.0%}",
        "Positions": len(gains),
        "Guard better": share_that_gain(gains, margin, answer.games, comparisons),
        "Second stone better": share_that_gain(-gains, margin, answer.games, comparisons),
        "Guard's gain in points": answer.gain("guard", "second", comparisons),
        "Free choice's": answer.gain(FREE, "second", comparisons),
    }


def _set_rows(
    points: Mapping[StudyCell, TrialResult], match: Mapping[StudyCell, TrialResult]
) -> tuple[dict[tuple[StudyCell, str], dict[str, Any]], list[Compared]]:
    """A row for each cell and case, and the comparisons in them."""
    columns: dict[str, tuple[Mapping[StudyCell, TrialResult], str, Measure]] = {
        "Points": (points, "guard", "points"),
        "Free choice's points": (points, FREE, "points"),
        "Match score": (match, "guard", "score"),
        "Wins": (match, "guard", "wins"),
        "Free choice's match score": (match, FREE, "score"),
    }
    count = len(columns) * sum(len(_cases(answer)) for answer in points.values())
    rows = {}
    compared = []
    for cell, answer in points.items():
        for case, where in _cases(answer).items():
            row = {**cell.columns, "Case": case, "Play-outs": answer.results("guard")[where].size}
            for column, (results, arm, measure) in columns.items():
                result = results[cell]
                among = _cases(result)[case]
                row[column] = result.gain(arm, "second", count, measure, among)
                if column in ("Points", "Match score"):
                    words = cell.columns | {"Case": f"{case}, {measure}"}
                    compared.append(Compared(words, result, measure, among))
            rows[cell, case] = row
    return rows, compared


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """The difference in points and in games in set positions, and how often in real ones."""
    design = StudyDesign(recipe, runner)
    matters = recipe.matters
    size = recipe.second_stone_real
    answers = in_set_positions(design, "points")
    for_match = in_set_positions(design, "match")
    rows, compared = _set_rows(answers, for_match)
    sources = design.pick(_LYING_ONE, size)
    real = design.compare("Guard or second stone, in real play", "points", sources, ARMS, size)
    shares = {
        cell: cell.columns | _real_row(answer, sources[cell], matters.points, 4 * len(real))
        for cell, answer in real.items()
    }
    compared += [Compared(cell.columns | {"Case": "Real play"}, one) for cell, one in real.items()]
    control = Control.of("second-stone-control", compared)

    points, games = (
        [Gain(c, when, rows[c, case][column]) for c in answers for case, when in _HAMMER.items()]
        for column in ("Points", "Match score")
    )
    for_points = {
        (cell, _OFTEN): Weighed(reaches(row["Guard better"], matters.often), row["Guard better"])
        for cell, row in shares.items()
    }
    for_points |= {(g.cell, f"Points, {g.when}"): weighed(g.size, matters.points) for g in points}
    for_games = {(g.cell, f"Games, {g.when}"): weighed(g.size, matters.match_score) for g in games}
    answer = Answer(
        CLAIM.removeprefix("3. "),
        f"{is_right(for_points, 'For points')}\n{is_right(for_games, 'For games')}",
        advice(games, matters.match_score, "guard", "add a second stone", "To win games"),
        amounts(points, "a guard", "points")
        + "\n"
        + amounts(games, "a guard in end 1", "of games"),
    )
    depths = [
        foresee(a.batch, a.shots_of("guard")[:, None])["thrown"]["y"] for a in answers.values()
    ]

    def draw(column: str, margin: float, figure: Figure) -> None:
        title = f"Gain over a second stone ({column.lower()})"
        free = f"Free choice's {column.lower()}"
        dot_plot(figure, list(rows.values()), "Case", column, title, margin, free=free)

    blocks: list[Block] = [
        Plot(
            "second-stone",
            "A guard's gain over a second stone, in the end's points. To the right of zero the "
            "guard is better.",
            partial(draw, "Points", matters.points),
            (8.5, 5.2),
        ),
        Plot(
            "second-stone-match",
            "A guard's gain over a second stone in games, when the play is for the match.",
            partial(draw, "Match score", matters.match_score),
            (8.5, 5.2),
        ),
        DataTable("second-stone-real", "Positions from real play", list(shares.values())),
        "In the figures, the advised team has one stone in an otherwise empty house, in end 1. It "
        f"throws the best guard that covers that stone from at least {_CLEAR} short of the button, "
        "or the best draw that leaves it lying two, and plays on. It does so for the end's points, "
        "and again, with shots chosen afresh, for the match. "
        f"The median guard stops at y = {np.median(np.concatenate(depths)):.0f}, and "
        f"the hog line is at {straight_sheet(design.rules).hog_line:.0f}.",
        f"“Often” means at least {matters.often:.0%} of the real positions in which the thrower "
        "lies one, not yet covered, and has both shots. Each such position is played out many "
        f"times, and counts for the shot that gains at least {matters.points:g} points there. Luck "
        "alone would lift many positions over that line, so their results are first drawn in "
        "until only the spread that luck cannot explain is left.",
        DataTable("second-stone", "The gain over a second stone", [*rows.values()], folded=True),
        shots_table(
            "second-stone", {"For points": answers, "For games": for_match, "Real play": real}
        ),
        *control.blocks,
    ]
    found = verdicts(CLAIM, for_points | for_games)
    title = "3. A guard or a second stone"
    picture = draw_choice(design.drawn, answers[design.drawn])
    return Section(title, blocks, found, answer, control.flags, diagram=picture)
