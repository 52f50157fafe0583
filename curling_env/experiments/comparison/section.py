"""A comparison as a section of a report, and the files that a paper needs."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from curling_env.agents.spending import PerDecision, in_ms
from curling_env.evaluation.results import settings_phrases
from curling_env.experiments.blocks import Block, DataTable, Plot, Remark, Section
from curling_env.experiments.comparison.curves import CurvesFile, LearnerCurves
from curling_env.experiments.comparison.entrants import Entrant
from curling_env.experiments.comparison.figures import draw_cells, draw_curves
from curling_env.experiments.comparison.scores import Scored
from curling_env.reporting import plots
from curling_env.support.files import write_text

CURVES = "curves.json"

_METHOD = (
    "Everyone plays the same games. A row with several seeds is their mean, and its 95% intervals "
    "allow for the seeds and the games together. Any other row's intervals allow for the games "
    "alone: they describe that one agent, and not what another seed would learn."
)


def _summary_rows(scored: Sequence[Scored], shown: bool = False) -> list[dict[str, Any]]:
    """A row for each entrant. One cell is its own mean and worst, so it is `shown` only once."""
    rows = []
    for one in scored:
        row: dict[str, Any] = {"Agent": one.entrant.name, "Seeds": len(one.entrant.runs) or None}
        cells = one.cells()
        if shown and len(cells) == 1:
            row |= cells
        else:
            row |= {heading: estimate.value for heading, estimate in cells.items()}
            row |= {"Mean": one.mean(), "Worst cell": one.worst}
        if any(other.entrant.note for other in scored):
            row["Note"] = one.entrant.note or None
        rows.append(row)
    return rows


def _hands(scored: Sequence[Scored]) -> list[str]:
    """Phrases for the hand that most rows threw with, and for each player that had another."""
    usual = Counter(one.hand for one in scored if one.hand != one.entrant.name).most_common(1)
    hand = usual[0][0] if usual else scored[0].hand
    phrases = [f"{hand} hand"]
    phrases += [
        f"{one.entrant.name} with the {one.hand} hand" for one in scored if one.hand != hand
    ]
    opponents = {cell.opponent: cell.opponent_hand for cell in scored[0].evaluations[0]}
    for name, own in opponents.items():
        if own not in (hand, name.partition("@")[0]):
            phrases.append(f"the opponent {name} with the {own} hand")
    return phrases


def _conditions(scored: Sequence[Scored]) -> str:
    """What was played, from the results themselves."""
    results = scored[0].evaluations[0]
    phrases = [f"{results[0].games:,} games a cell", f"seed {results.seed}", *_hands(scored)]
    if models := {one.entrant.model for one in scored if one.entrant.runs}:
        phrases.append(f"each run's {' or '.join(sorted(models))} model")
    phrases += settings_phrases(results.randomize, "randomize.")
    if results.hidden:
        phrases.append("draws hidden from the agents")
    phrases += settings_phrases(results.rules.changed())
    return ", ".join(phrases)


def _remarks(scored: Sequence[Scored]) -> list[Remark]:
    """A sentence on each run that was trained under other rules, or with another hand."""
    remarks = []
    for one in scored:
        if not one.entrant.runs:
            continue
        trained = one.entrant.runs[0].config
        changes = trained.rules.differences(one.evaluations[0].rules)
        if one.hand not in (str(trained.hand), "drawn"):
            changes.append(f"the hand is {trained.hand}, not {one.hand}")
        if changes:
            remarks.append(Remark(f"{one.entrant.name} was trained where {'; '.join(changes)}."))
    return remarks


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


def _costs_table(name: str, scored: Sequence[Scored]) -> DataTable:
    """What each entrant spent on a decision. Its times differ from run to run."""
    rows: list[dict[str, Any]] = []
    shown: list[dict[str, Any]] = []
    for one in scored:
        decisions = [sum(cell.decisions or 0 for cell in results) for results in one.evaluations]
        throws = PerDecision.pooled([r.throws for r in one.evaluations if r.throws], decisions)
        times = [results.cpu_seconds for results in one.evaluations if results.cpu_seconds]
        seconds = PerDecision.pooled(times, decisions)
        row = {"Agent": one.entrant.name, "Throws, mean": throws.mean, "Throws, most": throws.max}
        rows.append(row | {"CPU ms, mean": 1000 * seconds.mean, "CPU ms, most": 1000 * seconds.max})
        texts = [one.entrant.name, *map(round, throws), *map(in_ms, seconds)]
        shown.append(dict(zip(rows[-1], texts, strict=True)))
    caption = (
        "Spent on a decision. The simulated throws repeat exactly, and the times depend on the "
        "machine"
    )
    return DataTable(f"{name}-costs", caption, rows, shown_rows=shown)


def _score_blocks(name: str, scored: Sequence[Scored]) -> tuple[list[Block], list[Block]]:
    """The main tables, and the details of each cell and seed."""
    first, *others = scored
    results = first.evaluations[0]
    gains = [({"Agent": first.entrant.name, "Less": one.entrant.name}, one) for one in others]
    openings = len({cell.opening for cell in results})
    main: list[Block] = [
        _METHOD,
        DataTable(
            name,
            f"Match scores: {_conditions(scored)}",
            _summary_rows(scored),
            shown_rows=_summary_rows(scored, shown=True),
        ),
        DataTable(
            f"{name}-gains",
            "Differences in the mean of the cells, paired by game",
            [pair | {"Difference": first.mean(other)} for pair, other in gains],
        ),
        *_remarks(scored),
    ]
    details: list[Block] = [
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
    return main, details


def _curves_plot(name: str, learners: Sequence[LearnerCurves], agents: Sequence[Scored]) -> Plot:
    """The learners' curves, with a level line for each agent that played under their rules."""
    rules = learners[0].rules
    caption = (
        "The runs' own evaluations as they trained: the mean over seeds and openings, in a band of "
        "its 95% interval. Where there are only two seeds, each is a faint line. Times are "
        "comparable only on one kind of machine."
    )
    if changed := settings_phrases(rules.changed()):
        caption += f" Their rules had {', '.join(changed)}."
    if agents:
        results = agents[0].evaluations[0]
        if results.rules == rules and not results.randomize:
            caption += " A level line is an agent's score in the table."
        else:
            caption += " The table's games had other conditions, so its agents are not drawn."
            agents = []
    opponents = len({opponent for one in learners for opponent, _ in one.cells})
    inches = max(6.0, 0.6 + 2.9 * opponents), 5.2 + 0.08 * (len(learners) + len(agents))
    return Plot(f"{name}-curves", caption, partial(draw_curves, learners, agents), inches)


def comparison_section(
    name: str,
    title: str,
    entrants: Sequence[Entrant],
    scored: Sequence[Scored],
    with_costs: bool = False,
) -> Section:
    """A comparison's tables and plots, whose files' names begin with `name`."""
    main, details = _score_blocks(name, scored) if scored else ([], [])
    if with_costs:
        main.append(_costs_table(name, scored))
    learners = [entrant.curves for entrant in entrants if entrant.curves]
    if learners:
        main.append(_curves_plot(name, learners, [one for one in scored if not one.entrant.runs]))
        points = [row for learner in learners for row in _point_rows(learner)]
        caption = "The mean of the cells along each curve"
        details.append(DataTable(f"{name}-points", caption, points, folded=True))
    blocks = [block for block in main + details if not isinstance(block, DataTable) or block.rows]
    return Section(title, blocks, write_files=partial(_write_paper_files, blocks, learners))


def _write_paper_files(
    blocks: Sequence[Block], learners: Sequence[LearnerCurves], folder: Path
) -> None:
    """Write the main tables as Markdown and LaTeX, the plots as PDF, and the curves as data."""
    for block in blocks:
        if isinstance(block, DataTable) and not block.folded:
            write_text(folder / f"{block.name}.md", block.shown().markdown() + "\n")
            write_text(folder / f"{block.name}.tex", block.shown().latex() + "\n")
        elif isinstance(block, Plot):
            with plots.figure(folder / f"{block.name}.pdf", *block.inches) as figure:
                block.draw(figure)
    if learners:
        CurvesFile(learners=tuple(learners)).save(folder / CURVES)
