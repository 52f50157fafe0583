"""An environment's Gymnasium spec, in the form that other libraries store and read: plain JSON."""

import dataclasses
import enum
import os
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from curling_env.envs.opponent_labels import map_opponents, name_or_label
from curling_env.envs.options import EnvOptions
from curling_env.game.rules import MAX_ENDS_PLAYED, MAX_STONES_PER_TEAM
from curling_env.support.errors import InputError

MAX_EPISODE_STEPS = 2 * MAX_STONES_PER_TEAM * MAX_ENDS_PLAYED + 1
"""More steps than any game has. It is the same under all rules, because whoever makes an
environment from a spec may change the rules and keep the limit."""


def plain_spec(spec: EnvSpec, options: EnvOptions) -> EnvSpec:
    """A spec with its arguments as JSON values, and a limit of steps that cuts no game short."""
    checked = plain_options(options)
    kwargs = {key: checked.get(key, plain_value(given)) for key, given in spec.kwargs.items()}
    return dataclasses.replace(spec, kwargs=kwargs, max_episode_steps=MAX_EPISODE_STEPS)


def plain_value(value: Any) -> Any:
    """A setting as JSON can hold it, if it was given as a numpy value, an enum or a path."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, enum.Enum):
        return value.value
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def plain_options(options: EnvOptions) -> dict[str, Any]:
    """Every option as a JSON value, from which the same options are read again."""
    plain = options.model_dump(mode="json", exclude={"opponent", "rules", "positions"})
    plain["opponent"] = map_opponents(options.opponent, name_or_label)
    plain["rules"] = options.rules.to_dict()
    plain["positions"] = [options.read_position(each).to_dict() for each in options.positions]
    if isinstance(plain["opponent"], dict):
        plain["opponent"] = {name: float(weight) for name, weight in plain["opponent"].items()}
    return plain


def check_step_limit(max_episode_steps: Any) -> None:
    """Refuse a limit other than a spec's, which Gymnasium passes on to a batch that it remakes."""
    if max_episode_steps not in (None, MAX_EPISODE_STEPS):
        raise InputError(
            "A native batch never cuts a game short, so it takes no max_episode_steps; "
            'for that, add vectorization_mode="sync".'
        )
