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
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from sb3_contrib.common.wrappers import ActionMasker
from stable_baselines3 import A2C, DQN, PPO, SAC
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
from tests.agents.policies.models import AIMED, batch, predictor, trained
from tests.agents.policies.tools import (
    GAME,
    OPTIONS,
    assert_plays_as_in_env,
    assert_same_game,
    in_a_match,
    margins,
    really_stepped,
    single,
    throw,
    witnessed,
)

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore::UserWarning:stable_baselines3"
)
SAMPLES = Path(__file__).parents[2] / "samples"
LOW, HIGH = np.float32(0), np.float32(1)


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


def test_a_model_loaded_without_its_wrappers_is_refused(tmp_path):
    trained(PPO, VecNormalize(batch())).save(tmp_path / "normalised.zip")
    trained(PPO, ce.wrappers.Mirror(batch(), "always")).save(tmp_path / "mirrored.zip")
    with pytest.raises(ce.InputError, match="normalised observations"):
        ce.evaluate(PPO.load(tmp_path / "normalised.zip"))
    with pytest.raises(ce.InputError, match="VecNormalize, which its environment now lacks"):
        ce.agent_from_policy(PPO.load(tmp_path / "normalised.zip", env=batch()))
    for env in (batch(), ce.wrappers.Mirror(batch(), "left")):
        with pytest.raises(ce.InputError, match="trained under Mirror"):
            ce.agent_from_policy(PPO.load(tmp_path / "mirrored.zip", env=env))
    again = PPO.load(tmp_path / "mirrored.zip", env=ce.wrappers.Mirror(batch(), "always"))
    assert throw(ce.agent_from_policy(again)) == throw(ce.make_agent(tmp_path / "mirrored.zip"))


@pytest.mark.parametrize("stacked", [False, True])
def test_a_recurrent_model_plays_with_its_memory(stacked, tmp_path):
    def in_the_loop(observation):
        action, state[0] = model.predict(observation, state[0], deterministic=True)
        return action

    options, state = witnessed(), [None]
    env = VecNormalize(VecFrameStack(batch(**options), 2) if stacked else batch(**options))
    sizes = {"lstm_hidden_size": 4, "n_lstm_layers": 2, "net_arch": []}
    model = trained(RecurrentPPO, env, "MlpLstmPolicy", policy_kwargs=sizes)
    ce.save_agent(model, tmp_path / "model.agent")
    agents = [ce.agent_from_policy(model), ce.make_agent(tmp_path / "model.agent")]
    if not stacked:
        model.save(tmp_path / "model.zip")
        env.save(tmp_path / "vecnormalize.pkl")
        agents.append(ce.make_agent(tmp_path / "model.zip"))
    expected = really_stepped(env, in_the_loop, options["opponent"])
    for agent in agents:
        assert_same_game(in_a_match(agent), expected)
    assert margins(model) == margins(tmp_path / "model.agent")


def test_a_bare_policy_plays_as_its_model(tmp_path):
    model = trained(PPO, batch(AIMED))
    ce.save_agent(model.policy, tmp_path / "bare.agent")
    agents = [
        ce.agent_from_policy(model.policy, env=model.env),
        ce.make_agent(tmp_path / "bare.agent"),
    ]
    assert_plays_as_in_env(agents, model.get_env(), predictor(model))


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


def test_a_format_2_model_still_plays():
    """It is RecurrentPPO on a normalised stack of the aimed batch. The game was played there."""
    stored = json.loads((SAMPLES / "model-2-game.json").read_text())
    expected = {(end, thrown): places for end, thrown, places in stored}
    assert_same_game(in_a_match(ce.make_agent(SAMPLES / "model-2.agent")), expected)
