"""The ice's solver, against the competition's simulator, a time-stepper and what must hold."""

import numpy as np
import pytest

import curling_env as ce
from benchmarking import ice as benchmark
from tests.ice.stepper import step_throw
from tests.physics import houses

ICE, DIAMETER = ce.IcePhysics(), 0.29
SHEETS = {
    "competition": ICE,
    "dead, rough stones": ce.IcePhysics(restitution=0.0, stone_friction=1.0),
    "fast, swingy ice": ce.IcePhysics(friction=0.005, curl=0.018, spin=4.0),
    "no curl": ce.IcePhysics(curl=0.0),
}


def shots_at(rng, stones, count, physics=ICE):
    """Throws through points near some of the stones, from barely reaching them to full speed."""
    shots = []
    for x, y in stones[rng.integers(len(stones), size=count)]:
        least = physics.aim_at(x, y)[1] + 0.003
        speed = least + (4 - least) * rng.random() ** 3
        shots.append(physics.aim_at(x + rng.uniform(-0.25, 0.25), y, rng.choice((-1, 1)), speed))
    return np.array(shots)


def cases(shots_each, physics):
    rng = np.random.default_rng(11)
    packs = [houses.square_pack(), houses.triangle_pack()] * 3
    for stones in packs + [houses.crowded(rng) for _ in range(10)]:
        stones = stones * DIAMETER / 26
        yield stones, shots_at(rng, stones, shots_each, physics)


@pytest.fixture(scope="module", params=SHEETS)
def physics(request):
    return SHEETS[request.param]


@pytest.fixture(scope="module")
def traced(physics):
    throws = [(stones, shot) for stones, shots in cases(4, physics) for shot in shots]
    return [(s, shot, ce.trace_throw(s, *shot[:2], physics, turn=shot[2])) for s, shot in throws]


def test_it_agrees_with_the_competitions_simulator():
    free, one, more = benchmark.reference_errors()
    assert (len(free), len(one), len(more)) == (89, 165, 146)
    assert free.max() < 0.01
    assert np.mean(one < 0.05) >= 0.98
    assert np.mean(more < 0.05) >= 0.70


def test_the_published_draw_to_the_button():
    angle, speed, turn = ICE.aim_at(0, 0)
    assert (round(angle, 5), round(speed, 4), turn) == (-0.05484, 2.4033, 1)
    assert ce.trace_throw([], angle, speed, ICE, turn=1).duration == pytest.approx(28.8, abs=0.05)


@pytest.mark.parametrize("changes", [{}, {"curl": 0.016, "friction": 0.007, "restitution": 0.7}])
def test_a_time_stepper_agrees_on_crowded_houses(changes):
    rng, physics, errors = np.random.default_rng(5), ce.IcePhysics(**changes), []
    for _ in range(150):
        stones = houses.crowded(rng) * DIAMETER / 26
        (shot,) = shots_at(rng, stones, 1, physics)
        rest = ce.simulate_throws(stones, [shot], physics)[0]
        errors.append(benchmark.worst_distance(rest, step_throw(stones, *shot, **changes)))
    assert np.median(errors) < 1e-6
    assert max(errors) < 1e-4


def test_stones_never_overlap_on_the_way(traced):
    for _, _, trajectory in traced:
        late = np.linspace(trajectory.times[1] - 1, trajectory.duration, 300)
        times = np.concatenate([trajectory.times[:500], late])
        assert houses.least_gap(trajectory.at(times)) > DIAMETER - 1e-6


def test_a_contact_keeps_momentum_and_makes_no_energy(traced, physics):
    for _, _, trajectory in traced:
        times = np.unique(trajectory.times[1:][trajectory.events[:, 1] >= 0])
        before, after = (np.nan_to_num(trajectory.motion_at(times, b)) for b in (True, False))
        np.testing.assert_allclose(before[..., 2:4].sum(1), after[..., 2:4].sum(1), atol=1e-5)
        inertia = np.array([1, 1, DIAMETER**2 / 8])
        gained = 0.5 * ((after[..., 2:] ** 2 - before[..., 2:] ** 2) @ inertia).sum(axis=1)
        assert (gained < 1e-4).all()


def test_every_throw_ends_at_rest_where_the_batch_says(traced, physics):
    for stones, shot, trajectory in traced:
        rest = ce.simulate_throws(stones, [shot], physics)[0]
        assert not trajectory.velocities[-1].any()
        assert (np.diff(trajectory.times) >= 0).all()
        np.testing.assert_array_equal(trajectory.rest, rest)
        np.testing.assert_array_equal(trajectory.positions[-1], rest)


def test_a_mirrored_throw_with_the_other_turn_gives_the_mirrored_result(physics):
    for stones, shots in cases(30, physics):
        mirrored = ce.simulate_throws(stones * (-1, 1), shots * (-1, 1, -1), physics)
        rest = ce.simulate_throws(stones, shots, physics)
        np.testing.assert_array_equal(mirrored * (-1, 1), rest)


def test_stones_rest_apart_and_in_play_whatever_else_is_in_the_batch(physics):
    for stones, shots in cases(60, physics):
        shots[::3] = (0.0, 2.0, 1)  # These touch nothing, and the batch then reuses its sheet.
        rest = ce.simulate_throws(stones, shots, physics)
        x, y = rest[~np.isnan(rest[..., 0])].T
        assert houses.least_gap(rest) > DIAMETER - 1e-6
        assert ((abs(x) < 2.23) & (y < 1.974) & (y > -6.256)).all()
        alone = [ce.simulate_throws(stones, [shot], physics)[0] for shot in shots[:8]]
        np.testing.assert_array_equal(rest[:8], alone)


@pytest.mark.parametrize("turn", [1, -1])
def test_aiming_curls_onto_the_target(physics, turn):
    for x, y in [(0, 0), (0.4, -4.0), (-0.5, 1.2)]:
        rest = ce.simulate_throws([], [physics.aim_at(x, y, turn)], physics)
        np.testing.assert_allclose(rest[0, 0], (x, y), atol=1e-6)
        path = ce.trace_throw([], *physics.aim_at(x, y, turn, 3.0)[:2], physics, turn=turn)
        places = path.at(np.linspace(0, path.duration, 2000)[:-1])[:, 0]
        assert np.interp(y, places[:, 1], places[:, 0]) == pytest.approx(x, abs=1e-5)


def test_a_stone_that_touches_a_side_is_out_although_it_would_curl_back():
    shot, wide = ICE.aim_at(-2.1, 0, 1), ICE.replace(sheet_width=10)
    path = ce.trace_throw([], *shot[:2], wide, turn=1)
    assert path.at(np.linspace(0, path.duration, 200))[:, 0, 0].min() < -2.23 < path.rest[0, 0]
    np.testing.assert_array_equal(ce.simulate_throws([(-2.1, 0)], [shot], ICE)[0, 0], (-2.1, 0))
    assert np.isnan(ce.simulate_throws([], [shot], ICE)).all()


def test_a_stone_that_was_in_a_contact_is_hogged_too():
    rest = ce.simulate_throws([(0, -6.2)], [ICE.aim_at(0, -6.2, 1, 2.3)], ICE)[0]
    assert rest[0, 1] > -6 and np.isnan(rest[1]).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ce.simulate_throws([], [(0, 0.6)], ICE), r"shape \(n, 3\)"),
        (lambda: ce.simulate_throws([], [(0, 2.4, 1), (0, 5, 1)], ICE), "Shot 1 has speed 5"),
        (lambda: ce.simulate_throws([], [(0, 2.4, 0)], ICE), "must be 1 or -1"),
        (lambda: ce.simulate_throws([], [ce.Shot(0, 0.6)], ICE), r"shape \(n, 3\), not \(1, 2\)"),
        (lambda: ce.simulate_throws([(0, 0), (0.2, 0)], [(0, 2.4, 1)], ICE), "overlap"),
        (lambda: ce.simulate_throws([(0, -7)], [(0, 2.4, 1)], ICE), "off the sheet"),
        (lambda: ce.trace_throw([], 0, 2.4, ICE), "has a turn"),
        (lambda: ce.IceShot(0, 2.4, 0), "turn must be 1 or -1"),
        (lambda: ce.IcePhysics(curl=0.05), "lower curl"),
        (lambda: ICE.aim_at(0, 0, 1, 2.0), "never reaches"),
        (lambda: ICE.aim_at(0, 500), "No throw reaches"),
    ],
)
def test_bad_input_gets_a_sentence(call, words):
    with pytest.raises(ce.InputError, match=words):
        call()
