import math

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.driver import play_out
from curling_env.game.batch import GameBatch
from tests.game.positions import position

GRID = np.array([(a / 100, w / 100) for a in range(-30, 31, 2) for w in range(46, 91, 2)])
HOUSES = [
    position(),
    position([(0, 0)], [(5, -150)], thrown=3),
    position([(-20, -40), (31, 12)], [(6, -9), (70, -130)], thrown=4),
    position([(-20, -40), (31, 12), (0, -170)], [(6, -9), (-60, 30)], thrown=6),
]


def plain_ratings(state, guard_bonus=1.5):
    """The published rating of each throw of the grid, through the general solver."""
    mine = [stone.team == state.to_throw for stone in state.stones] + [True]
    late, ratings = state.thrown >= 6, []
    for rest in ce.simulate_throws([stone[1:] for stone in state.stones], GRID).tolist():
        stones = [(math.hypot(x, y), x, y, own) for (x, y), own in zip(rest, mine, strict=True)]
        ours, theirs = ([d for d, _, _, o in stones if o == side and d <= 115] for side in (1, 0))
        rating = 10 * sum(d < min(theirs, default=999) for d in ours)
        rating -= (14 if late else 9) * sum(d < min(ours, default=999) for d in theirs)
        rating += 2 * (1 - min(ours, default=115) / 115)
        guards = sum(own and abs(x) <= 40 and -200 <= y <= -115 for _, x, y, own in stones)
        ratings.append(rating + (0 if late else guard_bonus * guards))
    return np.array(ratings)


def picks(agent, state, count):
    """The index in the grid of each of many choices."""
    shots = agent.choose_batch(GameBatch.of([state] * count, np.arange(count)))
    indices = np.rint((shots - (-0.3, 0.46)) / 0.02).astype(int) @ (23, 1)
    assert np.allclose(GRID[indices], shots)
    return indices


@pytest.mark.parametrize("state", HOUSES)
@pytest.mark.parametrize(("level", "best"), [("hard", 1), ("normal", 43), ("easy", 214)])
def test_a_level_picks_evenly_among_its_best_throws(state, level, best):
    ratings = plain_ratings(state)
    top = np.sort(ratings)[::-1][:best]
    chosen = ratings[picks(ce.make_agent(level), state, 10 * best + 10)]
    assert set(chosen.round(7)) == set(top.round(7))
    assert abs(chosen.mean() - top.mean()) <= 4 * top.std() / len(chosen) ** 0.5 + 1e-9


def test_ties_favour_neither_side():
    angles = GRID[picks(ce.make_agent("hard"), position([(0, 0)], thrown=2), 1000), 0]
    assert angles.any()
    assert abs(np.sign(angles).mean()) < 0.12


def test_settings_change_the_rating_and_the_grid():
    state, keen = position(), ce.make_agent("hard", guard_bonus=50)
    assert plain_ratings(state, 50)[picks(keen, state, 20)].min() == 50
    coarse = ce.make_agent("hard", angles=3, weights=2, min_weight=0.5, max_weight=0.7)
    assert coarse.choose(state, np.random.default_rng(0)) == ce.Shot(0, 0.7)
    assert keen.settings == {"guard_bonus": 50}


def test_a_grid_of_several_sweeps_is_rated_whole():
    agent = ce.make_agent("hard", angles=5, weights=1001, max_angle=0.02)
    shots = [(a, w) for a in np.linspace(-0.02, 0.02, 5) for w in np.linspace(0.46, 0.9, 1001)]
    nearest = np.nanargmin(np.hypot(*ce.simulate_throws([], shots)[:, 0].T))
    shot = agent.choose(position(), np.random.default_rng(0))
    assert (shot.angle, shot.weight) == pytest.approx(shots[nearest])


def test_the_computer_keeps_the_free_guard_zone():
    state = position([(0, -130)], rules={"free_guard_zone": 4})
    shots = GRID[picks(ce.make_agent("normal"), state, 100)]
    assert not any(state.follow(ce.Shot(*shot)).rule_broken for shot in shots)


@pytest.mark.parametrize(
    ("one", "other", "shares"),
    [
        ("hard", "normal", (0.585, 0.290, 0.125)),
        ("hard", "easy", (0.978, 0.020, 0.002)),
        ("normal", "easy", (0.906, 0.072, 0.023)),
        ("hard", "hard", (0.370, 0.268, 0.362)),
    ],
)
def test_the_levels_agree_with_the_prototypes_4000_games(one, other, shares):
    numbers, expected = np.arange(2000), np.array(shares)
    games = GameBatch.new(ce.Rules(), 0, numbers, numbers % 2)
    play_out(games, (ce.make_agent(one), ce.make_agent(other)))
    found = [np.mean(np.sign(games.lead) == sign) for sign in (1, 0, -1)]
    error = np.sqrt(expected * (1 - expected) * (1 / 2000 + 1 / 4000))
    assert (np.abs(found - expected) < 3 * error).all()
