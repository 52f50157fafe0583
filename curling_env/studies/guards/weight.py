"""Claim 6: the value of a take-out over its weight."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from curling_env.evaluation.advised import stream
from curling_env.experiments.blocks import Answer, Block, DataTable, Plot, Section
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.control import Compared, Control
from curling_env.experiments.method.drawing import dot_plot, line_plot
from curling_env.experiments.method.positions import Situation
from curling_env.experiments.method.shown_shots import diagram, panels_of
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.method.trials import FREE, TrialResult
from curling_env.experiments.method.verdicts import weighed
from curling_env.experiments.runner import TaskRunner
from curling_env.game.cover import straight_sheet
from curling_env.game.rules import Team
from curling_env.game.shot_kinds import foresee
from curling_env.game.state import Stone
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.answers import Gain, advice, amounts, is_right, opposite
from curling_env.studies.guards.design import SPOTS, StudyCell, StudyDesign, shots_table, verdicts
from curling_env.studies.guards.recipe import GuardStudy

CLAIM = "6. Extra weight “for safety” costs points."

ARMS = {
    str(percent): Arm(kind=("take-out",), weight=((percent - 2) / 100, min(percent + 2, 100) / 100))
    for percent in range(70, 101, 5)
}
ADVISED, EXTRA = "80", "95"
PAIR = {name: ARMS[name] for name in (ADVISED, EXTRA)}
_THROWS = range(2, 9)
_DELIVERIES = 20


def _at_a_lone_stone(
    design: StudyDesign, arms: dict[str, Arm], spots: Iterable[tuple[float, float]]
) -> dict[StudyCell, TrialResult]:
    states = [design.position(t, [Stone(Team.MINT, *spot)]) for spot in spots for t in _THROWS]
    return design.compare("Weight", "points", states, arms, design.recipe.weight_set)


def in_real_play(design: StudyDesign) -> dict[StudyCell, TrialResult]:
    """Compare the advised weight and the extra, wherever the opponent lies shot in real play."""
    size = design.recipe.weight_real
    plain = StudyDesign(design.recipe, design.runner, only=design.cells)
    positions = plain.pick(Situation(lies=(None, -1)), size)
    return design.compare("Weight, in real play", "points", positions, PAIR, size)


def draw_choice(cell: StudyCell, answer: TrialResult) -> Plot | None:
    """The answer's diagram, from the comparison at a lone stone."""
    return diagram(
        "weight-diagram",
        "The opponent's green stone is in the house. How hard do you hit it? This is one of the "
        "positions tried.",
        panels_of(answer, {arm: f"At about {arm}%" for arm in PAIR}),
        cell.chosen_for,
    )


def _lies_after(answer: TrialResult, arm: str, comparisons: int) -> Estimate:
    """The chance that an arm's shot, with the hand's error, leaves its thrower lying one."""
    rows = np.repeat(np.arange(len(answer.rows)), _DELIVERIES)
    keys = stream(answer.trial.fixture.seed, "deliveries", np.arange(len(rows)))
    games = answer.batch.take(rows).with_keys(keys)
    delivered = answer.trial.fixture.throw(games, answer.shots_of(arm)[rows])
    lies = foresee(answer.batch, delivered.reshape(-1, _DELIVERIES, 2))["lies"]
    return mean_of((lies > 0).mean(axis=1), comparisons, "share")


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Two weights at a lone stone and in real play, and seven at a stone on the button."""
    design = StudyDesign(recipe, runner)
    margin = recipe.matters.points
    alone = _at_a_lone_stone(replace(design, share=1 / len(SPOTS)), ARMS, [SPOTS["button"]])
    count = 3 * len(alone) * len(ARMS)
    no_gain = Estimate.exact(0, "signed")
    curve = [
        {
            **cell.columns,
            "Weight (%)": int(arm),
            "Gain": no_gain if arm == ADVISED else one.gain(arm, ADVISED, count),
            "Free choice's gain over it": one.gain(FREE, arm, count),
            "Then lies one": _lies_after(one, arm, count),
        }
        for cell, one in alone.items()
        for arm in ARMS
    ]
    cases = {
        "At a lone stone": _at_a_lone_stone(design, PAIR, SPOTS.values()),
        "In real play": in_real_play(design),
    }
    results = {(cell, case): cases[case][cell] for cell in design.cells for case in cases}
    costs = {
        (cell, case): {
            **cell.columns,
            "Case": case,
            "Play-outs": one.results(EXTRA).size,
            "Cost in points": one.gain(ADVISED, EXTRA, 2 * len(results)),
            "Against a free choice": one.gain(FREE, EXTRA, 2 * len(results)),
        }
        for (cell, case), one in results.items()
    }
    results |= {(cell, "The curve"): one for cell, one in alone.items()}
    control = Control.of(
        "weight-control",
        [Compared(cell.columns | {"Case": case}, one) for (cell, case), one in results.items()],
    )
    findings = {key: weighed(row["Cost in points"], margin) for key, row in costs.items()}
    gains = [Gain(cell, case.lower(), cost) for (cell, case), (_, cost) in findings.items()]
    answer = Answer(
        "When you hit a stone, throwing harder “for safety” costs points.",
        is_right(findings),
        advice(gains, margin, f"hit at {ADVISED}% weight", f"hit at {EXTRA}% weight"),
        amounts(
            [gain._replace(size=opposite(gain.size)) for gain in gains],
            f"{EXTRA}% in place of {ADVISED}%",
            "points",
        ),
    )
    physics = straight_sheet(design.rules)
    rows = list(costs.values())
    out = physics.aim_at(0.0, physics.top_limit)[1]
    title = f"Cost of {EXTRA}% (points)"

    def draw(figure: Figure) -> None:
        title = f"Points, less those at {ADVISED}%"
        for axes in line_plot(figure, curve, "Weight (%)", "Gain", title):
            axes.axvline(out * 100, color=plots.INK, linestyle=":", linewidth=1)

    blocks: list[Block] = [
        Plot(
            "weight-cost",
            f"What a take-out at {EXTRA}% costs against one at {ADVISED}%. A negative cost is a "
            "gain.",
            lambda figure: dot_plot(
                figure, rows, "Case", "Cost in points", title, margin, free="Against a free choice"
            ),
            (8.5, 2.4),
        ),
        Plot(
            "weight",
            "A take-out's value by its weight, at a stone on the button. Past the dotted line a "
            "miss goes out.",
            draw,
        ),
        "The opponent has one stone in the house, in one of four places and at any throw from the "
        "second to the last, or it lies shot in a position from real play. The advised team makes "
        f"the best take-out within 2% of each weight. A miss leaves the sheet from {out:.1%}, and "
        f"stops counting from {physics.aim_at(0.0, physics.counting_radius)[1]:.1%}, so at "
        f"{ADVISED}% it is already lost.",
        DataTable("weight-cost", f"What {EXTRA}% costs against {ADVISED}%", rows),
        DataTable("weight", f"The gain in points over {ADVISED}%, by weight", curve, folded=True),
        shots_table("weight", cases | {"The curve": alone}),
        *control.blocks,
    ]
    found = verdicts(CLAIM, {(c, f"Cost {case.lower()}"): f for (c, case), f in findings.items()})
    picture = draw_choice(design.drawn, results[design.drawn, "At a lone stone"])
    return Section("6. Weight", blocks, found, answer, control.flags, diagram=picture)
