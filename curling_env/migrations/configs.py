"""A training config of an earlier format, in which a key that is left out had another value."""

from collections.abc import Collection, Mapping
from typing import Any

from curling_env.support.configs import merge
from curling_env.support.settings import check_format

CONFIG_FORMAT = 3

_PPO_DEFAULTS = {
    "steps": 800_000,
    "evaluation": {"times": 10, "games": 200},
    "env": {
        "opponent": {"easy": 1, "normal": 2, "hard": 2},
        "opening": "mixed",
        "reward": {"points": 0.25, "win": 1},
    },
    "ppo": {
        "n_steps": 16,
        "gae_lambda": 0.7,
        "ent_coef": 0.02,
        "optimizer": "adam",
        "overlap": False,
    },
}
_FORMAT_1_DEFAULTS: dict[str, dict[str, Any]] = {
    "ppo": _PPO_DEFAULTS,
    "self_play": {"steps": 800_000},
    "distil": {"steps": 800_000},
}
_FORMAT_2_DEFAULTS: dict[str, dict[str, Any]] = {
    "ppo": {
        "steps": 1_300_000,
        "evaluation": {"times": 6},
        "env": {"opponent": {"easy": 1, "normal": 3, "hard": 8}, "reward": "win"},
        "ppo": {"learning_rate": 2e-3, "ent_coef": 0.05, "vf_coef": 0.5},
    },
}
"""Format 1 has these too, but for those of its own."""


def _draws_only_in_training(config: Mapping[str, Any]) -> bool:
    """Whether a config draws conditions, which its evaluations did not unless it asks for that."""
    match config:
        case {"evaluation": {"hidden": True}}:
            return False
        case {"env": {"options": {"randomize": drawn}}}:
            return bool(drawn)
    return False


def _starts_from_weights(config: Mapping[str, Any]) -> bool:
    """Whether a config names the policy to start from, which then has anchors of its own."""
    match config:
        case {"network": {"start_from": name}}:
            return name is not None
    return False


def upgrade_config(config: Mapping[str, Any], algo: str, keys: Collection[str]) -> dict[str, Any]:
    """The config in today's format, saying outright whatever it left to a default that changed.

    Args:
        keys: those that the algorithm's config has at its top.
    """
    found = check_format(config, CONFIG_FORMAT, "The config")
    defaults = []
    if found <= 2:
        defaults.append(_FORMAT_2_DEFAULTS.get(algo, {}))
        if "network" in keys and not _starts_from_weights(config):
            defaults.append({"network": {"anchors": "rough"}})
    if found == 1:
        defaults.append(_FORMAT_1_DEFAULTS.get(algo, {}))
        if _draws_only_in_training(config):
            defaults.append({"evaluation": {"randomize": {}}})
    return merge(*defaults, config, {"format": CONFIG_FORMAT})
