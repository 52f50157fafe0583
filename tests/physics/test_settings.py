"""Every number of the sheet reaches the compiled code at run time."""

import math

import numpy as np
import pytest

from curling_env import GameState, InputError, Physics, Rules, Shot, simulate_throws, trace_throw

OUT = (math.nan, math.nan)


def straight(speed, start=-420.0, deceleration=190.0):
    return 0.0, start + speed**2 / (2 * deceleration)


@pytest.mark.parametrize(
    ("changes", "shot", "rest"),
    [
        ({"deceleration": 250}, (0, 0.5), straight(330, deceleration=250)),
        ({"base_speed": 100}, (0, 0.5), straight(310)),
        ({"speed_per_weight": 300}, (0, 0.5), straight(270)),
        ({"delivery_y": -400}, (0, 0.5), straight(330, start=-400)),
        ({"top_edge": 100}, (0, 0.77), OUT),
        ({"top_edge": 400, "sheet_length": 900}, (0, 1), straight(540)),
        ({"sheet_width": 300}, (-0.4, 0.66), OUT),
        ({"min_weight": 0}, (0, 0), straight(120)),
        ({"max_angle": 1.5}, (1.5, 0.25), (133.2237 * math.sin(1.5), -410.5761)),
    ],
)
def test_a_free_throw_follows_the_settings(changes, shot, rest):
    physics = Physics(**changes)
    np.testing.assert_allclose(simulate_throws([], [shot], physics)[0, 0], rest, atol=1e-4)
    np.testing.assert_allclose(trace_throw([], *shot, physics).rest[0], rest, atol=1e-4)
    stones = GameState.new(Rules(physics=physics)).play(Shot(*shot)).stones
    np.testing.assert_allclose(stones[0][1:] if stones else OUT, rest, atol=1e-4)


@pytest.mark.parametrize(("diameter", "restitution"), [(26, 1.0), (26, 0.5), (40, 0.88)])
def test_a_hit_follows_the_settings(diameter, restitution):
    physics = Physics(stone_diameter=diameter, restitution=restitution)
    spare, share = 330**2 / 380 - (220 - diameter), (1 + restitution) / 2
    expected = [-200 + share**2 * spare, -200 - diameter + (1 - share) ** 2 * spare]
    np.testing.assert_allclose(simulate_throws([(0, -200)], [(0, 0.5)], physics)[0, :, 1], expected)


def test_the_house_and_the_hog_line_follow_the_settings():
    def after_a_guard(**changes):
        return GameState.new(Rules(hog_rule=True, physics=changes)).play(Shot(0, 0.5))

    assert (len(after_a_guard().stones), len(after_a_guard().scoring)) == (1, 0)
    assert len(after_a_guard(house_radius=125).scoring) == 1
    assert not after_a_guard(hog_line=-100).stones


def test_aim_at_finds_the_throw_that_stops_at_a_point():
    physics = Physics(deceleration=170)
    rest = simulate_throws([], [physics.aim_at(-60, 35)], physics)
    np.testing.assert_allclose(rest[0, 0], (-60, 35))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"deceleration": 0}, "deceleration"),
        ({"restitution": 1.1}, "restitution"),
        ({"restitution": math.nan}, "restitution"),
        ({"least_parting_speed": 0}, "least_parting_speed"),
        ({"delivery_y": -600}, "must lie on the sheet"),
        ({"restitutoin": 0.5}, "did you mean 'restitution'"),
    ],
)
def test_impossible_settings_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        Physics(**changes)
