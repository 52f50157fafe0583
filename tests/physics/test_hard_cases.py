"""The places where event-driven solvers go wrong."""

import numpy as np
import pytest

from curling_env import GameState, Physics, Shot, simulate_throws, trace_throw
from tests.physics import houses
from tests.physics.stepper import step_throw


def incoming(trajectory, event):
    """Every stone's velocity just before an event."""
    velocities = trajectory.velocities[event]
    speeds = np.linalg.norm(velocities, axis=1, keepdims=True)
    left = speeds - 190 * (trajectory.times[event + 1] - trajectory.times[event])
    return velocities * np.maximum(left, 0) / np.maximum(speeds, 1e-300)


def contacts(trajectory):
    """Each contact's event and its two stones."""
    return [(event, i, j) for event, (i, j) in enumerate(trajectory.events) if j >= 0]


def test_two_moving_stones_meet_where_they_touch():
    rng, meetings = np.random.default_rng(2), 0
    for _ in range(40):
        stones = houses.crowded(rng)
        for shot in houses.hard_shots(rng, 25):
            trajectory = trace_throw(stones, *shot)
            for event, i, j in contacts(trajectory):
                if incoming(trajectory, event)[[i, j]].any(axis=1).all():
                    meetings += 1
                    pair = trajectory.positions[event + 1, [i, j]]
                    assert houses.least_gap(pair) == pytest.approx(26, abs=1e-8)
                    np.testing.assert_allclose(
                        trajectory.rest, step_throw(stones, *shot), atol=0.001
                    )
    assert meetings >= 20


@pytest.mark.parametrize("offset", [0.0, 5.0, 20.0, 25.999])
def test_a_pair_collides_once_and_passes_94_percent_along_its_centres(offset):
    trajectory = trace_throw([(offset, -200)], 0, 0.6)
    assert trajectory.contacts.tolist() == [[1, 0]]
    along = np.sqrt(26**2 - offset**2)
    arriving = np.array([0, np.sqrt(372**2 - 2 * 190 * (220 - along))])
    normal = np.array([offset, along]) / 26
    passed = 0.94 * (arriving @ normal) * normal
    np.testing.assert_allclose(trajectory.velocities[1], [passed, arriving - passed], atol=1e-8)


def test_a_pair_that_has_parted_may_meet_again():
    pairs = [sorted(pair) for pair in trace_throw([(0, -26), (0, 0)], 0, 0.8).contacts.tolist()]
    assert pairs == [[0, 2], [0, 1], [0, 2]]


@pytest.mark.parametrize(("x", "hits"), [(26 - 1e-7, 1), (26.0, 0), (26 + 1e-7, 0)])
def test_the_thinnest_graze_hits_and_a_tangent_does_not(x, hits):
    assert len(trace_throw([(x, -200)], 0, 0.7).contacts) == hits


@pytest.mark.parametrize("least", [0.1, 0.5])
def test_a_collapse_is_ended_by_the_least_parting_speed(least):
    physics, ruled = Physics(least_parting_speed=least), 0
    for shot in houses.hard_shots(np.random.default_rng(3), 300):
        trajectory = trace_throw(houses.square_pack(), *shot, physics)
        assert not trajectory.velocities[-1].any()
        assert len(trajectory.events) < 5000
        for event, i, j in contacts(trajectory):
            places, after = trajectory.positions[event + 1], trajectory.velocities[event + 1]
            normal, before = (places[j] - places[i]) / 26, incoming(trajectory, event)
            rebound = 0.88 * (before[i] - before[j]) @ normal
            assert abs((after[j] - after[i]) @ normal - max(rebound, least)) < 1e-6
            ruled += rebound < least
    assert ruled > 20


def test_simultaneous_contacts_take_the_lower_index_first():
    left, right = (-13.0, -100.0), (13.0, -100.0)
    one, other = (trace_throw(stones, 0, 0.7) for stones in ([left, right], [right, left]))
    assert one.contacts[:2].tolist() == other.contacts[:2].tolist() == [[2, 0], [2, 1]]
    assert one.times[2] == pytest.approx(one.times[1], abs=1e-9)
    np.testing.assert_array_equal(one.rest, other.rest * (-1, 1))


def test_a_stone_on_the_delivery_point_is_lifted_before_the_next_throw():
    rest = simulate_throws([(10, -430), (0, 100)], [(0, 0.66)] * 2)
    np.testing.assert_allclose(rest, [[(np.nan, np.nan), (0, 100), (0, -4.8215)]] * 2, atol=0.001)
    state = GameState.from_dict({"stones": [{"team": "coral", "x": 0, "y": -420}]})
    assert [stone.team for stone in state.play(Shot(0, 0.66)).stones] == ["mint"]


def test_a_stone_that_only_touches_the_delivery_point_is_hit_or_left():
    rest = simulate_throws([(0, -394), (0, -446)], [(0, 0.5)])[0]
    speed = 120 + 420 * 0.5
    expected = [-394 + (0.94 * speed) ** 2 / 380, -446, -420 + (0.06 * speed) ** 2 / 380]
    np.testing.assert_allclose(rest[:, 1], expected)


def test_a_stone_leaves_at_the_bumper_and_hits_nothing_after():
    # The line of this throw passes through the stone, but only beyond the side bumper.
    trajectory = trace_throw([(166.9, -166.0)], 0.65, 1.0)
    assert trajectory.events.tolist() == [[1, -2]]
    at_bumper = trajectory.at(trajectory.duration, before=True)[1]
    np.testing.assert_allclose(at_bumper, (167, -420 + 167 / np.tan(0.65)))
    np.testing.assert_array_equal(trajectory.rest, [(166.9, -166.0), (np.nan, np.nan)])
