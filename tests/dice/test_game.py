import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curling_env.dice import DiceGame, DiceRules
from curling_env.support.errors import InputError
from tests.dice import reference

BLANK = [2] * 8
STEAL_ONE = [7] + [2] * 7
HAMMER_TWO = [2] * 5 + [8, 2, 9]


def play(rolls, hammer=0, **rules):
    return functools.reduce(DiceGame.roll, rolls, DiceGame(DiceRules(**rules), hammer=hammer))


@pytest.mark.parametrize(
    ("rules", "rolls", "hammer_team", "other_team"),
    [
        ({}, [4, 5], (5,), ()),
        ({}, [7, 7, 7], (7,), (7, 7)),
        ({}, [11], (), (11,)),
        ({}, [9, 2, 5, 11], (11,), (5,)),
        ({}, [9, 2, 8, 12], (12,), (8,)),
        ({"guard": True}, [9, 2, 5, 11], (11,), (9,)),
        ({"guard": True}, [9, 5, 8, 11], (11, 5), (8,)),
        ({"double_takeout": True}, [9, 2, 8, 2, 6, 12], (12,), (6,)),
        ({"double_takeout": True}, [9, 2, 8, 11], (11,), (8,)),
        ({"double_takeout": True}, [9, 12], (12,), ()),
        ({"double_takeout": True, "guard": True}, [5, 2, 5, 2, 9, 12], (12,), (9, 5)),
        ({"mixed_doubles": True}, [], (6,), (6,)),
        ({"mixed_doubles": True}, [11], (), (11, 6)),
    ],
)
def test_what_rolls_do_to_the_house(rules, rolls, hammer_team, other_team):
    assert play(rolls, **rules).stones == (hammer_team, other_team)


@pytest.mark.parametrize(
    ("rolls", "score", "hammer"),
    [
        (BLANK, (0, 0), 0),
        ([9, 9, 8, 2, 8, 2, 2, 2], (0, 0), 0),
        (STEAL_ONE, (0, 1), 0),
        ([7, 7, 2, 8, 2, 9, 2, 2], (2, 0), 1),
    ],
)
def test_scoring_and_the_hammer(rolls, score, hammer):
    game = play(rolls)
    assert (game.score, game.hammer, game.stones, game.thrown) == (score, hammer, ((), ()), 0)


def test_mixed_doubles_can_score_six():
    assert play([2, 11, 2, 7, 2, 7, 2, 5, 2, 5], mixed_doubles=True).score == (6, 0)


def test_a_blank_extra_end_is_a_draw_unless_playing_until_decided():
    assert not play(BLANK, ends=1).over
    drawn = play(BLANK * 2, ends=1)
    assert (drawn.over, drawn.winner) == (True, None)
    assert not play(BLANK * 5, ends=1, until_decided=True).over
    assert play(BLANK * 5 + STEAL_ONE, ends=1, until_decided=True).winner == 1
    with pytest.raises(InputError, match="over"):
        drawn.roll(7)


def test_skins_carries_prizes_and_ignores_points():
    game = play(BLANK * 2 + STEAL_ONE + HAMMER_TWO, skins=True, ends=4)
    assert (game.score, game.winner) == ((1, 3), 1)


def test_a_skins_extra_end_is_played_only_when_level_and_takes_what_is_carried():
    assert play(STEAL_ONE + BLANK * 2, skins=True, ends=3).winner == 1
    assert play(BLANK * 2 + HAMMER_TWO, skins=True, ends=2).score == (3, 0)


@settings(max_examples=100)
@given(
    st.sampled_from(reference.COMBINATIONS),
    st.integers(0, 1),
    st.lists(st.sampled_from([5, 11, 12]) | st.integers(2, 12), min_size=10, max_size=10),
)
def test_an_end_agrees_with_the_rules_written_plainly(rules, hammer, rolls):
    game = DiceGame(rules, hammer=hammer)
    sides = [[6], [6]] if rules.mixed_doubles else [[], []]
    for i, roll in enumerate(rolls if rules.mixed_doubles else rolls[:8]):
        team = (hammer + i + 1) % 2
        sides[team], sides[1 - team] = reference.throw(rules, sides[team], sides[1 - team], roll)
        game = game.roll(roll)
    (end,) = game.history
    assert [sorted(side) for side in end.stones] == [sorted(side) for side in sides]
    assert end.points == reference.points(*sides)


def test_a_position_can_be_given_as_lists_and_numpy_numbers():
    given_ = DiceGame(hammer=np.int8(0), score=[0, 0], thrown=3, stones=[[8], [6, np.uint8(10)]])
    assert given_ == play([6, 8, 10])
    assert hash(given_) == hash(play([6, 8, 10]))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"hammer": 2}, "hammer"),
        ({"score": 3}, "pair"),
        ({"score": (-1, 0)}, "score"),
        ({"thrown": 8}, "thrown"),
        ({"ends_played": 8}, "ends_played"),
        ({"ends_played": 1, "carried": 1}, "Skins"),
        ({"thrown": 1, "stones": ([7], [])}, "at most 0"),
        ({"thrown": 1, "stones": ([], [4])}, "ring"),
        ({"thrown": 2, "stones": (7, 8)}, "list of rings"),
        ({"ends_played": 6, "score": (1, 0), "thrown": 1}, "over"),
        ({"rules": {"gaurd": True}}, "did you mean 'guard'"),
        ({"rules": {"ends": 21}}, "20"),
    ],
)
def test_an_impossible_position_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        DiceGame(**fields)


@pytest.mark.parametrize("roll", [1, 13, 7.5, "7", True, None])
def test_an_impossible_roll_is_refused(roll):
    with pytest.raises(InputError, match="from 2 to 12"):
        DiceGame().roll(roll)
