"""Any function from observations to actions, or a live model, as an agent."""

import warnings
from typing import Any

from gymnasium import spaces

from curling_env.agents.base import Agent
from curling_env.agents.files.sb3_model import bare_model_agent, was_normalised
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.sb3_policy import ModelPolicy, is_model
from curling_env.agents.policies.stamps import stamped_wrapper
from curling_env.agents.policies.wrapper_kinds import is_a
from curling_env.agents.policies.wrapper_layers import layers_of, spaces_of
from curling_env.support.errors import InputError, show

MAX_NAME = 200


def agent_from_policy(
    act: Any, *, env: Any = None, batched: bool = False, name: str | None = None
) -> Agent:
    """Make an agent of a policy from any framework.

    The agent follows the policy and the wrappers' statistics as they go on learning. To keep it as
    it is now, use `save_agent`.

    An agent is asked about one position at a time, with no environment to step. So each wrapper of
    `env` is dealt with by its kind, and a subclass counts as the class that it derives from:

    - **Applied:** ours; observation and action wrappers, Gymnasium's or your own; `VecNormalize`,
      `VecTransposeImage`, `VecExtractDictObs`, `ActionMasker` and array conversions. Running
      statistics are read, and not updated.
    - **Left out,** as the policy cannot notice them: reward wrappers, monitors, recorders,
      checkers, `TimeLimit`, `Autoreset`, and those that change only the rendering.
    - **Refused:** those that need earlier steps (frame stacks, delays, clocks, sticky or repeated
      actions, the Atari set), `AddRenderObservation`, and any other that changes the spaces in its
      own `step`.
    - **Named in a warning:** any other with its own `step` or `reset`, as that code is not run. The
      score is right if the code changes only rewards or infos.

    An observation or action wrapper of your own is first tried on 24 positions, in two orders.

    - It may read `self.unwrapped.state`: the position being scored, with the thrower as Coral.
    - It may read what a wrapper inside it noted of that position, through `self.env` or
      `get_wrapper_attr`. It is refused if that note is written in place, where all games would
      share it. A note reached through a variable of your own is stale, and is not noticed.
    - It is refused if it renders, or reaches the live environment through some other variable.
    - It gets a warning if its results differ between the orders. Noise does that and is harmless,
      but so does a memory of earlier steps, which makes the score wrong.

    A recurrent model is refused, but a function that hides one cannot be noticed. A model that was
    trained under `Mirror` is refused with an environment that lacks it. Of a `DummyVecEnv` or
    `SyncVectorEnv`, the first row's wrappers are used. Those inside a `SubprocVecEnv` or
    `AsyncVectorEnv` cannot be reached, so pass one environment of your own, wrapped the same way.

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
