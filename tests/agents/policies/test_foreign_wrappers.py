"""Each wrapper of another library is replayed truly, harmless, refused or warned of."""

import ast
import collections
import importlib.util
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.wrappers import vector

import curling_env as ce
from curling_env.agents.policies.wrapper_kinds import KINDS, library_name
from tests.agents.policies.tools import GAME, OPTIONS, assert_plays_as_in_env, single, throw

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::UserWarning:gymnasium")
LOW, HIGH = np.float32(0), np.float32(1)


def shipped_wrappers():
    """Read from the source, as some cannot be imported without jax or OpenCV."""
    classes = []
    for library in ("gymnasium", "stable_baselines3", "sb3_contrib"):
        root = Path(importlib.util.find_spec(library).origin).parent
        for file in root.rglob("*.py"):
            module = ".".join(file.relative_to(root.parent).parts)
            if not module.startswith("gymnasium.envs."):
                for node in ast.parse(file.read_bytes()).body:
                    if isinstance(node, ast.ClassDef):
                        bases = {ast.unparse(b).split("[")[0].split(".")[-1] for b in node.bases}
                        classes.append((module, node.name, bases))
    names = {"Wrapper", "VectorWrapper", "VecEnvWrapper"}
    while more := {name for _, name, bases in classes if bases & names} - names:
        names |= more
    return {library_name(module, name) for module, name, _ in classes if name in names}


def test_every_wrapper_that_the_libraries_ship_is_classed():
    shipped = shipped_wrappers()
    assert len(shipped) > 80
    assert shipped - KINDS.keys() == set()


def policy_for(observation_space, action_space):
    matrix = np.random.default_rng(0).normal(size=(gym.spaces.flatdim(observation_space), 2))

    def act(observation):
        action = 0.2 * np.sin(gym.spaces.flatten(observation_space, observation) @ matrix)
        if isinstance(action_space, gym.spaces.Discrete):
            return int(abs(action[0]) * 5 * (action_space.n - 1))
        return action.astype(np.float32)

    return act


class Features(gym.ObservationWrapper):
    """Ignores its argument, and reads the environment instead."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gym.spaces.Box(-9, 9, (2,))

    def observation(self, observation):
        state = self.unwrapped.state
        return np.float32([len(state.stones), state.stones_left(ce.Team.CORAL)])


class AtTheLastStone(gym.ActionWrapper):
    def action(self, action):
        stones = self.unwrapped.state.stones
        return action + np.float32([stones[-1].x / 1000 if stones else 0, 0])


class Labelled(wrappers.RecordEpisodeStatistics):
    label = "a subclass that changes nothing"


def named(env):
    return ce.wrappers.DictObservation(env)


SINGLE = {
    "clip": wrappers.ClipAction,
    "rescale": lambda env: wrappers.RescaleObservation(
        wrappers.RescaleAction(env, -HIGH / 2, HIGH), LOW, HIGH
    ),
    "discretize": lambda env: wrappers.DiscretizeAction(
        wrappers.DiscretizeObservation(env, 9, multidiscrete=True), 7
    ),
    "filter": lambda env: wrappers.FlattenObservation(
        wrappers.FilterObservation(named(env), ["own_stones", "own_left"])
    ),
    "reshape": lambda env: wrappers.DtypeObservation(
        wrappers.ReshapeObservation(env, (9, 6)), np.float16
    ),
    "grey": lambda env: wrappers.GrayscaleObservation(ce.wrappers.ImageObservation(env, 16)),
    "transform": lambda env: wrappers.TransformAction(
        wrappers.TransformObservation(env, lambda seen: seen / env.observation_space.high, None),
        lambda action: action[::-1],
        None,
    ),
    "harmless": lambda env: Labelled(
        wrappers.NormalizeReward(wrappers.ClipReward(wrappers.TimeLimit(env, 99), -1, 1))
    ),
    "ours outside": lambda env: ce.wrappers.DiscreteActions(wrappers.FlattenObservation(env)),
    "reads the state": lambda env: Features(AtTheLastStone(env)),
}


@pytest.mark.parametrize("name", SINGLE)
def test_a_wrapper_is_replayed_here_on_a_worker_and_from_a_file(name, tmp_path):
    env = SINGLE[name](single())
    act = policy_for(env.observation_space, env.action_space)
    agent = ce.agent_from_policy(act, env=env)
    ce.save_agent(agent, tmp_path / "saved.agent")
    copies = [pickle.loads(pickle.dumps(agent)), ce.make_agent(tmp_path / "saved.agent")]
    assert_plays_as_in_env([agent, *copies], env, act)


def test_a_wrapper_that_reads_the_state_sees_the_thrower_as_coral():
    seen = []
    agent = ce.agent_from_policy(lambda o: seen.append(o) or [0, 0], env=Features(single()))
    throw(agent, ce.GameState.new().play(ce.Shot(0, 0.6)))
    assert seen[0].tolist() == [1, 4]  # Mint has all four of its stones.


VECTOR = {
    "rescale": lambda envs: vector.RescaleObservation(
        vector.RescaleAction(envs, -HIGH / 2, HIGH), LOW, HIGH
    ),
    "filter": lambda envs: vector.FlattenObservation(
        vector.FilterObservation(named(vector.ClipAction(envs)), ["own_stones", "own_left"])
    ),
    "transform": lambda envs: vector.TransformAction(
        vector.TransformObservation(envs, lambda seen: 2 * seen), lambda actions: -actions
    ),
    "harmless": lambda envs: vector.RecordEpisodeStatistics(vector.ClipReward(envs, -1, 1)),
}


@pytest.mark.parametrize("name", VECTOR)
def test_a_vector_wrapper_is_replayed(name, tmp_path):
    envs = VECTOR[name](gym.make_vec(GAME, 2, "sync", **OPTIONS))
    act = policy_for(envs.single_observation_space, envs.single_action_space)
    agent = ce.agent_from_policy(act, env=envs)
    ce.save_agent(agent, tmp_path / "saved.agent")
    agents = agent, ce.make_agent(tmp_path / "saved.agent")
    observations, _ = envs.reset(seed=0)
    for _ in range(6):
        shots = [throw(each, envs.unwrapped.get_attr("state")[1]) for each in agents]
        observations, *_, info = envs.step(np.array([act(row) for row in observations]))
        np.testing.assert_allclose(shots, [info["intended_shot"][1]] * 2, atol=1e-5)


class Late(wrappers.DelayObservation):
    pass


class Drawn(gym.ObservationWrapper):
    def observation(self, observation):
        return observation * self.render().mean()


class Clock(gym.ObservationWrapper):
    def observation(self, observation):
        return observation + self.get_wrapper_attr("episode_lengths")


class Halved(gym.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.action_space = gym.spaces.Box(-2, 2, (2,))


def from_a_variable(env):
    env.reset(seed=0)
    return wrappers.TransformObservation(env, lambda o: o * env.unwrapped.state.end, None)


@pytest.mark.parametrize(
    ("wrap", "words"),
    [
        (lambda env: wrappers.FrameStackObservation(env, 2), "FrameStackObservation .* earlier"),
        (lambda env: wrappers.StickyAction(env, 0.5), "StickyAction"),
        (lambda env: wrappers.MaxAndSkipObservation(env), "MaxAndSkipObservation"),
        (lambda env: wrappers.TimeAwareObservation(wrappers.TimeLimit(env, 9)), "TimeAware"),
        (lambda env: Late(env, 1), "Late .* earlier"),
        (wrappers.AddRenderObservation, "AddRenderObservation"),
        (Drawn, "Drawn .* cannot be played or drawn"),
        (lambda env: Clock(wrappers.RecordEpisodeStatistics(env)), "Clock .* fails"),
        (Halved, "Halved .* changes the spaces"),
        (from_a_variable, "TransformObservation .* reads the state of a live"),
    ],
)
def test_a_wrapper_that_needs_more_than_the_position_is_refused(wrap, words):
    with pytest.raises(ce.InputError, match=words):
        ce.agent_from_policy(np.sum, env=wrap(single(render_mode="rgb_array")))


class Narrow(gym.Wrapper):
    def step(self, action):
        return self.env.step(0.3 * action)


class Timid(wrappers.ClipAction):
    def step(self, action):
        return super().step(0.3 * action)


class Blind(wrappers.TimeLimit):
    def reset(self, **options):
        observation, info = super().reset(**options)
        return 0 * observation, info


class Blurred(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.recent = collections.deque(maxlen=2)

    def observation(self, observation):
        self.recent.append(observation)
        return np.mean(self.recent, axis=0)


class Change(gym.ObservationWrapper):
    last = 0

    def observation(self, observation):
        change, self.last = observation - self.last, observation
        return change


@pytest.mark.parametrize("wrap", [Narrow, Timid, lambda env: Blind(env, 9), Blurred, Change])
def test_a_wrapper_whose_effect_is_unknown_is_named_in_a_warning(wrap):
    env = wrap(single())
    with pytest.warns(UserWarning, match=f"^{type(env).__name__} (has its own|gives different)"):
        ce.agent_from_policy(np.sum, env=env)
    assert not getattr(env, "recent", None)


def test_a_policy_that_reads_a_live_environment_is_warned_of():
    env = gym.make("TableCurlingAimed-v0", flat=True)
    env.reset(seed=0)
    agent = ce.agent_from_policy(
        lambda _: env.get_wrapper_attr("action_masks")().sum() - 1, env=env
    )
    with pytest.warns(UserWarning, match="reads the action_masks of a live environment"):
        throw(agent)


def test_a_function_is_given_masks_if_it_asks_for_them():
    env = gym.make("TableCurlingAimed-v0", flat=True, **OPTIONS)
    agent = ce.agent_from_policy(lambda _, action_masks: np.flatnonzero(action_masks)[-35], env=env)
    masks = env.get_wrapper_attr("action_masks")
    assert_plays_as_in_env([agent], env, lambda _: np.flatnonzero(masks())[-35])


def test_a_subclass_of_the_environment_is_warned_of_only_if_it_steps_its_own_way():
    class Tagged(type(single().unwrapped)):
        tag = 1

    class Gentle(Tagged):
        def step(self, action):
            return super().step(0.3 * action)

    for env in (Tagged(), ce.make_aec_env().unwrapped):
        ce.agent_from_policy(np.sum, env=env)
    with pytest.warns(UserWarning, match="^Gentle has its own step"):
        ce.agent_from_policy(np.sum, env=Gentle())


def test_rows_with_different_wrappers_are_refused():
    envs = gym.vector.SyncVectorEnv([single, lambda: ce.wrappers.Mirror(single(), "always")])
    with pytest.raises(ce.InputError, match="different wrappers"):
        ce.agent_from_policy(np.sum, env=envs)


def test_subprocesses_serve_only_if_their_wrappers_are_harmless():
    plain = gym.make_vec(GAME, 1, "async", rules={"ends": 3})
    wrapped = gym.make_vec(GAME, 1, "async", wrappers=[ce.wrappers.Mirror])
    try:
        assert ce.agent_from_policy(np.sum, env=plain).rules.ends == 3
        with pytest.raises(ce.InputError, match="Mirror is in a subprocess"):
            ce.agent_from_policy(np.sum, env=wrapped)
    finally:
        plain.close()
        wrapped.close()
