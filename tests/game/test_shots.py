from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from curling_env.wrappers import DiscreteActions, Mirror


def test_shots_unpack_and_become_arrays():
    angle, weight = ce.Shot(0.1, 0.7)
    assert (angle, weight) == (0.1, 0.7)
    assert np.array([ce.Shot(0.1, 0.7), ce.Shot(0, 1)]).tolist() == [[0.1, 0.7], [0, 1]]
    assert np.array(ce.IceShot(0.01, 2.4, -1)).tolist() == [0.01, 2.4, -1]


def test_a_batch_takes_several_shots_for_each_game():
    shots = [[ce.Shot(0, 0.665), ce.Shot(0.65, 1)]] * 3
    stones = ce.GameBatch.start(3).play(shots).stones[:, 0, 0]
    assert np.isnan(stones).tolist() == [False, True] * 3


@pytest.mark.parametrize("wrap", [lambda env: env, Mirror, DiscreteActions])
def test_a_shot_is_never_read_as_an_action(wrap):
    single, batch = wrap(gym.make("TableCurling-v0")), wrap(gym.make_vec("TableCurling-v0", 2))
    for env, action in ((single, ce.Shot(0, 0.7)), (batch, [ce.Shot(0, 0.7)] * 2)):
        env.reset(seed=0)
        with pytest.raises(ce.InputError, match="action_for"):
            env.step(action)


@pytest.mark.parametrize(
    ("rows", "taken"),
    [([2, -1], [2, 3]), ([True, False, False, True], [0, 3]), (slice(1, 3), [1, 2]), ([], [])],
)
def test_take_reads_rows_as_numpy_does(rows, taken):
    games = ce.GameBatch.start(4, opening="random")
    assert np.array_equal(games.take(rows).stones, games.stones[taken], equal_nan=True)


@pytest.mark.parametrize("rows", [[4], [-5], [0.5], [True], "a", [[0], [1, 2]]])
def test_take_refuses_what_is_not_a_row(rows):
    with pytest.raises(ce.InputError, match="not rows of 4 games"):
        ce.GameBatch.start(4).take(rows)


def test_an_agent_may_choose_a_tuple_but_not_an_array():
    def scored(form):
        agent = SimpleNamespace(choose=lambda state, rng: form(ce.Shot(0, 0.665)))
        return ce.evaluate(agent, "random", "empty", games=4).worst

    assert scored(tuple) == scored(lambda shot: shot)
    with pytest.raises(ce.InputError, match="must choose a Shot"):
        scored(np.array)
