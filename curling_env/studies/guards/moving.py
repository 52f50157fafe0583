"""Claim 2: the best chance to remove a covered stone, by run-back, raise or carom."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curling_env.experiments.blocks import Answer, Block, DataTable, Plot, Section, Verdict, briefly
from curling_env.experiments.method.control import Control
from curling_env.experiments.method.drawing import distinct
from curling_env.experiments.method.shown_shots import Panel, diagram
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.method.verdicts import weighed
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hand_in_words, hand_name, hand_title, in_a_list, range_of
from curling_env.game.cover import cover, straight_sheet
from curling_env.game.rules import Team
from curling_env.game.state import GameState, Stone
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.answers import is_right
from curling_env.studies.guards.design import (
    PLAYS,
    SEARCH,
    StudyCell,
    StudyDesign,
    verdicts,
)
from curling_env.studies.guards.recipe import GuardStudy
from curling_env.studies.guards.removal import ANGLES, WEIGHTS, BestShot, best_removals

ONLY_WAY = "2a. A covered stone can only be moved by driving another stone into it,"
HARD_TO_AIM = "2b. and that is hard to aim."

DISTANCES = (120, 160, 200, 240, 280)
"""How far in front of the button the guard is tried."""
OFFSETS = (0, 8, 16, 24, 32, 48)
"""How far off the centre line the guard is tried."""
_OPEN = "Open stone"
_GUIDES = "Guard 160 in front"
_LONG = "Guard 280 in front"
_CASES = {_GUIDES: "Chance lost to a near guard", _LONG: "Chance lost to a far guard"}


def _layout(
    design: StudyDesign, *guard: tuple[float, float], own: Sequence[float] = ()
) -> GameState:
    """Mint on the button behind any guard, and perhaps one Coral stone."""
    stones = [Stone(Team.MINT, float(x), float(y)) for x, y in ((0, 0), *guard)]
    return design.position(5, stones + ([Stone(Team.CORAL, *own)] if own else []))


def _gain(shot: BestShot, other: BestShot, comparisons: int) -> Estimate:
    """How much more often one shot removed its stone than another, on the same draws."""
    return mean_of(shot["removed"].astype(float) - other["removed"], comparisons, "signed share")


def _columns(best: BestShot, comparisons: int) -> dict[str, Any]:
    angle, weight = best["shot"]
    return {
        "Route": best["route"],
        "Angle": angle,
        "Weight": weight,
        "Chance": mean_of(best["removed"], comparisons, "share"),
        "Mint still lies": mean_of(best["lies"] < 0, comparisons, "share"),
    }


def headline(design: StudyDesign, comparisons: int) -> dict[StudyCell, Estimate]:
    """The chance of removal that the guide's guard takes away."""
    found = best_removals(design, {_OPEN: _layout(design), _GUIDES: _layout(design, (0, -160))})
    return {
        cell: _gain(found[_OPEN, cell], found[_GUIDES, cell], comparisons) for cell in design.cells
    }


def draw_routes(layouts: Mapping[str, GameState], rows: list[dict[str, Any]]) -> Plot | None:
    """The answer's diagram, from one hand's row for each layout."""
    return diagram(
        "moving-shots",
        "The best shots to remove the green stone from the button, and how often they do: in the "
        "open, behind a near and a far guard, and twice by way of your own stone.",
        [
            Panel(
                f"{row['Route'].capitalize()}: {row['Chance'].value:.0%}",
                layouts[row["Layout"]],
                (row["Angle"], row["Weight"]),
            )
            for row in rows
        ],
        f"Chosen for a {hand_in_words(rows[0]['Hand'])}",
    )


def _draw_map(figure: Figure, rows: list[dict[str, Any]]) -> None:
    hands = distinct(rows, "Hand")
    panels = figure.subplots(1, len(hands), sharey=True, squeeze=False)[0]
    for axes, hand in zip(panels, hands, strict=True):
        own = [row for row in rows if row["Play"] == SEARCH and row["Hand"] == hand]
        chances = np.reshape([row["Chance"].value for row in own], (len(DISTANCES), -1))
        axes.imshow(chances, cmap="Blues", vmin=0, vmax=1.25, aspect="auto")
        for ((y, x), chance), row in zip(np.ndenumerate(chances), own, strict=True):
            weight = "bold" if row["Cover"] == 1 else "normal"
            colour = "white" if chance > 0.7 else plots.INK
            axes.text(
                x, y, f"{chance * 100:.0f}", ha="center", va="center", weight=weight, c=colour
            )
        axes.set(xticks=range(len(OFFSETS)), xticklabels=OFFSETS, title=hand_title(hand))
        axes.set(yticks=range(len(DISTANCES)), yticklabels=DISTANCES, xlabel="The guard's offset")
        axes.grid(visible=False)
    panels[0].set_ylabel("The guard's distance in front")


def _other_ways(caroms: list[dict[str, Any]]) -> str:
    """A paragraph on the best of the shots that glance in off a third stone."""
    if not caroms:
        return "No throw found moves the stone without driving another into it."
    best = max(caroms, key=lambda row: row["Chance"].value)
    return (
        "Driving a stone in is not the only way. Given a third stone to glance off, the thrown "
        f"stone gets there itself, with a chance of {best['Chance']} for a "
        f"{hand_in_words(best['Hand'])}."
    )


def _only_way(caroms: list[dict[str, Any]]) -> list[Verdict]:
    """One carom refutes the first half of the claim, but no search of a few layouts proves it."""
    return [
        Verdict(ONLY_WAY, play, "does not hold", "a carom off a third stone moves it too")
        if play in distinct(caroms, "Play")
        else Verdict(ONLY_WAY, play, "not settled")
        for play in PLAYS
    ]


def _answer(routes: list[dict[str, Any]], has_carom: bool, hard_to_aim: str) -> Answer:
    other_way = "no, a throw can also glance in off a third stone" if has_carom else "not settled"
    near = [row for row in routes if row["Play"] == SEARCH and row["Layout"] == _GUIDES]
    chances = [
        f"{briefly(row['Chance'])} of the time with a {hand_in_words(row['Hand'])}" for row in near
    ]
    still_lies = range_of(row["Mint still lies"] for row in near)
    return Answer(
        "A covered stone can only be moved by driving another stone into it, and that is hard to "
        "aim.",
        f"The only way: {other_way}.\n{hard_to_aim}",
        "To remove a covered stone, drive its guard straight back into it.",
        f"At best, that removes the stone {in_a_list(chances)}.\nThe guard may take its place: its "
        f"team is still nearest the button {still_lies} of the time.",
    )


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """The best shot at each layout, scored on fresh draws."""
    design = StudyDesign(recipe, runner)
    guarded = {(d, x): _layout(design, (x, -d)) for d in DISTANCES for x in OFFSETS}
    plain = {_OPEN: _layout(design), _GUIDES: guarded[160, 0], _LONG: guarded[280, 0]}
    helped = {
        "Own stone to raise": _layout(design, (0, -160), own=(55.0, -100.0)),
        "Own stone to glance off": _layout(design, (0, -160), own=(62.0, -60.0)),
    }
    found = best_removals(design, {**guarded, **plain}) | best_removals(design, helped, via=True)
    named = plain | helped
    free = best_removals(design, helped)
    checks = [
        (cell.columns, name, _gain(found[name, cell], best, len(free)))
        for (name, cell), best in free.items()
    ]
    control = Control("moving-control", checks)
    count = (2 * len(named) + len(_CASES)) * len(design.cells)
    losses = {
        (c, name): _gain(found[_OPEN, c], found[name, c], count)
        for c in design.cells
        for name in _CASES
    }
    routes: list[dict[str, Any]] = [
        {**cell.columns, "Layout": name, **_columns(found[name, cell], count)}
        | {"Lost to the guard": losses.get((cell, name))}
        for cell in design.cells
        for name in named
    ]
    places = [
        {**cell.columns, "Distance": distance, "Offset": x}
        | {"Cover": cover(straight_sheet(design.rules), (0.0, x), (0.0, -distance), 2, 0)}
        | _columns(found[(distance, x), cell], 2 * len(guarded) * len(design.cells))
        for cell in design.cells
        for distance, x in guarded
    ]
    hand = hand_name(design.drawn.hand)
    drawn = [row for row in routes if row["Play"] == SEARCH and row["Hand"] == hand]

    caroms = [row for row in routes if row["Route"] == "carom" and row["Chance"].low > 0]
    blocks: list[Block] = [
        _other_ways(caroms),
        "Removing the stone is not the same as gaining by it. The guard here is Mint's, and after "
        f"the best shot through it with a {hand_in_words(hand)} Mint still lies shot "
        f"{drawn[1]['Mint still lies']} of the time, against {drawn[0]['Mint still lies']} for "
        "the open stone.",
        Plot(
            "moving-map",
            "The best chance, in percent, to remove the stone on the button. It is covered where "
            "the figure is bold.",
            lambda figure: _draw_map(figure, places),
            (9.0, 2.9),
        ),
        "Mint lies on the button, and Coral must put that stone out of the house. A search gets "
        f"the best of {len(ANGLES) * len(WEIGHTS):,} throws, and the computer the best of its "
        f"own grid. Each is then thrown {recipe.removal_throws:,} times with the hand. A shot is "
        f"hard to aim if the guard takes at least {recipe.matters.chance:.0%} off its chance. The "
        "near guard is 160 in front, and the far one 280. Only the two shots by way of Coral's own "
        "stone are restricted, and the others are free choices.",
        DataTable("moving-routes", "The best shot at five layouts", routes, folded=True),
        DataTable(
            "moving-places", "The best shot for each place of the guard", places, folded=True
        ),
        *control.blocks,
    ]
    margin = recipe.matters.chance
    findings = {
        (cell, _CASES[name]): weighed(lost, margin) for (cell, name), lost in losses.items()
    }
    found_both = _only_way(caroms) + verdicts(HARD_TO_AIM, findings)
    answer = _answer(routes, bool(caroms), is_right(findings, "Hard to aim"))
    title = "2. Moving a covered stone"
    picture = draw_routes(named, drawn)
    return Section(title, blocks, found_both, answer, control.flags, diagram=picture)
