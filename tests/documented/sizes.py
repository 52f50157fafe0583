"""Making a command line take a moment. Only its sizes change, and its other flags stay."""

import json
from pathlib import Path

import yaml

from curling_env.experiments.plan import make_plan
from curling_env.studies.registry import CATALOGUE
from curling_env.support.configs import merge
from tests.documented.lines import value_of

STEPS = 64
_MOST = {"--games": 2, "--seeds": 2, "--cpu-minutes": 0.001, "--review-minutes": 0.001}
_PLAY_GAMES = ("evaluate", "compare", "tournament", "collect", "guards", "review")

_EVALUATION = {"evaluation.times": 1, "evaluation.games": 2}
_BY_GAMES = {"games_per_task": 2, "tasks_per_slice": 2, "batch_size": 16, "memory": 1000}
_OFF_POLICY = {"learning_starts": 16, "batch_size": 16, "buffer_size": 256}
_OFF_POLICY_CLASSES = ("DQN", "TQC", "SAC", "TD3", "CrossQ")

_MOST_IN_A_RECIPE = {
    **{"games": 2, "ends": 12, "positions": 12, "play_outs": 4, "later_ends": 2, "candidates": 2},
    **{"times": 0, "throws": 100, "tries": 50, "computer_factor": 1},
    **{"budget": 100, "shot_budget": 500, "steps": 1, "seeds": 2, "points": 1, "checkpoints": 1},
    **{"cpu_minutes": 0.0001, "n_steps": 2},
}
"""By a key's name, or by the last word of it."""
_LONG_LISTS = ("targets", "players", "hands", "curls")
_STUDY = {
    "hands": ["easy"],
    "real_games": 12,
    "bonus_games": 4,
    "sensitivity.share": 0.01,
    "sensitivity.between_searches": False,
}


def smaller(words):
    """The words of a command line, with its sizes cut."""
    words = list(words)
    for flag, most in _MOST.items():
        if flag in words:
            words[words.index(flag) + 1] = str(most)
    if words[0] == "review" and "games/" not in words:
        words += ["--play-outs", "40"]
    elif words[0] == "review":
        words += ["--judge", "master@budget=100"]
    if words[0] in _PLAY_GAMES and "--games" not in words:
        return [*words, "--games", "2"]
    if words[0] == "train":
        return _smaller_run(words)
    if words[0] == "experiment" and words[1] != "list":
        return [*words, *_sets(_smaller_recipe(words[1], "--quick" in words))]
    if words[0] == "replay":
        return [*words, "--speed", "8", "--scale", "0.25"]
    return words


def _sets(keys):
    return [word for key, value in keys.items() for word in ("--set", f"{key}={json.dumps(value)}")]


def _smaller_run(words):
    if "--resume" in words:
        if "--steps" in words:
            words[words.index("--steps") + 1] = str(3 * STEPS)
        return words
    files = [word for word in words[1:2] if word.endswith(".yaml")]
    config = yaml.safe_load(Path(files[0]).read_text("utf-8")) if files else {}
    algo = value_of("--algo", words) or config.get("algo", "ppo")
    steps, keys = STEPS, {"env.count": 4}
    if algo in ("self_play", "distil"):
        steps, keys = 8, {f"{algo}.{key}": most for key, most in _BY_GAMES.items()}
        if "calibration_games" in config.get(algo, {}):
            keys[f"{algo}.calibration_games"] = 4
    elif algo == "ppo":
        keys |= {"ppo.n_steps": 8, "ppo.batch_size": 32}
    elif algo in ("sac", "td3"):
        keys |= {f"{algo}.{key}": most for key, most in _OFF_POLICY.items()}
    elif algo.endswith(_OFF_POLICY_CLASSES):
        keys |= {f"arguments.{key}": most for key, most in _OFF_POLICY.items()}
    else:
        keys |= {"arguments.n_steps": 8, "arguments.batch_size": 32}
    budget = [] if "--cpu-minutes" in words else ["--steps", str(steps)]
    return [*words, *budget, *_sets(keys | _EVALUATION)]


def _capped(value, most=None):
    if isinstance(value, dict):
        return {key: _capped(item, _most_of(str(key), most)) for key, item in value.items()}
    if isinstance(value, list):
        return [_capped(item) for item in value]
    return min(value, most) if most is not None and isinstance(value, int | float) else value


def _most_of(key, otherwise):
    return _MOST_IN_A_RECIPE.get(key, _MOST_IN_A_RECIPE.get(key.rpartition("_")[2], otherwise))


def _smaller_recipe(what, quick):
    recipe = make_plan(CATALOGUE, what).recipe.model_dump(mode="json")
    # Under --quick every key is given, so that the recipe is the same as without it.
    keys = {key: value for key, value in _capped(recipe).items() if quick or value != recipe[key]}
    for key in _LONG_LISTS:
        if isinstance(recipe.get(key), list) and len(recipe[key]) > 2:
            first, *_, last = _capped(recipe[key])
            keys[key] = [first, last]
    if "learners" in recipe:
        keys["learners"] = _fewer_learners(_capped(recipe["learners"]))
    if "comeback_games" in recipe:
        keys |= {"ends": 3, "hands": ["hard"]}
    if "real_games" in recipe:
        keys |= _STUDY
    return keys


def _fewer_learners(learners):
    """Of those that are only one of our configs, which run by themselves, two are kept."""
    return {
        name: merge(keys, {"env": {"count": 4}})
        for place, (name, keys) in enumerate(learners.items())
        if place < 2 or set(keys) != {"from"}
    }


def work_of(words):
    """What an `experiment` line plays. Two lines with the same work can share their games."""
    plan = make_plan(CATALOGUE, words[1])
    return tuple(plan.parts), plan.recipe.model_dump_json(), value_of("--seed", words)
