"""The ladder's statistics, on simulated results. No games are played."""

import math

import numpy as np
import pytest
from scipy import optimize, special

from curling_env.evaluation.ladder.protocol import LADDER
from curling_env.evaluation.ladder.rating import Scale

SCALE = Scale(LADDER)
RUNGS = np.array([rung.rating for rung in LADDER.rungs])
CELLS = (len(RUNGS), 2, LADDER.games)


def chances(rating, nu=LADDER.nu):
    """(2, rungs) of a win and of a draw, by Davidson's proportions."""
    a, b = 10 ** (rating / 400), 10 ** (RUNGS / 400)
    odds = np.array([a + 0 * b, nu * np.sqrt(a * b), b])
    return (odds / odds.sum(axis=0))[:2]


def true_rating(win, draw):
    """By the manual's definition, from endless games."""

    def surplus(rating):
        weights = np.interp(RUNGS - rating, [300, 700], [1, 0])
        weights[:3] = 1
        return weights @ (win + draw / 2 - [1, 0.5] @ chances(rating))

    return optimize.brentq(surplus, -2000, 6000)


def simulate(rng, win, draw, shared=0.5):
    """Scores on every rung. Games of one number share some luck, and one seat has more of it."""
    luck = shared**0.5 * rng.normal(size=CELLS[2]) + (1 - shared) ** 0.5 * rng.normal(size=CELLS)
    tilt = np.resize([0.6, -0.6], CELLS[2]) * np.minimum(win, 1 - win - draw)[:, None, None]
    win, draw, luck = win[:, None, None] + tilt, draw[:, None, None], special.ndtr(luck)
    return (luck < win) / 2 + (luck < win + draw) / 2


def climbed(scores):
    """The scores of the rungs that a climb would play."""
    played = LADDER.always
    while SCALE.needs_more(scores[:played]):
        played += 1
    return scores[:played]


AGENTS = {
    "far below easy": chances(0),
    "at the edge of playing champion": chances(RUNGS[5] - 715),
    "in the middle": chances(2200),
    "far above the top": chances(RUNGS[-1] + 1200),
    "never draws": chances(2000, nu=0),
    "drops games to everyone": chances(RUNGS[-1]) * 0.9,
    "learned hard by heart": chances(np.where(np.arange(len(RUNGS)) == 2, 3500, 1400)),
}


def trials(name, count):
    """An agent's true rating, and the values, lows and highs of some climbs that stop early."""
    rng, agent = np.random.default_rng(0), AGENTS[name]
    ratings = [SCALE.rate(climbed(simulate(rng, *agent))) for _ in range(count)]
    return true_rating(*agent), *np.transpose(ratings)


@pytest.mark.parametrize("name", AGENTS)
def test_the_rating_is_centred_and_its_interval_covers_the_truth(name):
    truth, value, low, high = trials(name, 150)
    assert abs(np.median(value) - truth) < 0.3 * value.std() + 1
    assert np.mean((low <= truth) & (truth <= high)) > 0.9
    assert np.median(high - low) < 1.35 * 2 * 1.96 * value.std()


def test_an_agent_that_fits_the_model_gets_its_own_rating():
    for rating in (500, 1500, 2222, 3300):
        scores = np.broadcast_to(([1, 0.5] @ chances(rating))[:, None, None], CELLS)
        assert SCALE.rate(scores).value == pytest.approx(rating, abs=1)


def test_no_result_on_the_rungs_left_out_could_have_changed_anything():
    rng, stops = np.random.default_rng(1), set()
    for rating in range(800, 2600, 20):
        scores = simulate(rng, *chances(rating))
        played = climbed(scores)
        stops.add(len(played))
        for outcome in (0, 1):
            scores[len(played) :] = outcome
            assert SCALE.rate(scores) == SCALE.rate(played)
    assert stops == set(range(3, len(RUNGS) + 1))


@pytest.mark.parametrize("games", [20, 400, 50_000])
def test_winning_or_losing_everything_gives_one_bound(games):
    best, worst = SCALE.rate(np.ones((len(RUNGS), 2, games))), SCALE.rate(np.zeros((3, 2, games)))
    assert (best.value, best.high, str(best)) == (math.inf, math.inf, f"above {best.low:.0f}")
    assert (worst.value, worst.low, str(worst)) == (-math.inf, -math.inf, f"below {worst.high:.0f}")
    assert worst.high < RUNGS[0] and RUNGS[-1] < best.low < math.inf
    # An agent at the bound would have such a run no more than one time in forty.
    assert np.prod(chances(best.low)[0] ** (2 * games)) < 0.025
    assert np.prod((1 - chances(worst.high).sum(axis=0)[:3]) ** (2 * games)) < 0.025


def test_too_few_games_bound_nothing():
    assert str(SCALE.rate(np.ones((3, 2, 2)))) == "unknown"
    assert str(SCALE.rate(np.full((3, 2, 1), 0.5))).endswith(" [-inf, inf]")
