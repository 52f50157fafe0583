import numpy as np
import pytest
from scipy import stats

import curling_env as ce
from curling_env.agents.driver import play_out
from curling_env.game.batch import GameBatch
from curling_env.game.shots import HANDS, Hand

MANY = np.arange(4000)


def is_uniform(values, low, high):
    inside = low <= values.min() and values.max() <= high
    return inside and stats.kstest(values, "uniform", (low, high - low)).pvalue > 1e-3


@pytest.mark.parametrize(
    ("hand", "angle", "weight"),
    [("hard", 0.004, 0.006), ("normal", 0.011, 0.016), ("easy", 0.03, 0.045)],
)
def test_a_hand_errs_uniformly_and_independently(hand, angle, weight):
    games = GameBatch.new(ce.Rules(), 1, MANY, 0)
    angles, weights = games.throw(MANY, [(0.1, 0.6)] * len(MANY), Hand.parse(hand)).T
    assert is_uniform(angles, 0.1 - angle, 0.1 + angle)
    assert is_uniform(weights, 0.6 - weight, 0.6 + weight)
    assert abs(np.corrcoef(angles, weights)[0, 1]) < 0.05


def test_a_delivered_shot_is_clamped():
    games = GameBatch.new(ce.Rules(), 1, MANY, 0)
    delivered = games.throw(MANY, [(0.65, 1.0)] * len(MANY), HANDS["easy"])
    assert delivered.max(axis=0).tolist() == [0.65, 1.0]


def test_the_random_opening_makes_two_throws_of_every_end():
    games, turns = GameBatch.new(ce.Rules(), 2, MANY[:500], 0, "random"), []
    play_out(games, (ce.make_agent("random"),) * 2, watch=turns.append)
    made = [turn for turn in turns if turn.intended is None]
    when = {(r["end"], r["thrown"]) for turn in made for r in turn.before.records}
    angles, weights = np.concatenate([turn.delivered for turn in made]).T
    assert (when, len(angles)) == ({(1, 0), (1, 1), (2, 0), (2, 1)}, 2000)
    assert is_uniform(angles, -0.2, 0.2)
    assert is_uniform(weights, 0.45, 0.78)


def test_half_of_mixed_openings_are_random():
    assert GameBatch.new(ce.Rules(), 3, MANY, 0, "mixed").opening_due.mean() == pytest.approx(
        0.5, abs=0.03
    )
    with pytest.raises(ce.InputError, match="must be 'empty'"):
        GameBatch.new(ce.Rules(stones_per_team=1), 3, MANY, 0, "mixed")


def test_a_game_does_not_depend_on_its_batch():
    agents = (ce.make_agent("normal"), ce.make_agent("champion", budget=100))
    whole, one = (GameBatch.new(ce.Rules(), 4, numbers, 0, "random") for numbers in (MANY[:9], [6]))
    shots = [[], []]
    play_out(whole, agents, watch=lambda t: shots[0].extend(t.delivered[t.rows == 6].tolist()))
    play_out(one, agents, watch=lambda t: shots[1].extend(t.delivered.tolist()))
    assert len(shots[0]) == 16
    assert shots[0] == shots[1]


def test_a_bad_shot_moves_no_game():
    games = GameBatch.new(ce.Rules(), 1, [0, 1], 0)
    with pytest.raises(ce.InputError, match="angle nan"):
        games.throw([0, 1], [(0, 0.5), (np.nan, 0.5)], HANDS["exact"])
    assert not games.thrown.any()


@pytest.mark.parametrize("hand", ["Hard", " hard", (0.004, 0.006), "0.004, 0.006"])
def test_a_hand_has_several_spellings(hand):
    assert str(Hand.parse(hand)) == "hard"


@pytest.mark.parametrize("hand", ["herd", (0.1,), (-0.1, 0), "a,b", None, (np.nan, 0)])
def test_a_bad_hand_is_refused(hand):
    with pytest.raises(ce.InputError, match="hand"):
        Hand.parse(hand)
