"""The work that is timed. Shots and actions are drawn beforehand, so no policy is timed."""

import itertools
from typing import Any

import gymnasium as gym
import numpy as np

import curling_env as ce
from benchmarking.timing import Work

ENV_ID = "TableCurling-v0"
SHOTS = 2000

_RANGE = (ce.Shot(-0.30, 0.46), ce.Shot(0.30, 0.90))
"""The computer's range. Most of the wider legal range meets no stone, and would flatter us."""


def shots(count: int) -> np.ndarray:
    """(count, 2) angles and weights."""
    low, high = ((shot.angle, shot.weight) for shot in _RANGE)
    return np.random.default_rng(0).uniform(low, high, (count, 2))


def _actions(*shape: int) -> np.ndarray:
    low, high = map(ce.action_for, _RANGE)
    return np.random.default_rng(0).uniform(low, high, (*shape, 2)).astype(np.float32)


def positions(games: int) -> list["ce.GameState"]:
    """The position before each of one side's throws, in games of Hard against Hard."""
    env = gym.make(ENV_ID, opponent="hard", hand="hard")
    hard = ce.make_agent("hard")
    rng = np.random.default_rng(0)
    found = []
    for game in range(games):
        env.reset(seed=game)
        while not (state := env.get_wrapper_attr("state")).is_over:
            found.append(state)
            env.step(ce.action_for(hard.choose(state, rng)))
    return found


def sheets(games: int) -> list[np.ndarray]:
    """The (n, 2) stones before each of one side's throws, in games of Hard against Hard."""
    return [np.reshape([(s.x, s.y) for s in state.stones], (-1, 2)) for state in positions(games)]


def decisions(name: str = "champion") -> Work:
    """A decision by a search, at its default budget, in each of some positions."""
    search = ce.make_agent(name)
    states = positions(4)
    return lambda: len([search.choose(state, np.random.default_rng(0)) for state in states])


def nodes_in_a_loop(states: list["ce.GameState"]) -> Work:
    """Playing shots from each position and observing the results, one at a time."""
    some = [ce.Shot(*shot) for shot in shots(20)]
    return lambda: len([ce.observe(state.play(shot)) for state in states for shot in some])


def nodes_in_a_batch(states: list["ce.GameState"]) -> Work:
    """Play and observe 1,500 shots from each position in turn, with a `GameBatch`."""
    roots = [ce.GameBatch.of([state]) for state in states]
    many = shots(1500)[None]
    return lambda: sum(len(root.play(many).observations()) for root in roots)


def throws(all_stones: list[np.ndarray]) -> Work:
    """Every shot at every sheet, a call of `simulate_throws` a sheet."""
    batch = shots(SHOTS)
    return lambda: sum(len(ce.simulate_throws(stones, batch)) for stones in all_stones)


def _stepping(env: gym.Env, actions: list) -> Work:
    env.reset(seed=0)

    def work() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return work


def cartpole() -> Work:
    """The unit: steps of one CartPole, with its resets."""
    return _stepping(gym.make("CartPole-v1"), np.random.default_rng(0).integers(0, 2, 400).tolist())


def single() -> Work:
    """Steps of one environment against `random`, with its resets."""
    return _stepping(gym.make(ENV_ID, opponent="random"), list(_actions(400)))


def _any_length(envs: gym.vector.VectorEnv, actions: np.ndarray) -> Work:
    """Steps of games that finish at different times. One that resets a game is not counted."""
    endless = itertools.cycle(actions)
    resetting = 0

    def work() -> int:
        nonlocal resetting
        throws = 0
        for _ in range(17):
            throws += envs.num_envs - resetting
            resetting = int(envs.step(next(endless))[2].sum())
        return throws

    return work


def self_play(count: int) -> Work:
    """Throws by both teams."""
    envs = gym.make_vec("TableCurlingSelfPlay-v0", count, threads=1)
    envs.reset(seed=0)
    return _any_length(envs, _actions(19, count))


def _sampled(env_id: str, count: int, opponent: str) -> Work:
    envs = gym.make_vec(env_id, count, opponent=opponent, threads=1)
    envs.reset(seed=0)
    envs.action_space.seed(0)
    return _any_length(envs, np.array([envs.action_space.sample() for _ in range(19)]))


def aimed(count: int) -> Work:
    """Steps of the aimed environment against `random`, with any of its actions."""
    return _sampled("TableCurlingAimed-v0", count, "random")


def on_ice(count: int) -> Work:
    """Steps of two-end games on ice against Hard, with any legal shots."""
    return _sampled("IceCurlingBenchmark-v0", count, "hard")


def batched(count: int, opponent: str, stones: int = 4, **options: Any) -> Work:
    """One whole game in each row, since late throws cost more. Only the learner's throws count."""
    rules = ce.Rules(stones_per_team=stones)
    envs = gym.make_vec(ENV_ID, count, opponent=opponent, rules=rules, **{"threads": 1, **options})
    envs.reset(seed=0)
    if "opening" in options:
        return _any_length(envs, _actions(64, count))
    steps = rules.ends * stones
    actions = itertools.cycle(_actions(max(steps + 2, 4096 // count), count))

    def work() -> int:
        for _ in range(steps + 1):  # The last one resets the games: it is timed but not counted.
            envs.step(next(actions))
        return steps * count

    return work
