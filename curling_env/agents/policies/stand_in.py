"""What takes an environment's place while its wrappers are used to score a policy.

Saved agents name `StandIn` and `set_attributes` in their pickles, so both must stay here.
"""

from typing import Any

import gymnasium as gym
import numpy as np

from curling_env.game.encoding import observation_bounds
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError

_KEPT = (
    *("observation_space", "action_space", "single_observation_space", "single_action_space"),
    *("num_envs", "render_mode"),
)


class StandIn(gym.Env):
    """Has an environment's spaces and rules but plays no game. For a wrapper, it has `env`."""

    rules: Rules

    def __init__(self, rules: Rules | None, **attributes: Any) -> None:
        vars(self).update(attributes, **({} if rules is None else {"rules": rules}))

    @classmethod
    def of(cls, env: Any, /, **attributes: Any) -> "StandIn":
        """The stand-in of an environment or a wrapper, in any form."""
        kept = {name: getattr(env, name) for name in _KEPT if hasattr(env, name)}
        return cls(None if inner_of(env) else getattr(env, "rules", None), **kept | attributes)

    @classmethod
    def for_rules(cls, rules: Rules) -> "StandIn":
        """The stand-in of one plain environment."""
        seen = gym.spaces.Box(*observation_bounds(rules), dtype=np.float32)
        action = gym.spaces.Box(-1.0, 1.0, (rules.physics.shot_space.size,), np.float32)
        return cls(rules, observation_space=seen, action_space=action)

    @property
    def unwrapped(self) -> Any:
        """The innermost stand-in."""
        return self.env.unwrapped if "env" in vars(self) else self

    def get_wrapper_attr(self, name: str) -> Any:
        """An attribute of this stand-in, or of any wrapper inside it."""
        passes_on = "env" in vars(self) and name not in vars(self)
        return self.env.get_wrapper_attr(name) if passes_on else getattr(self, name)

    def __getattr__(self, name: str) -> Any:
        if "env" in vars(self) and not name.startswith("__"):
            return getattr(self.env, name)
        raise AttributeError(f"the environment's {name!r} is not there while a policy is scored")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        return state | {"rules": self.rules.to_dict()} if "rules" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "rules" in state:
            self.rules = Rules.parse(state["rules"])

    def _refuse(self, *args: Any, **options: Any) -> Any:
        raise InputError("The environment cannot be played or drawn while a policy is scored.")

    step = reset = render = _refuse


def inner_of(env: Any) -> Any:
    """What a wrapper of any library wraps, or None if this is no wrapper."""
    own = getattr(env, "__dict__", {})
    return own.get("env", own.get("venv"))


def set_attributes(target: Any, attributes: dict[str, Any]) -> None:
    """Fill in a blank object without running any code of its class."""
    vars(target).update(attributes)
