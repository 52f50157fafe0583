"""The public values: forecast, shot_values and propose_shots."""

import numpy as np
import pytest

import curling_env as ce

TABLE = ce.Rules()
ICE = ce.Rules.ice(ends=2, extra_ends=False)
BOTH = pytest.mark.parametrize("rules", [TABLE, ICE], ids=["table", "ice"])


def along(rules, count, player="easy", opening="mixed", seed=0):
    """Every position of some games, throw by throw, until all are over."""
    batches = [ce.GameBatch.start(count, rules, seed=seed, opening=opening, first="alternate")]
    while not batches[-1].over.all():
        batches.append(batches[-1].play(ce.choose_shots(player, batches[-1]), "hard"))
    return batches


def match_scores(chances, teams):
    coral = chances @ (1, 0.5, 0)
    return np.where(teams == 0, coral, 1 - coral)


@BOTH
def test_a_position_is_worth_what_the_search_made_of_the_throw_that_left_it(rules):
    """The search's own kernel throws and judges in one go, and shares no loop with forecast."""
    games = ce.GameBatch.concatenate(along(rules, 12))
    games = games.take(~games.over & ((games.throws_left > 1) | ~games.random_opening))
    shots = ce.propose_shots(games, 3)
    chances = ce.forecast(games.play(shots), hand="exact")
    expected = ce.shot_values(games, shots, hand="exact")
    assert np.ptp(expected) > 0.9
    found = match_scores(chances, games.to_throw.repeat(3))
    gaps = np.abs(found.reshape(-1, 3) - expected)
    assert gaps[games.throws_left > 1].max() < 1e-5
    assert gaps.max() < 0.03  # Between ends, the two teams' tallies of past ends differ a little.


@BOTH
def test_chances_add_up_and_do_not_depend_on_the_batch_or_the_colours(rules):
    games = ce.GameBatch.concatenate(along(rules, 6, opening="empty"))
    chances = ce.forecast(games)
    assert chances.min() >= 0
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-5)
    for row in range(0, len(games), 7):
        np.testing.assert_allclose(ce.forecast(games.state(row)), chances[row], atol=1e-6)
    swapped = games.swapped(np.ones(len(games), bool))
    np.testing.assert_allclose(ce.forecast(swapped), chances[:, ::-1], atol=1e-6)
    assert ce.forecast(games.take([])).shape == (0, 3)


@BOTH
def test_a_finished_game_is_exact(rules):
    games = along(rules, 60, "random", "random")[-1]
    expected = np.column_stack([games.lead > 0, games.lead == 0, games.lead < 0])
    assert expected.any(axis=0).all()
    assert np.array_equal(ce.forecast(games), expected)


def test_chances_come_true_along_masters_games():
    """A small form of `curling experiment forecast`, so its margin is wider than five points."""
    batches = along(TABLE, 150, "master@budget=600", "random", seed=3)
    told = np.concatenate([ce.forecast(games)[:, 0] for games in batches[:-1]])
    won = np.tile(batches[-1].lead > 0, len(batches) - 1)
    for rows in (told < 0.2, (told >= 0.2) & (told < 0.8), told >= 0.8):
        assert told[rows].mean() == pytest.approx(won[rows].mean(), abs=0.1)


@BOTH
def test_a_shots_value_is_the_mean_over_the_real_hand(rules):
    games = along(rules, 4, opening="random")[-3]
    shots = ce.propose_shots(games, 4)
    values = ce.shot_values(games, shots, hand="easy", errors=377)
    thrown = games.play(shots.repeat(1500, axis=1), hand="easy")
    scores = match_scores(ce.forecast(thrown, hand="easy"), games.to_throw.repeat(4 * 1500))
    np.testing.assert_allclose(values, scores.reshape(4, 4, -1).mean(axis=2), atol=0.04)
    assert np.abs(values - ce.shot_values(games, shots, hand="easy", errors=1)).max() > 0.08


def test_the_shapes_follow_the_shots():
    start, *_, over = along(TABLE, 2)
    state = start.state(0)
    draw = ce.Shot(0, 0.665)
    assert ce.shot_values(state, draw).shape == ()
    assert ce.shot_values(state.to_dict(), [draw, (0.1, 0.5), draw]).shape == (3,)
    assert ce.shot_values(start, [draw, draw]).shape == (2,)
    assert ce.propose_shots(state, 5).shape == (5, 2)
    assert np.isnan(ce.shot_values(over, ce.choose_shots("hard", over))).all()


def test_another_search_or_hand_gives_other_chances():
    games = along(TABLE, 4)[3]
    champion = ce.forecast(games, player="champion")
    assert np.array_equal(champion, ce.forecast(games, ce.make_agent("champion")))
    assert np.array_equal(ce.forecast(games), ce.forecast(games, "master", "hard"))
    assert not np.allclose(champion, ce.forecast(games))
    assert not np.allclose(champion, ce.forecast(games, "champion", "easy"))


@BOTH
def test_proposals_are_legal_and_follow_the_seed(rules):
    games = along(rules, 3, opening="random")[2]
    shots = ce.propose_shots(games, 50, seed=1)
    assert rules.physics.shot_space.contains(shots).all()
    assert np.array_equal(shots, ce.propose_shots(games, 50, seed=1))
    assert not np.array_equal(shots, ce.propose_shots(games, 50, seed=2))


def test_the_legal_range_of_a_shot():
    table = TABLE.physics.shot_space
    assert (table.low, table.high) == ((-0.65, 0.25), (0.65, 1))
    assert table.contains([ce.Shot(0, 0.5), (0.7, 0.5)]).tolist() == [True, False]
    assert table.clamp([2, 0]).tolist() == [0.65, 0.25]
    ice = ICE.physics.shot_space
    assert not ice.contains([0, 2.4, 0.3])
    assert ice.clamp([0, 2.4, 0.3]).tolist() == [0, 2.4, 1]


START = ce.GameState.new()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ce.forecast([START]), "GameBatch.of"),
        (lambda: ce.forecast(START, player="ppo"), "must be a search.*'ppo'"),
        (lambda: ce.forecast(ce.GameState.new(ICE), player="master"), "only the table"),
        (lambda: ce.forecast(START, hand="shaky"), "hand"),
        (lambda: ce.shot_values(START, (0, 66)), "did you mean 0.66"),
        (lambda: ce.shot_values(START, (0, 0.6, 1)), "shape"),
        (lambda: ce.shot_values(START, (0, 0.6), errors=0), "errors must be"),
        (lambda: ce.propose_shots(START, 10**9), "number of shots"),
        (lambda: ICE.physics.shot_space.clamp([[0, 0.6]]), r"shape \(..., 3\)"),
        (lambda: ce.GameBatch.concatenate([]), "one or more batches"),
    ],
)
def test_bad_input_is_refused(call, words):
    with pytest.raises(ce.InputError, match=words):
        call()
