"""The plain-PyTorch learner in agents/, and the Zoo's configs."""

import importlib
import runpy
from pathlib import Path

import gymnasium as gym
import pytest
import torch
import yaml

import curling_env as ce
from curling_env.training.runs import read_runs
from tests.envs.tools import SHOT

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def learner():
    return runpy.run_path(str(ROOT / "agents" / "torch_learner.py"))


def test_it_learns_the_takeout(learner):
    torch.manual_seed(0)
    envs = learner["make_envs"](SHOT, task="takeout")
    policy = learner["Policy"](envs)

    def reward():
        return envs.step(policy.act(envs.reset(seed=999)[0]))[1].mean()

    assert reward() < 0.5
    assert [steps for steps, _ in learner["train"](envs, policy, 12_000, 0)] == [4096, 8192, 12288]
    assert reward() > 0.9


def test_its_command_writes_a_run_and_prints_the_score_of_its_last_agent(learner, capsys, tmp_path):
    learner["main"](["--steps", "1", "--games", "20", "--out", str(tmp_path / "run")])
    (run,) = read_runs(tmp_path / "run")
    assert [point.steps for point in run.points] == [0, 4096]
    table = str(ce.evaluate(run.last_agent, games=20, seed=512)).partition("\n")[2]
    assert table in capsys.readouterr().out


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/zoo_*.yml")), ids=lambda path: path.name)
def test_a_zoo_config_names_real_environments_and_wrappers(path):
    for env_id, config in yaml.safe_load(path.read_text("utf-8")).items():
        env = gym.make(env_id)
        for entry in config.get("env_wrapper", []):
            ((name, settings),) = entry.items() if isinstance(entry, dict) else [(entry, {})]
            module, _, wrapper = name.rpartition(".")
            env = getattr(importlib.import_module(module), wrapper)(env, **settings)
        assert env.action_space.shape == (() if "dqn" in path.name else (3,))
        assert env.observation_space.shape == (184,)
