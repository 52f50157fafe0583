"""Classes, policies, environments and wrappers that a config names."""

from pathlib import Path

import numpy as np
import pytest
import torch
from stable_baselines3 import A2C

import curling_env as ce
from curling_env.agents.names.registry import agent_from_weights
from curling_env.agents.weights import Weights
from curling_env.training.algorithms import make_trainer
from curling_env.training.config import parse_config

pytestmark = pytest.mark.usefixtures("no_curve")

BRIEF = {
    "steps": 64,
    "env": {"count": 4, "opponent": "random"},
    "evaluation": {"times": 2, "games": 6, "against": "random", "opening": "random"},
}
TINY = {"network.layers": [8]}
REPLAY = {"learning_starts": 8, "batch_size": 8, "buffer_size": 1e3}
ROLLOUT = {"n_steps": 4, "batch_size": 16}
AIMED = {"env.id": "TableCurlingAimed-v0"}
MINE = """
import gymnasium as gym
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.policies import ActorCriticPolicy
from helper import STRIDE

class Counting(PPO):
    def __init__(self, policy, env, start: int, **arguments):
        super().__init__(policy, env, **arguments)
        self.count, self.extra = start, torch.nn.Linear(1, 1)

    def train(self):
        self.count += STRIDE
        self.extra.bias.data.fill_(self.count)
        super().train()

class Narrow(ActorCriticPolicy):
    def __init__(self, *spaces, **arguments):
        super().__init__(*spaces, net_arch=[3], **arguments)

class FirstStones(gym.ObservationWrapper):
    def __init__(self, env, size=6):
        super().__init__(env)
        self.size, self.observation_space = size, gym.spaces.Box(-9, 9, (size,))

    def observation(self, observation):
        return observation[: self.size]

def make(**options):
    return FirstStones(gym.make("TableCurling-v0", **options))

if "Mine-v0" not in gym.registry:
    gym.register("Mine-v0", make, kwargs={"hand": "easy"})
"""
KINDS = {
    "tqc": {"algo": "sb3_contrib:TQC", "arguments": {**REPLAY, "n_steps": 3}, **TINY},
    "ars": {"algo": "sb3_contrib:ARS", "arguments": {"n_delta": 1}, **TINY},
    "dqn": {
        "algo": "stable_baselines3:DQN",
        "arguments": REPLAY,
        "env.options.flat": True,
        **AIMED,
    },
    "masks": {"algo": "sb3_contrib:MaskablePPO", "arguments": ROLLOUT, **AIMED},
    "anchored a2c": {"algo": "stable_baselines3:A2C", "network.policy": "anchored"},
    "own id": {"ppo": ROLLOUT, "env.id": "mine.py:Mine-v0", "hand": "hard"},
    "aimed ppo": {"ppo": ROLLOUT, **AIMED},
    "normalised": {"ppo": ROLLOUT, "env.wrappers": ["Mirror", "VecNormalize"]},
    "named parts": {"algo": "sac", "sac": {**REPLAY, "n_steps": 1, "gradient_steps": 1}, **TINY}
    | {"env.wrappers": "DictObservation"},
    "own file": {
        "algo": "mine.py:Counting",
        "arguments": {**ROLLOUT, "start": 5, "policy_kwargs": {"activation_fn": "torch.nn:ELU"}},
        "network.policy": "mine.py:Narrow",
        "env.wrappers": [{"mine.py:FirstStones": {"size": 12}}],
    },
}


@pytest.fixture(autouse=True)
def users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)
    Path("helper.py").write_text("STRIDE = 10")


def restored(run):
    trainer = make_trainer(run.config, None)
    steps = run.points[-1].steps
    trainer.restore(run.path / "checkpoints" / f"state-{steps}", steps)
    return trainer


@pytest.mark.parametrize("kind", KINDS)
def test_it_trains_resumes_and_plays_as_it_was_scored(kind):
    run = ce.train(BRIEF, "run", set=KINDS[kind])
    assert run.points[-1].steps >= 64 and len(run.points) > 1

    def margins(agent):
        agent = agent_from_weights(agent) if isinstance(agent, Weights) else agent
        return ce.evaluate(agent, "random", "random", games=6, seed=1).margins

    assert ce.evaluate(run, "random", "random", games=6, seed=1)[0].score == run.best.worst
    np.testing.assert_array_equal(margins(restored(run).snapshot()), margins(run.last_agent))
    longer = ce.train(run, resume=True, steps=run.points[-1].steps + 32)
    assert longer.points[: len(run.points)] == run.points and longer.points != run.points


def test_a_users_class_gets_its_arguments_and_keeps_its_own_state():
    model = restored(ce.train(BRIEF, "run", set=KINDS["own file"])).model
    assert model.count == model.extra.bias.item() == 5 + 4 * 10
    first, activation = model.policy.mlp_extractor.policy_net
    assert first.weight.shape == (3, 12) and isinstance(activation, torch.nn.ELU)


@pytest.mark.parametrize("wrappers", ["Mirror, VecNormalize", "VecNormalize, DiscreteActions"])
def test_running_statistics_go_on_from_where_they_were(wrappers):
    env = restored(ce.train(BRIEF, "run", set={"ppo": ROLLOUT, "env.wrappers": wrappers})).env
    assert env.obs_rms.count == pytest.approx(4 + 64, abs=0.01)  # The reset, and each step.


def test_a_classes_own_schedules_span_the_whole_run():
    falling = {"call": "stable_baselines3.common.utils:LinearSchedule", "start": 0.01, "end": 0}
    arguments = {**REPLAY, "exploration_fraction": 1, "exploration_final_eps": 0}
    arguments["learning_rate"] = {**falling, "end_fraction": 1}
    config = {**BRIEF, "algo": "stable_baselines3:DQN", "arguments": arguments}
    trainer = make_trainer(parse_config(config | {"env": {"wrappers": "DiscreteActions"}}), None)
    for done in (0, 256):
        steps, metrics = trainer.advance(done, 512)
        left = 1 - (done + steps) / 512
        assert steps == 256 and metrics["rollout/exploration_rate"] == pytest.approx(left)
        assert metrics["train/learning_rate"] == pytest.approx(0.01 * left)


def test_python_may_give_the_class_itself():
    run = ce.train(
        {**BRIEF, "arguments": {"policy_kwargs": {"activation_fn": torch.nn.ELU}}}, algo=A2C
    )
    assert run.path == Path("runs/a2c") and type(restored(run).model) is A2C


def test_an_ids_own_options_are_the_defaults_of_the_runs_keys():
    assert str(parse_config({"env": {"id": "mine.py:Mine-v0"}}).hand) == "easy"
    env = parse_config({"env": {"id": "TableCurlingAimed-v0", "opening": "empty"}}).env
    assert (env.opponent, env.opening) == ({"easy": 1, "normal": 1, "hard": 1}, "empty")


@pytest.mark.parametrize(
    ("algo", "setting", "words"),
    [
        ("sb3_contirb:TQC", "seed=0", "Cannot import sb3_contirb"),
        ("sb3_contrib:TCQ", "seed=0", "did you mean 'TQC'"),
        ("mine:Counting", "seed=0", "write mine.py"),
        ("absent.py:Mine", "seed=0", "absent.py"),
        ("mine.py:Narrow", "seed=0", "not a subclass of Stable-Baselines3's BaseAlgorithm"),
        ("mine.py:Counting", "seed=0", "required positional argument: 'start'"),
        (
            "mine.py:Counting",
            "arguments.n_stpes=4",
            "no argument 'n_stpes'; did you mean 'n_steps'",
        ),
        ("sb3_contrib:TQC", "arguments.batch_size=many", "takes int as batch_size, not 'many'"),
        ("sb3_contrib:TQC", "arguments.seed=3", "seed is set by the key seed"),
        ("sb3_contrib:TQC", "tqc.tau=0.1", "its keys go in arguments"),
        ("sb3_contrib:TQC", "ppo.gamma=0.1", "its own keys begin arguments"),
        ("sb3_contrib:TQC", "env.id=TableCurlingAimed-v0", "cannot use this environment's Multi"),
        ("stable_baselines3:DQN", "seed=0", "cannot use this environment's Box actions"),
        ("ppo", "network.policy=MlpPolcy", "did you mean 'MlpPolicy'"),
        ("ppo", "env.id=TableCurlingAimd-v0", "did you mean 'TableCurlingAimed-v0'"),
        ("ppo", "env.id=TableCurlingShot-v0", "whole games"),
        ("ppo", "env.options.opponent=hard", "give opponent as env.opponent"),
        ("ppo", "env.wrappers=Miror", "did you mean 'Mirror'"),
        ("ppo", "env.wrappers={CountShaping: {gama: 1}}", "did you mean 'gamma'"),
        ("ppo", "env.wrappers=[VecNormalize, ClipAction]", "must come after ClipAction"),
    ],
)
def test_a_mistake_is_one_sentence_and_starts_no_run(curling, algo, setting, words):
    assert words in curling("train", "--algo", algo, "--set", setting).error
    assert not Path("runs").exists()


@pytest.mark.parametrize("changed", ["mine.py", "helper.py", "rival.py"])
def test_resuming_notices_a_change_in_the_users_code(curling, changed):
    Path("rival.py").write_text(
        "import curling_env as ce\n"
        "class Rival:\n    def choose(self, state, rng):\n        return ce.Shot(0, 0.6)\n"
    )
    run = ce.train(BRIEF, "run", steps=16, set={**KINDS["own file"], "env.opponent": "rival.py"})
    with Path(changed).open("a") as file:
        file.write("\nSTRIDE = 7\n")
    assert "has changed since" in curling("train", "--resume", "run", "--steps", 32).error
    again = curling("train", "--resume", "run", "--steps", 32, "--allow-changes", "--json")
    assert again.json["steps"] == 32
    assert ce.train(run, resume=True, steps=48).points[-1].steps == 48
