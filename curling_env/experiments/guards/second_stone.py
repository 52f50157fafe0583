"""Claim 3: with one stone counting, a guard for it or a second stone in the house?"""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.guards.design import SPOTS, Objective, StudyCell, StudyDesign, verdicts
from curling_env.experiments.guards.recipe import GuardStudy
from curling_env.experiments.method.arms import Arm, Place
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.outcomes import foresee
from curling_env.experiments.method.positions import Positions, Situation
from curling_env.experiments.method.statistics import share_that_gain
from curling_env.experiments.method.trials import TrialResult
from curling_env.experiments.method.verdicts import reaches
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Team
from curling_env.game.state import Stone
from curling_env.reporting.intervals import Estimate

CLAIM = "3. With one stone counting, a guard for it often beats a second stone in the house."

ARMS = {
    "guard": Arm(kind=("guard",), lies=(1, 1), best=Place(cover=(1, 1))),
    "second": Arm(kind=("draw", "freeze"), lies=(2, None)),
}
_THROWS = range(3, 8)
_LYING_ONE = Situation(throw=(3, 7), lies=(1, 1), best=Place(cover=(0, 0.999)))


def _set_positions(design: StudyDesign, objective: Objective) -> dict[StudyCell, TrialResult]:
    size = design.recipe.second_stone_set
    states = [
        design.position(throw, [Stone(Team.CORAL, *spot)])
        for throw in _THROWS
        for spot in SPOTS.values()
    ]
    label = f"Guard or second stone, for {objective}"
    return design.compare(label, objective, states, ARMS, size)


def headline(design: StudyDesign, comparisons: int, hammer: bool) -> dict[StudyCell, Estimate]:
    """The guard's gain in points, over the set positions with the hammer or without it."""
    return {
        cell: answer.gain("guard", "second", comparisons, where=(answer.throws % 2 == 0) == hammer)
        for cell, answer in _set_positions(design, "points").items()
    }


def _cases(answer: TrialResult) -> dict[str, np.ndarray]:
    throws, stones = answer.throws, answer.batch.stones[:, 0]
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
    }


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """The difference in set positions, and how often the guard wins in real ones."""
    design, matters, size = StudyDesign(recipe, runner), recipe.matters, recipe.second_stone_real
    answers, matches = _set_positions(design, "points"), _set_positions(design, "match")
    count = 2 * sum(len(_cases(answer)) for answer in answers.values())
    rows = [
        {
            **cell.columns,
            "Case": case,
            "Play-outs": answer.results("guard")[where].size,
            "Points": answer.gain("guard", "second", count, "points", where),
            "Match score": matches[cell].gain(
                "guard", "second", count, "score", _cases(matches[cell])[case]
            ),
        }
        for cell, answer in answers.items()
        for case, where in _cases(answer).items()
    ]
    sources = design.pick(_LYING_ONE, size)
    real = design.compare("Guard or second stone, in real play", "points", sources, ARMS, size)
    shares = {
        cell: cell.columns | _real_row(answer, sources[cell], matters.points, 3 * len(real))
        for cell, answer in real.items()
    }
    often = {
        (cell, ""): reaches(row["Guard better"], matters.often) for cell, row in shares.items()
    }
    depths = [
        foresee(a.batch, a.shots_of("guard")[:, None])["thrown"]["y"] for a in answers.values()
    ]
    depth = np.median(np.concatenate(depths))

    def draw(column: str, margin: float, figure: Figure) -> None:
        dot_plot(
            figure, rows, "Case", column, f"Guard less second stone ({column.lower()})", margin
        )

    blocks: list[Block] = [
        "The advised team has one stone in an otherwise empty house, in end 1. It throws the best "
        "guard that covers that stone, or the best draw that leaves it lying two, and plays on. "
        "It does so for the end's points, and again, with shots chosen afresh, for the match. "
        f"The median guard that the search chose stops at y = {depth:.0f}, "
        f"and the hog line is at {design.rules.physics.hog_line:.0f}. To the right of zero the "
        "guard is better.",
        Plot(
            "second-stone",
            "A guard's gain over a second stone, in the end's points.",
            partial(draw, "Points", matters.points),
            (8.5, 5.2),
        ),
        Plot(
            "second-stone-match",
            "The same when the play is for the match.",
            partial(draw, "Match score", matters.match_score),
            (8.5, 5.2),
        ),
        DataTable("second-stone", "A guard's gain over a second stone, by case", rows, folded=True),
        f"The verdict is on “often”, which here means at least {matters.often:.0%} of the real "
        "positions in which the thrower lies one, not yet covered, and has both shots. Each such "
        "position is played out many times, and counts for the shot that gains at least "
        f"{matters.points:g} points there. Luck alone would lift many positions over that "
        "line, so their results are first drawn in until only the spread that luck cannot explain "
        "is left. The claim is settled where the whole interval lies on one side.",
        DataTable("second-stone-real", "Positions from real play", list(shares.values())),
    ]
    return Section("3. A guard or a second stone", blocks, verdicts(CLAIM, often))
