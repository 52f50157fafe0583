"""A Stable-Baselines3 model is scored as it was trained, or refused with the true reason."""

import copy
import importlib
import json
import pickle
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import ARS, QRDQN, TQC, TRPO, CrossQ, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.utils import get_action_masks
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import (
    VecCheckNan,
    VecExtractDictObs,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

import curling_env as ce
from curling_env.parallel.workers import Workers
from tests.agents.policies.tools import (
    GAME,
    OPTIONS,
    assert_plays_as_in_env,
    margins,
    single,
    throw,
)

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore::UserWarning:stable_baselines3"
)
SAMPLES = Path(__file__).parents[2] / "samples"
AIMED = "TableCurlingAimed-v0"
LOW, HIGH = np.float32(0), np.float32(1)


def batch(env_id=GAME, **options):
    return ce.make_sb3_env(2, env_id, **OPTIONS | options)


def trained(algorithm, env, policy="MlpPolicy", **settings):
    """A model that has been through one update, with weights large enough to vary its throws."""
    if algorithm in (PPO, MaskablePPO, RecurrentPPO, TRPO):
        settings |= {"n_steps": 8, "batch_size": 8}
    elif algorithm not in (A2C, ARS):
        settings |= {"buffer_size": 50, "learning_starts": 8, "batch_size": 4}
    settings.setdefault("policy_kwargs", {"net_arch": [8]})
    model = algorithm(policy, env, seed=0, **settings).learn(12)
    for name, weights in model.policy.named_parameters():
        if name.startswith(("action_net", "q_net.", "quantile_net.")):
            torch.nn.init.normal_(weights, std=0.2)
    if normaliser := model.get_vec_normalize_env():
        normaliser.training = False
    return model


def predictor(model):
    def act(observations):
        masked = isinstance(model, MaskablePPO)
        masks = {"action_masks": get_action_masks(model.get_env())} if masked else {}
        return model.predict(observations, deterministic=True, **masks)[0]

    return act


def by_the_stones_in_play(env):
    return np.arange(372) % 9 == len(env.unwrapped.state.stones)


LIVE = {
    "single": lambda: trained(PPO, gym.wrappers.RescaleAction(single(), -HIGH / 2, HIGH)),
    "normalised": lambda: trained(SAC, VecCheckNan(VecMonitor(VecNormalize(batch())))),
    "mirror of normalised": lambda: trained(
        PPO, VecNormalize(ce.wrappers.Mirror(batch(), "left")), use_sde=True
    ),
    "discrete": lambda: trained(DQN, ce.wrappers.DiscreteActions(batch())),
    "flat aimed": lambda: trained(QRDQN, batch(AIMED, flat=True)),
    "multi-discrete": lambda: trained(PPO, batch(AIMED)),
    "masked": lambda: trained(MaskablePPO, batch(AIMED, flat=True)),
    "masked multi-discrete": lambda: trained(MaskablePPO, gym.make(AIMED, **OPTIONS)),
    "a user's masks": lambda: trained(
        MaskablePPO, ActionMasker(ce.wrappers.DiscreteActions(single()), by_the_stones_in_play)
    ),
    "picture": lambda: trained(A2C, ce.wrappers.ImageObservation(batch(), 16)),
    "dict": lambda: trained(
        PPO, VecNormalize(ce.wrappers.DictObservation(batch())), "MultiInputPolicy"
    ),
    "one key": lambda: trained(
        PPO, VecExtractDictObs(ce.wrappers.DictObservation(batch()), "own_left")
    ),
}


@pytest.mark.parametrize("name", LIVE)
def test_a_live_model_plays_under_its_wrappers_and_so_do_its_copies(name, tmp_path):
    model = LIVE[name]()
    agent = ce.agent_from_policy(model)
    ce.save_agent(model, tmp_path / "mine.agent")
    copies = [copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))]
    agents = [agent, ce.make_agent(tmp_path / "mine.agent"), *copies]
    assert_plays_as_in_env(agents, model.get_env(), predictor(model))


@pytest.mark.parametrize("algorithm", [A2C, ARS, CrossQ, SAC, TD3, TQC, TRPO])
def test_the_zip_of_any_algorithm_plays_as_its_model(algorithm, tmp_path):
    settings = {"n_delta": 2, "zero_policy": False} if algorithm is ARS else {}
    model = trained(algorithm, ce.make_sb3_env(1, **OPTIONS), **settings)
    model.save(tmp_path / "model.zip")
    ce.save_agent(tmp_path / "model.zip", tmp_path / "model.agent")
    agents = [ce.make_agent(tmp_path / name) for name in ("model.zip", "model.agent")]
    agents.append(ce.agent_from_policy(algorithm.load(tmp_path / "model.zip")))
    assert_plays_as_in_env(agents, model.get_env(), predictor(model), steps=4)


@pytest.mark.parametrize("norm_obs", [True, False])
def test_a_zip_saved_again_after_loading_plays_the_same(norm_obs, tmp_path):
    model = trained(PPO, VecNormalize(batch(), norm_obs=norm_obs))
    model.save(tmp_path / "first.zip")
    env = model.get_env()
    PPO.load(tmp_path / "first.zip", env=env).save(tmp_path / "second.zip")
    with pytest.raises(ce.InputError, match="save its VecNormalize"):
        ce.make_agent(tmp_path / "second.zip")
    env.save(tmp_path / "vecnormalize.pkl")
    agents = [ce.make_agent(tmp_path / name) for name in ("first.zip", "second.zip")]
    assert_plays_as_in_env(agents, env, predictor(model), steps=4)


@pytest.mark.parametrize("normalised", [True, False])
def test_an_off_policy_zip_saved_again_plays_and_says_what_it_assumes(normalised, tmp_path):
    model = trained(SAC, VecNormalize(batch()) if normalised else batch())
    model.set_env(env := model.get_env())
    model.save(tmp_path / "again.zip")
    if normalised:
        env.save(tmp_path / "vecnormalize.pkl")
    with pytest.warns(UserWarning, match="plays with the one" if normalised else "plays without"):
        agents = [ce.make_agent(tmp_path / "again.zip")]
    assert_plays_as_in_env([*agents, ce.agent_from_policy(model)], env, predictor(model), steps=4)


def test_a_zip_that_never_stepped_uses_the_statistics_beside_it_and_says_so(tmp_path):
    teacher = trained(PPO, VecNormalize(batch()))
    model = PPO("MlpPolicy", env := teacher.get_env(), policy_kwargs={"net_arch": [8]})
    model.set_parameters(teacher.get_parameters())
    model.save(tmp_path / "copy.zip")
    env.save(tmp_path / "vecnormalize.pkl")
    with pytest.warns(UserWarning, match="plays with the one beside it"):
        agent = ce.make_agent(tmp_path / "copy.zip")
    assert_plays_as_in_env([agent], env, predictor(teacher), steps=4)


def test_a_model_loaded_without_its_statistics_is_not_scored_in_silence(tmp_path):
    trained(PPO, VecNormalize(batch())).save(tmp_path / "model.zip")
    with pytest.raises(ce.InputError, match="normalised observations"):
        ce.evaluate(PPO.load(tmp_path / "model.zip"))
    with pytest.warns(UserWarning, match="VecNormalize, which its environment now lacks"):
        ce.agent_from_policy(PPO.load(tmp_path / "model.zip", env=batch()))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: gym.wrappers.RescaleAction(single(), LOW, HIGH), r"run from \[0.0, 0.0\]"),
        (lambda: gym.wrappers.RescaleObservation(single(), -HIGH, HIGH), "is not ours"),
        (lambda: gym.wrappers.NormalizeObservation(single()), "is not ours"),
        (lambda: VecFrameStack(batch(), 3), r"shape \(162,\), is not ours"),
        (lambda: gym.wrappers.TransformObservation(single(), lambda o: o / 2, None), "last obs"),
        (lambda: ce.wrappers.Mirror(batch(), "left"), "through Mirror"),
        (lambda: batch(AIMED), "is not ours"),
    ],
)
def test_the_zip_of_a_wrapped_model_is_refused_with_the_way_to_score_it(make, words, tmp_path):
    trained(PPO, make()).save(tmp_path / "model.zip")
    with pytest.raises(ce.InputError, match=f"under a wrapper: .*{words}.*agent_from_policy"):
        ce.make_agent(tmp_path / "model.zip")


def test_a_zip_trained_on_mirrored_copies_of_games_needs_no_mirror(tmp_path):
    model = trained(PPO, ce.wrappers.CountShaping(ce.wrappers.Mirror(batch())))
    model.save(tmp_path / "model.zip")
    assert_plays_as_in_env([ce.make_agent(tmp_path / "model.zip")], batch(), predictor(model))
    assert ce.evaluate(tmp_path / "model.zip", "random", games=2, rules={"hog_rule": True})


def test_a_model_with_a_memory_is_refused(tmp_path):
    model = trained(RecurrentPPO, batch(), "MlpLstmPolicy", policy_kwargs={"lstm_hidden_size": 4})
    model.save(tmp_path / "model.zip")
    for agent in (model, tmp_path / "model.zip"):
        with pytest.raises(ce.InputError, match="is recurrent"):
            ce.evaluate(agent)
    with pytest.raises(ce.InputError, match="VecFrameStack"):
        ce.evaluate(trained(QRDQN, VecFrameStack(batch(AIMED, flat=True), 2)))


def test_a_model_is_refused_with_an_environment_of_other_spaces():
    with pytest.raises(ce.InputError, match="other spaces than env="):
        ce.agent_from_policy(
            trained(PPO, batch()), env=gym.wrappers.RescaleAction(single(), LOW, HIGH)
        )


def test_an_agent_follows_its_model_and_a_saved_one_does_not(tmp_path):
    model = trained(PPO, VecNormalize(batch()))
    agent, before = ce.agent_from_policy(model), margins(model)
    ce.save_agent(agent, tmp_path / "before.agent")
    model.get_env().training = True
    model.learn(64)
    model.policy.action_net = torch.nn.Sequential(model.policy.action_net, torch.nn.Tanh())
    model.get_env().training = False
    ce.save_agent(agent, tmp_path / "altered.agent")
    agents = [agent, ce.make_agent(tmp_path / "altered.agent")]
    assert_plays_as_in_env(agents, model.get_env(), predictor(model))
    assert margins(tmp_path / "before.agent") == before


def test_scoring_a_model_leaves_its_training_alone():
    weights = []
    for scored in (False, True):
        model = trained(PPO, VecNormalize(batch()))
        model.get_env().training = True
        if scored:
            margins(model)
        weights.append(model.learn(16).policy.parameters_to_vector().tolist())
    assert weights[0] == weights[1]


def test_a_model_is_an_opponent_and_goes_by_its_algorithms_name():
    model = trained(PPO, batch(AIMED))
    alone = ce.GameState.new().play(ce.Shot(*throw(ce.agent_from_policy(model))))
    env = gym.make(GAME, opponent=model, opponent_hand="exact", first="opponent")
    env.reset(seed=0)
    assert [(s.x, s.y) for s in env.unwrapped.state.stones] == [(s.x, s.y) for s in alone.stones]
    assert ce.evaluate("random", model, "empty", games=2)[0].opponent == "PPO"


class HoldsAModel:
    def __init__(self, model):
        self.model = model

    def choose(self, state, rng):
        seen = self.model.get_env().normalize_obs(ce.observe(state))
        return ce.Shot(0.1 * float(self.model.predict(seen, deterministic=True)[0][0]), 0.6)


def test_what_is_scored_on_one_worker_is_scored_on_two(tmp_path):
    logged = make_vec_env(GAME, 2, monitor_dir=str(tmp_path), wrapper_class=gym.wrappers.ClipAction)
    logged.action_space = single().action_space
    model = trained(PPO, VecMonitor(VecNormalize(logged), str(tmp_path)), tensorboard_log=tmp_path)
    discrete = trained(DQN, ce.wrappers.DiscreteActions(batch()))
    closures = [
        ce.agent_from_policy(predictor(each), env=each.get_env(), batched=True)
        for each in (model, discrete)
    ]
    with Workers(2) as workers:
        for agent in (model, *closures, HoldsAModel(model)):
            assert margins(agent, workers=workers) == margins(agent)


NETWORK = """
from stable_baselines3.common.torch_layers import FlattenExtractor

class Scaled(FlattenExtractor):
    def forward(self, observations):
        return {scale} * observations
"""


def test_a_models_own_classes_come_from_beside_its_zip_or_inside_its_agent_file(
    tmp_path, monkeypatch
):
    models = {}
    for scale in (1, -3):
        (folder := tmp_path / str(scale)).mkdir()
        (folder / "my_network.py").write_text(NETWORK.format(scale=scale))
        with monkeypatch.context() as patch:
            patch.syspath_prepend(folder)
            extractor = importlib.import_module("my_network").Scaled
            model = trained(PPO, batch(), policy_kwargs={"features_extractor_class": extractor})
            model.save(folder / "model.zip")
            ce.save_agent(model, tmp_path / f"{scale}.agent")
        del sys.modules["my_network"]
        models[scale] = model
    for scale, model in models.items():
        names = (tmp_path / str(scale) / "model.zip", tmp_path / f"{scale}.agent")
        assert_plays_as_in_env([*map(ce.make_agent, names)], model.get_env(), predictor(model))


def test_a_format_1_model_still_plays():
    """It is PPO on the aimed environment under VecNormalize. The throws were made there."""
    agent = ce.make_agent(SAMPLES / "model-1.agent")
    assert agent.name == "sample"
    for row in json.loads((SAMPLES / "model-1-throws.json").read_text()):
        state = ce.GameState.from_dict(row["position"])
        assert throw(agent, state) == pytest.approx(row["shot"], abs=1e-4)
