"""Runs whose learner remembers: by a recurrent policy, or through its wrappers."""

from pathlib import Path

import numpy as np
import pytest
from stable_baselines3.common.evaluation import evaluate_policy

import curling_env as ce
from curling_env.training.algorithms import make_trainer
from curling_env.training.config import load_config
from curling_env.training.run import check_config
from curling_env.training.sb3.env import make_env

pytestmark = pytest.mark.usefixtures("no_curve")

GAMES = 12
BRIEF = {
    "steps": 32,
    "env": {"count": 4, "opponent": "easy", "opening": "empty", "reward": "points"},
    "network": {"layers": [8]},
    "evaluation": {"times": 1, "games": GAMES, "against": "easy", "opening": "empty"},
}
ROLLOUT = {"n_steps": 4, "batch_size": 16, "n_epochs": 1}
WRAPPER = """
import gymnasium as gym

class Warming(gym.Wrapper):
    '''Each throw of a game is a little harder than the one before.'''
    def reset(self, **options):
        self.throws = 0
        return self.env.reset(**options)

    def step(self, action):
        self.throws += 1
        return self.env.step(action * 0.1 + (0, 0.02 * self.throws))

class Spy(gym.ActionWrapper):
    actions = ()
    def action(self, action):
        self.actions += (action,)
        return action
"""
KINDS = {
    "recurrent": {
        "algo": "sb3_contrib:RecurrentPPO",
        "arguments": {**ROLLOUT, "policy_kwargs": {"lstm_hidden_size": 8}},
    },
    "stacked batch": {"ppo": ROLLOUT, "env.wrappers": [{"VecFrameStack": {"n_stack": 3}}]},
    "stacked games": {
        "ppo": ROLLOUT,
        "env.wrappers": [{"FrameStackObservation": {"stack_size": 2}}, "FlattenObservation"],
    },
    "own step": {"ppo": ROLLOUT, "env.wrappers": "mine.py:Warming"},
}


@pytest.fixture(autouse=True)
def users_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(WRAPPER)


def stepped_shots(model, config):
    """The shots of one game in the run's own environment, by Stable-Baselines3's usual loop."""
    wrappers = ("mine.py:Spy", *config.env.wrappers)
    one_game = config.env.replace(count=1, first="agent", wrappers=wrappers)
    env = make_env(config.replace(env=one_game))
    evaluate_policy(model, env, n_eval_episodes=1, warn=False)
    return np.array(env.get_attr("actions")[0]) * (0.65, 0.375) + (0, 0.625)


def scored_shots(agent):
    """The shots of the evaluation's game in which the agent throws first."""
    exact = {"hand": "exact", "opponent_hand": "exact"}
    ce.evaluate(agent, "fixed.py", "empty", games=2, record="games", **exact)
    records = map(ce.GameRecord.load, Path("games").rglob("*.json"))
    (record,) = (each for each in records if each.start.to_throw is ce.Team.CORAL)
    throws = zip(record.states(), record.throws, strict=False)
    return [tuple(throw.shot) for state, throw in throws if state.to_throw is ce.Team.CORAL]


@pytest.mark.parametrize("kind", KINDS)
def test_it_trains_resumes_and_is_scored_as_it_really_plays(kind):
    # With exact hands against a fixed opponent, every game from one seat is the same game.
    Path("fixed.py").write_text(
        "import curling_env as ce\n"
        "class Fixed:\n    def choose(self, state, rng):\n        return ce.Shot(0.12, 0.68)\n"
    )
    exact = {"hand": "exact", "env.opponent": "fixed.py", "env.opponent_hand": "exact"}
    run = ce.train(BRIEF, "run", set={**KINDS[kind], **exact})
    run = ce.train(run, resume=True, steps=48)
    assert [point.steps for point in run.points] == [0, 32, 48]
    again = ce.evaluate(run, "easy", "empty", hand="exact", games=GAMES, seed=1)
    assert again[0].score == run.best.worst

    trainer = make_trainer(run.config, None)
    trainer.restore(run.path / "checkpoints" / "state-48", 48)
    wanted = stepped_shots(trainer.model, run.config)
    assert len(np.unique(wanted, axis=0)) > 4
    np.testing.assert_allclose(scored_shots(run.last_agent), wanted, atol=1e-6)


@pytest.mark.parametrize("name", ["hidden_ppo", "hidden_recurrent"])
def test_the_shipped_configs_make_models_that_play(name):
    check_config(load_config(Path(__file__).parents[2] / "configs" / f"{name}.yaml"))
