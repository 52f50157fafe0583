import gymnasium as gym
import numpy as np
import pytest
from scipy import stats

import curling_env as ce
from tests.game.positions import position

HOUSE = position([(-20, -40), (31, 12)], [(6, -9), (70, -130)], thrown=4)


def some_shots(rng, *shape):
    return rng.uniform((-0.15, 0.5), (0.15, 0.95), (*shape, 2))


@pytest.mark.parametrize(
    "rules", [None, {"stones_per_team": 2, "ends": 3, "hog_rule": True, "free_guard_zone": 2}]
)
def test_whole_games_pass_through_the_positions_of_single_ones(rules):
    games, rng = ce.GameBatch.start(12, rules, first="alternate"), np.random.default_rng(0)
    states = [ce.GameState.new(rules, first) for first in ("coral", "mint") * 6]
    while not games.over.all():
        shots = some_shots(rng, 12)
        games = games.play(shots)
        states = [state.play(ce.Shot(*shot)) for state, shot in zip(states, shots, strict=True)]
        assert [games.state(row) for row in range(12)] == states
        assert np.array_equal(games.observations(), [ce.observe(state) for state in states])
        assert games.to_throw.tolist() == [state.to_throw.number for state in states]
        assert games.scores.tolist() == [[s.score.coral, s.score.mint] for s in states]
        for stones, teams, state in zip(games.stones, games.teams, states, strict=True):
            assert stones[teams >= 0].tolist() == [[x, y] for _, x, y in state.stones]
            assert teams[teams >= 0].tolist() == [stone.team.number for stone in state.stones]
            assert np.isnan(stones[teams < 0]).all()


def test_many_shots_a_game_stand_together_and_leave_the_batch_alone():
    states, shots = [HOUSE, position()], some_shots(np.random.default_rng(1), 2, 5)
    games = ce.GameBatch.of(states)
    after = games.play(shots)
    expected = [states[k].play(ce.Shot(*shot)) for k in range(2) for shot in shots[k]]
    assert [after.state(row) for row in range(10)] == expected
    assert [games.state(0), games.state(1)] == states


@pytest.mark.parametrize("copies", ["of", "take", "play"])
def test_copies_of_a_game_draw_their_own_errors(copies):
    draw, one = np.tile([0.0, 0.6], (2000, 1)), ce.GameBatch.of([position()])
    games = {"of": ce.GameBatch.of([position()] * 2000), "take": one.take([0] * 2000), "play": one}
    shots = draw[None] if copies == "play" else draw
    x, y = games[copies].play(shots, hand="easy").stones[:, 0].T
    angles = np.arctan2(x, y + 420)
    assert stats.kstest(angles, "uniform", (-0.03, 0.06)).pvalue > 1e-3


def test_copies_choose_apart_too():
    games = ce.GameBatch.of([HOUSE]).take([0] * 50)
    assert len(np.unique(ce.choose_shots("random", games), axis=0)) == 50


def test_the_seed_fixes_the_errors_whatever_the_batch():
    games, shots = ce.GameBatch.start(6, seed=3), np.tile([0.0, 0.6], (6, 1))
    after = games.play(shots, "easy", seed=1)
    assert after.state(4) == games.take([4]).play(shots[:1], "easy", seed=1).state(0)
    assert after.state(4) != games.play(shots, "easy", seed=2).state(4)


def test_a_planner_cannot_foresee_the_error_of_its_match():
    class Spy:
        def choose(self, state, rng):
            raise NotImplementedError

        def choose_batch(self, games):
            shots = np.tile([0.0, 0.6], (len(games), 1))
            if (games.thrown == 0).all():
                self.foreseen = games.play(shots, hand="easy").stones[:, 0]
            elif (games.thrown == 1).all():
                assert not (games.stones[:, 0] == self.foreseen).any()
                self.checked = True
            return shots

    spy = Spy()
    ce.evaluate(spy, spy, "empty", hand="easy", opponent_hand="easy", games=1, rules={"ends": 1})
    assert spy.checked


def test_a_finished_game_stays_as_it_is():
    done = position([(0, 0)], thrown=7, rules={"ends": 1}).skip()
    games = ce.GameBatch.of([done, ce.GameState.new({"ends": 1})])
    shots = ce.choose_shots("hard", games)
    assert np.isnan(shots).tolist() == [[True, True], [False, False]]
    after = games.play(shots)
    assert (after.state(0), after.thrown[1], after.over.tolist()) == (done, 1, [True, False])


def test_opening_throws_are_made_in_every_end():
    games, turns = ce.GameBatch.start(20, opening="random"), []
    while not games.over.all():
        turns.append((games.end[0], games.thrown[0]))
        games = games.play(ce.choose_shots("random", games))
    assert turns == [(end, thrown) for end in (1, 2) for thrown in range(2, 8)]


def test_a_position_given_to_an_environment_is_played_with_no_opening():
    envs = gym.make_vec("TableCurling-v0", 4, opponent="random", opening="random")
    envs.reset(seed=0, options={"position": position()})
    after = envs.unwrapped.games.play([(0, 0.66)] * 4)
    assert [after.state(row) for row in range(4)] == [position().play((0, 0.66))] * 4


def test_an_agent_without_batches_is_asked_game_by_game():
    class Counter:
        def choose(self, state, rng):
            return ce.Shot(0.01 * len(state.stones), 0.6)

    games = ce.GameBatch.of([HOUSE, position()])
    assert ce.choose_shots(Counter(), games).tolist() == [[0.04, 0.6], [0, 0.6]]
    assert games.take(games.thrown == 0).state(0) == position()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda games: games.play([(0, 0.6), (0, 66)]), r"game 1 has weight 66.*0\.66"),
        (lambda games: games.play([[(0, 0.6)] * 3, [(np.nan, 0.6)] * 3]), "game 1 has angle nan"),
        (lambda games: games.play([(0, 0.6)]), r"shape \(2, 2\) or \(2, m, 2\), not \(1, 2\)"),
        (lambda games: games.play(np.zeros((3, 2, 2))), r"not \(3, 2, 2\)"),
        (lambda games: games.play([(0, 0.6), (0,)]), r"must have shape \(2, 2\)"),
        (lambda games: games.play([(0, 0.6)] * 2, hand="shaky"), "Unknown hand"),
        (lambda games: games.take([2]), "not rows of 2 games"),
        (lambda games: games.take([0.5]), "not rows of 2 games"),
        (lambda games: ce.GameBatch.of([]), "at least one"),
        (lambda games: ce.GameBatch.of(HOUSE), "list of positions"),
        (lambda games: ce.GameBatch.of([HOUSE, {"rules": {"ends": 3}}]), "ends is 3, not 2"),
        (lambda games: games.concatenate([games, games.start(1, {"ends": 3})]), "same rules"),
        (lambda games: ce.GameBatch.start(10**9), "number of games"),
        (lambda games: ce.choose_shots("hard", HOUSE), "Expected a GameBatch"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(ce.InputError, match=words):
        call(ce.GameBatch.of([HOUSE, HOUSE]))
