"""The fine shots, thrown in the real physics, do what their names say."""

import numpy as np
import pytest

import curling_env as ce
from curling_env.features.fine_anchors import SHOTS, STONE_EXTRAS, find_targets
from tests.training.small import games_in_play

TAKE_OUT, DRIVE, GLANCE, RAISE, ROLL, FREEZE, GUARD = range(SHOTS)
HOUSE, BEST = 0, 5
either_side = pytest.mark.parametrize("side", [1, -1])


def thrown_at(slot, *stones, rules=None):
    """Coral's shots among Mint's stones: their (7, stones + 1, 2) rests, and the targets."""
    listed = [{"team": "mint", "x": x, "y": y} for x, y in stones]
    state = ce.GameState.from_dict({"first": "coral", "thrown": 4, "stones": listed})
    rules = rules or state.rules
    targets = find_targets(rules, ce.observe(state)[None])
    turns, pushes = targets.anchors[:, :, list(targets.slots).index(slot)]
    shots = np.stack([0.65 * turns * targets.side, 0.625 + 0.375 * pushes], axis=1)
    return ce.simulate_throws(stones, shots, rules.physics), targets


@either_side
@pytest.mark.parametrize("physics", [{}, {"deceleration": 160, "restitution": 0.6}])
@pytest.mark.parametrize(("x", "y"), [(0, -150), (20, -120), (15, -60)])
def test_a_raise_ends_on_the_button(side, physics, x, y):
    rests, _ = thrown_at(BEST, (x * side, y), rules=ce.Rules(physics=ce.Physics(**physics)))
    assert np.linalg.norm(rests[RAISE, 0]) < 5


@either_side
@pytest.mark.parametrize(("x", "y"), [(70, -60), (60, 0), (95, -20)])
def test_a_roll_removes_the_stone_and_ends_near_the_button(side, x, y):
    stone, shooter = thrown_at(BEST, (x * side, y))[0][ROLL]
    assert np.isnan(stone).all() and np.linalg.norm(shooter) < 40


@either_side
def test_a_freeze_touches_and_a_guard_stops_short_in_line(side):
    stone = (40.0 * side, -20.0)
    rests, _ = thrown_at(BEST, stone)
    assert np.linalg.norm(rests[FREEZE, 0] - stone) < 4
    assert np.linalg.norm(rests[FREEZE, 1] - stone) < 27
    x, y = rests[GUARD, 1]
    assert tuple(rests[GUARD, 0]) == stone and y < -100
    assert x / (y + 420) == pytest.approx(stone[0] / 400, abs=1e-4)


@either_side
def test_a_take_out_goes_past_a_guard_that_half_covers_its_stone(side):
    guard = (20.0 * side, -150.0)
    rests, targets = thrown_at(BEST, (0.0, 0.0), guard)
    assert np.isnan(rests[TAKE_OUT, 0]).all() and tuple(rests[TAKE_OUT, 1]) == guard
    rooms = targets.stones[0, -STONE_EXTRAS:]
    assert rooms[TAKE_OUT] > 0 > rooms[GUARD]


def test_draws_pass_a_centre_guard_as_closely_as_they_can():
    guard = (0.0, -150.0)
    rests, _ = thrown_at(HOUSE, guard)
    assert (rests[:4, 0] == guard).all()
    shadow = 420 * 26 / 270
    assert -1.1 * shadow < rests[0, 1, 0] < -shadow and shadow < rests[1, 1, 0] < 1.1 * shadow


@pytest.mark.parametrize("each", [1, 4, 8])
def test_every_position_has_legal_shots_and_inputs_of_a_modest_size(each):
    rules = ce.Rules(stones_per_team=each)
    targets = find_targets(rules, games_in_play(rules, 256).observations())
    assert np.abs(targets.anchors).max() <= 1
    assert max(np.abs(targets.inputs).max(), np.abs(targets.stones).max()) <= 4
