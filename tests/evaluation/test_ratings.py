import itertools
import math

import numpy as np
import pytest

from curling_env.evaluation.tournament.ratings import expected_score, fit_nu, fit_ratings
from curling_env.reporting.intervals import Tally

TRUE = (1500, 1350, 1620, 1900)
PAIRS = list(itertools.combinations(range(4), 2))


def davidson(i, j, nu=0.8):
    a, b = 10 ** (TRUE[i] / 400), 10 ** (TRUE[j] / 400)
    odds = np.array([a, nu * math.sqrt(a * b), b])
    return odds / odds.sum()


def test_ten_wins_for_each_loss_are_400_points():
    anchor, other = fit_ratings(2, {(0, 1): Tally(10_000, 30_000, 100_000)}, 0, resamples=50)
    assert anchor == (1500, 1500, 1500)
    assert other.value == pytest.approx(1900, abs=0.1)


@pytest.mark.parametrize("anchor", [0, 2])
def test_the_ratings_behind_many_games_are_found(anchor):
    tallies = {pair: Tally(*np.rint(1e6 * davidson(*pair))) for pair in PAIRS}
    found = [rating.value for rating in fit_ratings(4, tallies, anchor, resamples=1)]
    assert found == pytest.approx(np.array(TRUE) - TRUE[anchor] + 1500, abs=0.1)


def test_nu_is_found_and_predicts_the_scores():
    tallies = {pair: Tally(*np.rint(1e6 * davidson(*pair))) for pair in PAIRS}
    assert fit_nu(4, tallies) == pytest.approx(0.8, abs=1e-3)
    for (i, j), tally in tallies.items():
        assert expected_score(TRUE[i] - TRUE[j], 0.8) == pytest.approx(tally.score, abs=1e-5)


def test_draws_count():
    def gap(draws):
        tallies = {
            (0, 1): Tally(20, draws, 80),
            (0, 2): Tally(50, 50, 50),
            (1, 2): Tally(80, 20, 20),
        }
        return fit_ratings(3, tallies, 0, resamples=1)[1].value - 1500

    assert gap(400) < gap(0) - 30


@pytest.mark.parametrize("games", [1, 200, 10_000_000])
def test_unbeaten_and_winless_entries_have_finite_ratings_in_order(games):
    ratings = fit_ratings(4, {pair: Tally(games, 0, 0) for pair in PAIRS}, 1, resamples=30)
    values = [rating.value for rating in ratings]
    assert np.abs(ratings).max() < 20_000
    assert values == sorted(values, reverse=True)
    assert all(low < value < high for value, low, high in (ratings[0], ratings[3]))


def test_entries_that_only_draw_are_level():
    _, other = fit_ratings(2, {(0, 1): Tally(0, 500, 0)}, 0, resamples=50)
    assert other.value == pytest.approx(1500)
    assert other.low < 1500 < other.high


def test_the_intervals_cover_the_true_ratings_and_are_no_wider_than_needed():
    rng = np.random.default_rng(0)
    runs = []
    for _ in range(60):
        tallies = {pair: Tally(*rng.multinomial(100, davidson(*pair))) for pair in PAIRS}
        runs.append(fit_ratings(4, tallies, 0, resamples=150)[1:])
    value, low, high = np.moveaxis(runs, 2, 0)
    assert np.mean((low < TRUE[1:]) & (high > TRUE[1:])) > 0.88
    assert np.mean(high - low) == pytest.approx(2 * 1.96 * value.std(axis=0).mean(), rel=0.25)
