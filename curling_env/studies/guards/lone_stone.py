"""Claim 5: what a lone, unguarded counting stone costs, in the middle and off it."""

from collections.abc import Callable, Mapping

import numpy as np

from curling_env.experiments.blocks import Answer, Block, DataTable, Plot, Section
from curling_env.experiments.method.arms import Arm, Place
from curling_env.experiments.method.control import Compared, Control
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.shown_shots import diagram, panels_of
from curling_env.experiments.method.trials import FREE, TrialResult
from curling_env.experiments.method.verdicts import Weighed, weigh
from curling_env.experiments.runner import TaskRunner
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.answers import UNCLEAR, Gain, amounts, by_play, is_right
from curling_env.studies.guards.design import PLAYS, StudyCell, StudyDesign, shots_table, verdicts
from curling_env.studies.guards.recipe import GuardStudy

CLAIM = "5. A lone counting stone, unguarded in the middle, costs points."

ARMS = {
    "middle": Arm(kind=("draw",), thrown=Place(distance=(0, 34))),
    "none": Arm(kind=("guard", "throw-away")),
    "side": Arm(kind=("draw",), thrown=Place(aside=(60, None))),
}
_BY_THE_SIDE = "Middle, against the side"
_BY_NONE = "Middle, against no stone"
_BY_FREE = "Middle, against a free choice"
_CONTRASTS = {
    _BY_NONE: ("none", "middle"),
    "Side, against no stone": ("none", "side"),
    _BY_THE_SIDE: ("side", "middle"),
    _BY_FREE: (FREE, "middle"),
}
_INSTEAD = {_BY_NONE: "leave no stone in the house", _BY_THE_SIDE: "draw to the side"}
_THROWS = range(1, 8)
_HAMMER = ("Without the hammer", "With the hammer")


def into_an_empty_house(design: StudyDesign) -> dict[StudyCell, TrialResult]:
    """Compare a draw to the middle, a draw to the side, and leaving no stone in the house."""
    positions = [design.position(throw) for throw in _THROWS]
    return design.compare("A lone stone", "points", positions, ARMS, design.recipe.lone_stone)


def draw_choice(cell: StudyCell, answer: TrialResult) -> Plot | None:
    """The answer's diagram."""
    titles = {"middle": "The middle", "side": "The side", "none": "Not in the house"}
    return diagram(
        "lone-stone-diagram",
        "The house is empty. Where do you put your stone? These are for an end's first throw.",
        panels_of(answer, titles),
        cell.chosen_for,
    )


_Cases = Callable[[np.ndarray], dict[str, np.ndarray]]
"""From each position's number of throw, which positions belong to each case."""


def _by_hammer(throws: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(_HAMMER, (throws % 2 == 1, throws % 2 == 0), strict=True))


def _by_throw(throws: np.ndarray) -> dict[str, np.ndarray]:
    return {f"Throw {throw}": throws == throw for throw in _THROWS}


def _costs(
    answers: Mapping[StudyCell, TrialResult], cases_of: _Cases
) -> dict[tuple[StudyCell, str], dict]:
    """A row of the contrasts between the arms, for each cell and case."""
    rows = {}
    for cell, answer in answers.items():
        cases = cases_of(answer.throws)
        count = len(answers) * len(_CONTRASTS) * len(cases)
        for case, where in cases.items():
            row = {**cell.columns, "Case": case, "Play-outs": answer.results("none")[where].size}
            for name, (arm, over) in _CONTRASTS.items():
                row[name] = answer.gain(arm, over, count, where=where)
            rows[cell, case] = row
    return rows


def _either(costs: list[Estimate], margin: float) -> Weighed:
    """Whether the middle loses to either of the others, and the cost that tells."""
    rank = {False: 0, None: 1, True: 2}
    found = (Weighed(weigh(cost, margin), cost) for cost in costs)
    return max(found, key=lambda one: (rank[one.finding], one.size.value))


def _action(rows: list[dict], best: str, margin: float) -> str:
    """What to do in one case, from its row for each hand. An unsettled one gets no advice."""
    for name in (best, *_INSTEAD):
        if any(weigh(row[name], margin) for row in rows):
            return _INSTEAD[name]
    findings = [weigh(row[name], margin) for row in rows for name in _INSTEAD]
    return UNCLEAR if None in findings else "the middle will do"


def _answer(costs: Mapping[tuple[StudyCell, str], dict], right: str, margin: float) -> Answer:
    """For each kind of play and each case, the better of the two other shots over all the hands."""
    gains = []
    actions = {}
    for play in PLAYS:
        clauses = {}
        for case in _HAMMER:
            rows = {c: row for (c, own), row in costs.items() if c.play == play and own == case}
            totals = {name: sum(row[name].value for row in rows.values()) for name in _INSTEAD}
            best = max(totals, key=totals.__getitem__)
            gains += [Gain(cell, case.lower(), row[best]) for cell, row in rows.items()]
            clauses[case.lower()] = _action(list(rows.values()), best, margin)
        if set(clauses.values()) == {UNCLEAR}:
            actions[play] = UNCLEAR
        else:
            actions[play] = "; ".join(f"{case}, {action}" for case, action in clauses.items())
    return Answer(
        CLAIM.removeprefix("5. "),
        right,
        by_play("Into an empty house", actions),
        amounts(gains, "avoiding the middle", "points"),
    )


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Three first stones into an empty house, at each throw of an end but the last."""
    design = StudyDesign(recipe, runner)
    answers = into_an_empty_house(design)
    margin = recipe.matters.points
    costs = _costs(answers, _by_hammer)
    by_throw = list(_costs(answers, _by_throw).values())
    findings = {
        (cell, f"Cost {case.lower()}"): _either([row[_BY_THE_SIDE], row[_BY_NONE]], margin)
        for (cell, case), row in costs.items()
    }
    answer = _answer(costs, is_right(findings), margin)
    control = Control.of(
        "lone-stone-control",
        [
            Compared(cell.columns | {"Case": case}, result, where=where)
            for cell, result in answers.items()
            for case, where in (_by_hammer(result.throws) | _by_throw(result.throws)).items()
        ],
    )
    shots = {_BY_NONE: "No stone in the house", _BY_THE_SIDE: "A stone at the side"}
    dots = [
        {**row, "Case": f"{shot},\n{row['Case'].lower()}", "Gain": row[name]}
        for case in _HAMMER
        for name, shot in shots.items()
        for row in costs.values()
        if row["Case"] == case
    ]
    title = "Gain over a stone in the middle (points)"
    blocks: list[Block] = [
        Plot(
            "lone-stone",
            "What other shots gain over a lone, unguarded stone in the middle.",
            lambda figure: dot_plot(figure, dots, "Case", "Gain", title, margin, free=_BY_FREE),
            (8.5, 3.4),
        ),
        "The house is empty, at any throw of the end but the last. The advised team draws to the "
        "middle (within 34 of the button), draws to the side (at least 60 off the centre line), or "
        "leaves no stone in the house, with the better of a guard and a throw-away. The claim "
        "holds where either of the others beats the middle, and the grid has that cost.",
        DataTable("lone-stone", "The cost in points, by hammer", list(costs.values()), folded=True),
        DataTable("lone-stone-throws", "The cost in points, by throw", by_throw, folded=True),
        shots_table("lone-stone", {"Into an empty house": answers}),
        *control.blocks,
    ]
    found = verdicts(CLAIM, findings)
    picture = draw_choice(design.drawn, answers[design.drawn])
    return Section("5. A lone stone", blocks, found, answer, control.flags, diagram=picture)
