"""What holds for every throw, on seeded crowded and touching houses."""

import numpy as np
import pytest

from curling_env import Physics, simulate_throws, trace_throw
from tests.physics import houses
from tests.physics.stepper import step_throw

SHEETS = {
    "original": Physics(),
    "dead stones": Physics(restitution=0.0),
    "lively stones on fast ice": Physics(restitution=1.0, deceleration=60),
}


def cases(shots_each):
    rng = np.random.default_rng(11)
    packs = [houses.square_pack(), houses.triangle_pack()] * 5
    for stones in packs + [houses.crowded(rng) for _ in range(20)]:
        shots = houses.hard_shots(rng, shots_each)
        shots[0, 0] = 0.0  # Straight at a pack, contacts coincide.
        yield stones, shots


@pytest.fixture(scope="module", params=SHEETS)
def physics(request):
    return SHEETS[request.param]


@pytest.fixture(scope="module")
def traced(physics):
    throws = [(stones, shot) for stones, shots in cases(5) for shot in shots]
    return [(stones, shot, trace_throw(stones, *shot, physics)) for stones, shot in throws]


def test_stones_never_overlap_on_the_way(traced):
    for _, _, trajectory in traced:
        times = np.concatenate([trajectory.times[:500], np.linspace(0, trajectory.duration, 100)])
        assert houses.least_gap(trajectory.at(times)) > 26 - 1e-6


def test_energy_goes_only_to_the_ice_and_to_collisions(traced, physics):
    for _, _, trajectory in traced:
        energy = 0.5 * np.square(trajectory.velocities).sum(axis=(1, 2))
        slid = np.nansum(np.linalg.norm(np.diff(trajectory.positions, axis=0), axis=2), axis=1)
        gained, met = np.diff(energy) + physics.deceleration * slid, trajectory.events[:, 1]
        allowed = np.where(met >= 0, physics.least_parting_speed**2 / 4, 0)
        assert (gained <= allowed + 1e-6).all()
        np.testing.assert_allclose(gained[met == -1], 0, atol=1e-6)


def test_every_throw_ends_at_rest_where_the_batch_says(traced, physics):
    for stones, shot, trajectory in traced:
        assert not trajectory.velocities[-1].any()
        assert (np.diff(trajectory.times) >= 0).all()
        np.testing.assert_array_equal(trajectory.rest, simulate_throws(stones, [shot], physics)[0])


def test_a_mirrored_throw_gives_the_mirrored_result(physics):
    flip = np.array([-1, 1])
    for stones, shots in cases(50):
        mirrored = simulate_throws(stones * flip, shots * flip, physics)
        np.testing.assert_array_equal(mirrored * flip, simulate_throws(stones, shots, physics))


def test_stones_rest_apart_and_on_the_sheet(physics):
    for stones, shots in cases(200):
        rest = simulate_throws(stones, shots, physics)
        x, y = rest[~np.isnan(rest[..., 0])].T
        assert houses.least_gap(rest) > 26 - 1e-6
        assert ((abs(x) < 167) & (y < 147) & (y > -487)).all()


def test_a_throw_does_not_depend_on_the_others_in_its_batch():
    for stones, shots in cases(10):
        shots[::3] = (0.3, 0.4)  # These touch nothing, and the batch then reuses its sheet.
        alone = [simulate_throws(stones, [shot])[0] for shot in shots]
        np.testing.assert_array_equal(simulate_throws(stones, shots), alone)


@pytest.mark.parametrize("changes", [{}, {"deceleration": 150.0, "restitution": 0.6}])
def test_a_time_stepper_agrees_on_crowded_houses(changes):
    rng = np.random.default_rng(5)
    for _ in range(300):
        stones, (shot,) = houses.crowded(rng), houses.hard_shots(rng, 1)
        rest = simulate_throws(stones, [shot], Physics(**changes))[0]
        np.testing.assert_allclose(rest, step_throw(stones, *shot, **changes), atol=0.001, rtol=0)
