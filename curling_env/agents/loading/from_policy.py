"""Any function from observations to actions, or a live model, as an agent."""

import warnings
from typing import Any

from gymnasium import spaces

from curling_env.agents.base import Agent
from curling_env.agents.loading.policy_agent import PolicyAgent
from curling_env.agents.loading.sb3_model import bare_model_agent, was_normalised
from curling_env.agents.loading.sb3_policy import ModelPolicy, is_model
from curling_env.agents.loading.stamps import stamped_wrapper
from curling_env.agents.loading.wrapper_kinds import is_a
from curling_env.agents.loading.wrapper_layers import layers_of, spaces_of
from curling_env.support.errors import InputError, show

MAX_NAME = 200


def agent_from_policy(
    act: Any, *, env: Any = None, batched: bool = False, name: str | None = None
) -> Agent:
    """Make an agent of a policy from any framework.

    Args:
        act: from an observation to an action, as it would be called around `env.step`. If it has
            a parameter called `action_masks`, it is given the wrappers' masks too. It may also be
            a Stable-Baselines3 model, whose own environment is then the default for `env`.
        env: the wrapped environment that it was trained on, in any form. Its wrappers then stand
            between the game and the policy. The environment is neither stepped nor changed.
        batched: `act` takes k observations at once and returns k actions, which is much faster.
        name: what results and `info["opponent"]` call it.
    """
    if name is not None and not (isinstance(name, str) and 0 < len(name.strip()) <= MAX_NAME):
        raise InputError(f"An agent's name is 1 to {MAX_NAME} characters, not {show(name)}.")
    if is_model(act):
        agent = _agent_from_model(act, act.get_env() if env is None else env)
        name = name or type(act).__name__
    elif callable(act):
        agent = PolicyAgent(act, batched, *(([], None) if env is None else layers_of(env)))
    else:
        raise InputError(f"A policy is a function from observation to action, not {show(act)}.")
    if name:
        agent.name = name.strip()
    return agent


def _agent_from_model(model: Any, env: Any) -> PolicyAgent:
    policy, source = ModelPolicy.of(model), f"This {type(model).__name__}"
    if env is None:
        return bare_model_agent(policy, vars(model), source)
    layers, rules = layers_of(env)
    seen, action = spaces_of(env)
    picture = isinstance(seen, spaces.Dict) or len(seen.shape or ()) == 3  # It may be transposed.
    if action != model.action_space or not (picture or seen == model.observation_space):
        raise InputError(f"{source} has other spaces than env=, so it had other wrappers.")
    shown = [seen, *(getattr(layer.wrapper, "observation_space", None) for layer in layers)]
    needed = stamped_wrapper(model.observation_space)
    if needed and needed not in map(stamped_wrapper, shown):
        raise InputError(
            f"{source} was trained under {needed}, which its environment now lacks; "
            "wrap that as in training."
        )
    normalises = any(is_a(layer.wrapper, "stable_baselines3:VecNormalize") for layer in layers)
    if was_normalised(vars(model)) and not normalises:
        warnings.warn(
            f"{source} was trained under VecNormalize, which its environment now lacks; the "
            "score is right only if that normalised nothing but rewards.",
            stacklevel=3,
        )
    return PolicyAgent(policy, True, layers, rules, source)
