"""A training config of format 1, or of none, in which a key that is left out had another value."""

from collections.abc import Mapping
from typing import Any

from curling_env.support.configs import merge
from curling_env.support.settings import check_format

CONFIG_FORMAT = 2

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


def _draws_only_in_training(config: Mapping[str, Any]) -> bool:
    """Whether a config draws conditions, which its evaluations did not unless it asks for that."""
    match config:
        case {"evaluation": {"hidden": True}}:
            return False
        case {"env": {"options": {"randomize": drawn}}}:
            return bool(drawn)
    return False


def upgrade_config(config: Mapping[str, Any], algo: str) -> dict[str, Any]:
    """The config in today's format, saying outright whatever it left to a default that changed."""
    if check_format(config, CONFIG_FORMAT, "The config") == CONFIG_FORMAT:
        return dict(config)
    defaults = _FORMAT_1_DEFAULTS.get(algo, {})
    if _draws_only_in_training(config):
        defaults = merge(defaults, {"evaluation": {"randomize": {}}})
    return merge(defaults, config, {"format": CONFIG_FORMAT})
