"""Claim 6: the value of a take-out over its weight."""

import numpy as np
from matplotlib.figure import Figure

from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.guards.design import SPOTS, StudyCell, StudyDesign, verdicts
from curling_env.experiments.guards.recipe import GuardStudy
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.drawing import line_plot
from curling_env.experiments.method.fixtures import stream
from curling_env.experiments.method.outcomes import foresee
from curling_env.experiments.method.positions import Situation
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.method.trials import TrialResult
from curling_env.experiments.method.verdicts import weigh
from curling_env.experiments.runner import TaskRunner
from curling_env.game.rules import Team
from curling_env.game.state import Stone
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate

CLAIM = "6. Extra weight “for safety” costs points."

ARMS = {
    str(percent): Arm(kind=("take-out",), weight=((percent - 2) / 100, min(percent + 2, 100) / 100))
    for percent in range(70, 101, 5)
}
_ADVISED, _EXTRA = "80", "95"
_PAIR = {name: ARMS[name] for name in (_ADVISED, _EXTRA)}
_DELIVERIES = 20


def _at_a_lone_stone(design: StudyDesign, arms: dict[str, Arm]) -> dict[StudyCell, TrialResult]:
    size = design.recipe.weight_set
    states = [
        design.position(throw, [Stone(Team.MINT, *spot)])
        for throw in range(2, 9)
        for spot in SPOTS.values()
    ]
    return design.compare("Weight", "points", states, arms, size)


def _in_real_play(design: StudyDesign) -> dict[StudyCell, TrialResult]:
    size = design.recipe.weight_real
    plain = StudyDesign(design.recipe, design.runner, only=design.cells)
    positions = plain.pick(Situation(lies=(None, -1)), size)
    return design.compare("Weight, in real play", "points", positions, _PAIR, size)


def headline(design: StudyDesign, comparisons: int) -> dict[StudyCell, Estimate]:
    """The cost in points of the extra weight, in real positions."""
    answers = _in_real_play(design)
    return {cell: answer.gain(_ADVISED, _EXTRA, comparisons) for cell, answer in answers.items()}


def _lies_after(answer: TrialResult, arm: str, comparisons: int) -> Estimate:
    """The chance that the shot leaves its thrower lying one."""
    rows = np.repeat(np.arange(len(answer.rows)), _DELIVERIES)
    keys = stream(answer.trial.fixture.seed, "deliveries", np.arange(len(rows)))
    games = answer.batch.take(rows).with_keys(keys)
    delivered = answer.trial.fixture.throw(games, answer.shots_of(arm)[rows])
    lies = foresee(answer.batch, delivered.reshape(-1, _DELIVERIES, 2))["lies"]
    return mean_of((lies > 0).mean(axis=1), comparisons, "share")


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Seven weights at a lone stone, and two in real play."""
    design = StudyDesign(recipe, runner)
    alone = _at_a_lone_stone(design, ARMS)
    count = 2 * len(alone) * len(ARMS)
    curve = [
        {
            **cell.columns,
            "Weight (%)": int(arm),
            "Gain": answer.gain(arm, _ADVISED, count)
            if arm != _ADVISED
            else Estimate.exact(0, "signed"),
            "Then lies one": _lies_after(answer, arm, count),
        }
        for cell, answer in alone.items()
        for arm in ARMS
    ]
    cases = {
        # On its own, as the curve loses each position in which a lighter weight has no take-out.
        "the stone is alone": _at_a_lone_stone(design, _PAIR),
        "the house is from real play": _in_real_play(design),
    }
    costs = {
        (cell, case): {
            **cell.columns,
            "Case": case.capitalize(),
            "Play-outs": answers[cell].results(_EXTRA).size,
            "Cost in points": answers[cell].gain(_ADVISED, _EXTRA, len(cases) * len(answers)),
        }
        for cell in design.cells
        for case, answers in cases.items()
    }
    physics = design.rules.physics
    out = physics.aim_at(0.0, physics.top_limit)[1]

    def draw(figure: Figure) -> None:
        title = f"Points, less those at {_ADVISED}%"
        for axes in line_plot(figure, curve, "Weight (%)", "Gain", title):
            axes.axvline(out * 100, color=plots.INK, linestyle=":", linewidth=1)

    blocks: list[Block] = [
        "The opponent has one stone in the house, at any throw from the second to the last. The "
        "advised team makes the best take-out within 2% of each weight. A miss leaves the sheet "
        f"from {out:.1%}, and stops counting from "
        f"{physics.aim_at(0.0, physics.counting_radius)[1]:.1%}, so at {_ADVISED}% it is already "
        f"lost. The verdict compares {_ADVISED}% with {_EXTRA}%, there and wherever the opponent "
        "lies shot in real play. The curve leaves out a stone at the back of the house, which the "
        "lightest weight cannot shift.",
        Plot(
            "weight",
            "A take-out's value by its weight. Past the dotted line a miss goes out.",
            draw,
        ),
        DataTable("weight-cost", f"What {_EXTRA}% costs against {_ADVISED}%", list(costs.values())),
        DataTable(
            "weight", f"The gain in points over {_ADVISED}%, at a lone stone", curve, folded=True
        ),
    ]
    findings = {
        key: weigh(row["Cost in points"], recipe.matters.points) for key, row in costs.items()
    }
    return Section("6. Weight", blocks, verdicts(CLAIM, findings))
