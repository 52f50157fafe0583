"""The faults that users of other environments have met, in one environment and in a batch."""

import copy
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from tests.envs.tools import (
    DRAW,
    GAME,
    VARIED,
    Drawer,
    actions,
    make,
    play,
    play_game,
    rows_of_result,
    same,
)


def twins(**options):
    pair = [gym.make(GAME, **{**VARIED, **options}) for _ in range(2)]
    same(*(env.reset(seed=7) for env in pair))
    return pair


def vector_twins(**options):
    pair = [gym.make_vec(GAME, 6, **{**VARIED, **options}) for _ in range(2)]
    same(*(envs.reset(seed=7) for envs in pair))
    return pair


@pytest.mark.parametrize(
    ("action", "named"),
    [
        (np.array([np.nan, 0], np.float32), r"finite.*nan"),
        (np.array([np.inf, -np.inf], np.float32), r"finite.*inf"),
        ([0, -np.inf], r"finite.*inf"),
        (np.zeros(3, np.float32), r"shape \(2,\).*\(3,\)"),
        (np.zeros((1, 2), np.float32), r"\(1, 2\)"),
        (0.5, r"shape \(\)"),
        (None, "None"),
        (["0", "1"], "numbers"),
        ([0, [1, 2]], "numbers"),
        ([1j, 0], "numbers"),
    ],
)
def test_a_bad_action_is_named_and_nothing_moves(action, named):
    env, twin = twins()
    same(env.step(DRAW), twin.step(DRAW))
    with pytest.raises(ValueError, match=named):
        env.step(action)
    same(play(env, actions(20)), play(twin, actions(20)))


@pytest.mark.parametrize("threads", [1, 3])
def test_one_bad_row_stops_the_whole_batch(threads):
    envs, twin = vector_twins(threads=threads)
    bad = actions(6)
    bad[4, 1] = np.nan
    with pytest.raises(ValueError, match=r"row 4.*nan"):
        envs.step(bad)
    with pytest.raises(ValueError, match=r"shape \(6, 2\).*\(5, 2\)"):
        envs.step(actions(5))
    for step in actions(12, 6):
        same(envs.step(step), twin.step(step))


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "form",
    [
        lambda a: a.astype(np.float64) + 1e-12 * a,
        lambda a: a.tolist(),
        lambda a: tuple(a),
        lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
        lambda a: a.astype(">f4"),
        np.asfortranarray,
        read_only,
    ],
)
def test_an_action_in_any_form_is_the_same_throw(form):
    for (env, twin), action in ((twins(), actions()), (vector_twins(), actions(6))):
        same(env.step(form(action)), twin.step(action))


def test_whole_numbers_are_an_action():
    env, twin = twins()
    same(env.step([0, 1]), twin.step(np.array([0, 1], np.float32)))
    envs, twin = vector_twins()
    same(envs.step(np.ones((6, 2), np.uint8)), twin.step(np.ones((6, 2), np.float32)))


def test_step_before_reset_or_after_the_finish_says_so():
    for env in (gym.make(GAME), make(), gym.make_vec(GAME, 1)):
        with pytest.raises(gym.error.ResetNeeded, match="reset"):
            env.step(env.action_space.sample())
    env = gym.make(GAME)
    play_game(env, DRAW)
    with pytest.raises(gym.error.ResetNeeded, match="game is over"):
        env.step(DRAW)


@pytest.mark.parametrize("mode", [None, "next_step", "same_step"])
def test_what_was_returned_never_changes(mode):
    env = gym.make_vec(GAME, 3, autoreset_mode=mode) if mode else gym.make(GAME)
    kept = [env.reset(seed=0)]
    copies = copy.deepcopy(kept)
    for action in actions(20, *env.action_space.shape[:-1]):
        kept.append(env.step(action))
        if not mode and kept[-1][2]:
            kept.append(env.reset())
        copies += copy.deepcopy(kept[len(copies) :])
    same(*([rows_of_result(each) if mode else each for each in part] for part in (kept, copies)))


def through_read_only_buffers(env):
    """As Ray's object store does it."""
    buffers = []
    data = pickle.dumps(env, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda e: pickle.loads(pickle.dumps(e)), through_read_only_buffers]
)
def test_a_copy_in_mid_game_goes_on_identically(duplicate):
    opponents = ["normal", Drawer()]
    env, envs = twins(opponent=opponents)[0], vector_twins(opponent=opponents, threads=2)[0]
    play(env, actions(3))
    envs.step(actions(6))
    twin, vector_twin = duplicate(env), duplicate(envs)
    same(play(env, actions(30)), play(twin, actions(30)))
    same(*([each.step(step) for step in actions(20, 6)] for each in (envs, vector_twin)))


def test_one_seed_gives_the_same_games_whatever_else_draws():
    env, twin = twins(opponent=["easy", Drawer()])
    for action in actions(40):
        first = play(env, [action])
        np.random.seed(1)  # noqa: NPY002
        np.random.random(3)  # noqa: NPY002
        same(first, play(twin, [action]))


def test_rows_and_successive_games_differ():
    for seed in (0, None):
        envs = gym.make_vec(GAME, 50, first="opponent", autoreset_mode="same_step")
        replies = [envs.reset(seed=seed)[1]["opponent_shot"]]
        replies += [envs.step(np.tile(DRAW, (50, 1)))[4]["opponent_shot"] for _ in range(16)][7::8]
        assert len(np.unique(np.concatenate(replies), axis=0)) == 150
    unseeded = [make(first="opponent").reset()[1]["opponent_shot"].tolist() for _ in range(2)]
    assert unseeded[0] != unseeded[1]


def test_a_generator_set_by_hand_decides_the_games():
    pair = twins()
    pair[0].reset()
    for env in pair:
        env.np_random = np.random.default_rng(5)
    same(*([env.reset(), play(env, actions(20))] for env in pair))


@pytest.mark.parametrize("seed", [-1, 1.5, "3"])
def test_a_bad_seed_is_refused(seed):
    for env in (make(), gym.make_vec(GAME, 2)):
        with pytest.raises(ValueError, match="A seed must be"):
            env.reset(seed=seed)


def test_a_position_from_json_looks_like_the_one_reached_by_play():
    env, other = make(opponent="easy"), make()
    env.reset(seed=1)
    for action in actions(7):
        observation = env.step(action)[0]
        stored = json.loads(json.dumps(env.state.to_dict()))
        stored["stones"].reverse()
        same(other.reset(options={"position": stored})[0], observation)


def test_an_opponent_that_fails_moves_no_game():
    class Flaky(Drawer):
        calls, failing = 0, None

        def choose(self, state, rng):
            self.calls += 1
            return ce.Shot(0.0, 66) if self.calls == self.failing else super().choose(state, rng)

    flaky = Flaky()
    envs = gym.make_vec(GAME, 6, opponent=[flaky, "easy"], first="opponent")
    twin = gym.make_vec(GAME, 6, opponent=[Flaky(), "easy"], first="opponent")
    same(envs.reset(seed=0), twin.reset(seed=0))
    for attempt in (lambda: envs.step(actions(6)), lambda: envs.reset(seed=1)):
        flaky.failing = flaky.calls + 1
        with pytest.raises(ValueError, match="66"):
            attempt()
    for step in actions(12, 6):
        same(envs.step(step), twin.step(step))
