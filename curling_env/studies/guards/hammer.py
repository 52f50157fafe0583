"""Claim 7: the hammer's worth, the chance to win by score, and whether to blank end 1."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curling_env.dice import DiceRules, exact_odds
from curling_env.evaluation.match import Match, match_score
from curling_env.experiments.blocks import FINDINGS, Answer, Block, DataTable, Plot, Section
from curling_env.experiments.method.arms import Arm, FixedShot
from curling_env.experiments.method.control import Compared, Control
from curling_env.experiments.method.drawing import dot_plot, stacked_bars
from curling_env.experiments.method.shown_shots import diagram, panels_of
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.method.trials import FREE, TrialResult
from curling_env.experiments.method.verdicts import weigh, weighed
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hand_in_words, hand_title
from curling_env.game.rules import TEAMS, Team
from curling_env.game.state import Stone
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.answers import Gain, advice, amounts, is_right
from curling_env.studies.guards.design import (
    PLAYS,
    SEARCH,
    StudyCell,
    StudyDesign,
    shots_table,
    verdicts,
)
from curling_env.studies.guards.recipe import GuardStudy

CLAIM = "7. The hammer matters."

_DICE = "Dice Curling"
_SCORES = {
    "−2 or worse": (-99, -2),
    "−1": (-1, -1),
    "0": (0, 0),
    "+1": (1, 1),
    "+2": (2, 2),
    "+3 or better": (3, 99),
}
# A lead, and whether the team has the hammer. The team that scores throws first next, so in end 2
# the leader never has it.
_LAST_ENDS = (
    (3, False),
    (2, False),
    (1, False),
    (0, False),
    (0, True),
    (-1, True),
    (-2, True),
    (-3, True),
)
# Asked to take one, a search would aim at the very edge of a blank and hope to miss.
_ARMS = {"blank": Arm(lies=(0, 0)), "one": Arm(shot=FixedShot(angle=0, weight=0.85))}


def hammers_points(match: Match) -> np.ndarray:
    """(n,) the first end's points as the hammer sees them. Seats alternate, so skill cancels."""
    ends = match.first_ends
    return np.where(ends["hammer"], ends["points"], -ends["points"])


def headline(design: StudyDesign, comparisons: int) -> dict[StudyCell, Estimate]:
    """The hammer's worth in points an end."""
    ends = design.real_play("points")
    return {cell: mean_of(hammers_points(played), comparisons) for cell, played in ends.items()}


def _spread(design: StudyDesign) -> list[dict[str, Any]]:
    """The hammer's worth and the shares of its scores: a row for each cell, and last the dice."""
    count = (len(_SCORES) + 1) * len(design.cells)
    rows = []
    for cell, played in design.real_play("points").items():
        points = hammers_points(played)
        shares = {
            name: mean_of((points >= low) & (points <= high), count, "share")
            for name, (low, high) in _SCORES.items()
        }
        rows.append(
            {**cell.columns, "Ends": len(points), "Worth": mean_of(points, count), **shares}
        )
    odds = exact_odds(DiceRules(ends=2))
    exact = {
        name: float(sum(chance for points, chance in odds.end.items() if low <= points <= high))
        for name, (low, high) in _SCORES.items()
    }
    worth = Estimate.exact(float(odds.hammer_worth), "signed")
    shares = {name: Estimate.exact(share, "share") for name, share in exact.items()}
    return [*rows, {"Play": _DICE, "Hand": "No", "Ends": None, "Worth": worth, **shares}]


def _draw_spread(figure: Figure, rows: list[dict[str, Any]]) -> None:
    colours = ("#b23a2a", plots.CORAL, plots.PALE, "#9cc7f0", plots.BLUE, plots.INK)
    title = "Share of ends (%), by the points that the team with the hammer takes"
    stacked_bars(
        figure,
        rows,
        "Play",
        dict(zip(_SCORES, colours, strict=True)),
        title,
        "Worth",
        lambda row: "No choices" if row["Play"] == _DICE else hand_title(row["Hand"]),
    )


def _start_in_words(end: int, lead: int, hammer: bool) -> str:
    if lead > 0:
        standing = f"{lead} ahead"
    elif lead < 0:
        standing = f"{-lead} behind"
    else:
        standing = "level"
    return f"End {end}, {standing}, {'hammer' if hammer else 'no hammer'}"


def _chances(design: StudyDesign) -> list[dict[str, Any]]:
    """The advised team's results from the start of each end."""
    starts: dict[tuple[int, int, bool], dict[StudyCell, np.ndarray]] = {}
    for hammer in (False, True):
        starts[1, 0, hammer] = {
            cell: match.margins[match.first_ends["hammer"] == hammer]
            for cell, match in design.real_play("match").items()
        }
    for lead, hammer in _LAST_ENDS:
        start = replace(design.position(end=2, lead=lead), first=TEAMS[hammer])
        how = {"start": start, "purpose": "last ends"}
        played = design.matches("Last ends", "match", design.recipe.last_ends, **how)
        starts[2, lead, hammer] = {cell: games.margins for cell, games in played.items()}
    count = 3 * len(starts) * len(design.cells)
    return [
        {
            **cell.columns,
            "Start": _start_in_words(end, lead, hammer),
            "Games": len(margins[cell]),
            "Win": mean_of(margins[cell] > 0, count, "share"),
            "Draw": mean_of(margins[cell] == 0, count, "share"),
            "Match score": mean_of(match_score(margins[cell]), count, "share"),
        }
        for cell in design.cells
        for (end, lead, hammer), margins in starts.items()
    ]


def _blank_or_one(design: StudyDesign) -> dict[StudyCell, TrialResult]:
    positions = [design.position(8, [Stone(Team.MINT, 0.0, 0.0)])]
    return design.compare("Blank or take one", "match", positions, _ARMS, design.recipe.blank)


def draw_choice(cell: StudyCell, answer: TrialResult) -> Plot | None:
    """The answer's diagram."""
    return diagram(
        "hammer-diagram",
        "You have the last stone of end 1. Do you roll out of the house too, and so keep the "
        "hammer, or stay for one point?",
        panels_of(answer, {"blank": "Score nothing", "one": "Take one"}),
        cell.chosen_for,
    )


def _blanks(answers: dict[StudyCell, TrialResult], margin: float) -> list[dict[str, Any]]:
    count = 5 * len(answers)
    gains = {cell: answer.gain("blank", "one", count, "score") for cell, answer in answers.items()}
    return [
        {
            **cell.columns,
            "Blank better": FINDINGS[weigh(gains[cell], margin)],
            "Play-outs": answer.results("blank").size,
            "Blanked": mean_of((answer.results("blank") == 0).mean(axis=1), count, "share"),
            "Gain": gains[cell],
            "Trying to blank": answer.mean("blank", count, "score"),
            "Taking one": answer.mean("one", count, "score"),
            "Free choice": answer.mean(FREE, count, "score"),
        }
        for cell, answer in answers.items()
    ]


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """The hammer in an end, in the game, and beside the dice."""
    design = StudyDesign(recipe, runner)
    spread = _spread(design)
    chances = _chances(design)
    worth = dict(zip(design.cells, (row["Worth"] for row in spread), strict=False))
    dice = spread[-1]
    skilled = [row for row in spread if row["Play"] == SEARCH]
    most = max(skilled, key=lambda row: row["Worth"].value)
    least = min(skilled, key=lambda row: row["Worth"].value)
    tried = _blank_or_one(design)
    matters = recipe.matters
    blanks = _blanks(tried, matters.match_score)
    control = Control.of("hammer-control", [Compared(c.columns, tried[c], "score") for c in tried])
    blocks: list[Block] = [
        Plot("hammer", "How first ends finish.", lambda f: _draw_spread(f, spread), (8.0, 4.2)),
        "The hammer's worth is the mean score of a first end, as the team with the last stone sees "
        "it. The teams take turns to have it, so a difference in skill cancels out.",
        f"{_DICE} has the same scoring and the same hammer, but nobody makes a choice. There the "
        f"hammer is worth {dice['Worth'].value:+.3f} points an end. Between search players "
        f"it is worth from {least['Worth']} with a {hand_in_words(least['Hand'])} to "
        f"{most['Worth']} with a {hand_in_words(most['Hand'])}.",
        DataTable("hammer", "The hammer's worth, and the spread of its score", spread, folded=True),
        Plot(
            "hammer-chances",
            "The advised team's match score from the start of an end.",
            lambda figure: dot_plot(figure, chances, "Start", "Match score", "Match score"),
            (8.5, 4.6),
        ),
        *(
            DataTable(
                f"hammer-chances-{name}",
                f"The chance to win by end, score and hammer, {play.lower()}",
                [row for row in chances if row["Play"] == play],
                folded=True,
            )
            for name, play in zip(("computer", "search"), PLAYS, strict=True)
        ),
        "Should the first hammer blank end 1? A blank keeps the hammer for the last end, while "
        "taking one hands it over. With an empty house the choice is free, and the chances above "
        "give the answer: level with the hammer, or 1 ahead without it. Usually a blank has to be "
        "earned. So here the last stone of end 1 faces a stone on the button, and either hits it "
        "full at 85% and stays for one, or plays the best hit that rolls out of the house.",
        DataTable("hammer-blank", "The match score after a blank, and after taking one", blanks),
        shots_table("hammer", {"Blank or take one": tried}),
        *control.blocks,
    ]
    findings = {
        (c, "Points an end"): weighed(points, matters.points) for c, points in worth.items()
    }
    gains = [Gain(cell, "", row["Gain"]) for cell, row in zip(tried, blanks, strict=True)]
    worths = [Gain(cell, "", points) for cell, points in worth.items()]
    keep = "score nothing rather than one, to keep the hammer"
    answer = Answer(
        "The hammer, the last throw of an end, matters.",
        is_right(findings),
        advice(gains, matters.match_score, keep, "take one point", "With the last stone of end 1"),
        amounts(worths, "the hammer", "points an end")
        + "\n"
        + amounts(gains, "trying to keep it", "of games"),
    )
    found = verdicts(CLAIM, findings)
    picture = draw_choice(design.drawn, tried[design.drawn])
    return Section("7. The hammer", blocks, found, answer, control.flags, diagram=picture)
