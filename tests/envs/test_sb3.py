"""The batch as a Stable-Baselines3 VecEnv, and real training on it."""

import copy
import functools
import pickle

import gymnasium as gym
import numpy as np
import pytest
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import curling_env as ce
from tests.envs.tools import (
    BENCHMARK,
    GAME,
    SELF_PLAY,
    SHOT,
    STACKS,
    VARIED,
    actions,
    make,
    position,
    same,
)

torch.set_num_threads(1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("env_id", [GAME, BENCHMARK, SHOT])
def test_its_checker_has_no_complaint(env_id):
    check_env(gym.make(env_id))
    check_env(ce.wrappers.ImageObservation(ce.wrappers.DiscreteActions(gym.make(env_id))))


def history(venv):
    venv.seed(21)
    venv.action_space.seed(0)
    results = [venv.reset(), copy.deepcopy(venv.unwrapped.reset_infos)]
    for step in actions(30, venv.num_envs):
        if isinstance(venv.action_space, gym.spaces.Discrete):
            step = np.array([venv.action_space.sample() for _ in step])
        observations, rewards, done, infos = venv.step(step)
        assert (rewards.dtype, done.dtype) == (np.float32, bool)
        for info in infos:
            assert not info.pop("TimeLimit.truncated", False)
            info.get("episode", {}).pop("t", None)
        results += [observations, rewards, done, infos, copy.deepcopy(venv.unwrapped.reset_infos)]
    return results


@pytest.mark.parametrize("wrap", [lambda env: env, *STACKS.values()])
def test_it_plays_what_a_dummy_vec_env_of_monitors_does(wrap):
    dummy = DummyVecEnv([lambda: wrap(Monitor(gym.make(GAME, **VARIED)))] * 4)
    same(history(wrap(ce.make_sb3_env(4, threads=2, **VARIED))), history(dummy))


def test_seeds_and_options_wait_for_the_next_reset_and_apply_once():
    venv = ce.make_sb3_env(2, BENCHMARK, seed=8)
    same(venv.reset()[1], make(BENCHMARK).reset(seed=9)[0])
    states = venv.get_attr("state")
    venv.set_options([{}, {"position": position(end=2)}])
    assert venv.get_attr("state") == states
    for ends in ([1, 2], [1, 1]):
        venv.reset()
        assert [state.end for state in venv.get_attr("state")] == ends


def test_a_bad_row_moves_nothing_and_a_copy_goes_on_alike():
    venv = ce.make_sb3_env(3, **VARIED)
    with pytest.raises(gym.error.ResetNeeded):
        venv.step(actions(3))
    kept = venv.reset()
    before, twin = kept.copy(), copy.deepcopy(venv)
    with pytest.raises(ValueError, match="row 2"):
        venv.step(np.array([[0, 0], [0, 0], [np.inf, 0]]))
    for step in actions(12, 3):
        same(venv.step(step)[:3], twin.step(step)[:3])
    same(kept, before)


def test_attributes_and_frames():
    venv = ce.make_sb3_env(2, render_mode="rgb_array", rules={"ends": 1})
    venv.reset()
    assert venv.get_attr("rules", 1) == [ce.Rules(ends=1)]
    assert not venv.has_attr("action_masks")
    for refused in (lambda: venv.env_method("action_masks"), lambda: venv.set_attr("hand", "easy")):
        with pytest.raises(AttributeError):
            refused()
    assert venv.render().size == 2 * venv.get_images()[0].size
    with pytest.raises(ValueError, match="did you mean 'TableCurling-v0'"):
        ce.make_sb3_env(2, "TableCurling-v1")


def test_a_threaded_step_leaves_torchs_threads_alone():
    torch.set_num_threads(1)
    venv = ce.make_sb3_env(8, threads=2)
    venv.reset()
    venv.step(actions(8))
    assert torch.get_num_threads() == 1


SMALL = {"seed": 0, "device": "cpu", "learning_rate": 3e-3}
OFF_POLICY = {**SMALL, "learning_starts": 600, "batch_size": 128, "buffer_size": 10_000}
NARROW = {"net_arch": [32, 32]}
LEARNERS = {
    "ppo": functools.partial(
        sb3.PPO, n_steps=8, n_epochs=4, policy_kwargs={**NARROW, "log_std_init": -2}, **SMALL
    ),
    "sac": functools.partial(sb3.SAC, ent_coef=0.003, policy_kwargs={**NARROW}, **OFF_POLICY),
    "td3": functools.partial(sb3.TD3, policy_kwargs={**NARROW}, **OFF_POLICY),
    "dqn": functools.partial(sb3.DQN, train_freq=1, policy_kwargs={**NARROW}, **OFF_POLICY),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("algo", LEARNERS)
def test_each_algorithm_trains_on_the_game_and_plays_as_an_agent(algo, tmp_path):
    def wrapped(count):
        venv = ce.make_sb3_env(count, BENCHMARK, opponent="random")
        return ce.wrappers.DiscreteActions(venv) if algo == "dqn" else venv

    venv = wrapped(32)
    model = LEARNERS[algo]("MlpPolicy", venv)
    before = model.policy.parameters_to_vector()
    callback = EvalCallback(wrapped(4), eval_freq=30, log_path=str(tmp_path), verbose=0)
    model.learn(1200, callback)
    after = model.policy.parameters_to_vector()
    assert np.isfinite(after).all()
    assert (after != before).mean() > 0.2
    assert len(model.ep_info_buffer) == len(model.ep_success_buffer) == 100
    assert callback.evaluations_successes

    def act(observations):
        return model.predict(observations, deterministic=True)[0]

    agent, observations = ce.agent_from_policy(act, env=venv, batched=True), venv.reset()
    shot = agent.choose(venv.get_attr("state", 0)[0], np.random.default_rng())
    intended = venv.step(act(observations))[3][0]["intended_shot"]
    assert (shot.angle, shot.weight) == pytest.approx(intended, abs=1e-5)


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_the_draw_is_learned(algo):
    venv = ce.make_sb3_env(32, SHOT)
    venv = ce.wrappers.DiscreteActions(venv, 5, 12) if algo == "dqn" else venv
    model = LEARNERS[algo]("MlpPolicy", venv)
    assert evaluate_policy(model, venv, 32)[0] < 0.75
    assert evaluate_policy(model.learn(3000 if algo == "ppo" else 6000), venv, 32)[0] > 0.85


@pytest.mark.parametrize("policy", ["CnnPolicy", "MultiInputPolicy"])
def test_a_policy_trained_under_wrappers_throws_the_same_as_an_agent(policy):
    venv = ce.wrappers.CountShaping(ce.wrappers.Mirror(ce.make_sb3_env(4), "left"))
    if policy == "CnnPolicy":
        venv = ce.wrappers.ImageObservation(venv)
    else:
        venv = VecNormalize(ce.wrappers.DictObservation(venv))
    model = sb3.PPO(policy, venv, n_steps=4, batch_size=16, n_epochs=1, **SMALL).learn(16)

    def act(observations):
        return model.predict(observations, deterministic=True)[0]

    venv = model.get_env()
    agent = ce.agent_from_policy(act, env=venv)
    observations = venv.step(actions(4))[0]
    shots = [agent.choose(state, np.random.default_rng()) for state in venv.get_attr("state")]
    for shot, info in zip(shots, venv.step(act(observations))[3], strict=True):
        assert (shot.angle, shot.weight) == pytest.approx(info["intended_shot"], abs=1e-5)


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (GAME, {**VARIED, "info": "fixed", "randomize": {"restitution": (0.5, 1), "hand": "easy"}}),
        (SELF_PLAY, {"opening": "mixed", "randomize": {"deceleration": (170, 210)}}),
    ],
)
def test_its_further_infos_are_those_of_a_dummy_vec_env(env_id, options):
    dummy = DummyVecEnv([lambda: Monitor(gym.make(env_id, **options))] * 4)
    same(history(ce.make_sb3_env(4, env_id, **options)), history(dummy))


def monitored():
    return DummyVecEnv([lambda: Monitor(gym.make(GAME))] * 2)


def wrapped_twice():
    return VecNormalize(ce.wrappers.Mirror(ce.make_sb3_env(2)))


@pytest.mark.parametrize("maker", [monitored, wrapped_twice])
def test_configure_acts_from_the_next_game(maker):
    venv = maker()
    venv.reset()
    venv.env_method("configure", opponent="random")
    infos = [venv.step(step)[3][0] for step in actions(16, 2)]
    assert [info["opponent"] for info in infos if "opponent" in info] == ["normal", "random"]


@pytest.mark.parametrize("maker", [monitored, wrapped_twice])
@pytest.mark.parametrize(
    "attempt",
    [
        lambda venv: venv.set_attr("opponent", "hard"),
        lambda venv: setattr(venv.unwrapped, "opponent", "hard"),
        lambda venv: venv.set_options({"opponent": "hard"}),
        lambda venv: venv.env_method("set_wrapper_attr", "opponent", "hard"),
    ],
)
def test_no_other_change_of_a_setting_is_ignored(maker, attempt):
    def change_and_reset(venv):
        attempt(venv)
        venv.reset()

    with pytest.raises((AttributeError, ValueError), match="configure"):
        change_and_reset(maker())


def test_copies_made_before_the_first_reset_differ_unless_seeded():
    for seed in (None, 1):
        venv = ce.make_sb3_env(4, "TableCurlingAimed-v0", opening="random", seed=seed)
        first, second = copy.deepcopy(venv).reset(), pickle.loads(pickle.dumps(venv)).reset()
        assert np.array_equal(first, second) == (seed is not None)
