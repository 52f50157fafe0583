"""The best shot to remove a stone from the button, for each hand, and how often it works."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from curling_env.evaluation.advised import AdvisedFixture
from curling_env.game.batch import GameBatch
from curling_env.game.cover import counts, shadow, straight_sheet
from curling_env.game.grids import ComputerSettings
from curling_env.game.shot_kinds import foresee
from curling_env.game.shots import Shot
from curling_env.game.state import GameState
from curling_env.physics.throws import simulate_throws
from curling_env.studies.guards.cover import computers_shots, grid
from curling_env.studies.guards.design import (
    COMPUTER,
    SEARCH,
    StudyCell,
    StudyDesign,
)

ANGLES = np.arange(-500, 501) * 0.0005
WEIGHTS = np.arange(120, 201) * 0.005
"""With `ANGLES`, the fine grid of throws from which a search player gets its shot."""

BestShot = dict[str, Any]
"""The `shot` and its `route`, and for each try whether it `removed` the stone and what `lies`."""


@dataclass(frozen=True)
class _Attempt:
    """Removing a position's first stone. With `via`, the throw is aimed at its last one."""

    state: GameState
    via: bool
    fixtures: Sequence[AdvisedFixture]
    computer: ComputerSettings


def _removes(state: GameState, shots: np.ndarray) -> np.ndarray:
    """Whether each shot, thrown exactly, puts the position's first stone out of the house."""
    physics = straight_sheet(state.rules)
    rest = simulate_throws([stone[1:] for stone in state.stones], shots, physics)
    return ~np.asarray(counts(physics, rest[:, 0, 0], rest[:, 0, 1]))  # type: ignore[arg-type]


def route(state: GameState, shot: Sequence[float]) -> str:
    """How a shot reaches a position's first stone, from the solver's own list of contacts."""
    trajectory = state.follow(Shot(*shot)).trajectory
    thrown = len(state.stones)
    assert trajectory is not None
    for number, pair in enumerate(trajectory.contacts.tolist()):
        if 0 in pair and thrown in pair:
            return "carom" if number else "direct"
        if 0 in pair:
            return "raise" if state.stones[max(pair)].team is state.to_throw else "run-back"
    return "none"


def _try(fixture: AdvisedFixture, state: GameState, shot: np.ndarray) -> BestShot:
    """Throw a shot with the fixture's hand, once for each of its games."""
    games = replace(fixture, start=state).deal(range(fixture.games))
    delivered = fixture.throw(games, np.tile(shot, (len(games), 1)))
    worked = _removes(state, delivered)
    # A window narrower than the hand may not hold the very shot that is meant.
    way = route(state, delivered[worked.argmax()]) if worked.any() else "none"
    lies = foresee(GameBatch.of([state]), delivered[None])["lies"][0]
    return {"shot": shot, "removed": worked, "route": way, "lies": lies}


def _best_shots(task: _Attempt) -> list[dict[str, BestShot]]:
    """For each hand and kind of play, the best shot of that play's grid."""
    from scipy import ndimage

    state = task.state
    fine = grid(ANGLES, WEIGHTS)
    removed = _removes(state, fine).reshape(len(ANGLES), -1).astype(float)
    low, high = shadow(straight_sheet(state.rules), *state.stones[-1][1:]) if task.via else (-1, 1)
    steps = np.array([ANGLES[1] - ANGLES[0], WEIGHTS[1] - WEIGHTS[0]])
    grids = {COMPUTER: grid(*computers_shots(task.computer)), SEARCH: fine}
    results = []
    for fixture in task.fixtures:
        box = 2 * np.round(np.array(fixture.hand) / steps).astype(int) + 1
        chance = ndimage.uniform_filter(removed, box, mode="nearest")
        # Among sure shots, the one with the most room around it.
        chance += 1e-3 * ndimage.uniform_filter(chance, (41, 9), mode="nearest")
        result = {}
        for play, shots in grids.items():
            offered = shots[(shots[:, 0] >= low) & (shots[:, 0] <= high)]
            places = ((offered - fine[0]) / steps).T
            chances = ndimage.map_coordinates(chance, places, order=1, mode="nearest")
            result[play] = _try(fixture, state, offered[chances.argmax()])
        results.append(result)
    return results


def best_removals(
    design: StudyDesign, layouts: dict[Any, GameState], via: bool = False
) -> dict[tuple[Any, StudyCell], BestShot]:
    """The best shot at each layout's first stone, in each cell. With `via`, by way of its last."""
    recipe = design.recipe
    hands = list(dict.fromkeys(cell.hand for cell in design.cells))
    fixtures = [
        AdvisedFixture.of(
            ("random", "random"),  # Only the hand is used.
            hand,
            design.rules,
            recipe.removal_throws,
            recipe.seed,
            purpose="removal",
            bell=design.bell,
        )
        for hand in hands
    ]
    tasks = [_Attempt(state, via, fixtures, design.computer_settings) for state in layouts.values()]
    results = design.runner.map("Removing a covered stone", _best_shots, tasks)
    return {
        (name, cell): by_hand[hands.index(cell.hand)][cell.play]
        for name, by_hand in zip(layouts, results, strict=True)
        for cell in design.cells
    }
