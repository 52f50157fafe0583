"""The parts of the program that play games: every environment in every form, and the engine."""

import copy
import pickle

import gymnasium as gym
import numpy as np

import curling_env as ce
from tests.released.forms import digest, near
from tests.released.tools import OTHER_RULES, POSITION, actions, ice_actions, positions

GAME, BENCHMARK, SHOT = "TableCurling-v0", "TableCurlingBenchmark-v0", "TableCurlingShot-v0"


class Drawer:
    """A user's opponent, asked from Python."""

    def choose(self, state, rng):
        return ce.Shot(*state.rules.physics.aim_at(rng.uniform(-60, 60), 10 * state.thrown))


CASES = {
    "default": (GAME, {}),
    "easy": (GAME, {"opponent": "easy", "first": "agent", "hand": "normal"}),
    "hard": (GAME, {"opponent": "hard", "first": "opponent", "opening": "random"}),
    "random": (GAME, {"opponent": "random", "reward": "win", "opponent_hand": "easy"}),
    "weights": (GAME, {"opponent": {"easy": 1, "hard@angles=11": 2}, "hand": (0.01, 0.02)}),
    "repeats": (GAME, {"opponent": ["random", "random", "easy"], "opening": "mixed"}),
    "object": (GAME, {"opponent": [Drawer(), "easy"]}),
    "rules": (GAME, {"opponent": "easy", "rules": OTHER_RULES}),
    "positions": (GAME, {"positions": [POSITION], "position_share": 0.5}),
    "benchmark": (BENCHMARK, {}),
    **{task: (SHOT, {"task": task}) for task in ("draw", "guard", "takeout", "raise", "hammer")},
}
WRAPPERS = {
    "discrete": lambda env: ce.wrappers.DiscreteActions(env, angles=9, weights=5),
    "image": lambda env: ce.wrappers.ImageObservation(env, width=48),
    "dict": lambda env: ce.wrappers.DictObservation(env),
    "mirror": lambda env: ce.wrappers.Mirror(env),
    "mirror left": lambda env: ce.wrappers.Mirror(env, when="left"),
    "mirror always": lambda env: ce.wrappers.Mirror(env, "always"),
    "shaping": lambda env: ce.wrappers.CountShaping(env, gamma=0.9, scale=0.25),
}
STEPS, ROWS = 20, 3


def _actions_for(space, *shape):
    if isinstance(space, gym.spaces.Discrete):
        return np.arange(np.prod(shape)).reshape(shape) * 7 % space.n
    if isinstance(space, gym.spaces.MultiDiscrete):
        return np.arange(np.prod(shape)).reshape(*shape, 1) * 13 // 3 % space.nvec
    return actions(*shape) if space.shape == (2,) else ice_actions(*shape)


def summary(steps):
    """Steps are an observation, a reward, flags and an info. Hashing each shows which differs."""
    observations, rewards, *flags, infos = zip(*steps, strict=True)
    hashed = map(digest, (observations, rewards, flags, infos))
    return dict(zip(("observations", "rewards", "flags", "infos"), hashed, strict=True))


def play_single(env, count=STEPS):
    starts, steps = [env.reset(seed=3)], []
    for action in _actions_for(env.action_space, count):
        steps.append(env.step(action))
        if steps[-1][2]:
            starts.append(env.reset())
    return {"resets": digest(starts), **summary(steps)}


def play_vector(envs, by_hand=False):
    starts, steps = [copy.deepcopy(envs.reset(seed=3))], []
    for action in _actions_for(envs.single_action_space, STEPS, ROWS):
        steps.append(copy.deepcopy(envs.step(action)))
        if by_hand and steps[-1][2].any():
            starts.append(copy.deepcopy(envs.reset(options={"reset_mask": steps[-1][2]})))
    return {"resets": digest(starts), **summary(steps)}


def play_sb3(venv):
    venv.seed(3)
    start, steps = digest(venv.reset()), []
    for action in _actions_for(venv.action_space, STEPS, ROWS):
        steps.append(copy.deepcopy(venv.step(action)))
        for info in steps[-1][-1]:
            info.get("episode", {}).pop("t", None)  # Seconds by the clock.
    return {"resets": start, **summary(steps)}


def single():
    results = {name: play_single(gym.make(id, **given)) for name, (id, given) in CASES.items()}
    env = gym.make(f"curling_env:{GAME}", render_mode="ansi")
    boxes = (env.observation_space, env.action_space)
    results["spaces"] = digest([(box.low, box.high) for box in boxes])
    results["from a position"] = digest(env.reset(seed=1, options={"position": POSITION}))
    results["state"], results["text"] = env.unwrapped.state.to_dict(), type(env.render()).__name__
    results["pickled"] = digest(pickle.loads(pickle.dumps(env)).step([0.0, 0.8]))
    env = gym.make(GAME, render_mode="rgb_array")
    env.reset(seed=1)
    results["frame"] = [env.render().shape, env.metadata["render_fps"]]
    return results


def vector():
    results = {
        name: play_vector(gym.make_vec(id, ROWS, **given)) for name, (id, given) in CASES.items()
    }
    for mode in ("same_step", "disabled"):
        envs = gym.make_vec(BENCHMARK, num_envs=ROWS, autoreset_mode=mode, threads=2)
        results[mode] = play_vector(envs, by_hand=mode == "disabled")
    envs.reset(seed=1, options={"position": [POSITION, None, POSITION]})
    results["states"] = [digest(ce.observe(state)) for state in envs.unwrapped.states]
    envs.close()
    return results


def wrappers():
    return {
        name: {
            "single": play_single(wrap(gym.make(BENCHMARK))),
            "vector": play_vector(wrap(gym.make_vec(BENCHMARK, ROWS))),
        }
        for name, wrap in WRAPPERS.items()
    }


def sb3_env():
    made = {name: ce.make_sb3_env(ROWS, id, **given) for name, (id, given) in CASES.items()}
    made |= {name: wrap(ce.make_sb3_env(ROWS, BENCHMARK)) for name, wrap in WRAPPERS.items()}
    return {name: play_sb3(venv) for name, venv in made.items()}


def pettingzoo():
    cases = {
        "default": {},
        "mixed": {"hand": "hard", "opening": "mixed", "reward": "win", "first": "mint"},
        "rules": {"hand": "easy", "opening": "random", "rules": OTHER_RULES, "first": "coral"},
    }
    results = {}
    for name, options in cases.items():
        env, seats, steps, throws = ce.make_aec_env(**options), [], [], iter(actions(200))
        for seed in (3, None, None):
            env.reset(seed=seed)
            for seat in env.agent_iter():
                seats.append(seat)
                steps.append(copy.deepcopy(env.last()))
                env.step(None if steps[-1][2] else next(throws))
        score = env.unwrapped.game_state.score.to_dict()
        results[name] = {"seats": digest(seats), "score": score, **summary(steps)}
    return results


def engine():
    states = positions()
    state, shot = states[7], ce.Shot(angle=0.02, weight=0.9)
    stones = [(stone.x, stone.y) for stone in state.stones]
    throw, physics = state.follow(shot), ce.Physics(deceleration=188, restitution=0.9)
    path = ce.trace_throw(stones, 0.02, 0.9, physics)
    state.save("position.json")
    shots = actions(200) * [0.6, 0.5] + [0, 0.65]
    return {
        "game": digest([[(s.team.value, s.x, s.y) for s in state.stones] for state in states]),
        "observations": digest([ce.observe(state) for state in states]),
        "turns": digest(
            [(s.to_throw.value, s.hammer.value, s.stones_left("mint")) for s in states]
        ),
        "position": ce.GameState.load("position.json").to_dict(),
        "scoring": [[stone.team, stone.distance] for stone in state.scoring],
        "mirrored": digest(ce.observe(state.mirrored())),
        "skipped": [state.skip().score.to_dict(), states[-1].skip().is_over],
        "winner": states[-1].play(shot).winner,
        "throw": [throw.points, throw.rule_broken, throw.stones, throw.after == state.play(shot)],
        "rules": ce.GameState.new(ce.Rules(**OTHER_RULES)).rules.to_dict(),
        "rest": digest(np.nan_to_num(ce.simulate_throws(stones, shots, physics=physics), nan=999)),
        "path": near([path.duration, np.nan_to_num(path.at(1.5))], 1e-9),
        "aim": near([physics.aim_at(30, -40), ce.action_for(shot)], 1e-7),
    }
