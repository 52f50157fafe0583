"""A comparison as a section of a report, and the files that a paper needs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from curling_env.evaluation.results import settings_phrases
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.comparison.curves import CurvesFile, LearnerCurves
from curling_env.experiments.comparison.entrants import Entrant
from curling_env.experiments.comparison.figures import draw_cells, draw_curves
from curling_env.experiments.comparison.scores import Scored
from curling_env.game.shots import Hand
from curling_env.reporting import plots
from curling_env.support.files import write_text

CURVES = "curves.json"

_METHOD = (
    "Everyone plays the same games. A row with several seeds is their mean, and its 95% intervals "
    "allow for the seeds and the games together. Any other row's intervals allow for the games "
    "alone: they describe that one agent, and not what another seed would learn."
)


def _summary(one: Scored) -> dict[str, Any]:
    cells = {heading: estimate.value for heading, estimate in one.cells().items()}
    start = {"Agent": one.entrant.name, "Seeds": len(one.entrant.runs) or None}
    return {**start, **cells, "Mean": one.mean(), "Worst cell": one.worst}


def _seed_rows(one: Scored) -> list[dict[str, Any]]:
    return [
        {"Learner": one.entrant.name, "Seed": run.config.seed, "Steps": run.points[-1].steps}
        | {"CPU seconds": round(run.points[-1].cpu_seconds, 1)}
        | dict(zip(one.headings, (cell.score for cell in results), strict=True))
        for run, results in zip(one.entrant.runs, one.evaluations, strict=False)
    ]


def _point_rows(learner: LearnerCurves) -> list[dict[str, Any]]:
    marks = learner.marks("steps")
    times = np.mean([np.interp(marks, c.steps, c.cpu_seconds) for c in learner.seeds], axis=0)
    return [
        {"Learner": learner.name, "Steps": steps, "CPU seconds": round(time, 1), "Mean": mean}
        for steps, time, mean in zip(marks, times.tolist(), learner.mean("steps"), strict=True)
    ]


def _score_blocks(name: str, scored: Sequence[Scored], hand: Hand) -> list[Block]:
    first, *others = scored
    results = first.evaluations[0]
    conditions = [f"{results[0].games:,} games a cell", f"seed {results.seed}"]
    conditions += [f"{hand} hand"] * ("hand" not in results.randomize)
    conditions += settings_phrases(results.randomize, "randomize.")
    conditions += settings_phrases(results.rules.changed())
    gains = [({"Agent": first.entrant.name, "Less": one.entrant.name}, one) for one in others]
    openings = len({cell.opening for cell in results})
    return [
        _METHOD,
        DataTable(name, f"Match scores: {', '.join(conditions)}", [*map(_summary, scored)]),
        DataTable(
            f"{name}-gains",
            "Differences in the mean of the cells, paired by game",
            [pair | {"Difference": first.mean(other)} for pair, other in gains],
        ),
        Plot(
            f"{name}-cells",
            "The match score in each cell, with its 95% interval. A tick is one seed.",
            partial(draw_cells, scored),
            (2.0 + 2.4 * len(results) / openings, 0.4 + openings * (0.5 + 0.24 * len(scored))),
        ),
        DataTable(
            f"{name}-cells",
            "Each cell's interval",
            [{"Learner": one.entrant.name, **one.cells()} for one in scored],
            folded=True,
        ),
        DataTable(
            f"{name}-gains-cells",
            "The differences in each cell",
            [pair | first.cells(other) for pair, other in gains],
            folded=True,
        ),
        DataTable(
            f"{name}-seeds",
            "Each seed",
            [r for one in scored for r in _seed_rows(one)],
            folded=True,
        ),
    ]


def _curve_blocks(
    name: str, learners: Sequence[LearnerCurves], agents: Sequence[Scored]
) -> list[Block]:
    opponents = len({opponent for one in learners for opponent, _ in one.cells})
    return [
        Plot(
            f"{name}-curves",
            "The runs' own evaluations as they trained: the mean over seeds and openings, in a "
            "band of its 95% interval. Where there are only two seeds, each is a faint line. Times "
            "are comparable only on one kind of machine."
            + " A level line is an agent's score in the table."
            * bool(agents),
            partial(draw_curves, learners, agents),
            (max(6.0, 0.6 + 2.9 * opponents), 5.2 + 0.08 * (len(learners) + len(agents))),
        ),
        DataTable(
            f"{name}-points",
            "The mean of the cells along each curve",
            [row for learner in learners for row in _point_rows(learner)],
            folded=True,
        ),
    ]


def comparison_blocks(
    name: str, entrants: Sequence[Entrant], scored: Sequence[Scored], hand: Hand
) -> list[Block]:
    """The tables and plots, whose files' names begin with `name`."""
    blocks = _score_blocks(name, scored, hand) if scored else []
    if learners := [entrant.curves for entrant in entrants if entrant.curves]:
        agents = [one for one in scored if not one.entrant.runs]
        curves, points = _curve_blocks(name, learners, agents)
        blocks = [*blocks[:3], curves, *blocks[3:], points]
    return [block for block in blocks if not isinstance(block, DataTable) or block.rows]


def write_paper_files(folder: Path, section: Section, entrants: Sequence[Entrant]) -> None:
    """Write the main tables as Markdown and LaTeX, the plots as PDF, and the curves as data."""
    for block in section.blocks:
        if isinstance(block, DataTable) and not block.folded:
            write_text(folder / f"{block.name}.md", block.shown().markdown() + "\n")
            write_text(folder / f"{block.name}.tex", block.shown().latex() + "\n")
        elif isinstance(block, Plot):
            with plots.figure(folder / f"{block.name}.pdf", *block.inches) as figure:
                block.draw(figure)
    if learners := tuple(entrant.curves for entrant in entrants if entrant.curves):
        CurvesFile(learners=learners).save(folder / CURVES)
