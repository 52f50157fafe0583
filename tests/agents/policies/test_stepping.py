"""A user's own wrappers are really stepped."""

import collections
import copy
import pickle
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecEnvWrapper,
    VecFrameStack,
)

import curling_env as ce
from curling_env.agents.driver import play_out
from tests.agents.policies.tools import (
    GAME,
    Nudged,
    Witness,
    assert_same_game,
    draw,
    in_a_match,
    margins,
    policy_for,
    really_stepped,
    single,
    witnessed,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::UserWarning:gymnasium")


class Blurred(gym.ObservationWrapper):
    """It never clears its memory."""

    def __init__(self, env):
        super().__init__(env)
        self.recent = collections.deque(maxlen=2)

    def observation(self, observation):
        self.recent.append(observation)
        return np.mean(self.recent, axis=0)


class Noted(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.last = np.zeros(54, np.float32)

    def observation(self, observation):
        self.last[:] = observation
        return observation


class AimsByTheNote(gym.ActionWrapper):
    def action(self, action):
        return action + self.get_wrapper_attr("last")[28] / 4


class AtTheLastStone(gym.ActionWrapper):
    def action(self, action):
        stones = [stone for stone in self.unwrapped.state.stones if stone.team == "mint"]
        return action + np.float32([stones[-1].x / 1000 if stones else 0, 0])


class InTwoSteps(gym.Wrapper):
    """The policy gives the angle in one step, and the weight in the next."""

    angle = None

    def reset(self, **options):
        self.angle = None
        self.seen, info = super().reset(**options)
        return self.seen, info

    def step(self, action):
        if self.angle is None:
            self.angle = action[0]
            return -self.seen, 0.0, False, False, {}
        self.seen, *rest = super().step(np.float32([self.angle, action[1]]))
        self.angle = None
        return self.seen, *rest


class Rehearses(gym.ActionWrapper):
    """It tries each throw in an environment of its own, and goes by what that shows."""

    def __init__(self, env):
        super().__init__(env)
        self.practice = gym.make(GAME, opponent="easy").unwrapped

    def action(self, action):
        self.practice.reset(seed=0, options={"position": self.unwrapped.state})
        self.practice.step(action)
        return action + len(self.practice.state.stones) / 200


class InHalves(gym.ObservationWrapper):
    """It writes to the halves of an array, and shows the whole."""

    def __init__(self, env):
        super().__init__(env)
        self.whole = np.zeros(54, np.float32)
        self.front, self.back = self.whole[:27], self.whole[27:]

    def observation(self, observation):
        self.front[:], self.back[:] = observation[27:], observation[:27]
        return self.whole.copy()


class KeepsAMethod(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.look = env.unwrapped.observation_for

    def observation(self, observation):
        return self.look(1)


class Reseeds(gym.ActionWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.rng = np.random.RandomState()

    def reset(self, **options):
        self.rng.seed(5)
        return super().reset(**options)

    def action(self, action):
        return action + np.float32([self.rng.uniform() / 10, 0])


def from_a_variable(env):
    return wrappers.TransformObservation(env, lambda o: o * env.unwrapped.state.thrown, None)


OWN = {
    "its own step": Nudged,
    "a memory": Blurred,
    "a note written in place": lambda env: AimsByTheNote(wrappers.ClipAction(Noted(env))),
    "the position": AtTheLastStone,
    "the environment in a lambda": from_a_variable,
    "views of one array": InHalves,
    "a method of the environment": KeepsAMethod,
    "a generator that it seeds": Reseeds,
    "two steps a throw": InTwoSteps,
    "ours around a user's": lambda env: ce.wrappers.DiscreteActions(Blurred(env), max_angle=0.03),
    "a user's around ours": lambda env: Blurred(
        ce.wrappers.AimedActions(ce.wrappers.Mirror(env, "best"))
    ),
}


@pytest.mark.parametrize("name", OWN)
def test_a_users_wrapper_plays_as_either_team_and_in_every_copy(name, tmp_path):
    options = witnessed()
    env = OWN[name](gym.make(GAME, **options))
    act = policy_for(env)
    agent = ce.agent_from_policy(act, env=env)
    ce.save_agent(agent, tmp_path / "saved.agent")
    copies = copy.deepcopy(agent), pickle.loads(pickle.dumps(agent))
    found = [in_a_match(each) for each in (*copies, ce.make_agent(tmp_path / "saved.agent"))]
    found += [in_a_match(agent, team=team) for team in (0, 1)]
    assert not getattr(env, "recent", None), "The live wrappers must be left alone."
    expected = really_stepped(env, act, options["opponent"])
    for each in found:
        assert_same_game(each, expected)


class Totals(gym.ObservationWrapper):
    """It shows the sum of a game's observations, which it keeps in one array."""

    def __init__(self, env):
        super().__init__(env)
        self.total = np.zeros(54, np.float32)

    def reset(self, **options):
        self.total[:] = 0
        return super().reset(**options)

    def observation(self, observation):
        self.total += observation
        return self.total.copy()


def test_an_array_that_a_wrapper_writes_in_place_is_each_games_own():
    options = witnessed()
    env = Totals(gym.make(GAME, **options))
    act = policy_for(env)
    witness = Witness()
    games = ce.GameBatch.start(3, first="coral")
    play_out(games, (ce.agent_from_policy(act, env=env), witness), ("exact", "exact"))
    assert not env.total.any(), "The live wrapper must be left alone."
    assert_same_game(witness.seen, really_stepped(env, act, options["opponent"]))


class Counts(gym.Wrapper):
    count = 0

    def next_count(self):
        self.count += 1
        return self.count


class AimsByTheCount(VecEnvWrapper):
    def reset(self):
        return self.venv.reset()

    def step_async(self, actions):
        self.venv.step_async(actions + np.outer(self.env_method("next_count"), [0.01, 0]))

    def step_wait(self):
        return self.venv.step_wait()


def test_a_method_that_is_called_in_every_row_is_called_once_a_game():
    options = witnessed()
    env = AimsByTheCount(DummyVecEnv([lambda: Counts(gym.make(GAME, **options))] * 3))
    found = in_a_match(ce.agent_from_policy(draw, env=env))
    assert_same_game(found, really_stepped(env, draw, options["opponent"]))


def test_a_batched_memory_may_be_a_named_tuple_in_an_array_that_is_reused():
    Memory = collections.namedtuple("Memory", "total")
    reused = np.zeros(12)

    def lone(observation, total):
        total = total + observation[-1] + 0.3
        return [np.sin(total) / 50, 0.108], total

    def batched(observations, memory):
        totals = reused[: len(observations)]
        totals[:] = memory.total + observations[:, -1] + 0.3
        return np.column_stack([np.sin(totals) / 50, np.full(len(totals), 0.108)]), Memory(totals)

    expected = margins(ce.agent_from_policy(lone, memory=np.float64(0)))
    assert margins(ce.agent_from_policy(batched, memory=Memory(0.0), batched=True)) == expected


def test_a_wrapper_may_plan_in_an_environment_of_its_own_and_hold_a_lock():
    options = witnessed()
    env = Rehearses(gym.make(GAME, **options))
    env.lock = threading.Lock()
    found = in_a_match(ce.agent_from_policy(draw, env=env))
    assert_same_game(found, really_stepped(env, draw, options["opponent"]))


def test_a_frame_stack_on_ice():
    rules = {"game": "ice", "ends": 1, "stones_per_team": 4, "extra_ends": False}
    options = witnessed(rules=rules)
    env = wrappers.FrameStackObservation(gym.make(GAME, **options), 2)
    scrambled = policy_for(env)

    def act(observation):
        return ce.action_for(ce.IceShot(0, 2.4, 1)) + scrambled(observation) / 10

    found = in_a_match(ce.agent_from_policy(act, env=env), rules)
    assert_same_game(found, really_stepped(env, act, options["opponent"]))


def test_wrappers_in_subprocesses_are_fetched_and_their_batch_goes_on(tmp_path):
    def row():
        return Nudged(Monitor(from_a_variable(gym.make(GAME)), str(tmp_path / "log")))

    here = row()
    act = policy_for(here)
    expected = in_a_match(ce.agent_from_policy(act, env=here))
    envs = gym.vector.AsyncVectorEnv([row], context="fork")
    venv = VecFrameStack(SubprocVecEnv([row], "fork"), 1)
    agents = [ce.agent_from_policy(act, env=each) for each in (envs, venv)]
    assert venv.reset().shape == envs.reset()[0].shape == (1, 54)
    envs.close(), venv.close()
    assert [in_a_match(agent) for agent in agents] == [expected] * 2


@pytest.mark.parametrize(
    "wrap", [lambda env: env, Blurred, lambda env: wrappers.DelayObservation(env, 1)]
)
def test_a_function_is_given_masks_if_it_asks_for_them(wrap):
    options = witnessed()
    env = wrap(gym.make("TableCurlingAimed-v0", flat=True, opening="empty", hand="exact"))
    env.unwrapped.configure(**options)
    agent = ce.agent_from_policy(lambda _, action_masks: np.flatnonzero(action_masks)[-35], env=env)
    masks = env.get_wrapper_attr("action_masks")
    expected = really_stepped(env, lambda _: np.flatnonzero(masks())[-35], options["opponent"])
    assert_same_game(in_a_match(agent), expected)


def test_a_random_mirror_is_not_held_up_to_a_policy_that_is_scored():
    mirrored = Nudged(ce.wrappers.Mirror(single()))
    act = policy_for(mirrored)
    agents = [ce.agent_from_policy(act, env=env) for env in (mirrored, Nudged(single()))]
    assert margins(agents[0]) == margins(agents[1])
