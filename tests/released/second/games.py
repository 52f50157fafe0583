"""The parts of the program that play the environments and players that the second release added."""

import copy
from pathlib import Path

import gymnasium as gym
import numpy as np

import curling_env as ce
from curling_env import wrappers as ours
from tests.released.forms import digest, near
from tests.released.games import ROWS, play_sb3, play_single, play_vector, summary
from tests.released.second.tools import ice_positions, numbers_of, throws_of
from tests.released.tools import OTHER_RULES, POSITION, actions, ice_actions, positions

GAME, ICE = "TableCurling-v0", "IceCurlingBenchmark-v0"
_SHORT = {"stones_per_team": 3, "ends": 1}
_DRAWN = {"deceleration": (170, 210), "restitution": 0.8, "hand": {"hard": 1, "easy": 2}}
TABLE_CASES = {
    "aimed": ("TableCurlingAimed-v0", {}),
    "aimed, flat": ("TableCurlingAimed-v0", {"flat": True, "reward": "win", "rules": OTHER_RULES}),
    "self-play": ("TableCurlingSelfPlay-v0", {}),
    "self-play, mixed": ("TableCurlingSelfPlay-v0", {"hand": "hard", "opening": "mixed"}),
    "fixed info": (GAME, {"opponent": "easy", "info": "fixed"}),
    "drawn": ("TableCurlingBenchmark-v0", {"randomize": _DRAWN}),
}
ICE_CASES = {
    "ten ends": ("IceCurling-v0", {"opponent": "random"}),
    "default": ("IceCurling-v0", {"rules": _SHORT}),
    "benchmark": (ICE, {}),
    "aimed": ("IceCurlingAimed-v0", {"opponent": "easy@aims=5"}),
    "aimed, flat": ("IceCurlingAimed-v0", {"opponent": "random", "flat": True, "reward": "win"}),
    "self-play": ("IceCurlingSelfPlay-v0", {"opening": "mixed", "rules": {"ends": 1}}),
    "drawn": (ICE, {"opponent": "random", "randomize": {"curl": (0.004, 0.012)}, "rules": _SHORT}),
}
WRAPPERS = {
    "aimed": ours.AimedActions,
    "features": ours.StoneFeatures,
    "mirror": ours.Mirror,
    "mirror best": lambda env: ours.Mirror(env, "best"),
    "discrete": ours.DiscreteActions,
    "image": ours.ImageObservation,
    "dict": ours.DictObservation,
    "shaping": ours.CountShaping,
}


def _every_form(env_id, options):
    return {
        "single": play_single(gym.make(env_id, **options)),
        "vector": play_vector(gym.make_vec(env_id, ROWS, **options)),
        "sb3": play_sb3(ce.make_sb3_env(ROWS, env_id, **options)),
    }


def table_environments():
    results = {name: _every_form(*case) for name, case in TABLE_CASES.items()}
    env = gym.make("TableCurlingAimed-v0")
    env.reset(seed=1, options={"position": POSITION})
    results["masks"] = digest(env.get_wrapper_attr("action_masks")())
    envs = gym.make_vec(GAME, ROWS, opponent="random")
    envs.reset(seed=1)
    envs.unwrapped.configure(opponent={"hard@angles=11": 3, "easy": 1}, hand="easy")
    results["configured"] = summary([copy.deepcopy(envs.step(row)) for row in actions(20, ROWS)])
    results["games"] = digest(envs.unwrapped.games.observations())
    return results


def ice_environments():
    results = {name: _every_form(*case) for name, case in ICE_CASES.items()}
    results["a whole game"] = play_single(gym.make("IceCurling-v0", opponent="random"), 90)
    env, steps = ce.make_aec_env(rules=ce.Rules.ice(ends=1), hand="hard"), []
    throws = iter(ice_actions(200))
    env.reset(seed=3)
    for _ in env.agent_iter():
        steps.append(copy.deepcopy(env.last()))
        env.step(None if steps[-1][2] else next(throws))
    return {**results, "pettingzoo": summary(steps)}


def new_wrappers():
    def played(wrap, env_id):
        return play_vector(wrap(gym.make_vec(env_id, ROWS, opponent="random", opening="mixed")))

    table = {name: played(WRAPPERS[name], GAME) for name in ("aimed", "features", "mirror best")}
    return {"table": table, "ice": {name: played(wrap, ICE) for name, wrap in WRAPPERS.items()}}


def ice_engine():
    states, ice = ice_positions(), ce.IcePhysics(curl=0.01, stone_friction=0.1)
    state = states[-1]
    stones = [(stone.x, stone.y) for stone in state.stones]
    shots = ice_actions(200) * [0.12, 1, 1] + [0, 3, 0]
    hit = ce.IceShot(*ice.aim_at(*stones[0], turn=-1, speed=3.5))
    path = ce.trace_throw(stones, hit.angle, hit.speed, ice, turn=hit.turn)
    return {
        "game": digest([[(s.team.value, s.x, s.y) for s in state.stones] for state in states]),
        "observations": digest([ce.observe(state) for state in (*states, state.mirrored())]),
        "rest": digest(np.nan_to_num(ce.simulate_throws(stones, shots, physics=ice), nan=999)),
        "path": near([path.duration, np.nan_to_num([path.at(12.0), path.rest], nan=999)], 1e-9),
        "aim": near([ice.aim_at(0.5, -1), numbers_of(hit), ce.action_for(hit)], 1e-7),
        "position": state.follow(hit).after.to_dict(),
        "picture": ce.render(state, 0.5).size,
    }


def _arrays_of(games):
    names = ("teams", "to_throw", "first", "end", "thrown", "throws_left", "over", "scores", "lead")
    arrays = {name: getattr(games, name) for name in names}
    return digest([arrays, np.nan_to_num(games.stones, nan=999), games.observations()])


def batches():
    results = {}
    for game, rules in {"table": None, "ice": ce.Rules.ice(**_SHORT, extra_ends=False)}.items():
        games = ce.GameBatch.start(4, rules, seed=2, opening="mixed", first="alternate")
        steps = [_arrays_of(games)]
        while not games.over.all():
            games = games.play(ce.choose_shots("random", games), hand="easy", seed=1)
            steps.append(_arrays_of(games))
        results[game] = steps
    games = ce.GameBatch.of([POSITION, positions()[5]]).take([1, 0, 1])
    fanned = games.play(actions(3, 4) * [0.5, 0.2] + [0, 0.6], hand="hard")
    return {**results, "fanned": _arrays_of(fanned), "state": fanned.state(7).to_dict()}


def _whole_games(name, against, games, places=None, **options):
    """Each throw of some games, and their margins. `places` rounds what a network chose."""
    folder = Path(f"games-{len(list(Path().iterdir()))}")
    results = ce.evaluate(name, against, "mixed", games=games, seed=7, record=folder, **options)
    records = [ce.GameRecord.load(file) for file in sorted(folder.iterdir())]
    shots = np.array([numbers_of(throw.shot) for record in records for throw in record.throws])
    return {
        "shots": digest(shots if places is None else shots.round(places)),
        "margins": results.margins,
    }


def table_players():
    drawn = {"randomize": {"deceleration": (180, 200), "hand": ["hard", "easy"]}}
    (slow,) = ce.evaluate(
        "ppo", "easy", "random", games=8, rules={"physics": {"deceleration": 195}}
    )
    return {
        "master": _whole_games("master", "hard", 8, 10),
        "master's shots": near(throws_of(ce.make_agent("master"), positions()), 1e-10),
        "small master": _whole_games("master@budget=200", "champion@budget=100", 4, 10),
        "shaky master": _whole_games("master@budget=200", "easy", 4, 10, hand="easy"),
        "champion": _whole_games("champion", "points", 8, 10),
        "drawn physics": _whole_games("champion@budget=200", "hard", 4, 10, **drawn),
        "levels": _whole_games("hard", "easy,normal,random", 4),
        "ppo on a slow sheet": near([slow.wins, slow.draws, slow.margin]),
    }


def ice_players():
    states, one_end = ice_positions()[1::3], {"game": "ice", "rules": {"ends": 1}}
    levels = ("random", "easy", "normal", "hard", "hard@aims=7@draws=5@hits=2@guard_bonus=0")
    return {
        **{name: digest(throws_of(ce.make_agent(name), states)) for name in levels},
        "levels": _whole_games("hard", "easy,normal", 2, **one_end),
        "random games": _whole_games("random", "random", 4, game="ice"),
        "ice-champion": near(throws_of(ce.make_agent("ice-champion"), states), 1e-10),
        "its games": _whole_games("ice-champion", "hard", 2, 10, game="ice"),
    }
