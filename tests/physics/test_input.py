import math

import numpy as np
import pytest

from curling_env import InputError, simulate_throws, trace_throw

DRAW = [(0, 0.66)]


@pytest.mark.parametrize(
    ("stones", "cause"),
    [
        ([(0, 0), (25.9, 0)], "overlap"),
        ([(5, 5), (5, 5)], "overlap"),
        ([(167, 0)], "off the sheet"),
        ([(0, 147)], "off the sheet"),
        ([(0, -487)], "off the sheet"),
        ([(0, math.nan)], "off the sheet"),
        ([(math.inf, 0)], "off the sheet"),
        ([0, 0], "shape"),
        ([(0, 0, 0)], "shape"),
        ([(0, 0), (1,)], "pairs of numbers"),
        ("button", "pairs of numbers"),
        ([(1j, 0)], "pairs of numbers"),
        (np.zeros((100_000, 2)), "limit of 60"),
    ],
)
def test_impossible_stones_are_refused(stones, cause):
    with pytest.raises(InputError, match=cause):
        simulate_throws(stones, DRAW)
    with pytest.raises(InputError, match=cause):
        trace_throw(stones, *DRAW[0])


@pytest.mark.parametrize(
    ("shot", "cause"),
    [
        ((math.nan, 0.5), "angle nan"),
        ((0, math.nan), "weight nan"),
        ((0, math.inf), "weight inf"),
        ((0.66, 0.5), "angle 0.66"),
        ((10, 0.5), "radians"),
        ((0, 0.2), "weight 0.2"),
        ((0, 66), "did you mean 0.66"),
    ],
)
def test_an_illegal_shot_is_refused_by_its_number(shot, cause):
    with pytest.raises(InputError, match=f"Shot 1 .*{cause}"):
        simulate_throws([], [*DRAW, shot])
    with pytest.raises(InputError, match=cause):
        trace_throw([], *shot)


def test_any_kind_of_array_gives_the_same_result_and_is_left_alone():
    stones, shots = [[0, 0], [40, -100]], [[0.0, 1.0], [0.125, 0.75]]
    expected = simulate_throws(stones, shots)
    for convert in (np.float32, np.array, np.asfortranarray, lambda a: np.repeat(a, 2, 0)[::2]):
        given = convert(stones), convert(shots)
        np.testing.assert_array_equal(simulate_throws(*given), expected)
        assert [array.tolist() for array in given] == [stones, shots]
    read_only = np.broadcast_to(shots[0], (3, 2))
    np.testing.assert_array_equal(simulate_throws(stones, read_only), expected[[0, 0, 0]])


def test_a_float32_at_the_limit_is_legal():
    assert simulate_throws([], np.nextafter(np.float32([(0.65, 1)]), 2)).shape == (1, 1, 2)


def test_no_stones_and_no_shots():
    assert simulate_throws([], []).shape == (0, 1, 2)
    assert simulate_throws([(0, 0)], np.empty((0, 2))).shape == (0, 2, 2)


def test_one_result_can_start_the_next_throw():
    rest = simulate_throws([(0, 0)], [(0, 0.95)])[0]
    again = simulate_throws(rest, [(0.2, 0.66)])[0]
    assert np.isnan(rest[0]).all()
    np.testing.assert_array_equal(again[:2], rest)


def test_the_most_stones_all_take_part():
    stones = [(30 * x - 135, 100 - 30 * y) for y in range(6) for x in range(10)]
    assert trace_throw(stones, math.atan2(135, 370), 0.8).contacts[0].tolist() == [60, 59]
