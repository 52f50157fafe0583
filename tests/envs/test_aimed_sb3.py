"""Stock Stable-Baselines3 learners on the aimed environment."""

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import curling_env as ce
from tests.envs.tools import BENCHMARK, same

AIMED = "TableCurlingAimed-v0"


@pytest.mark.parametrize("flat", [False, True])
def test_the_batch_plays_and_masks_as_separate_environments_do(flat):
    options = {"flat": flat, "opponent": "random"}
    native = ce.make_sb3_env(4, AIMED, seed=3, **options)
    separate = DummyVecEnv([lambda: gym.make(AIMED, **options)] * 4)
    separate.seed(3)
    native.action_space.seed(0)
    same(native.reset(), separate.reset())
    for _ in range(12):
        same(get_action_masks(native), get_action_masks(separate))
        actions = np.array([native.action_space.sample() for _ in range(4)])
        ours, theirs = native.step(actions), separate.step(actions)
        same(ours[:3], theirs[:3])
        same(*([info.get("terminal_observation") for info in step[3]] for step in (ours, theirs)))
    same(native.env_method("action_masks", indices=2), [native.action_masks()[2]])


def test_only_an_aimed_batch_offers_masks():
    assert is_masking_supported(VecNormalize(ce.make_sb3_env(2, AIMED)))
    assert not is_masking_supported(ce.wrappers.Mirror(ce.make_sb3_env(2, BENCHMARK)))


def test_maskable_ppo_aims_only_at_stones_that_are_there():
    venv = ce.make_sb3_env(16, AIMED, flat=True, opponent="random")
    buffer = MaskablePPO("MlpPolicy", venv, n_steps=8, n_epochs=1, seed=0).learn(128).rollout_buffer
    targets = buffer.actions.ravel().astype(int) // 70
    there = np.c_[np.ones(128), buffer.observations[:, :160:20]]
    assert there[np.arange(128), targets].all()
    assert len(set(targets)) > 2


@pytest.mark.parametrize(
    ("learner", "flat", "settings"),
    [
        (PPO, False, {"n_steps": 8, "batch_size": 256, "n_epochs": 4, "gae_lambda": 0.5}),
        (DQN, True, {"train_freq": 1, "batch_size": 256, "gradient_steps": 2}),
    ],
)
def test_a_stock_learner_learns_the_takeout(learner, flat, settings):
    venv = ce.make_sb3_env(64, AIMED, flat=flat, task="takeout")
    model = learner("MlpPolicy", venv, learning_rate=3e-3, seed=0, **settings)

    def reward():
        return venv.step(model.predict(venv.reset(), deterministic=True)[0])[1].mean()

    assert reward() < 0.5
    model.learn(8000)
    assert reward() > 0.85
