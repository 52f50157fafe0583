import math
from collections import Counter

import pytest

from curling_env.dice import DiceGame, Sample, exact_odds, simulate
from curling_env.dice.rolls import SeededDice
from tests.dice import reference

every_combination = pytest.mark.parametrize("rules", reference.COMBINATIONS, ids=reference.label)


def assert_fits(sample, odds):
    ends = sum(sample.end.values())
    shares = [(count, ends, odds.end[points]) for points, count in sample.end.items()]
    for name in "level", "drawn", "first_hammer_wins", "first_hammer_loses":
        shares.append((getattr(sample, name), sample.games, getattr(odds, name)))
    for count, trials, chance in shares:
        # Four standard errors, and one more count for results too rare for that to hold.
        slack = 4 * math.sqrt(trials * chance * (1 - chance)) + (chance > 0)
        assert abs(count - trials * chance) <= slack


def play_games(rules, games, seed):
    most = 6 if rules.mixed_doubles else 4
    ends, results, level = dict.fromkeys(range(-most, most + 1), 0), Counter(), 0
    for number in range(games):
        dice, throw = SeededDice(seed, number), 0
        game = DiceGame(rules, hammer=dice.toss())
        while not game.over:
            game, throw = game.roll(sum(dice.fall(throw))), throw + 1
        for end in game.history[: rules.ends]:
            ends[-end.points if end.hammer else end.points] += 1
        level += game.ends_played > rules.ends
        results[None if game.winner is None else game.winner == dice.toss()] += 1
    return Sample(games, ends, level, results[None], results[True], results[False])


@every_combination
def test_games_played_roll_by_roll_are_the_simulated_games_and_fit_the_odds(rules):
    seed, rules = reference.COMBINATIONS.index(rules), rules.replace(ends=2)
    played = play_games(rules, 25, seed)
    assert played == simulate(rules, games=25, seed=seed)
    assert_fits(played, exact_odds(rules))


@every_combination
def test_many_seeded_games_fit_the_exact_odds(rules):
    sample = simulate(rules, games=15_000, seed=reference.COMBINATIONS.index(rules))
    assert sum(sample.end.values()) == 90_000
    assert_fits(sample, exact_odds(rules))


def test_the_batch_size_does_not_matter_and_the_seed_does(monkeypatch):
    whole = simulate(games=1000, seed=1)
    monkeypatch.setattr("curling_env.dice.simulation._BATCH", 77)
    assert simulate(games=1000, seed=1) == whole != simulate(games=1000, seed=2)
