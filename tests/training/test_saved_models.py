import json
import subprocess
import sys
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

import curling_env as ce
from curling_env.agents.weights import Weights
from curling_env.training.algorithms import make_trainer
from tests.training.small import games_in_play, small

ROOT = Path(__file__).parents[2]
THROW = """
import json, sys
import curling_env as ce
from tests.training.small import games_in_play
games = games_in_play(ce.Rules())
print(json.dumps([(ce.make_agent(name).choose_batch(games).tolist(), "torch" in sys.modules)
                  for name in sys.argv[1:]]))
"""


def users_model(normalise=None, **options):
    env = ce.make_sb3_env(8, opponent="random", **options)
    env = env if normalise is None else VecNormalize(env, **normalise)
    model = PPO("MlpPolicy", env, n_steps=8, batch_size=64, n_epochs=1, seed=0).learn(128)
    model.policy.action_net.weight.data *= 30
    return model, env


def shots_of(model, observations):
    return model.predict(observations, deterministic=True)[0] * (0.65, 0.375) + (0, 0.625)


def test_saved_models_throw_the_same_in_a_new_process(tmp_path):
    seen = games_in_play(ce.Rules()).observations()
    ours, (plain, _), (normalised, env) = (
        make_trainer(small(), None),
        users_model(),
        users_model({}),
    )
    ours.advance(0, 256)
    ours.snapshot().save(tmp_path / "ours.npz")
    ours.save(tmp_path)
    plain.save(tmp_path / "plain.zip")
    normalised.save(tmp_path / "normalised.zip")
    env.save(tmp_path / "vecnormalize.pkl")
    expected = {
        "ours.npz": shots_of(ours.model, seen),
        "model.zip": shots_of(ours.model, seen),
        "plain.zip": shots_of(plain, seen),
        "normalised.zip": shots_of(normalised, env.normalize_obs(seen)),
    }
    assert np.abs(expected["normalised.zip"] - shots_of(normalised, seen)).max() > 0.01
    command = [sys.executable, "-c", THROW, *(tmp_path / name for name in expected)]
    answers = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)
    for (shots, _), wanted in zip(answers, expected.values(), strict=True):
        np.testing.assert_allclose(shots, wanted, atol=1e-5)
    assert [with_torch for _, with_torch in answers] == [False, True, True, True]


@pytest.mark.parametrize(
    ("model_name", "statistics_name"),
    [
        ("rl_model_128_steps.zip", "rl_model_vecnormalize_128_steps.pkl"),
        ("best_model.zip", "TableCurling-v0/vecnormalize.pkl"),
        ("ppo.zip", "vec_normalize.pkl"),
    ],
)
def test_normalising_statistics_are_needed_and_are_found(tmp_path, model_name, statistics_name):
    (model, env), games = users_model({}), games_in_play(ce.Rules())
    model.save(tmp_path / model_name)
    with pytest.raises(ce.InputError, match="save its VecNormalize"):
        ce.make_agent(tmp_path / model_name)
    (file := tmp_path / statistics_name).parent.mkdir(exist_ok=True)
    file.write_bytes(b"not a pickle")
    with pytest.raises(ce.InputError, match="is damaged"):
        ce.make_agent(tmp_path / model_name)
    env.save(file)
    wanted = shots_of(model, env.normalize_obs(games.observations()))
    name = tmp_path / model_name
    np.testing.assert_allclose(ce.make_agent(name).choose_batch(games), wanted, atol=1e-5)
    by_name, made = (
        ce.evaluate(agent, "random", "empty", games=20)[0] for agent in (name, ce.make_agent(name))
    )
    assert by_name == made


def test_a_model_with_only_its_rewards_normalised_needs_no_statistics(tmp_path):
    (model, _), games = users_model({"norm_obs": False}), games_in_play(ce.Rules())
    model.save(tmp_path / "model.zip")
    shots = ce.make_agent(tmp_path / "model.zip").choose_batch(games)
    np.testing.assert_allclose(shots, shots_of(model, games.observations()), atol=1e-5)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"stones_per_team": 6}, "stones_per_team is 4, not 6"),
        ({"ends": 3}, "ends is 2, not 3"),
    ],
)
def test_a_users_model_for_other_rules_is_refused(curling, tmp_path, rules, words):
    users_model(rules=rules)[0].save(tmp_path / "model.zip")
    assert words in curling("evaluate", tmp_path / "model.zip").error


def test_a_users_model_sees_the_game_through_the_physics_that_it_notes(tmp_path):
    model = users_model(rules={"physics": {"sheet_width": 400}})[0]
    model.save(tmp_path / "model.zip")
    results = ce.evaluate(tmp_path / "model.zip", "random", "empty", games=2)
    assert list(results.trained_physics.values()) == [{"sheet_width": 400}]
    del model.observation_space.curling_env  # As the first release left it.
    model.save(tmp_path / "old.zip")
    with pytest.raises(ce.InputError, match="sheet has another size"):
        ce.evaluate(tmp_path / "old.zip", games=2)
    rules = {"physics": {"sheet_width": 400, "deceleration": 195}}
    assert not ce.evaluate(tmp_path / "old.zip", "random", games=2, rules=rules).trained_physics


def test_a_model_for_another_version_is_refused(curling, tmp_path):
    trainer = make_trainer(small(), None)
    trainer.model.curling_env["game_version"] = 7
    trainer.save(tmp_path)
    weights = trainer.snapshot()
    Weights(weights.header.replace(game_version=7), weights.arrays).save(tmp_path / "model.npz")
    for name in ("model.zip", "model.npz"):
        assert "version 7 of the game" in curling("evaluate", tmp_path / name).error


def test_damaged_and_foreign_models_get_a_sentence(curling, tmp_path):
    trainer = make_trainer(small(), None)
    trainer.save(tmp_path)
    (tmp_path / "cut.zip").write_bytes((tmp_path / "model.zip").read_bytes()[:-200])
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("policy.pth", "a photo")
    weights = trainer.snapshot()
    Weights(weights.header, {**weights.arrays, "house.0.bias": np.zeros(3)}).save(
        tmp_path / "misshapen.npz"
    )
    for name in ("cut.zip", "photos.zip", "misshapen.npz"):
        assert f"{name} is damaged" in curling("evaluate", tmp_path / name).error
    PPO("MlpPolicy", "Pendulum-v1").save(tmp_path / "pendulum.zip")
    assert "another environment" in curling("evaluate", tmp_path / "pendulum.zip").error
    wrapped = gym.wrappers.DiscretizeAction(gym.make("TableCurling-v0"), 5)
    DQN("MlpPolicy", wrapped, buffer_size=1).save(tmp_path / "dqn.zip")
    assert "agent_from_policy" in curling("evaluate", tmp_path / "dqn.zip").error
