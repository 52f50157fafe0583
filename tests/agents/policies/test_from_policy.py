"""A policy is scored on the throws that it would make in its own environment."""

import copy
import pickle
import re
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.sides import side_of
from curling_env.wrappers import (
    CountShaping,
    DictObservation,
    DiscreteActions,
    ImageObservation,
    Mirror,
)
from tests.envs.tools import DRAW, GAME, actions, make, play, same

RNG = np.random.default_rng(0)


class Scrambler:
    """A policy whose action turns on every number that it is shown."""

    def __init__(self, env):
        self.space, self.actions = env.observation_space, env.action_space
        self.matrix = np.random.default_rng(0).normal(size=(gym.spaces.flatdim(self.space), 2))

    def __call__(self, observation):
        action = 0.2 * np.sin(gym.spaces.flatten(self.space, observation) @ self.matrix)
        if isinstance(self.actions, gym.spaces.Discrete):
            return int(abs(action[0]) * 5 * (self.actions.n - 1))
        return action


def normalised(env):
    env = gym.wrappers.NormalizeObservation(env)
    env.reset(seed=0)
    play(env, actions(30))
    env.update_running_mean = False
    return env


WRAPS = {
    "none": lambda env: env,
    "grid": DiscreteActions,
    "image": ImageObservation,
    "dict": DictObservation,
    "mirror": lambda env: Mirror(env, "always"),
    "shaping": CountShaping,
    "stack": lambda env: ImageObservation(DiscreteActions(CountShaping(Mirror(env, "left")))),
    "gymnasium's": lambda env: gym.wrappers.RescaleAction(
        normalised(Mirror(env, "left")), np.float32(-0.5), np.float32(0.5)
    ),
}


@pytest.mark.parametrize("name", WRAPS)
def test_evaluate_scores_the_games_that_the_wrapped_policy_plays(name):
    env = WRAPS[name](gym.make(GAME, opponent="easy", hand="hard", opening="random"))
    act = Scrambler(env)
    agent = ce.agent_from_policy(act, env=None if name == "none" else env)
    agent = pickle.loads(pickle.dumps(agent))

    class InItsEnvironment:
        def choose(self, state, rng):
            """Reads the throw off the environment itself, in which the learner is Coral."""
            stored, own = state.to_dict(), state.to_throw
            names = {own: "coral", own.other: "mint"}
            stored["first"] = names[state.first]
            stored["score"] = {names[team]: state.score[team] for team in names}
            stored["stones"] = [{**s, "team": names[s["team"]]} for s in stored["stones"]]
            observation, _ = env.reset(options={"position": stored})
            return ce.Shot(*env.step(act(observation))[4]["intended_shot"])

    scored, expected = (
        next(iter(ce.evaluate(each, "random", "random", games=12)))
        for each in (agent, InItsEnvironment())
    )
    assert scored == expected
    state = (
        env.unwrapped.state.mirrored() if not env.unwrapped.state.is_over else ce.GameState.new()
    )
    assert agent.choose(state, RNG) == InItsEnvironment().choose(state, RNG)


def test_a_batched_policy_and_a_vector_environment_give_the_same_agent():
    def act(observations):
        return (np.abs(observations["own_stones"]).sum(axis=(-1, -2)) * 50).astype(int) % 372

    def wrap(env):
        return DictObservation(DiscreteActions(Mirror(env)))

    agents = [
        ce.agent_from_policy(act, env=wrap(make())),
        ce.agent_from_policy(act, env=wrap(gym.make_vec(GAME, 3)), batched=True),
        ce.agent_from_policy(act, env=gym.make_vec(GAME, 2, "sync", wrappers=[wrap]), batched=True),
    ]
    cells = [next(iter(ce.evaluate(agent, "random", "random", games=20))) for agent in agents]
    assert cells == cells[:1] * 3


@pytest.mark.parametrize("vector", [False, True])
def test_scoring_leaves_the_running_statistics_alone(vector):
    wrappers = gym.wrappers.vector if vector else gym.wrappers
    env = wrappers.NormalizeObservation(gym.make_vec(GAME, 2) if vector else make())
    env.reset(seed=0)
    before, seen = copy.deepcopy(vars(env.obs_rms)), []
    state = ce.GameState.new()
    ce.agent_from_policy(lambda o: seen.append(o) or DRAW, env=env).choose(state, RNG)
    same(vars(env.obs_rms), before)
    assert env.update_running_mean
    expected = (ce.observe(state) - before["mean"]) / np.sqrt(before["var"] + 1e-8)
    assert seen[0] == pytest.approx(expected, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda o: [np.nan, 0], "finite"),
        (lambda o: 7, "pass that environment"),
        (lambda o: (DRAW, None), r"take \[0\]"),
        (lambda o: None, "must return an action"),
        ("hard", "is a function"),
    ],
)
def test_a_bad_policy_is_told_why(act, reason):
    with pytest.raises(ValueError, match=reason):
        ce.agent_from_policy(act).choose(ce.GameState.new(), RNG)


def test_an_environment_that_is_not_the_games_is_refused():
    with pytest.raises(ValueError, match="curling environment"):
        ce.agent_from_policy(np.sum, env=gym.make("CartPole-v1"))
    with pytest.raises(ValueError, match="ends is 2, not 3"):
        ce.evaluate(ce.agent_from_policy(np.sum, env=make(rules={"ends": 3})), games=2)


def test_the_manuals_examples_have_a_memory_and_beat_random_throws(monkeypatch):
    def evaluate(agent, *_, **__):
        assert side_of(agent).remembers
        scores.append(real(agent, "random", "empty", games=20).worst.value)

    real, scores = ce.evaluate, []
    monkeypatch.setattr(ce, "evaluate", evaluate)
    page = (Path(__file__).parents[3] / "docs/how-to/policies.md").read_text("utf-8")
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.S | re.M)), {})
    assert len(scores) == 3 and min(scores) > 0.7
