"""An `.onnx` file plays as the network that it was exported from."""

import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import onnx
import onnx.parser
import pytest
import torch
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3

import curling_env as ce
from tests.agents.policies.models import AIMED, batch, predictor, trained
from tests.agents.policies.tools import assert_plays_as_in_env, in_a_match, margins, throw

PAGE = (Path(__file__).parents[3] / "docs/how-to/onnx.md").read_text("utf-8")
RNG = np.random.default_rng(0)


def write(path, signature, body, metadata=None, **arrays):
    text = f'<ir_version: 9, opset_import: ["" : 18]> network {signature} {{ {body} }}'
    model = onnx.parser.parse_model(text)
    for name, array in arrays.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    onnx.helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return str(path)


def linear(path, size, width, rows="N,", **options):
    """The file of a random linear network, and its matrix."""
    matrix = RNG.normal(0, 0.02, (size, width)).astype(np.float32)
    signature = f"(float[{rows}{size}] x) => (float[{rows}{width}] y)"
    return write(path, signature, "y = MatMul(x, w)", w=matrix, **options), matrix


def test_the_manuals_exports_play_as_their_networks(tmp_path, monkeypatch):
    learn, evaluate, names = PPO.learn, ce.evaluate, {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(PPO, "learn", lambda model, steps: learn(model, 1))
    monkeypatch.setattr(
        ce, "evaluate", lambda *given, **more: evaluate(*given, **{"games": 2} | more)
    )
    for block in re.findall(r"^```python\n(.*?)^```", PAGE, re.S | re.M):
        exec(block, names)
    network = ce.agent_from_policy(lambda seen: names["network"](torch.tensor(seen)), batched=True)
    assert margins("plain.onnx") == margins(network)
    assert margins("aimed.onnx") == margins(names["model"])


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize("algorithm", [A2C, DQN, SAC, TD3])
def test_the_manuals_layers_of_each_algorithm(algorithm, tmp_path):
    model = trained(algorithm, batch(AIMED, flat=True) if algorithm is DQN else batch())
    (layers,) = re.findall(rf"^\|[\w, ]* {algorithm.__name__} \| `(.*)` \|$", PAGE, re.M)
    actor = eval(f"nn.Sequential({layers})", {"nn": torch.nn, "policy": model.policy})
    example = torch.zeros(1, *model.observation_space.shape)
    torch.onnx.export(actor.eval(), (example,), tmp_path / "model.onnx", dynamo=False)
    agent = ce.make_agent(tmp_path / "model.onnx")
    assert_plays_as_in_env([agent], model.get_env(), predictor(model))


@pytest.mark.parametrize("rows", ["N,", "1,", ""])
def test_a_network_for_any_number_of_games_or_for_one(rows, tmp_path):
    file, matrix = linear(tmp_path / "model.onnx", 54, 2, rows)
    assert margins(file) == margins(ce.agent_from_policy(lambda seen: seen @ matrix))


@pytest.mark.parametrize(
    ("env_id", "options"), [("IceCurlingBenchmark-v0", {}), ("IceCurlingAimed-v0", {"flat": True})]
)
def test_on_ice_by_its_sizes_by_its_setting_and_by_its_own_note(env_id, options, tmp_path):
    env = gym.make(env_id, opponent="random", **options)
    width = env.action_space.n if options else 3
    size = env.observation_space.shape[0]
    file, matrix = linear(tmp_path / "model.onnx", size, width)
    noted = onnx.load(file)
    onnx.helper.set_model_props(noted, {"env": env_id})
    onnx.save(noted, tmp_path / "noted.onnx")
    agents = [
        ce.make_agent(name) for name in (file, f"{file}@env={env_id}", tmp_path / "noted.onnx")
    ]
    choose = np.argmax if options else np.asarray
    assert_plays_as_in_env(agents, env, lambda seen: choose(seen @ matrix), steps=4)
    for agent in agents[1:]:
        with pytest.raises(ce.InputError, match="game is table, not ice"):
            ce.evaluate(agent)


def test_a_network_is_given_the_masks(tmp_path):
    file = write(
        tmp_path / "model.onnx",
        "(float[N,184] x, float[N,630] action_masks) => (int64[N] y)",
        "scores = Mul(action_masks, w) y = ArgMax<axis=1, keepdims=0>(scores)",
        w=np.float32(np.arange(630) * (np.arange(630) % 70 == 29)),
    )
    env = gym.make(AIMED, flat=True)
    true = ce.agent_from_policy(lambda _, action_masks: action_masks.nonzero()[0][-41], env=env)
    assert in_a_match(ce.make_agent(file)) == in_a_match(true)


def test_a_network_with_a_memory_is_saved_and_copied_with_it(tmp_path):
    matrix = RNG.normal(0, 0.01, (54, 2)).astype(np.float32)
    file = write(
        tmp_path / "model.onnx",
        "(float[N,54] x, float[N,2] h) => (float[N,2] y, float[N,2] next)",
        "z = MatMul(x, w) next = Add(z, h) y = Neg(next)",
        w=matrix,
    )
    true = ce.agent_from_policy(
        lambda seen, h: (-(h + seen @ matrix), h + seen @ matrix), memory=np.zeros(2, np.float32)
    )
    ce.save_agent(ce.make_agent(file), tmp_path / "object.agent")
    assert margins(file) == margins(tmp_path / "object.agent") == margins(true)


def test_weights_in_a_file_beside_it_go_with_it_and_no_other_file_is_read(tmp_path, monkeypatch):
    file, _ = linear(tmp_path / "whole.onnx", 54, 2)
    split = {"save_as_external_data": True, "location": "model.onnx.data", "size_threshold": 0}
    onnx.save(onnx.load(file), tmp_path / "renamed.onnx", **split)
    ce.save_agent(tmp_path / "renamed.onnx", tmp_path / "saved.agent")
    assert margins(tmp_path / "renamed.onnx") == margins(file)
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "renamed.onnx").rename(tmp_path / "elsewhere/alone.onnx")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ce.InputError, match="keeps its weights in another file"):
        ce.make_agent("elsewhere/alone.onnx")
    (tmp_path / "model.onnx.data").unlink()
    assert margins(tmp_path / "saved.agent") == margins(file)


@pytest.mark.parametrize(
    ("size", "width", "setting", "words"),
    [
        (54, 2, f"@env={AIMED}", r"does not fit TableCurlingAimed-v0: .* shape \(184,\)"),
        (184, 7, "", "does not fit TableCurlingAimed-v0"),
        (60, 2, "", "takes 60 numbers, and under these rules an observation has 54"),
        (54, 5, "", "gives 5 numbers"),
        (54, 2, "@env=CartPole-v1", "Unknown environment"),
        (54, 2, "@budget=3", "has no setting 'budget'"),
    ],
)
def test_a_network_that_does_not_fit_is_told_why(size, width, setting, words, tmp_path):
    file, _ = linear(tmp_path / "model.onnx", size, width)
    with pytest.raises(ce.InputError, match=words):
        throw(ce.make_agent(file + setting))


@pytest.mark.parametrize("data", [b"", b"not a network", b"\x08\x09"])
def test_a_damaged_file_is_refused(data, tmp_path):
    (tmp_path / "model.onnx").write_bytes(data)
    with pytest.raises(ce.InputError, match="is damaged, or is not an ONNX model"):
        ce.make_agent(tmp_path / "model.onnx")
