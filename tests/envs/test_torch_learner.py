"""The plain-PyTorch learner in agents/, and the Zoo's configs."""

import importlib
import runpy
from pathlib import Path

import gymnasium as gym
import pytest
import yaml

from tests.envs.tools import SHOT

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def learner():
    return runpy.run_path(str(ROOT / "agents" / "torch_learner.py"))


def test_it_learns_the_draw(learner):
    env, rewards = gym.make(SHOT), []
    for steps in (0, 16_000):
        policy = learner["train"](SHOT, steps, seed=0)
        rewards.append(env.step(policy.act(env.reset(seed=0)[0]))[1])
    assert rewards[0] < 0.75
    assert rewards[1] > 0.85


def test_its_command_trains_on_the_game_and_prints_the_table(learner, capsys):
    learner["main"](["--steps", "1", "--games", "4"])
    printed = capsys.readouterr().out.lower()
    assert all(word in printed for word in ("success in", "easy", "normal", "hard"))


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/zoo_*.yml")), ids=lambda path: path.name)
def test_a_zoo_config_names_real_environments_and_wrappers(path):
    for env_id, config in yaml.safe_load(path.read_text("utf-8")).items():
        env = gym.make(env_id)
        for entry in config.get("env_wrapper", []):
            ((name, settings),) = entry.items()
            module, _, wrapper = name.rpartition(".")
            env = getattr(importlib.import_module(module), wrapper)(env, **settings)
        assert isinstance(env.action_space, gym.spaces.Discrete) == ("dqn" in path.name)
