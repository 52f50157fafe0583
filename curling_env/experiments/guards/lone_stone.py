"""Claim 5: what a lone, unguarded counting stone costs, in the middle and off it."""

import numpy as np

from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.guards.design import StudyCell, StudyDesign, verdicts
from curling_env.experiments.guards.recipe import GuardStudy
from curling_env.experiments.method.arms import Arm, Place
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.trials import TrialResult
from curling_env.experiments.method.verdicts import Finding, weigh
from curling_env.experiments.runner import TaskRunner
from curling_env.reporting.intervals import Estimate

CLAIM = "5. A lone counting stone, unguarded in the middle, costs points."

ARMS = {
    "middle": Arm(kind=("draw",), thrown=Place(distance=(0, 34))),
    "none": Arm(kind=("guard", "throw-away")),
    "side": Arm(kind=("draw",), thrown=Place(aside=(60, None))),
}
_CONTRASTS = {
    "Middle, against no stone": ("none", "middle"),
    "Side, against no stone": ("none", "side"),
    "Middle, against the side": ("side", "middle"),
}
_THROWS = range(1, 8)
_HAMMER = {"you lack the hammer": "Without the hammer", "you have the hammer": "With the hammer"}


def _answers(design: StudyDesign) -> dict[StudyCell, TrialResult]:
    positions = [design.position(throw) for throw in _THROWS]
    return design.compare("A lone stone", "points", positions, ARMS, design.recipe.lone_stone)


def headline(design: StudyDesign, comparisons: int, instead: str) -> dict[StudyCell, Estimate]:
    """The cost in points of a stone in the middle, against another of the arms."""
    answers = _answers(design)
    return {cell: answer.gain(instead, "middle", comparisons) for cell, answer in answers.items()}


def _cases(throws: np.ndarray) -> dict[str, np.ndarray]:
    by_hammer = dict(zip(_HAMMER.values(), (throws % 2 == 1, throws % 2 == 0), strict=True))
    return by_hammer | {f"Throw {throw}": throws == throw for throw in _THROWS}


def _either(first: Finding, second: Finding) -> Finding:
    return True if first or second else None if None in (first, second) else False


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Three first stones into an empty house, at each throw of an end but the last."""
    answers, margin = _answers(StudyDesign(recipe, runner)), recipe.matters.points

    def table(by_throw: bool) -> dict[tuple[StudyCell, str], dict]:
        count = len(answers) * len(_CONTRASTS) * len(_THROWS if by_throw else _HAMMER)
        return {
            (cell, case): {
                **cell.columns,
                "Case": case,
                "Play-outs": answer.results("none")[where].size,
            }
            | {name: answer.gain(*pair, count, where=where) for name, pair in _CONTRASTS.items()}
            for cell, answer in answers.items()
            for case, where in _cases(answer.throws).items()
            if case.startswith("Throw") == by_throw
        }

    costs = table(by_throw=False)
    findings = {
        (cell, clause): _either(
            *(weigh(costs[cell, case][name], margin) for name in _CONTRASTS if "Middle" in name)
        )
        for cell in answers
        for clause, case in _HAMMER.items()
    }
    dots = [
        {**row, "Case": f"{name},\n{row['Case'].lower()}", "Cost": row[name]}
        for name in _CONTRASTS
        for row in costs.values()
    ]
    blocks: list[Block] = [
        "The house is empty, at any throw of the end but the last. The advised team draws to the "
        "middle (within 34 of the button), draws to the side (at least 60 off the centre line), or "
        "leaves no stone in the house, with the better of a guard and a throw-away. The claim "
        "holds where either of the others beats the middle. A negative cost is a gain.",
        Plot(
            "lone-stone",
            "What a lone, unguarded stone costs.",
            lambda figure: dot_plot(figure, dots, "Case", "Cost", "Cost (points)", margin),
            (8.5, 4.4),
        ),
        DataTable("lone-stone", "The cost in points, by hammer", list(costs.values()), folded=True),
        DataTable(
            "lone-stone-throws", "The same by throw", list(table(True).values()), folded=True
        ),
    ]
    return Section("5. A lone stone", blocks, verdicts(CLAIM, findings))
