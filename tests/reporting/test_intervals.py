import numpy as np
import pytest
from scipy import stats

from curling_env.reporting.intervals import Tally, mean_interval, score_interval, worst_interval


@pytest.mark.parametrize(("wins", "games"), [(0, 1), (0, 50), (1, 50), (23, 50), (2000, 2000)])
def test_without_draws_the_interval_is_clopper_and_pearsons(wins, games):
    exact = stats.binomtest(wins, games).proportion_ci(method="exact")
    assert score_interval(Tally(wins, 0, games - wins)) == pytest.approx((wins / games, *exact))


@pytest.mark.parametrize("tally", [(5, 3, 2), (0, 30, 0), (1, 500, 0), (990, 1000, 0), (0, 2, 9)])
def test_with_draws_the_bounds_are_quantiles_of_a_dirichlet(tally):
    wins, draws, losses = tally
    rng = np.random.default_rng(0)

    def quantile(counts, level):
        shares = rng.gamma(counts, size=(100_000, 3))
        return np.quantile(shares @ [1, 0.5, 0] / shares.sum(axis=1), level)

    _, low, high = score_interval(Tally(*tally))
    expected = (
        quantile([wins, draws, losses + 1], 0.025),
        quantile([wins + 1, draws, losses], 0.975),
    )
    assert (low, high) == pytest.approx(expected, abs=0.01 * (high - low))


def test_draws_narrow_the_interval():
    drawn, decisive = score_interval(Tally(30, 1940, 30)), score_interval(Tally(1000, 0, 1000))
    assert drawn.high - 0.5 == pytest.approx(1.96 * np.sqrt(0.03 / 4 / 2000), rel=0.12)
    assert decisive.high - 0.5 == pytest.approx(1.96 * np.sqrt(0.25 / 2000), rel=0.02)


def test_every_small_match_is_covered_on_each_side():
    games = 12
    tallies = [Tally(w, d, games - w - d) for w in range(games + 1) for d in range(games + 1 - w)]
    _, low, high = np.array([score_interval(tally) for tally in tallies]).T
    for chances in np.random.default_rng(0).dirichlet([0.4, 0.4, 0.4], 300):
        weights, truth = stats.multinomial.pmf(tallies, games, chances), chances @ [1, 0.5, 0]
        assert max(weights[low > truth].sum(), weights[high < truth].sum()) <= 0.0251


@pytest.mark.parametrize(
    ("games", "cells"),
    [
        (16, [(0.4, 0.2, 0.4)] * 6),
        (16, [(0.2, 0.1, 0.7), *[(0.9, 0.1, 0.0)] * 5]),
        (2000, [(0.99995, 0.0, 0.00005)] * 6),
        (2000, [(0.999, 0.001, 0.0)] * 6),
        (2000, [(0.0, 0.0005, 0.9995)] * 6),
        (100, [(1.0, 0.0, 0.0)] * 6),
        (100, [(0.0, 0.0, 1.0)] * 6),
    ],
)
def test_the_worst_cells_interval_covers_the_least_true_score(games, cells):
    truth = min(win + draw / 2 for win, draw, _ in cells)
    runs = np.random.default_rng(1).multinomial(games, cells, (2000, len(cells))).tolist()
    _, low, high = np.array([worst_interval([Tally(*cell) for cell in run]) for run in runs]).T
    assert np.mean((low <= truth) & (truth <= high)) >= 0.95
    assert (low >= 0).all() and (low < high).all() and (high <= 1).all()


def test_the_worst_cells_own_interval_would_not_do():
    runs = np.random.default_rng(1).binomial(400, 0.5, (2000, 6)).min(axis=1).tolist()
    highs = np.array([score_interval(Tally(wins, 0, 400 - wins)).high for wins in runs])
    assert np.mean(highs >= 0.5) < 0.92


def test_a_mean_has_students_interval():
    values = [1.0, 4.0, 2.5, 7.0]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values) == pytest.approx((3.625, *expected))
    assert mean_interval([2.0]) == (2.0, -np.inf, np.inf)
