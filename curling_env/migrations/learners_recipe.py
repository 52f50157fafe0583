"""The learners recipe of 0.1.0, in which PPO, SAC and TD3 share one network and one environment."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from curling_env.support.settings import Settings

_Algo = Literal["ppo", "sac", "td3"]
_Section = dict[str, Any]

_TRIALS: dict[_Algo, list[_Section]] = {
    "ppo": [
        {"learning_rate": 1e-3, "log_std_init": -2.5},
        {"learning_rate": 3e-3, "log_std_init": -2.0},
    ],
    "sac": [{"learning_rate": 1e-3, "ent_coef": 0.02}, {"learning_rate": 3e-3, "ent_coef": 0.05}],
    "td3": [
        {"learning_rate": 1e-3, "action_noise": 0.1},
        {"learning_rate": 3e-3, "action_noise": 0.3},
    ],
}
_BASELINES = ("random", "agents/guard.py:Guard", "easy", "normal", "hard")
_SIZES = {"steps": 80_000, "points": 4, "curve_games": 40, "games": 500}
_QUICK_SIZES = {
    "steps": 10_000,
    "anchored_steps": 10_000,
    "trials": {algo: [{}] for algo in _TRIALS},
    "tuning_games": 20,
}


class _OldKeys(Settings):
    """The keys that only 0.1.0 had, with its defaults. Training checks what is inside them.

    Attributes:
        trials: changes to each learner's section. Only the learners that it names are trained.
        anchored, anchored_steps: PPO with the anchored policy, trained on the mix of games and on
            Hard from the empty opening alone.
    """

    trials: dict[_Algo, list[_Section]] = Field(_TRIALS, min_length=1)
    env: _Section = Field({"count": 128, "reward": "points"})
    layers: Any = (64, 64)
    ppo: _Section = Field({"gamma": 0.9, "batch_size": 256, "n_epochs": 6, "ent_coef": 0.0})
    sac: _Section = Field({"gamma": 0.9, "gradient_steps": 3})
    td3: _Section = Field({"gamma": 0.9, "gradient_steps": 3})
    anchored: _Section = Field({"gamma": 0.9, "batch_size": 256})
    anchored_steps: Any = 40_000


def _is_old(given: Mapping[str, Any]) -> bool:
    """Whether a recipe names no `learners`, and has a key that only makes sense in 0.1.0."""
    old_keys = given.keys() & _OldKeys.model_fields.keys()
    if "learners" in given or not old_keys:
        return False
    return old_keys != {"trials"} or not _has_sections(given["trials"])


def _has_sections(trials: Any) -> bool:
    """Whether trials are as in `{sac: [{sac: {tau: 0.1}}]}`, where 0.1.0's had only numbers."""
    try:
        values = [value for some in trials.values() for trial in some for value in trial.values()]
    except (AttributeError, TypeError):
        return False
    return any(isinstance(value, Mapping) for value in values)


def _learners(old: _OldKeys, with_anchored: bool) -> dict[str, _Section]:
    network = {"policy": "mlp", "layers": old.layers}
    learners = {
        algo.upper(): {"algo": algo, "env": old.env, "network": network, algo: getattr(old, algo)}
        for algo in old.trials
    }
    if with_anchored:
        anchored = {"algo": "ppo", "steps": old.anchored_steps, "ppo": old.anchored}
        rote = {**old.env, "opponent": "hard", "opening": "empty"}
        learners["Anchored PPO"] = anchored | {"env": old.env}
        learners["Anchored PPO, by rote"] = anchored | {"env": rote}
    return learners


def upgrade(given: Mapping[str, Any], quick: bool = False) -> Mapping[str, Any]:
    """A recipe in today's form that trains the same runs. One in that form already is unchanged.

    Keys that are left out get the defaults of 0.1.0, or with `quick` its smaller ones.
    """
    if not _is_old(given):
        return given
    defaults = {"model": "last", "baselines": _BASELINES, **(_QUICK_SIZES if quick else _SIZES)}
    if given.get("cpu_minutes"):
        defaults["steps"] = None
    data = {**defaults, **given}
    old_keys = {key: data.pop(key) for key in _OldKeys.model_fields if key in data}
    old = _OldKeys.parse(old_keys, "The recipe")
    with_anchored = len(old.trials) == len(_TRIALS) or "anchored" in given
    trials = {algo: [{algo: trial} for trial in some] for algo, some in old.trials.items()}
    return data | {"learners": _learners(old, with_anchored), "trials": trials}
