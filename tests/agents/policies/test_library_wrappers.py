"""Under each wrapper that the libraries ship, a match goes as the real environment does."""

import inspect
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.wrappers import vector
from sb3_contrib.common.wrappers import ActionMasker, TimeFeatureWrapper
from stable_baselines3.common import atari_wrappers, vec_env
from stable_baselines3.common.monitor import Monitor

import curling_env as ce
from tests.agents.policies.tools import (
    GAME,
    assert_same_game,
    in_a_match,
    policy_for,
    really_stepped,
    witnessed,
)

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore::UserWarning:gymnasium", "ignore::UserWarning:stable_baselines3"
)
LOW, HIGH = np.float32(0), np.float32(1)
KEYS = ["own_stones", "own_left"]
ROWS = 54
"""As many as an observation has numbers, so that statistics could be taken for a row each."""


def named(env):
    return ce.wrappers.DictObservation(env)


def picture(env):
    return ce.wrappers.ImageObservation(env, 16)


def learned(env):
    """A normalising wrapper with statistics from a few steps, which it then keeps."""
    env.reset()
    for _ in range(5):
        batch = getattr(env, "num_envs", None)
        env.step(np.random.default_rng(0).uniform(-0.2, 0.2, (batch, 2) if batch else 2))
    if isinstance(env, vec_env.VecNormalize):
        env.training = False
    else:
        env.update_running_mean = False
    return env


class Seeds(gym.Wrapper):
    """Notes the seed of each reset, in a list that its copies share."""

    given = []  # noqa: RUF012

    def reset(self, *, seed=None, options=None):
        Seeds.given.append(seed)
        return super().reset(seed=seed, options=options)


class WithReward(gym.Wrapper):
    """Shows the policy the last reward, so that a reward wrapper changes its play."""

    def step(self, action):
        observation, reward, *rest = super().step(action)
        return observation + np.float32(reward), reward, *rest


class RowsWithReward(gym.vector.VectorWrapper):
    def step(self, actions):
        observations, rewards, *rest = super().step(actions)
        return observations + np.float32(rewards)[:, None], rewards, *rest


class Rendered(gym.ObservationWrapper):
    def observation(self, observation):
        return observation + np.float32(self.render()[::9, ::9].mean() / 8)


class Buttons(gym.Wrapper):
    """What the Atari wrappers ask of a game."""

    def __init__(self, env):
        super().__init__(ce.wrappers.DiscreteActions(env, 3, 4, 0.05, 0.55, 0.65))
        self.unwrapped.get_action_meanings = lambda: ["NOOP", "FIRE", "UP"]


SINGLE = {
    "AddRenderObservation": lambda env: wrappers.TransformObservation(
        wrappers.AddRenderObservation(env),
        lambda frame: frame[::32, ::32, 0] / np.float32(255),
        gym.spaces.Box(0, 1, env.render()[::32, ::32, 0].shape),
    ),
    "AddWhiteNoise": lambda env: Rendered(wrappers.AddWhiteNoise(env, 0.5)),
    "Autoreset": wrappers.Autoreset,
    "ClipAction": wrappers.ClipAction,
    "ClipReward": lambda env: WithReward(wrappers.ClipReward(env, -0.5, 0.5)),
    "DelayObservation": lambda env: wrappers.DelayObservation(env, 2),
    "DiscretizeAction": lambda env: wrappers.DiscretizeAction(env, 15),
    "DiscretizeObservation": lambda env: wrappers.DiscretizeObservation(env, 9, True),
    "DtypeObservation": lambda env: wrappers.DtypeObservation(env, np.float16),
    "FilterObservation": lambda env: wrappers.FilterObservation(named(env), KEYS),
    "FlattenObservation": lambda env: wrappers.FlattenObservation(named(env)),
    "FrameStackObservation": lambda env: wrappers.FrameStackObservation(env, 3),
    "GrayscaleObservation": lambda env: wrappers.GrayscaleObservation(picture(env)),
    "MaxAndSkipObservation": lambda env: wrappers.MaxAndSkipObservation(env, 2),
    "NormalizeObservation": lambda env: learned(wrappers.NormalizeObservation(env)),
    "NormalizeReward": lambda env: WithReward(learned(wrappers.NormalizeReward(env))),
    "ObstructView": lambda env: Rendered(wrappers.ObstructView(env, 0.3, 40)),
    "OrderEnforcing": wrappers.OrderEnforcing,
    "PassiveEnvChecker": wrappers.PassiveEnvChecker,
    "RecordEpisodeStatistics": lambda env: WithReward(wrappers.RecordEpisodeStatistics(env)),
    "RenderCollection": lambda env: WithReward(wrappers.RenderCollection(env)),
    "RepeatAction": lambda env: wrappers.RepeatAction(env, 3),
    "RescaleAction": lambda env: wrappers.RescaleAction(env, -HIGH / 2, HIGH / 2),
    "RescaleObservation": lambda env: wrappers.RescaleObservation(env, LOW, HIGH),
    "ReshapeObservation": lambda env: wrappers.ReshapeObservation(env, (9, 6)),
    "ResizeObservation": lambda env: wrappers.ResizeObservation(picture(env), (8, 8)),
    "StickyAction": lambda env: wrappers.StickyAction(env, 0.5),
    "TimeAwareObservation": lambda env: wrappers.TimeAwareObservation(wrappers.TimeLimit(env, 9)),
    "TimeLimit": lambda env: wrappers.TimeLimit(env, 99),
    "TransformAction": lambda env: wrappers.TransformAction(env, lambda each: each[::-1], None),
    "TransformObservation": lambda env: wrappers.TransformObservation(env, np.cos, None),
    "TransformReward": lambda env: WithReward(wrappers.TransformReward(env, lambda r: r + 0.3)),
    "sb3 ActionMasker": lambda env: ActionMasker(Buttons(env), lambda _: np.ones(12, bool)),
    "sb3 ClipRewardEnv": lambda env: WithReward(atari_wrappers.ClipRewardEnv(env)),
    "sb3 FireResetEnv": lambda env: atari_wrappers.FireResetEnv(Buttons(env)),
    "sb3 MaxAndSkipEnv": lambda env: atari_wrappers.MaxAndSkipEnv(env, 2),
    "sb3 Monitor": lambda env: WithReward(Monitor(env)),
    "sb3 NoopResetEnv": lambda env: atari_wrappers.NoopResetEnv(Buttons(env), 3),
    "sb3 StickyActionEnv": lambda env: atari_wrappers.StickyActionEnv(Buttons(env), 0.5),
    "sb3 TimeFeatureWrapper": lambda env: TimeFeatureWrapper(env, 8),
    "sb3 WarpFrame": lambda env: atari_wrappers.WarpFrame(picture(env), 8, 8),
}
DRAWS = ("AddRenderObservation", "AddWhiteNoise", "ObstructView", "RenderCollection")
NEEDS = {"ResizeObservation": "cv2", "sb3 WarpFrame": "cv2"}

VECTOR = {
    "ClipAction": vector.ClipAction,
    "ClipReward": lambda envs: RowsWithReward(vector.ClipReward(envs, -0.5, 0.5)),
    "DictInfoToList": vector.DictInfoToList,
    "DtypeObservation": lambda envs: vector.DtypeObservation(envs, np.float16),
    "FilterObservation": lambda envs: vector.FilterObservation(named(envs), KEYS),
    "FlattenObservation": lambda envs: vector.FlattenObservation(named(envs)),
    "GrayscaleObservation": lambda envs: vector.GrayscaleObservation(picture(envs)),
    "NormalizeObservation": lambda envs: learned(vector.NormalizeObservation(envs)),
    "NormalizeReward": lambda envs: learned(vector.NormalizeReward(envs)),
    "RecordEpisodeStatistics": lambda envs: vector.ClipAction(vector.RecordEpisodeStatistics(envs)),
    "RescaleAction": lambda envs: vector.RescaleAction(envs, -HIGH / 2, HIGH / 2),
    "RescaleObservation": lambda envs: vector.RescaleObservation(envs, LOW, HIGH),
    "ReshapeObservation": lambda envs: vector.ReshapeObservation(envs, (9, 6)),
    "ResizeObservation": lambda envs: vector.ResizeObservation(picture(envs), (8, 8)),
    "TransformAction": lambda envs: vector.TransformAction(envs, lambda actions: -actions),
    "TransformObservation": lambda envs: vector.TransformObservation(
        envs, lambda seen: 2 * seen.reshape(ROWS, -1)
    ),
    "TransformReward": lambda envs: RowsWithReward(vector.TransformReward(envs, lambda r: r + 1)),
    "VectorizeTransformAction": lambda envs: vector.VectorizeTransformAction(
        envs, wrappers.TransformAction, func=np.negative, action_space=None
    ),
    "VectorizeTransformObservation": lambda envs: vector.VectorizeTransformObservation(
        envs, wrappers.TransformObservation, func=np.cos, observation_space=None
    ),
    "VectorizeTransformReward": lambda envs: RowsWithReward(
        vector.VectorizeTransformReward(envs, wrappers.ClipReward, min_reward=0.5)
    ),
}

VEC_ENV = {
    "VecCheckNan": vec_env.VecCheckNan,
    "VecExtractDictObs": lambda venv: vec_env.VecExtractDictObs(named(venv), "own_stones"),
    "VecFrameStack": lambda venv: vec_env.VecFrameStack(venv, 3),
    "VecFrameStack of a dict": lambda venv: vec_env.VecFrameStack(named(venv), 2),
    "VecMonitor": lambda venv: vec_env.VecFrameStack(vec_env.VecMonitor(venv), 2),
    "VecNormalize": lambda venv: learned(vec_env.VecNormalize(venv)),
    "VecNormalize of a stack": lambda venv: learned(
        vec_env.VecNormalize(vec_env.VecFrameStack(ce.wrappers.Mirror(venv, "left"), 2))
    ),
    "VecFrameStack of ours": lambda venv: vec_env.VecFrameStack(
        ce.wrappers.StoneFeatures(ce.wrappers.AimedActions(ce.wrappers.Mirror(venv, "best"))), 2
    ),
    "VecTransposeImage": lambda venv: vec_env.VecTransposeImage(picture(venv)),
}

TESTED_BELOW = {"ArrayConversion", "NumpyToTorch", "RecordVideo", "VecVideoRecorder"}
NOT_TESTED = {"AtariPreprocessing", "HumanRendering", "JaxToNumpy", "JaxToTorch"}
"""They need an Atari emulator, a window, or an environment that is written in JAX."""


def test_every_wrapper_that_the_libraries_ship_has_a_case():
    others = TESTED_BELOW | NOT_TESTED
    assert set(wrappers.__all__) - {"vector"} - others <= SINGLE.keys()
    assert set(vector.__all__) - others <= VECTOR.keys()
    classes = dict(inspect.getmembers(vec_env, inspect.isclass))
    names = {name for name, cls in classes.items() if vec_env.VecEnvWrapper in cls.__bases__}
    assert names - others <= VEC_ENV.keys()


@pytest.mark.parametrize("name", SINGLE)
def test_a_wrapper_of_one_environment(name, tmp_path):
    if name in NEEDS:
        pytest.importorskip(NEEDS[name])
    if not (name.startswith("sb3") or hasattr(wrappers, name)):
        pytest.skip("This version of Gymnasium lacks it.")
    options = witnessed()
    if name in DRAWS:
        options |= {"render_mode": "rgb_array", "rules": {"ends": 2, "stones_per_team": 2}}
    env = gym.make(GAME, **options)
    env.reset(seed=0)
    env = SINGLE[name](Seeds(env))
    act = policy_for(env)
    agent = ce.agent_from_policy(act, env=env)
    ce.save_agent(agent, tmp_path / "saved.agent")
    saved = in_a_match(ce.make_agent(tmp_path / "saved.agent"), options.get("rules"))
    Seeds.given.clear()
    found = in_a_match(agent, options.get("rules"))
    assert_same_game(found, really_stepped(env, act, options["opponent"], Seeds.given[0]))
    assert saved == found


def assert_batch_plays_truly(envs, witness, tmp_path):
    act = policy_for(envs)
    agent = ce.agent_from_policy(act, env=envs)
    ce.save_agent(agent, tmp_path / "saved.agent")
    found = in_a_match(agent)
    assert_same_game(found, really_stepped(envs, act, witness))
    assert in_a_match(ce.make_agent(tmp_path / "saved.agent")) == found


@pytest.mark.parametrize("name", VECTOR)
def test_a_vector_wrapper(name, tmp_path):
    if name in NEEDS:
        pytest.importorskip(NEEDS[name])
    options = witnessed()
    envs = VECTOR[name](gym.make_vec(GAME, ROWS, **options))
    assert_batch_plays_truly(envs, options["opponent"], tmp_path)


@pytest.mark.parametrize("name", VEC_ENV)
def test_a_wrapper_of_stable_baselines3(name, tmp_path):
    options = witnessed()
    venv = VEC_ENV[name](ce.make_sb3_env(ROWS, **options))
    assert_batch_plays_truly(venv, options["opponent"], tmp_path)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled", "DummyVecEnv"])
def test_wrappers_inside_the_rows_of_a_batch(mode, tmp_path):
    options = witnessed()
    rows = [lambda: wrappers.FrameStackObservation(gym.make(GAME), 2)] * 2
    if mode == "DummyVecEnv":
        envs = vec_env.VecFrameStack(vec_env.DummyVecEnv(rows), 2)
        envs.env_method("configure", **options)
    else:
        envs = vector.ClipAction(gym.vector.SyncVectorEnv(rows, autoreset_mode=mode))
        envs.unwrapped.call("configure", **options)
    assert_batch_plays_truly(envs, options["opponent"], tmp_path)


@pytest.mark.parametrize("form", [wrappers, vector])
def test_a_conversion_to_torch(form):
    pytest.importorskip("array_api_compat")
    torch = pytest.importorskip("torch")
    envs = gym.make_vec(GAME, 3) if form is vector else gym.make(GAME)
    act = policy_for(envs)

    def in_torch(observations):
        assert isinstance(observations, torch.Tensor)
        return torch.tensor(np.array([act(row) for row in observations.numpy()]))

    agent = ce.agent_from_policy(in_torch, env=form.NumpyToTorch(envs), batched=True)
    assert in_a_match(agent) == in_a_match(ce.agent_from_policy(act))
    assert in_a_match(pickle.loads(pickle.dumps(agent))) == in_a_match(agent)


def test_a_match_writes_to_none_of_the_logs_and_videos_of_training(tmp_path):
    def row():
        env = gym.make(GAME, render_mode="rgb_array")
        env = wrappers.RecordVideo(env, str(tmp_path / "one"), lambda _: True)
        return Monitor(wrappers.TimeLimit(env, 2), str(tmp_path / "row"))

    venv = vec_env.VecMonitor(vec_env.DummyVecEnv([row]), str(tmp_path / "all"))
    venv = vec_env.VecVideoRecorder(venv, str(tmp_path / "batch"), lambda _: True, 1)
    before = {path: path.stat().st_size for path in tmp_path.rglob("*.*")}
    act = policy_for(venv)
    assert in_a_match(ce.agent_from_policy(act, env=venv)) == in_a_match(ce.agent_from_policy(act))
    assert {path: path.stat().st_size for path in tmp_path.rglob("*.*")} == before
