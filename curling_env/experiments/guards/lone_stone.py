"""Claim 5: what a lone, unguarded counting stone costs, in the middle and off it."""

import numpy as np

from curling_env.experiments.blocks import Answer, Block, DataTable, Plot, Section
from curling_env.experiments.guards.answers import Gain, advice, amounts, is_right
from curling_env.experiments.guards.design import StudyCell, StudyDesign, verdicts
from curling_env.experiments.guards.recipe import GuardStudy
from curling_env.experiments.method.arms import Arm, Place
from curling_env.experiments.method.control import Compared, Control
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.trials import FREE, TrialResult
from curling_env.experiments.method.verdicts import Weighed, weigh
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
    "Middle, against a free choice": (FREE, "middle"),
}
_BY_THE_SIDE, _BY_NONE = "Middle, against the side", "Middle, against no stone"
_THROWS = range(1, 8)
_HAMMER = ("Without the hammer", "With the hammer")


def into_an_empty_house(design: StudyDesign) -> dict[StudyCell, TrialResult]:
    """Each of the three first stones."""
    positions = [design.position(throw) for throw in _THROWS]
    return design.compare("A lone stone", "points", positions, ARMS, design.recipe.lone_stone)


def _cases(throws: np.ndarray) -> dict[str, np.ndarray]:
    by_hammer = dict(zip(_HAMMER, (throws % 2 == 1, throws % 2 == 0), strict=True))
    return by_hammer | {f"Throw {throw}": throws == throw for throw in _THROWS}


def _either(costs: list[Estimate], margin: float) -> Weighed:
    """Whether the middle loses to either of the others, and the cost that tells."""
    rank = {False: 0, None: 1, True: 2}
    found = (Weighed(weigh(cost, margin), cost) for cost in costs)
    return max(found, key=lambda one: (rank[one.finding], one.size.value))


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Three first stones into an empty house, at each throw of an end but the last."""
    answers, margin = into_an_empty_house(StudyDesign(recipe, runner)), recipe.matters.points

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
        (cell, f"Cost {case.lower()}"): _either([row[_BY_THE_SIDE], row[_BY_NONE]], margin)
        for (cell, case), row in costs.items()
    }
    gains = [Gain(cell, case.lower(), row[_BY_THE_SIDE]) for (cell, case), row in costs.items()]
    answer = Answer(
        CLAIM.removeprefix("5. "),
        is_right(findings),
        advice(gains, margin, "draw to the side", "draw to the middle", "Into an empty house"),
        amounts(gains, "The side's gain in points over the middle"),
    )
    control = Control.of(
        "lone-stone-control",
        [
            Compared(cell.columns | {"Case": case}, result, where=where)
            for cell, result in answers.items()
            for case, where in _cases(result.throws).items()
        ],
    )
    dots = [
        {**row, "Case": f"{name},\n{row['Case'].lower()}", "Cost": row[name]}
        for name in _CONTRASTS
        for row in costs.values()
    ]
    blocks: list[Block] = [
        Plot(
            "lone-stone",
            "What a lone, unguarded stone costs. A negative cost is a gain.",
            lambda figure: dot_plot(figure, dots, "Case", "Cost", "Cost (points)", margin),
            (8.5, 5.2),
        ),
        "The house is empty, at any throw of the end but the last. The advised team draws to the "
        "middle (within 34 of the button), draws to the side (at least 60 off the centre line), or "
        "leaves no stone in the house, with the better of a guard and a throw-away. The claim "
        "holds where either of the others beats the middle, and the grid has that cost.",
        DataTable("lone-stone", "The cost in points, by hammer", list(costs.values()), folded=True),
        DataTable(
            "lone-stone-throws", "The same by throw", list(table(True).values()), folded=True
        ),
        *control.blocks,
    ]
    return Section("5. A lone stone", blocks, verdicts(CLAIM, findings), answer, control.flags)
