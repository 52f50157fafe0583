import random
from fractions import Fraction

import pytest

from curling_env.dice import DiceGame, DiceRules, exact_odds, win_chances
from curling_env.dice.end_odds import end_ways
from tests.dice import reference

every_combination = pytest.mark.parametrize("rules", reference.COMBINATIONS, ids=reference.label)


def six_places(number):
    return pytest.approx(number, abs=5e-7)


def test_the_published_odds_of_a_roll():
    game = DiceGame().roll(7)
    houses = [game.roll(roll).stones for roll in reference.SUMS.elements()]
    assert Fraction(sum(len(mine) for mine, _ in houses), 36) == Fraction(5, 6)
    assert Fraction(sum(not theirs for _, theirs in houses), 36) == Fraction(1, 12)


def test_the_published_odds_of_an_end():
    odds = exact_odds()
    assert float(odds.hammer_scores) == six_places(0.444792)
    assert float(odds.steal) == six_places(0.424892)
    assert float(odds.points_per_end) == six_places(1.451778)
    assert float(odds.end[4] + odds.end[-4]) == six_places(0.035977)


def test_the_published_odds_of_a_game():
    odds, played_on = exact_odds(), exact_odds(DiceRules(until_decided=True))
    assert float(odds.level) == float(played_on.level) == six_places(0.094814)
    assert float(odds.first_hammer_wins) == pytest.approx(0.5008, abs=5e-5)
    assert float(odds.drawn) == pytest.approx(0.0124, abs=5e-5)
    assert round(100 * odds.first_hammer_wins / (1 - odds.drawn)) == 51
    assert float(played_on.first_hammer_wins) == six_places(0.506953)
    assert played_on.drawn == 0


def test_odds_are_exact_fractions_at_the_greatest_length():
    odds = exact_odds(DiceRules(guard=True, double_takeout=True, mixed_doubles=True, ends=20))
    assert list(odds.end) == list(range(-6, 7))
    assert all(type(chance) is Fraction for chance in (*odds.end.values(), odds.level, odds.drawn))
    assert odds.drawn == odds.level * odds.end[0]


def wander(game, throws, dice):
    for _ in range(throws):
        game = game.roll(dice.choice([5, 5, 11, 12, *range(2, 13)]))
    return game


@pytest.mark.parametrize(
    "rules",
    [rules for rules in reference.COMBINATIONS if not (rules.skins or rules.until_decided)],
    ids=reference.label,
)
def test_the_rest_of_an_end_equals_trying_every_roll(rules):
    dice = random.Random(reference.label(rules))
    for left in 1, 2, 3, 3:
        game = wander(DiceGame(rules), 2 * rules.throws - left, dice)
        team = game.thrower
        expected = reference.spread(rules, game.stones[team], game.stones[1 - team], left)
        sign = 1 if team == game.hammer else -1
        assert {sign * p: Fraction(n, 36**left) for p, n in end_ways(game).items()} == expected


@every_combination
def test_a_two_end_game_equals_trying_every_result(rules):
    odds = exact_odds(rules.replace(ends=2))
    expected = reference.two_end_game(rules, odds.end)
    assert (odds.level, odds.first_hammer_wins, odds.first_hammer_loses) == expected


def mean_over_the_next_roll(game):
    after = [(ways, win_chances(game.roll(roll))) for roll, ways in reference.SUMS.items()]
    return tuple(sum(ways * chances[i] for ways, chances in after) / 36 for i in range(3))


@every_combination
def test_a_chance_is_the_mean_of_those_after_the_next_roll(rules):
    """Checked inside ends and across their close, through to an extra end."""
    rules, dice = rules.replace(ends=3), random.Random(reference.label(rules))
    for played, score in (1, (0, 1)), (2, (1, 0)), (3, (1, 1)):
        carried = int(rules.skins and played > 1)
        start = DiceGame(rules, hammer=played % 2, ends_played=played, score=score, carried=carried)
        for left in 2, 1:
            game = wander(start, 2 * rules.throws - left, dice)
            assert win_chances(game) == mean_over_the_next_roll(game)


def test_the_start_of_a_game_has_the_odds_of_the_game():
    odds, game = exact_odds(), DiceGame(hammer=1)
    expected = odds.first_hammer_loses, odds.first_hammer_wins, odds.drawn
    assert win_chances(game) == expected == mean_over_the_next_roll(game)


def test_the_last_stone_of_an_extra_end():
    # Against a lone 9: 10 to 12 win, 9 blanks, and the other 26 falls lose.
    game = DiceGame(ends_played=6, score=(4, 4), thrown=7, stones=([], [9]))
    assert win_chances(game) == (Fraction(6, 36), Fraction(26, 36), Fraction(4, 36))
    results = [win_chances(game.roll(roll)) for roll in (10, 8, 9)]
    assert results == [(1, 0, 0), (0, 1, 0), (0, 0, 1)]


def test_a_lead_that_cannot_be_caught():
    assert win_chances(DiceGame(ends_played=5, score=(0, 5))) == (0, 1, 0)
    assert 0 < win_chances(DiceGame(ends_played=5, score=(0, 4))).team_0 < 0.02
