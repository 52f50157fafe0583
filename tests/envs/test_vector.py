"""The native batch against Gymnasium's own, and under Gymnasium's wrappers."""

import gc
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from tests.envs.tools import (
    DRAW,
    GAME,
    SHOT,
    VARIED,
    Drawer,
    actions,
    make,
    play,
    position,
    rows_of_result,
    same,
)

# Gymnasium's Box warns so whenever DtypeObservation widens one.
pytestmark = pytest.mark.filterwarnings(
    "ignore:overflow encountered in cast:RuntimeWarning:gymnasium"
)


def run(envs, seed=11, steps=30):
    """Every result of some steps, with the resets that a disabled autoreset needs."""
    history = [envs.reset(seed=seed)]
    for step in actions(steps, envs.num_envs):
        history.append(envs.step(step))
        finished = history[-1][2]
        if envs.unwrapped.autoreset_mode is AutoresetMode.DISABLED and finished.any():
            history.append(envs.reset(options={"reset_mask": finished}))
    return [rows_of_result(result) for result in history]


def synchronous(env_id, count, mode=AutoresetMode.NEXT_STEP, **options):
    return gym.make_vec(env_id, count, "sync", {"autoreset_mode": mode}, **options)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (GAME, VARIED),
        (GAME, {"opponent": [Drawer(), "easy"], "opening": "mixed", "reward": "win"}),
        (GAME, {"opponent": "easy", "positions": [position(end=2)], "position_share": 0.5}),
        (SHOT, {"task": "hammer", "opponent": "random"}),
    ],
)
def test_the_batch_plays_what_separate_environments_do(mode, env_id, options):
    native = gym.make_vec(env_id, 5, autoreset_mode=mode, **options)
    assert not isinstance(native, gym.vector.SyncVectorEnv)
    assert native.metadata["autoreset_mode"] is mode
    same(run(native), run(synchronous(env_id, 5, mode, **options)))


@pytest.mark.parametrize("seed", [[5, 5, 2**70], 2**64 - 2])
def test_seeds_may_be_a_list_or_huge(seed):
    same(run(gym.make_vec(GAME, 3), seed, 4), run(synchronous(GAME, 3), seed, 4))


def test_results_depend_on_neither_threads_nor_size():
    options = {**VARIED, "opponent": [Drawer(), "hard"], "autoreset_mode": "SameStep"}
    same(*(run(gym.make_vec(GAME, 7, threads=threads, **options)) for threads in (1, 3)))
    wide, narrow = gym.make_vec(GAME, 9, **options), gym.make_vec(GAME, 2, threads=8, **options)
    same(wide.reset(seed=0)[0][4:6], narrow.reset(seed=4)[0])
    for step in actions(20, 9):
        same(wide.step(step)[0][4:6], narrow.step(step[4:6])[0])


def test_a_python_opponent_is_asked_once_for_all_its_games():
    class Batched(Drawer):
        def choose_batch(self, games):
            sizes.append(len(games))
            return np.tile([0.0, 0.66], (len(games), 1))

    sizes = []
    envs = gym.make_vec(GAME, 40, opponent=Batched(), first="agent", threads=2)
    envs.reset(seed=0)
    envs.step(actions(40))
    assert sizes == [40]


def test_a_finished_row_must_be_reset_when_autoreset_is_disabled():
    envs = gym.make_vec(GAME, 2, autoreset_mode=AutoresetMode.DISABLED)
    with pytest.raises(ValueError, match="first reset"):
        envs.reset(options={"reset_mask": np.array([True, False])})
    envs.reset(seed=0, options={"position": [None, position(end=2, thrown=6)]})
    assert envs.step(actions(2))[2].tolist() == [False, True]
    with pytest.raises(gym.error.ResetNeeded, match="row 1"):
        envs.step(actions(2))
    with pytest.raises(ValueError, match="2 bools"):
        envs.reset(options={"reset_mask": [1]})
    kept = envs.states[0]
    envs.reset(options={"reset_mask": np.array([False, True]), "position": position(end=2)})
    assert (envs.states[0], envs.states[1].end) == (kept, 2)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"num_envs": 0}, "number of environments"),
        ({"num_envs": 10**10}, "4,194,304"),
        ({"threads": 0}, "threads must be"),
        ({"threads": 1.5}, "threads must be"),
        ({"thread": 2}, "did you mean 'threads'"),
        ({"autoreset_mode": "same"}, "did you mean 'same_step'"),
        ({"render_mode": "rgb"}, "Unknown render mode"),
    ],
)
def test_a_bad_option_is_named(options, reason):
    with pytest.raises(ValueError, match=reason):
        gym.make_vec(GAME, **options)


def test_lists_must_have_an_entry_for_each_row():
    envs = gym.make_vec(GAME, 3)
    with pytest.raises(ValueError, match="3 seeds"):
        envs.reset(seed=[1, 2])
    with pytest.raises(ValueError, match="each of 3"):
        envs.reset(options={"position": [position()]})


WRAPPERS = {
    "RecordEpisodeStatistics": {},
    "NormalizeObservation": {},
    "NormalizeReward": {},
    "ClipReward": {"min_reward": -1, "max_reward": 1},
    "ClipAction": {},
    "RescaleAction": {"min_action": np.float32(-2), "max_action": np.float32(2)},
    "RescaleObservation": {"min_obs": np.float32(0), "max_obs": np.float32(1)},
    "FlattenObservation": {},
    "DtypeObservation": {"dtype": np.float64},
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_gymnasiums_vector_wrappers_treat_it_like_their_own(name):
    def results(envs):
        envs = getattr(gym.wrappers.vector, name)(envs, **WRAPPERS[name])
        envs.reset(seed=3)
        return [envs.step(step)[:4] for step in actions(20, 4)]

    same(results(gym.make_vec(GAME, 4, **VARIED)), results(synchronous(GAME, 4, **VARIED)))


def test_episode_statistics_are_the_final_margin_in_both_forms():
    envs = gym.wrappers.vector.RecordEpisodeStatistics(gym.make_vec(GAME, 4))
    envs = gym.wrappers.vector.DictInfoToList(envs)
    envs.reset(seed=0)
    infos = [envs.step(step) for step in actions(8, 4)][-1][4]
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(GAME))
    env.reset(seed=0)
    for info in [*infos, play(env, actions(8))[-2][4]]:
        assert info["episode"]["r"] == info["score"][0] - info["score"][1]
        assert info["episode"]["l"] == 8


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *WRAPPERS.items(),
        ("FrameStackObservation", {"stack_size": 2}),
        ("TimeLimit", {"max_episode_steps": 50}),
        ("Autoreset", {}),
    ],
)
def test_gymnasiums_wrappers_work_on_one_environment(name, settings):
    env = getattr(gym.wrappers, name)(make(), **settings)
    env.reset(seed=0)
    history = play(env, actions(16))
    assert len(history) == 18
    assert all(result[0] in env.observation_space for result in history)


def test_memory_is_small_and_flat():
    count = 2000
    step = np.tile(DRAW, (count, 1))
    run(gym.make_vec(GAME, 1), steps=1)
    tracemalloc.start()
    try:
        envs = gym.make_vec(GAME, count, opponent="random")
        envs.reset(seed=0)
        used = []
        for _ in range(2):
            for _ in range(27):
                envs.step(step)
            gc.collect()
            used.append(tracemalloc.get_traced_memory()[0])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2000 * count
    assert used[1] - used[0] < 10 * count
