"""Comparing an agent's throws with those that a policy makes in its own environment."""

import dataclasses

import gymnasium as gym
import numpy as np

import curling_env as ce
from curling_env.agents.driver import play_out

GAME = "TableCurling-v0"
OPTIONS = {"opponent": "random", "first": "agent"}
RNG = np.random.default_rng(0)


def single(**options):
    return gym.make(GAME, **OPTIONS | options)


def draw(_):
    return np.float32([0, 0.108])


class Nudged(gym.Wrapper):
    def step(self, action):
        return self.env.step(action + np.float32([0.02, 0.05]))


def throw(agent, state=None):
    return dataclasses.astuple(agent.choose(state or ce.GameState.new(), RNG))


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


class Witness:
    """An opponent with no chance in it, who notes each position of the first game that it sees."""

    def __init__(self):
        self.seen = {}

    def choose_batch(self, games):
        shots = []
        for row in range(len(games)):
            state = games.state(row)
            places = [(stone.x, stone.y) for stone in state.stones]
            self.seen.setdefault((state.end, state.thrown), places)
            shots.append(0.02 * np.sin(state.thrown + np.sum(places)))
        shot = (0.0, 0.6) if games.rules.game == "table" else (0.0, 2.4, 1.0)
        return np.array([(angle, *shot[1:]) for angle in shots])

    def choose(self, state, rng):
        raise AssertionError("It is asked in batches.")


def witnessed(**options):
    """The options of an environment in which every game goes the same way."""
    return {"opponent": Witness(), "opponent_hand": "exact", "first": "agent", **options}


def policy_for(env):
    """A policy whose action turns on every number that it is shown."""
    single = "single_" if isinstance(env, gym.vector.VectorEnv) else ""
    seen = getattr(env, f"{single}observation_space")
    space = getattr(env, f"{single}action_space")
    matrix = np.random.default_rng(0).normal(size=(gym.spaces.flatdim(seen), 3)) / 4

    def act(observation):
        numbers = 0.1 * np.sin(gym.spaces.flatten(seen, observation).astype(float) @ matrix + 1)
        if isinstance(space, gym.spaces.Discrete):
            return int(abs(numbers[0]) * 10 * (space.n - 1))
        if isinstance(space, gym.spaces.MultiDiscrete):
            return (abs(numbers) * 10 * (space.nvec - 1)).astype(int)
        return numbers[: space.shape[0]].astype(np.float32)

    return act


def in_a_match(agent, rules=None, team=0):
    """The positions that a witness sees when an agent throws first against it, as either team."""
    witness = Witness()
    games = ce.GameBatch.start(1, rules, first=("coral", "mint")[team])
    play_out(games, (witness, agent) if team else (agent, witness), ("exact", "exact"))
    return witness.seen


def really_stepped(env, act, witness, seed=0):
    """The positions that the witness sees in a game of the ordinary loop, in any form."""
    witness.seen.clear()
    if hasattr(env, "step_wait") and not isinstance(env, gym.vector.VectorEnv):
        env.seed(seed)
        observations, done = env.reset(), [False]
        while not done[0]:
            observations, _, done, _ = env.step(_for_every_row(env, act, observations))
        return dict(witness.seen)
    observation, done = env.reset(seed=seed)[0], False
    while not done:
        is_vector = isinstance(env, gym.vector.VectorEnv)
        action = _for_every_row(env, act, observation) if is_vector else act(observation)
        observation, _, terminated, *_ = env.step(action)
        done = np.ravel(terminated)[0]
    return dict(witness.seen)


def _for_every_row(env, act, observations):
    keyed = isinstance(observations, dict)
    first = {key: each[0] for key, each in observations.items()} if keyed else observations[0]
    return np.array([act(first)] * env.num_envs)


def assert_same_game(found, expected):
    assert len(expected) >= 4 and found.keys() == expected.keys()
    for key, places in expected.items():
        np.testing.assert_allclose(found[key], places, atol=1e-3, err_msg=f"at {key}")
