"""The figures in the game's guide, as this model gives them. docs/results/model.md lists them."""

import numpy as np
import pytest

from curling_env import GameState, Shot, simulate_throws, trace_throw

BUTTON, GUARD = (0.0, 0.0), (0.0, -160.0)


def draw(weight, angle=0.0):
    return simulate_throws([], [(angle, weight)])[0, 0]


def percent_at_which(passed):
    """The least weight, in percent, whose straight draw has `passed` something."""
    low, high = 0.25, 1.0
    for _ in range(30):
        middle = (low + high) / 2
        low, high = (low, middle) if passed(middle) else (middle, high)
    return 100 * high


@pytest.mark.parametrize(
    ("y", "percent"), [(0, 66.55), (-115, 52.49), (-102, 54.20), (102, 77.47), (115, 78.78)]
)
def test_the_weight_that_reaches_each_mark(y, percent):
    assert percent_at_which(lambda w: not draw(w)[1] < y) == pytest.approx(percent, abs=0.005)


def test_the_weights_that_count_and_that_go_out():
    def counts(weight):
        return bool(GameState.new().play(Shot(0, weight)).scoring)

    assert [counts(w) for w in (0.5248, 0.5250, 0.7877, 0.7879)] == [False, True, True, False]
    assert percent_at_which(lambda w: np.isnan(draw(w)[1])) == pytest.approx(81.95, abs=0.005)


def test_what_small_changes_of_weight_and_angle_do_at_the_house():
    assert draw(0.67)[1] - draw(0.66)[1] == pytest.approx(8.8, abs=0.05)
    assert draw(0.6655, 0.008)[0] == pytest.approx(3.4, abs=0.05)
    assert draw(0.6655, 0.03)[0] == pytest.approx(12.6, abs=0.05)


def test_hits_at_80_and_95_percent():
    rest = simulate_throws([BUTTON], [(0, 0.80), (0, 0.95)])
    expected = [[(0, 135.37), (0, -25.45)], [(np.nan, np.nan), (0, -24.87)]]
    np.testing.assert_allclose(rest, expected, atol=0.005)


@pytest.mark.parametrize(("stone", "shadow"), [(GUARD, 0.100), (BUTTON, 0.062)])
def test_the_angles_that_a_stone_shadows(stone, shadow):
    angles = np.arange(-2000, 2001) / 10_000
    rest = simulate_throws([stone], [(angle, 1.0) for angle in angles])
    hit = angles[(rest[:, 0] != stone).any(axis=1)]
    assert (hit.min(), hit.max()) == pytest.approx((-shadow, shadow), abs=0.0005)


def test_no_throw_moves_a_covered_stone_without_hitting_the_guard_first():
    shots = np.array([(a / 1000, w / 100) for a in range(-650, 651) for w in range(25, 101)])
    moved = (simulate_throws([BUTTON, GUARD], shots)[:, 0] != BUTTON).any(axis=1)
    assert moved.sum() > 100
    for angle, weight in shots[moved]:
        assert trace_throw([BUTTON, GUARD], angle, weight).contacts[0].tolist() == [2, 1]
