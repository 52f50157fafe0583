"""The work that is timed. Shots and actions are drawn beforehand, so no policy is timed."""

import itertools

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


def sheets(games: int) -> list[np.ndarray]:
    """The (n, 2) stones before each of one side's throws, in games of Hard against Hard."""
    env = gym.make(ENV_ID, opponent="hard", hand="hard")
    hard, rng, found = ce.make_agent("hard"), np.random.default_rng(0), []
    for game in range(games):
        env.reset(seed=game)
        while not (state := env.get_wrapper_attr("state")).is_over:
            found.append(np.reshape([(stone.x, stone.y) for stone in state.stones], (-1, 2)))
            env.step(ce.action_for(hard.choose(state, rng)))
    return found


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


def batched(count: int, opponent: str, threads: int = 1, stones: int = 4) -> Work:
    """One whole game in each row, since late throws cost more. Only the learner's throws count."""
    rules = ce.Rules(stones_per_team=stones)
    envs = gym.make_vec(ENV_ID, count, opponent=opponent, threads=threads, rules=rules)
    envs.reset(seed=0)
    steps = rules.ends * stones
    actions = itertools.cycle(_actions(max(steps + 2, 4096 // count), count))

    def work() -> int:
        for _ in range(steps + 1):  # The last one resets the games: it is timed but not counted.
            envs.step(next(actions))
        return steps * count

    return work
