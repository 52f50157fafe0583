"""Claim 2: the best chance to remove a covered stone, by run-back, raise or carom."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curling_env.agents.computer import ComputerSettings
from curling_env.agents.names.names import split_settings
from curling_env.evaluation.advised import AdvisedFixture
from curling_env.experiments.blocks import Answer, Block, DataTable, Plot, Section, Verdict, briefly
from curling_env.experiments.method.control import Control
from curling_env.experiments.method.drawing import distinct, draw_shot
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.method.verdicts import hand_in_words, hand_name, hand_title, weighed
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.game.cover import counts, cover, shadow
from curling_env.game.rules import Team
from curling_env.game.shot_kinds import foresee
from curling_env.game.shots import Shot
from curling_env.game.state import GameState, Stone
from curling_env.physics.table.simulate import simulate_throws
from curling_env.reporting import plots
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.answers import is_right, listed, span
from curling_env.studies.guards.cover import computers_shots, grid
from curling_env.studies.guards.design import (
    COMPUTER,
    PLAYS,
    SEARCH,
    StudyCell,
    StudyDesign,
    verdicts,
)
from curling_env.studies.guards.recipe import GuardStudy

ONLY_WAY = "2a. A covered stone can only be moved by driving another stone into it,"
HARD_TO_AIM = "2b. and that is hard to aim."

DISTANCES, OFFSETS = (120, 160, 200, 240, 280), (0, 8, 16, 24, 32, 48)
_ANGLES, _WEIGHTS = np.arange(-500, 501) * 0.0005, np.arange(120, 201) * 0.005
_OPEN, _GUIDES, _LONG = "Open stone", "Guard 160 in front", "Guard 280 in front"
_CASES = {_GUIDES: "Chance lost to a near guard", _LONG: "Chance lost to a far guard"}


def _layout(
    design: StudyDesign, *guard: tuple[float, float], own: Sequence[float] = ()
) -> GameState:
    """Mint on the button behind any guard, and perhaps one Coral stone."""
    stones = [Stone(Team.MINT, float(x), float(y)) for x, y in ((0, 0), *guard)]
    return design.position(5, stones + ([Stone(Team.CORAL, *own)] if own else []))


@dataclass(frozen=True)
class _Attempt:
    """Removing a position's first stone. With `via`, the throw is aimed at its last one."""

    state: GameState
    via: bool
    fixtures: Sequence[AdvisedFixture]
    computer: ComputerSettings


def _removes(state: GameState, shots: np.ndarray) -> np.ndarray:
    physics = state.rules.physics
    rest = simulate_throws([stone[1:] for stone in state.stones], shots, physics)
    return ~np.asarray(counts(physics, rest[:, 0, 0], rest[:, 0, 1]))  # type: ignore[arg-type]


def _best_shots(task: _Attempt) -> list[dict[str, Any]]:
    """For each hand, the best shot of the computer's grid and of a fine one, and how they fare."""
    from scipy import ndimage

    state, shots = task.state, grid(_ANGLES, _WEIGHTS)
    removed = _removes(state, shots).reshape(len(_ANGLES), -1).astype(float)
    low, high = shadow(state.rules.physics, *state.stones[-1][1:]) if task.via else (-1, 1)
    steps = np.array([_ANGLES[1] - _ANGLES[0], _WEIGHTS[1] - _WEIGHTS[0]])
    results = []
    for fixture in task.fixtures:
        box = 2 * np.round(np.array(fixture.hand) / steps).astype(int) + 1
        chance = ndimage.uniform_filter(removed, box, mode="nearest")
        # Among sure shots, the one with the most room around it.
        chance += 1e-3 * ndimage.uniform_filter(chance, (41, 9), mode="nearest")
        result = {}
        for name, offered in ((COMPUTER, grid(*computers_shots(task.computer))), (SEARCH, shots)):
            offered = offered[(offered[:, 0] >= low) & (offered[:, 0] <= high)]
            places = ((offered - shots[0]) / steps).T
            shot = offered[
                ndimage.map_coordinates(chance, places, order=1, mode="nearest").argmax()
            ]
            games = replace(fixture, start=state).deal(range(fixture.games))
            delivered = fixture.throw(games, np.tile(shot, (len(games), 1)))
            worked = _removes(state, delivered)
            # A window narrower than the hand may not hold the very shot that is meant.
            way = route(state, delivered[worked.argmax()]) if worked.any() else "none"
            lies = foresee(GameBatch.of([state]), delivered[None])["lies"][0]
            result[name] = {"shot": shot, "removed": worked, "route": way, "lies": lies}
        results.append(result)
    return results


def _attempts(
    design: StudyDesign, layouts: dict[Any, GameState], via: bool = False
) -> dict[tuple[Any, StudyCell], dict[str, Any]]:
    hands, recipe = list(dict.fromkeys(cell.hand for cell in design.cells)), design.recipe
    same = design.rules, recipe.removal_throws, recipe.seed
    fixtures = [
        AdvisedFixture.of(("random", "random"), hand, *same, purpose="removal", bell=design.bell)
        for hand in hands
    ]
    computer = ComputerSettings.parse(split_settings(design.computer)[1])
    tasks = [_Attempt(state, via, fixtures, computer) for state in layouts.values()]
    results = design.runner.map("Removing a covered stone", _best_shots, tasks)
    return {
        (name, cell): by_hand[hands.index(cell.hand)][cell.play]
        for name, by_hand in zip(layouts, results, strict=True)
        for cell in design.cells
    }


def _loss(found: dict[Any, Any], name: str, cell: StudyCell, comparisons: int) -> Estimate:
    lost = found[_OPEN, cell]["removed"] * 1.0 - found[name, cell]["removed"]
    return mean_of(lost, comparisons, "signed share")


def headline(design: StudyDesign, comparisons: int) -> dict[StudyCell, Estimate]:
    """The chance of removal that the guide's guard takes away."""
    found = _attempts(design, {_OPEN: _layout(design), _GUIDES: _layout(design, (0, -160))})
    return {cell: _loss(found, _GUIDES, cell, comparisons) for cell in design.cells}


def route(state: GameState, shot: Sequence[float]) -> str:
    """How a shot reaches a position's first stone, from the solver's own list of contacts."""
    trajectory, thrown = state.follow(Shot(*shot)).trajectory, len(state.stones)
    assert trajectory is not None
    for number, pair in enumerate(trajectory.contacts.tolist()):
        if 0 in pair and thrown in pair:
            return "carom" if number else "direct"
        if 0 in pair:
            return "raise" if state.stones[max(pair)].team is state.to_throw else "run-back"
    return "none"


def _draw_map(figure: Figure, rows: list[dict[str, Any]]) -> None:
    hands = distinct(rows, "Hand")
    panels = figure.subplots(1, len(hands), sharey=True, squeeze=False)[0]
    for axes, hand in zip(panels, hands, strict=True):
        own = [row for row in rows if (row["Play"], row["Hand"]) == (SEARCH, hand)]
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


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """The best shot at each layout, scored on fresh draws."""
    design = StudyDesign(recipe, runner)
    guarded = {(d, x): _layout(design, (x, -d)) for d in DISTANCES for x in OFFSETS}
    plain = {_OPEN: _layout(design), _GUIDES: guarded[160, 0], _LONG: guarded[280, 0]}
    helped = {
        "Own stone to raise": _layout(design, (0, -160), own=(55.0, -100.0)),
        "Own stone to glance off": _layout(design, (0, -160), own=(62.0, -60.0)),
    }
    found = _attempts(design, {**guarded, **plain}) | _attempts(design, helped, via=True)
    named, free = plain | helped, _attempts(design, helped)
    control = Control(
        "moving-control",
        [
            (
                cell.columns,
                name,
                mean_of(
                    found[name, cell]["removed"] * 1.0 - best["removed"], len(free), "signed share"
                ),
            )
            for (name, cell), best in free.items()
        ],
    )

    def row(name: Any, cell: StudyCell, comparisons: int) -> dict[str, Any]:
        shot, removed = found[name, cell]["shot"], found[name, cell]["removed"]
        chance, way = mean_of(removed, comparisons, "share"), found[name, cell]["route"]
        still = mean_of(found[name, cell]["lies"] < 0, comparisons, "share")
        aim = {"Route": way, "Angle": shot[0], "Weight": shot[1]}
        return aim | {"Chance": chance, "Mint still lies": still}

    count = (2 * len(named) + len(_CASES)) * len(design.cells)
    losses = {(c, name): _loss(found, name, c, count) for c in design.cells for name in _CASES}
    routes: list[dict[str, Any]] = [
        {**cell.columns, "Layout": name, **row(name, cell, count)}
        | {"Lost to the guard": losses.get((cell, name))}
        for cell in design.cells
        for name in named
    ]
    places = [
        {**cell.columns, "Distance": distance, "Offset": x}
        | {"Cover": cover(design.rules.physics, (0.0, x), (0.0, -distance), 2, 0)}
        | row((distance, x), cell, 2 * len(guarded) * len(design.cells))
        for cell in design.cells
        for distance, x in guarded
    ]
    hand = hand_name(recipe.hands[len(recipe.hands) // 2])
    drawn = [row for row in routes if (row["Play"], row["Hand"]) == (SEARCH, hand)]

    def draw_shots(figure: Figure) -> None:
        for axes, best in zip(figure.subplots(1, len(drawn)), drawn, strict=True):
            title = f"{best['Route'].capitalize()}: {best['Chance'].value:.0%}"
            draw_shot(axes, named[best["Layout"]], (best["Angle"], best["Weight"]), title)

    caroms = [row for row in routes if row["Route"] == "carom" and row["Chance"].low > 0]
    best = max(caroms, key=lambda row: row["Chance"].value, default=None)
    blocks: list[Block] = [
        Plot(
            "moving-shots",
            f"The best shots with a {hand_in_words(hand)}, and their chances to remove Mint's "
            "stone from the button. Faint stones show where they lay. In the last two the throw is "
            "made to go by way of Coral's own stone.",
            draw_shots,
            (10.0, 3.15),
        ),
        "No throw found moves the stone without driving another into it."
        if best is None
        else "Driving a stone in is not the only way. Given a third stone to glance off, the "
        f"thrown stone gets there itself, with a chance of {best['Chance']} for a "
        f"{hand_in_words(best['Hand'])}.",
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
        f"the best of {len(_ANGLES) * len(_WEIGHTS):,} throws, and the computer the best of its "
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
    # One way round the claim refutes it, but no search of a few layouts could prove it.
    only_way = [
        Verdict(ONLY_WAY, play, "does not hold", "a carom off a third stone moves it too")
        if any(row["Play"] == play for row in caroms)
        else Verdict(ONLY_WAY, play, "not settled")
        for play in PLAYS
    ]
    other_way = "no, a throw can also glance in off a third stone" if caroms else "not settled"
    near = [row for row in routes if (row["Play"], row["Layout"]) == (SEARCH, _GUIDES)]
    chances = [
        f"{briefly(row['Chance'])} of the time with a {hand_in_words(row['Hand'])}" for row in near
    ]
    answer = Answer(
        "A covered stone can only be moved by driving another stone into it, and that is hard to "
        "aim.",
        f"The only way: {other_way}.\n{is_right(findings, 'Hard to aim')}",
        "To remove a covered stone, drive its guard straight back into it.",
        f"At best, that removes the stone {listed(chances)}.\nThe guard may take its place: its "
        f"team is still nearest the button {span(row['Mint still lies'] for row in near)} of the "
        "time.",
    )
    found_both = only_way + verdicts(HARD_TO_AIM, findings)
    return Section("2. Moving a covered stone", blocks, found_both, answer, control.flags)
