"""A user's class goes on learning after a resume, wherever it keeps its optimisers."""

from pathlib import Path

import pytest
import torch

from curling_env.training.algorithms import make_trainer
from curling_env.training.config import parse_config

CLASSES = """
import collections
import torch
from stable_baselines3 import A2C

def adam(module):
    return torch.optim.Adam(module.parameters(), 0.01)

class Base(A2C):
    '''Each update pulls one bias upwards, and halves the rate.'''
    def train(self):
        layer, optimiser, scheduler = self.parts()
        optimiser.zero_grad()
        (-layer.bias.sum()).backward()
        optimiser.step()
        scheduler.step()

    def make_parts(self, layer):
        optimiser = adam(layer)
        return layer, optimiser, torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.5)

class InADict(Base):
    def _setup_model(self):
        super()._setup_model()
        self.kept = {"actor": self.make_parts(self.policy.action_net)}
    def parts(self):
        return self.kept["actor"]

class Helper:
    pass

class InAnObject(Base):
    def _setup_model(self):
        super()._setup_model()
        self.helper, self.layer = Helper(), torch.nn.Linear(1, 2)
        self.helper.parts = list(self.make_parts(self.layer))
    def parts(self):
        return self.layer, *self.helper.parts[1:]

class OnThePolicysOptimiser(Base):
    def _setup_model(self):
        super()._setup_model()
        self.policy.optimizer = adam(self.policy)
        self.scheduler = torch.optim.lr_scheduler.ExponentialLR(self.policy.optimizer, 0.5)
    def parts(self):
        return self.policy.action_net, self.policy.optimizer, self.scheduler

class MadeInTraining(Base):
    def parts(self):
        if not hasattr(self, "optimiser"):
            _, self.optimiser, self.scheduler = self.make_parts(self.policy.action_net)
        return self.policy.action_net, self.optimiser, self.scheduler

class InAQueue(Base):
    def _setup_model(self):
        super()._setup_model()
        self.layer = torch.nn.Linear(1, 2)
        self.queue = collections.deque(self.make_parts(self.layer)[1:])
    def parts(self):
        return self.layer, *self.queue

class ClosedOverInTraining(Base):
    def parts(self):
        if not hasattr(self, "made"):
            parts = self.make_parts(self.policy.action_net)
            self.made = lambda: parts
        return self.made()
"""
ENV = {"count": 2, "opponent": "random"}


@pytest.fixture(autouse=True)
def users_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CLASSES)


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        "InADict",
        "InAnObject",
        "OnThePolicysOptimiser",
        "MadeInTraining",
        "InAQueue",
        "ClosedOverInTraining",
    ],
)
def test_optimisers_and_schedulers_go_on_where_they_stopped(tmp_path, name, edited):
    config = parse_config({"algo": f"mine.py:{name}", "env": ENV, "evaluation": {"times": 4}})
    first = make_trainer(config, None)
    assert first.advance(0, 40).steps == 10  # One update.
    first.save(tmp_path)
    before = first.model.parts()[0].bias.detach().clone()
    if edited:
        Path("mine.py").write_text(CLASSES + "# A comment.\n")
    resumed = make_trainer(config, None)
    resumed.restore(tmp_path, 10)
    for done in (10, 20):
        resumed.advance(done, 40)
    # Under a constant gradient, each of Adam's steps is its rate: a half and a quarter of 0.01.
    torch.testing.assert_close(resumed.model.parts()[0].bias.detach(), before + 0.0075)
    layer = getattr(resumed.model, "layer", resumed.model.policy.action_net)
    assert resumed.model.parts()[0].bias is layer.bias


@pytest.mark.parametrize(
    ("algo", "arguments"),
    [
        ("sb3_contrib:ARS", {"n_delta": 1}),
        ("stable_baselines3:A2C", {"n_steps": 7}),
        ("stable_baselines3:SAC", {"learning_starts": 0, "train_freq": 7, "batch_size": 2}),
    ],
)
def test_a_schedule_falls_from_one_to_zero_over_the_run(algo, arguments):
    Path("rates.py").write_text(
        "def rate(left):\n"
        "    with open('left.txt', 'a') as seen:\n"
        "        print(left, file=seen)\n"
        "    return 1e-3\n"
    )
    arguments = {**arguments, "learning_rate": "rates.py:rate"}
    config = {"algo": algo, "env": ENV, "arguments": arguments, "network": {"layers": [4]}}
    trainer, done = make_trainer(parse_config(config), None), 0
    while done < 100:
        done += trainer.advance(done, 100).steps
    left = [float(line) for line in Path("left.txt").read_text().split()]
    assert left == sorted(left, reverse=True) and left[0] == 1 and 0 <= left[-1] < 0.25
    assert any(0.4 < share < 0.6 for share in left)


@pytest.mark.parametrize(
    ("keys", "shaping", "gamma"),
    [
        ({"ppo": {"gamma": 0.8}}, {}, 0.8),
        ({"ppo": {"gamma": 0.8}}, {"gamma": 0.5}, 0.5),
        ({"algo": "stable_baselines3:A2C"}, {}, 0.99),
        ({"algo": "sb3_contrib:ARS"}, {}, 1),
    ],
)
def test_shaping_takes_the_learners_discount(keys, shaping, gamma):
    def first_reward(settings):
        env = {**ENV, "opening": "empty", "first": "agent", "reward": "win"}
        config = parse_config({**keys, "env": {**env, "wrappers": [{"CountShaping": settings}]}})
        games = make_trainer(config, None).model.get_env()
        games.reset()
        return games.step(torch.tensor([[0.0, 0.1]] * 2).numpy())[1]

    assert first_reward({"gamma": 1}).any()
    assert first_reward(shaping) == pytest.approx(gamma * first_reward({"gamma": 1}))
