"""Other processes: workers under each start method, and what a fresh import loads."""

import functools
import multiprocessing
import subprocess
import sys

import gymnasium as gym
import pytest
from stable_baselines3.common.vec_env import SubprocVecEnv

from tests.envs.tools import GAME, actions, same

METHODS = multiprocessing.get_all_start_methods()
MAKER = functools.partial(gym.make, f"curling_env:{GAME}")

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def threaded_game():
    envs = gym.make_vec(GAME, 4, threads=2)
    return [envs.reset(seed=0)[0][:1]] + [envs.step(step)[0][:1] for step in actions(7, 4)]


@pytest.mark.parametrize("method", METHODS)
def test_async_vector_env_after_a_threaded_batch(method):
    expected = threaded_game()
    envs = gym.vector.AsyncVectorEnv([MAKER], context=method)
    try:
        same([envs.reset(seed=0)[0]] + [envs.step(s[:1])[0] for s in actions(7, 4)], expected)
    finally:
        envs.close()


@pytest.mark.parametrize("method", METHODS)
def test_subproc_vec_env_after_a_threaded_batch(method):
    expected = threaded_game()
    venv = SubprocVecEnv([MAKER], start_method=method)
    try:
        venv.seed(0)
        same([venv.reset()] + [venv.step(step[:1])[0] for step in actions(7, 4)], expected)
    finally:
        venv.close()


@pytest.mark.skipif("fork" not in METHODS, reason="This system cannot fork.")
def test_a_forked_child_runs_threads_of_its_own():
    expected = threaded_game()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        same(pool.apply_async(threaded_game).get(timeout=120), expected)


def test_making_and_stepping_load_nothing_heavy():
    script = (
        "import sys, gymnasium as gym, curling_env\n"
        "print('numba' in sys.modules)\n"
        f"env = gym.make('{GAME}'); env.reset(); env.step([0, 0])\n"
        "heavy = {'torch', 'PIL', 'pygame', 'pettingzoo', 'matplotlib', 'stable_baselines3'}\n"
        "print(heavy & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["False", "set()"]


def test_configure_reaches_workers_and_a_setting_does_not():
    envs = gym.vector.AsyncVectorEnv([functools.partial(MAKER, info="fixed")], context=METHODS[0])
    try:
        envs.call("configure", opponent="random")
        assert envs.reset(seed=0)[1]["opponent"].tolist() == ["random"]
        with pytest.warns(UserWarning, match="ERROR"), pytest.raises(ValueError, match="configure"):
            envs.set_attr("opponent", "hard")
    finally:
        envs.close(terminate=True)
