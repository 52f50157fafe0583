import math

import numpy as np
import pytest

from curling_env.game.batch import GameBatch
from curling_env.game.cover import cover, is_guard, shadow
from curling_env.game.shot_kinds import KINDS, foresee, survey
from curling_env.game.state import GameState
from curling_env.physics.table.sheet import Physics
from curling_env.physics.throws import trace_throw
from curling_env.studies.guards import cover as sweeps

SHEET = Physics()


def coral_to_throw(*stones):
    listed = [dict(zip(("team", "x", "y"), stone, strict=True)) for stone in stones]
    return GameBatch.of([GameState.from_dict({"thrown": 4, "stones": listed})])


def test_the_shadows_are_the_guides():
    assert shadow(SHEET, 0, -160) == pytest.approx((-0.100, 0.100), abs=5e-4)
    assert shadow(SHEET, 0, 0) == pytest.approx((-0.062, 0.062), abs=5e-4)


@pytest.mark.parametrize(
    ("x", "y", "guards"),
    [
        (0, -160, True),
        (0, -116, True),
        (0, -115, False),  # It counts.
        (0, 130, False),  # Behind the house.
        (70, -160, True),
        (95, -160, True),  # Its centre is off every line into the house, but its edge is not.
        (110, -160, False),  # Even the widest throw into the house passes it by.
        (0, -450, False),  # Behind the thrower.
        (math.nan, math.nan, False),
    ],
)
def test_a_guard_is_short_of_the_house_and_on_a_line_into_it(x, y, guards):
    assert is_guard(SHEET, x, y) == guards


@pytest.mark.parametrize("y", [-240, -200, -130])
def test_the_widest_guard_is_the_last_stone_that_a_throw_into_the_house_meets(y):
    widest = math.asin(115 / 420)
    met = [len(trace_throw([(x, y)], widest, 0.66).contacts) > 0 for x in range(70, 130, 2)]
    guards = [is_guard(SHEET, x, y) for x in range(70, 130, 2)]
    assert guards == met
    assert (guards[0], guards[-1]) == (True, False)


def test_no_throw_of_any_weight_gets_past_the_guides_guard():
    effects = sweeps.sweep(SHEET, (0, -160), *sweeps.every_shot(SHEET))
    assert effects.shape == (1301, 76)
    assert not (effects == sweeps.DIRECT).any()
    assert (effects[:, -1] != sweeps.NOTHING).sum() == 201  # The angles within ±0.100.


def test_the_sweep_matches_the_closed_form():
    swept, exact = sweeps.cover_maps(SHEET, np.arange(-60.0, 61, 6), np.array([-280.0, -160, -120]))
    assert np.abs(swept - exact).max() < 1.5 / 123  # Some 123 steps touch the stone.
    assert (exact == 1).any()
    assert (exact == 0).any()
    assert ((exact > 0.2) & (exact < 0.8)).any()


@pytest.mark.parametrize("gap", [20, 30, 38, 60])
def test_the_cover_of_two_guards_is_what_throws_find(gap):
    stones = [(0, 0), (-gap, -150), (gap, -200)]
    angles = np.linspace(*shadow(SHEET, 0, 0), 202)[1:-1]
    blocked = [trace_throw(stones, angle, 1.0).contacts[0].min() != 0 for angle in angles]
    xs, ys = np.transpose(stones)
    assert cover(SHEET, xs, ys, 3, 0) == pytest.approx(np.mean(blocked), abs=0.011)


@pytest.mark.parametrize(
    ("stones", "shot", "kind", "lies"),
    [
        ([], (0, 0.66), "draw", 1),
        ([], (0, 0.45), "guard", 0),
        ([], (0, 0.95), "throw-away", 0),
        ([], (0.5, 0.45), "throw-away", 0),
        ([("mint", 0, 0)], (0, 0.95), "take-out", 1),
        ([("mint", 0, 0)], SHEET.aim_at(0, -28), "freeze", -1),
        ([("mint", 0, 0)], SHEET.aim_at(0, -60), "draw", -1),
        ([("coral", 0, -160)], (0, 0.66), "raise", 1),
        ([("coral", 0, -160), ("mint", 0, 0)], (0, 1), "take-out", 1),
    ],
)
def test_a_throw_is_named_by_what_it_does(stones, shot, kind, lies):
    outcome = foresee(coral_to_throw(*stones), np.array([[shot]]))[0, 0]
    assert (KINDS[outcome["kind"]], outcome["lies"]) == (kind, lies)


def test_a_touch_is_seen_even_if_the_rules_put_the_stones_back():
    position = {"rules": {"free_guard_zone": 4}, "first": "mint", "thrown": 1}
    state = GameState.from_dict(position | {"stones": [{"team": "mint", "x": 0, "y": -160}]})
    shots = np.array([[(0, 1), (0.2, 0.66), (0, 0.3), (0.09, 0.66), (0.2, 1)]])
    touches = foresee(GameBatch.of([state]), shots)["touches"]
    assert touches.tolist() == [[True, False, False, True, False]]


def test_a_guard_covers_the_best_stone():
    games = coral_to_throw(("coral", 70, 0), ("coral", 0, 10), ("mint", -100, 0))
    assert survey(games)["best"][0].tolist() == (0, 10, 0)
    assert survey(games)["lies"][0] == 2
    assert foresee(games, np.array([[SHEET.aim_at(0, -160)]]))["best"]["cover"][0, 0] == 1


def test_no_straight_draw_stops_behind_a_guard():
    games = coral_to_throw(("mint", 0, -160))
    outcomes = foresee(games, sweeps.grid(*sweeps.every_shot(SHEET))[None])[0]
    angles = np.repeat(sweeps.every_shot(SHEET)[0], 76)
    covers = outcomes["best"]["cover"][np.abs(angles) > 0.1005]
    assert 0.45 < np.nanmax(covers) < 0.5
