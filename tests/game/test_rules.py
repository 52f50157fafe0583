import math

import numpy as np
import pytest

import curling_env as ce
from tests.game.positions import AWAY, BUTTON, position


@pytest.mark.parametrize(
    ("coral", "mint", "score", "first"),
    [
        ([(0, 0), (40, 0), (-90, 0)], [(0, 60)], (2, 0), "coral"),
        ([(100, 0)], [(0, 0), (0, 50), (0, -99)], (0, 3), "mint"),
        ([(69, 92)], [], (1, 0), "coral"),  # Exactly 115 away.
        ([(69.001, 92)], [], (0, 0), "coral"),
        ([(30, 40)], [(-50, 0), (0, 90)], (0, 0), "coral"),  # A tie for closest.
        ([(0, 0), (30, 40)], [(-50, 0)], (1, 0), "coral"),  # A tie for second.
        ([(0, -200)], [(0, 114)], (0, 1), "mint"),
        ([], [], (0, 0), "coral"),
    ],
)
def test_an_end_is_scored_and_cleared(coral, mint, score, first):
    before = position(coral, mint, thrown=7)
    assert len(before.scoring) == max(score)
    after = before.play(AWAY)
    assert (after.score.coral, after.score["mint"]) == score
    assert (after.end, after.thrown, after.stones, after.first) == (2, 0, (), first)


def test_a_blank_end_keeps_the_order_for_either_team():
    assert position(first="mint", thrown=7).skip().first == "mint"


@pytest.mark.parametrize("each", [1, 4, 6, 8])
def test_teams_alternate_until_a_level_game_is_drawn(each):
    state, order = ce.GameState.new(ce.Rules(stones_per_team=each), first="Mint"), []
    while not state.is_over:
        order.append((state.to_throw, state.stones_left(state.to_throw)))
        state = state.play(AWAY)
    assert order == [(team, n) for n in range(each, 0, -1) for team in ("mint", "coral")] * 2
    assert (state.end, state.winner, state.stones_left("coral")) == (3, None, 0)
    with pytest.raises(ce.InputError, match="over"):
        state.play(AWAY)


def test_the_hammer_wins_with_the_last_stone():
    state = position(end=2, thrown=7)
    assert state.hammer == state.to_throw == "mint"
    assert state.play(BUTTON).winner == "mint"
    assert state == position(end=2, thrown=7)


def test_a_skipped_stone_is_lost():
    state = position([(0, 0)]).skip()
    assert (state.thrown, state.stones_left("mint"), len(state.stones)) == (2, 3, 1)


def test_extra_ends_go_on_until_decided():
    level = position(rules={"extra_ends": True}, end=2, thrown=7).skip()
    assert (level.end, level.is_over) == (3, False)
    assert position(rules={"extra_ends": True}, end=3, thrown=7).play(BUTTON).winner == "mint"
    assert position(rules={"extra_ends": True}, end=100, thrown=7).skip().is_over


def test_the_hog_rule_removes_only_a_short_stone_that_touched_nothing():
    short, rules = ce.Shot(0, 0.25), {"hog_rule": True}
    assert len(position().play(short).stones) == 1
    throw = position(rules=rules).follow(short)
    assert (throw.after.stones, throw.rule_broken) == ((), "hog_rule")
    assert len(position(rules=rules).play(ce.Shot(0, 0.27)).stones) == 1
    assert len(position([(0, -300)], rules=rules).play(short).stones) == 2


@pytest.mark.parametrize(
    ("spot", "owner", "thrown", "protected"),
    [
        ((0, -130), "coral", 3, True),
        ((0, -130), "coral", 5, False),  # Past the zone's four throws.
        ((0, -130), "mint", 3, False),  # The thrower's own.
        ((0, -110), "coral", 3, False),  # In the house.
        ((0, 120), "coral", 3, False),  # Behind it.
    ],
)
def test_the_free_guard_zone(spot, owner, thrown, protected):
    before = position(**{owner: [spot]}, thrown=thrown, rules={"free_guard_zone": 4})
    throw = before.follow(ce.Shot(0, 1.0))
    assert np.isnan(throw.trajectory.rest[0]).all()
    assert (throw.after.stones == before.stones) == protected
    assert throw.rule_broken == ("free_guard_zone" if protected else None)
    assert throw.after.thrown == thrown + 1


def test_a_guard_in_the_zone_may_be_moved():
    after = position([(0, -130)], rules={"free_guard_zone": 4}).play(ce.Shot(0, 0.6))
    assert len(after.stones) == 2
    assert after.stones[0].y > -100


def test_follow_keeps_the_house_of_a_finished_end():
    throw = position([(60, 0)], thrown=7).follow(BUTTON)
    assert (throw.points, len(throw.stones), throw.after.stones) == (-1, 2, ())


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ce.Shot(math.nan, 0.5), "angle must be a finite"),
        (lambda: ce.Shot(0, 10**400), "weight must be a finite"),
        (lambda: ce.Shot(0, "0.5"), "weight must be a finite"),
        (lambda: position().play(ce.Shot(0, 66)), "did you mean 0.66"),
        (lambda: position().play(ce.Shot(17, 0.66)), "radians"),
        (lambda: position().play("draw"), "Expected a Shot"),
        (lambda: ce.Rules(stones_per_team=9), "stones_per_team should be less than or equal to 8"),
        (lambda: ce.Rules(end=3), "did you mean 'ends'"),
        (lambda: ce.Rules(physics={"decelaration": 1}), "did you mean 'deceleration'"),
        (lambda: ce.GameState.new(first="carol"), "did you mean 'coral'"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises(ce.InputError, match=words):
        make()
