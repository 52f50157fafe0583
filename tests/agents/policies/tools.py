"""Comparing an agent's throws with those that a policy makes in its own environment."""

import gymnasium as gym
import numpy as np

import curling_env as ce

GAME = "TableCurling-v0"
OPTIONS = {"opponent": "random", "first": "agent"}
RNG = np.random.default_rng(0)


def single(**options):
    return gym.make(GAME, **OPTIONS | options)


def throw(agent, state=None):
    shot = agent.choose(state or ce.GameState.new(), RNG)
    return shot.angle, shot.weight


def assert_plays_as_in_env(agents, env, act, steps=10):
    """Step a single environment or a `VecEnv`, and ask the agents about its first row."""
    sb3 = hasattr(env, "step_wait")
    observation = env.reset() if sb3 else env.reset(seed=0)[0]
    thrown = set()
    for _ in range(steps):
        state = env.get_attr("state")[0] if sb3 else env.unwrapped.state
        shots = [throw(agent, state) for agent in agents]
        observation, *_, info = result = env.step(act(observation))
        expected = tuple((info[0] if sb3 else info)["intended_shot"])
        np.testing.assert_allclose(shots, [expected] * len(agents), atol=1e-4)
        thrown.add(expected)
        if not sb3 and result[2]:
            observation, _ = env.reset()
    assert len(thrown) > 1, "A constant throw would prove nothing."


def margins(agent, **options):
    return ce.evaluate(agent, "random", "random", games=12, **options).margins.tolist()
