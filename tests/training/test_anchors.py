"""The rough shots, thrown in the real physics, do what their names say."""

import numpy as np
import pytest

import curling_env as ce
from curling_env.features.anchors import find_targets, pick


def rests_after_shots_at(slot, *stones):
    """For Coral's throw at Mint's stones: (6, stones + 1, 2), the thrown stone last."""
    listed = [{"team": "mint", "x": x, "y": y} for x, y in stones]
    state = ce.GameState.from_dict({"first": "coral", "thrown": 4, "stones": listed})
    targets = find_targets(state.rules, ce.observe(state)[None])
    turns, pushes = targets.anchors[:, :, list(targets.slots).index(slot)]
    shots = np.stack([0.65 * turns * targets.side, 0.625 + 0.375 * pushes], axis=1)
    return ce.simulate_throws(stones, shots)


@pytest.mark.parametrize("side", [1, -1])
def test_shots_at_a_lone_stone(side):
    stone = (40.0 * side, -20.0)
    hit, _, _, freeze, left, right = rests_after_shots_at(5, stone)
    assert np.isnan(hit[0]).all() and np.linalg.norm(hit[1] - stone) < 30
    assert np.linalg.norm(freeze[0] - stone) < 15 and np.linalg.norm(freeze[1] - stone) < 30
    for passed in (left, right):
        assert tuple(passed[0]) == stone and np.linalg.norm(passed[1]) < 102


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("shot", "x", "y"), [(1, 45, -60), (2, 70, -30), (2, 75, -18)])
def test_driving_and_glancing_reach_the_partner(side, shot, x, y):
    partner = (5.0 * side, 0.0)
    rests = rests_after_shots_at(6, partner, (x * side, y))
    assert tuple(rests[0, 0]) == partner
    assert tuple(rests[shot, 0]) != partner


def test_each_observation_picks_among_its_own_targets():
    stones = [{"team": "coral", "x": 9.0, "y": 0.0}, {"team": "mint", "x": 50.0, "y": 0.0}]
    seen = [ce.observe(ce.GameState.from_dict({"stones": some})) for some in (stones, [])]
    targets = find_targets(ce.Rules(), np.array(seen))
    assert targets.rows.tolist() == [0, 1, 0, 0]
    scores = np.full((6, 4), -9.0, np.float32)
    scores[4, 3], scores[0, 2], scores[2, 1] = 2, 1, -8
    assert [part.tolist() for part in pick(targets, scores)] == [[4, 2], [3, 1]]
