"""Runs of the user's own classes and loops, when those change or fail."""

import sys
from pathlib import Path

import numpy as np
import pytest
from stable_baselines3 import PPO

import curling_env as ce
from curling_env.experiments.comparison.entrants import read_entrants
from curling_env.training import run as run_module
from curling_env.training.algorithms import make_trainer
from curling_env.training.config import change_config, parse_config

pytestmark = pytest.mark.usefixtures("no_curve")

PLAN = {"times": 1, "games": 2, "against": "random", "opening": "empty"}
BRIEF = {"steps": 16, "env": {"count": 2, "opponent": "random"}, "evaluation": PLAN}
MINE = """
from stable_baselines3 import PPO
from stable_baselines3.common.policies import ActorCriticPolicy

SMALL = {"n_steps": 8, "batch_size": 16, "n_epochs": 1}
RATE = 0.001

class Mine(PPO):
    def __init__(self, policy, env):
        decay = {"optimizer_kwargs": {"weight_decay": RATE}}
        super().__init__(policy, env, RATE, ent_coef=RATE, policy_kwargs=decay, **SMALL)
        self.updates = 0

    def train(self):
        self.updates += 1
        super().train()

class OwnDevice(PPO):
    def __init__(self, policy, env, **arguments):
        super().__init__(policy, env, device="cpu", **arguments)

class Policy(ActorCriticPolicy):
    pass
"""
EPISODES = {"algo": "sac", "sac.train_freq": [1, "episode"], "sac.buffer_size": 100}


@pytest.fixture(autouse=True)
def users_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)


def edit():
    Path("mine.py").write_text(MINE.replace("0.001", "0.05"))


def constant():
    return ce.agent_from_policy(lambda seen: np.zeros((len(seen), 2)), batched=True)


def files():
    return sorted(map(str, Path().rglob("*")))


def test_allowing_changes_takes_the_new_hyperparameters_and_keeps_the_state():
    run = ce.train(BRIEF, "run", algo="mine.py:Mine")
    edit()
    ce.train(run, resume=True, allow_changes=True, steps=32)
    trainer = make_trainer(run.config, None)
    trainer.restore(run.path / "checkpoints" / "state-32", 32)
    (group,) = trainer.model.policy.optimizer.param_groups
    assert group["lr"] == group["weight_decay"] == trainer.model.ent_coef == 0.05
    assert trainer.model.updates == 2


def test_versions_of_a_class_are_not_seeds_of_one_learner(monkeypatch):
    train = run_module.train
    with monkeypatch.context() as patch:
        patch.setattr(run_module, "train", lambda *a, **k: (train(*a, **k), edit()))
        with pytest.raises(ce.InputError, match="has changed since these runs began"):
            ce.train(BRIEF, "group", algo="mine.py:Mine", seeds=2)
    ce.train(BRIEF, "later", algo="mine.py:Mine", seed=1)
    with pytest.raises(ce.InputError, match=r"different versions of 'mine\.py:Mine'"):
        read_entrants(["X=group", "X=later"])


@pytest.mark.parametrize("name", ["Mine", "OwnDevice"])
def test_a_class_need_not_take_a_device(name):
    model = make_trainer(parse_config({**BRIEF, "algo": f"mine.py:{name}"}), None).model
    assert type(model).__name__ == name


def test_workers_refuse_a_class_of_the_script_before_training(monkeypatch):
    scripted = type("Scripted", (PPO,), {"__module__": "__main__"})
    monkeypatch.setattr(sys.modules["__main__"], "Scripted", scripted, raising=False)
    with pytest.raises(ce.InputError, match=r"file\.py:Scripted, or use one worker"):
        ce.train(BRIEF, "run", algo=scripted, seeds=2, workers=2)
    assert files() == ["mine.py"]


@pytest.mark.parametrize("more", [{}, {"seeds": 2, "workers": 2}])
def test_a_run_that_fails_before_it_has_trained_leaves_nothing(more):
    with pytest.raises(ce.InputError, match="failed to start learning"):
        ce.train(BRIEF, "runs/new", set=EPISODES, **more)
    assert files() == ["mine.py"]


def test_such_a_run_removes_nothing_else():
    Path("out/tensorboard").mkdir(parents=True)
    for name in ("notes.txt", "tensorboard/events.out.tfevents.1"):
        Path("out", name).touch()
    before = files()
    with pytest.raises(ce.InputError, match="failed to start learning"):
        ce.train(BRIEF, "out", set=EPISODES)
    assert files() == before


def test_a_recorder_leaves_nothing_only_if_it_has_stored_no_training():
    unstorable = constant()
    unstorable.asker.act.rows = (row for row in ())
    recorder = ce.Recorder("run", 10, evaluation=PLAN)
    with pytest.raises(ce.InputError, match="cannot be stored"), recorder:
        recorder.record(5, unstorable)
    assert files() == ["mine.py"]
    recorder = ce.Recorder("run", 10, evaluation=PLAN)
    with pytest.raises(ZeroDivisionError), recorder:
        recorder.record(5, constant()).steps / 0
    assert recorder.run.best.steps == 5


def test_a_recorded_policy_keeps_the_runs_rules():
    with ce.Recorder("run", 10, rules={"ends": 1}, evaluation=PLAN) as recorder:
        recorder.record(10, constant())
    with pytest.raises(ce.InputError, match="trained for other rules"):
        ce.evaluate(recorder.run, "random", "empty", games=2, rules={"ends": 2})
    rules = {"ends": 1, "physics": {"deceleration": 160}}
    results = ce.evaluate(recorder.run, "random", "empty", games=2, rules=rules)
    assert list(results.trained_physics.values()) == [{"deceleration": 190}]


@pytest.mark.parametrize(("given", "spread"), [({}, 0), ({"ppo.log_std_init": -2}, -2)])
def test_a_users_policy_gets_the_spread_only_if_one_is_given(given, spread):
    config = change_config(BRIEF, {"network.policy": "mine.py:Policy", **given}.items(), "test")
    for each in (config.replace(seed=1), parse_config(config.resolved())):
        assert make_trainer(each, None).model.policy.log_std.tolist() == [spread] * 2


def test_a_run_gives_its_config_and_serves_as_an_opponent():
    first = ce.train(BRIEF, "first", algo="mine.py:Mine")
    second = ce.train(first.config, "second", set={"env.opponent": first})
    assert second.config.algo == "mine.py:Mine"
    assert second.config.env.opponent == {str(Path.cwd() / "first"): 1}


@pytest.mark.parametrize("given", [{"set": ["ppo.n_steps=8"]}, {"set": {1: 2}}, {"config": [1]}])
def test_arguments_of_the_wrong_type_get_one_sentence(given):
    with pytest.raises(ce.InputError, match=r"maps keys to values|or a mapping"):
        ce.train(**given)
