"""A user's policies, agents and wrappers. The stored files hold this code, and never import it."""

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import VecEnvWrapper

import curling_env as ce
from curling_env import GameBatch, InputError, Shot, Team, observe, simulate_throws
from curling_env.wrappers import Mirror


def hit_or_draw(seen):
    """At the other team's best stone if there is one, and otherwise to the button."""
    return [seen[28], 0.6] if seen[24] else [0.01, 0.108]


def hit_or_draw_many(seen):
    return np.array([hit_or_draw(row) for row in seen])


def curl_in(seen):
    """On ice: a draw that depends on the stones."""
    return [-0.457 + 0.1 * seen[49], -0.6 + 0.05 * seen[2], 1]


def last_allowed(seen, action_masks):
    return np.flatnonzero(action_masks)[-1] - 42


class Drawer:
    def __init__(self, y):
        self.y = y

    def choose(self, state, rng):
        return ce.Shot(*state.rules.physics.aim_at(rng.uniform(-40, 40), self.y))


class Keeper:
    """Holds the package's public values, and uses its public names as globals."""

    def __init__(self):
        self.rules, self.ice = ce.Rules(ends=3), ce.Rules.ice(ends=2)
        self.physics, self.team = ce.Physics(deceleration=185), Team.MINT
        self.shot, self.ice_shot = Shot(0.01, 0.66), ce.IceShot(0.02, 2.4, -1)
        self.state = ce.GameState.new(self.rules).play(self.shot)

    def choose(self, state, rng):
        if self.team.other is not Team.CORAL or self.ice.physics.curl != 0.0082:
            raise InputError("Something was lost.")
        ((x, y),) = simulate_throws([], [self.shot], self.physics)[0]
        y += GameBatch.of([self.state]).stones[0, 0, 1] + observe(state)[1] * self.rules.ends
        return Shot(*state.rules.physics.aim_at(x * self.ice_shot.speed, y))


class Delegate:
    """Holds the agents that the package makes, and lets each throw in turn."""

    def __init__(self, *agents):
        self.agents = agents

    def choose(self, state, rng):
        return self.agents[state.thrown // 2 % len(self.agents)].choose(state, rng)


class WithTurn(gym.ObservationWrapper):
    """Adds a number that it reads from the position."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gym.spaces.Box(-np.inf, np.inf, (55,), np.float32)

    def observation(self, observation):
        return np.append(observation, self.unwrapped.state.thrown / 8).astype(np.float32)


class Narrow(gym.ActionWrapper):
    def action(self, action):
        return np.asarray(action) * [0.2, 0.5] + [0, 0.15]


class Halved(gym.vector.VectorObservationWrapper):
    def observations(self, observations):
        return observations / 2


class Bonus(VecEnvWrapper):
    """Changes only the rewards."""

    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, rewards + 1, dones, infos


def wrapped(env):
    return Narrow(WithTurn(Mirror(env, "left")))
