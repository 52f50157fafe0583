"""A user's own wrappers are really stepped, and what cannot be is refused with the reason."""

# ruff: noqa: NPY002

import collections
import copy
import gc
import pickle
import random
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from gymnasium.utils.env_checker import data_equivalence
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
    RNG,
    Witness,
    assert_same_game,
    in_a_match,
    margins,
    policy_for,
    really_stepped,
    single,
    throw,
    witnessed,
)

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::UserWarning:gymnasium")
MODULE_RNG = np.random.default_rng(0)


def draw(_):
    return np.float32([0, 0.108])


class Nudged(gym.Wrapper):
    def step(self, action):
        return self.env.step(action + np.float32([0.02, 0.05]))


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


class Log(gym.Wrapper):
    """Keeps all that it is told, in a list that its copies share."""

    told = []  # noqa: RUF012

    def reset(self, **options):
        Log.told.append(result := super().reset(**options))
        return result

    def step(self, action):
        Log.told.append(result := super().step(action))
        return result


@pytest.mark.parametrize(
    "more",
    [{}, {"reward": "win"}, {"info": "fixed"}, {"randomize": {"deceleration": 190.0}}],
    ids=str,
)
@pytest.mark.parametrize("first", ["agent", "opponent"])
def test_a_seat_gives_the_rewards_and_infos_of_its_environment(first, more):
    rules = ce.Rules(ends=4, stones_per_team=2)
    options = witnessed(rules=rules, **more) | {"first": first}
    env = Log(gym.make(GAME, **options).unwrapped)
    act = policy_for(env)
    Log.told.clear()
    really_stepped(env, act, options["opponent"])
    expected = Log.told[:-1]  # The last step of a game changes no throw.
    Log.told.clear()
    if "randomize" in more:
        rules = rules.replace(physics=rules.physics.replace(deceleration=190.0))
    games = ce.GameBatch.start(1, rules, first="mint" if first == "agent" else "coral")
    play_out(games, (Witness(), ce.agent_from_policy(act, env=env)), ("exact", "exact"))
    assert any("end_points" in result[-1] for result in expected)
    for found, true in zip(Log.told, expected, strict=True):
        assert data_equivalence(found, true), (found, true)


def test_a_policy_from_self_play_sees_both_teams_turns_as_it_did_in_training():
    env = Log(wrappers.FrameStackObservation(gym.make("TableCurlingSelfPlay-v0", first="coral"), 2))
    act, witness = policy_for(env), Witness()
    Log.told.clear()
    observation, info = env.reset(seed=0)
    for _ in range(15):
        action = act(observation)
        if info["team"] == 1:
            shot = witness.choose_batch(ce.GameBatch.of([env.unwrapped.state]))[0]
            action = ce.action_for(ce.Shot(*shot))
        observation, *_, info = env.step(action)
    expected = Log.told[:]
    Log.told.clear()
    found = in_a_match(ce.agent_from_policy(act, env=env))
    assert_same_game({key: found[key] for key in witness.seen}, witness.seen)
    for seat, true in zip(Log.told[1:], expected[1:], strict=False):
        assert (seat[1], seat[-1]["team"]) == (true[1], true[-1]["team"])
        assert seat[-1]["rewards"].tolist() == true[-1]["rewards"].tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda: wrappers.TimeLimit(single(), 3),
        lambda: wrappers.Autoreset(wrappers.TimeLimit(single(), 3)),
        *(
            lambda mode=mode: gym.vector.SyncVectorEnv(
                [lambda: wrappers.TimeLimit(single(), 3)], autoreset_mode=mode
            )
            for mode in ("NextStep", "SameStep", "Disabled")
        ),
    ],
)
def test_an_episode_that_ends_before_the_game_starts_the_memory_anew(make):
    counts = []

    def act(observation, count):
        counts.append(count)
        return draw(observation), count + 1

    in_a_match(ce.agent_from_policy(act, env=make(), memory=0))
    assert counts == [0, 1, 2, 0, 1, 2, 0, 1]


def test_each_throw_is_an_episode_for_a_policy_from_a_task():
    counts = []
    agent = ce.agent_from_policy(
        lambda seen, count: (counts.append(count) or draw(seen), count + 1),
        env=gym.make("TableCurlingShot-v0"),
        memory=0,
    )
    in_a_match(agent)
    assert counts == [0] * 8


class Noisy(gym.ActionWrapper):
    def __init__(self, env, source):
        super().__init__(env)
        self.source = source
        self.rng = np.random.default_rng()
        self.legacy = np.random.RandomState()
        self.python = random.Random()

    def action(self, action):
        sources = {
            "np_random": lambda: self.np_random.uniform(),
            "its own generator": lambda: self.rng.uniform(),
            "its own RandomState": lambda: self.legacy.uniform(),
            "its own Random": lambda: self.python.random(),
            "its space": lambda: self.action_space.sample()[0],
            "np.random": lambda: np.random.uniform(),
            "random": lambda: random.random(),
            "torch": lambda: torch.rand(()).item(),
            "its module's generator": lambda: MODULE_RNG.uniform(),
        }
        return action + np.float32([sources[self.source]() / 10, 0])


@pytest.mark.parametrize(
    "source",
    [
        *("np_random", "its own generator", "its own RandomState", "its own Random", "its space"),
        *("np.random", "random", "torch", "its module's generator"),
    ],
)
def test_a_wrapper_draws_by_the_games_seed_alone_and_disturbs_no_generator(source):
    def others_draw():
        return np.random.normal(), random.random(), torch.rand(()).item(), MODULE_RNG.uniform()

    def played(rows):
        games = ce.GameBatch.start(4, seed=3).take(rows)
        angles = collections.defaultdict(list)

        def watch(ply):
            for row, shot, team in zip(ply.rows, ply.intended, ply.before.to_throw, strict=True):
                angles[rows[row]] += [shot[0]] if team == 0 else []

        play_out(games, (agent, Witness()), watch=watch)
        return angles

    def seed_others():
        np.random.seed(1), random.seed(1), torch.manual_seed(1)
        MODULE_RNG.bit_generator.state = np.random.PCG64(1).state
        others_draw()

    agent = ce.agent_from_policy(draw, env=Noisy(single(), source))
    seed_others()
    undisturbed = others_draw()
    seed_others()
    together = played([0, 1, 2, 3])
    assert others_draw() == undisturbed
    assert played([2])[2] == together[2]
    assert len({angle for each in together.values() for angle in each}) == 32


def test_workers_score_the_games_that_one_process_does():
    env = wrappers.StickyAction(wrappers.FrameStackObservation(Noisy(single(), "random"), 2), 0.3)
    agent = ce.agent_from_policy(policy_for(env), env=env)
    assert margins(agent, workers=2) == margins(agent)


def running_sum(observation, memory):
    memory = {"sum": memory["sum"] + observation[..., 25:27], "count": memory["count"] + 1}
    return np.sin(memory["sum"] + memory["count"]) / 10, memory


BLANK = {"sum": np.zeros(2), "count": np.zeros(1)}


@pytest.mark.parametrize("batched", [False, True])
def test_a_memory_lasts_for_one_game(batched, tmp_path):
    def in_the_loop(observation):
        action, kept[0] = running_sum(observation, kept[0])
        return action

    kept, options = [BLANK], witnessed()
    expected = really_stepped(gym.make(GAME, **options), in_the_loop, options["opponent"])
    agent = ce.agent_from_policy(running_sum, memory=BLANK, batched=batched)
    ce.save_agent(agent, tmp_path / "saved.agent")
    for each in (agent, agent, ce.make_agent(tmp_path / "saved.agent")):
        assert_same_game(in_a_match(each), expected)
    assert margins(agent) == margins(ce.agent_from_policy(running_sum, memory=BLANK))


def test_a_batched_policy_is_called_once_for_many_games_with_its_memory_as_tensors():
    sizes = []

    def act(observations, memory):
        sizes.append(memory.shape)
        return torch.zeros(len(observations), 2), memory + torch.ones(1, requires_grad=True)

    agent = ce.agent_from_policy(act, memory=torch.zeros(3), batched=True)
    play_out(ce.GameBatch.start(20, {"ends": 1}), (agent, Witness()))
    assert sizes == [(20, 3)] * 4


def test_a_game_goes_on_from_a_copy_and_in_another_thread():
    stacked = wrappers.StickyAction(wrappers.FrameStackObservation(single(), 3), 0.3)
    opponent = ce.agent_from_policy(policy_for(stacked), env=stacked)
    env = gym.make(GAME, opponent=opponent).unwrapped
    env.reset(seed=0)
    for _ in range(3):
        env.step(draw(None))
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]
    with ThreadPoolExecutor(1) as thread:
        for number in range(4):
            expected = env.step(draw(None))[0].tolist()
            assert [each.step(draw(None))[0].tolist() for each in copies[:2]] == [expected] * 2
            step = thread.submit(copies[2].step, draw(None)).result if number % 2 else None
            assert (step() if step else copies[2].step(draw(None)))[0].tolist() == expected


def test_a_turn_at_which_the_policy_raised_can_be_taken_again():
    def act(observation, count):
        if failures:
            raise failures.pop()
        return draw(observation) + count / 50, count + 1

    failures, positions = [], []
    for interrupted in (False, True):
        player = ce.agent_from_policy(act, memory=0).new_game()
        state = ce.GameState.new()
        while state.thrown < 5:
            if interrupted and state.thrown == 2:
                failures.append(KeyboardInterrupt())
                with pytest.raises(KeyboardInterrupt):
                    player.choose(state, RNG)
            shot = ce.Shot(0.1, 0.6) if state.thrown % 2 else player.choose(state, RNG)
            player.inform(state, shot, state := state.play(shot))
        positions.append(state)
    assert positions[0] == positions[1]


def test_a_finished_game_frees_its_copy_of_the_wrappers():
    class Tracked(gym.Wrapper):
        def reset(self, **options):
            alive.add(self)
            return super().reset(**options)

    alive, counts = weakref.WeakSet(), []
    agent = ce.agent_from_policy(
        lambda seen: counts.append(len(alive)) or draw(seen), env=Tracked(single())
    )
    margins(agent)
    gc.collect()
    assert (max(counts), len(alive)) == (12, 0)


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


class LooksAhead(gym.ActionWrapper):
    def action(self, action):
        copy.deepcopy(self.env).step(action)
        return action


class Choosy(gym.Wrapper):
    def reset(self, **options):
        while True:
            super().reset(**options)


class NeverThrows(gym.Wrapper):
    def step(self, action):
        return np.zeros(54, np.float32), 0.0, False, False, {}


class Broken(gym.Wrapper):
    def step(self, action):
        return {}["missing"]


class Gentle(type(single().unwrapped)):
    def step(self, action):
        return super().step(0.3 * action)


def with_a_generator():
    env = Nudged(single())
    env.schedule = (number for number in range(9))
    return env


def with_different_rows():
    return gym.vector.SyncVectorEnv([single, lambda: ce.wrappers.Mirror(single(), "always")])


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: LooksAhead(single()), "copies its environment during a game"),
        (lambda: Choosy(single()), "resets again and again"),
        (lambda: NeverThrows(single()), "without making a throw"),
        (lambda: Broken(single()), "wrappers fail in play .KeyError: 'missing'"),
        (Gentle, "Gentle changes the step or reset of an environment"),
        (with_a_generator, "running generator"),
        (with_different_rows, "different wrappers"),
        (lambda: gym.make("CartPole-v1"), "must be a curling environment"),
    ],
)
def test_what_cannot_be_played_truly_is_refused(make, reason):
    with pytest.raises(ce.InputError, match=reason):
        throw(ce.agent_from_policy(draw, env=make()))


@pytest.mark.parametrize("what", ["position", "action_masks"])
def test_a_policy_that_reads_a_live_environment_is_refused(what):
    env = gym.make("TableCurlingAimed-v0", flat=True)
    env.reset(seed=0)
    read = {"position": lambda: env.unwrapped.state, "action_masks": env.env.action_masks}[what]
    with pytest.raises(ce.InputError, match=f"reads the {what} of a live environment"):
        throw(ce.agent_from_policy(lambda _: read() is None, env=env))
    read()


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


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda seen, memory: np.zeros((len(seen), 2)), r"must return \(action, memory\)"),
        (lambda seen, memory: (np.zeros((len(seen), 2)), 0), "one memory for each"),
        (lambda seen, memory: (np.zeros(2), memory), "one action for each"),
    ],
)
def test_a_bad_policy_with_a_memory_is_told_why(act, reason):
    with pytest.raises(ce.InputError, match=reason):
        ce.agent_from_policy(act, memory=np.zeros(3), batched=True).choose(ce.GameState.new(), RNG)
