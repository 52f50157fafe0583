"""Any function from observations to actions, or a live model, as an agent."""

from typing import Any

from gymnasium import spaces

from curling_env.agents.base import Agent
from curling_env.agents.policies.asker import takes_masks
from curling_env.agents.policies.bare_model import bare_model_agent
from curling_env.agents.policies.layers import spaces_of
from curling_env.agents.policies.libraries import is_a
from curling_env.agents.policies.normalising import was_normalised
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.sb3_policy import ModelPolicy, is_model
from curling_env.agents.policies.stamps import stamp_of
from curling_env.agents.signatures import can_take
from curling_env.support.errors import InputError, show

MAX_NAME = 200


def agent_from_policy(
    act: Any,
    *,
    env: Any = None,
    batched: bool = False,
    memory: Any = None,
    name: str | None = None,
) -> Agent:
    """Make an agent of a policy from any framework.

    The wrappers of `env` are really run. Each game steps its own copy of them, with the match in
    the environment's place and the agent's team shown as Coral. So frame stacks, delays, sticky
    actions and wrappers of your own all act as they did in training. Running statistics are read
    and not updated, and whatever a wrapper draws at random comes from the game's seed.

    The agent follows the policy and the wrappers' statistics as they go on learning. To keep it as
    it is now, use `save_agent`.

    Args:
        act: from an observation to an action, as it would be called around `env.step`. If it has
            a parameter called `action_masks`, it is given the wrappers' masks too. It may also be
            a Stable-Baselines3 policy, or a model, whose own environment is the default for `env`.
        env: the wrapped environment that it was trained on, in any form. It is neither stepped nor
            changed.
        batched: `act` takes k observations at once and returns k actions, which is much faster.
            Without this or `memory`, a match shows it each game whole and in order.
        memory: what the policy remembers as a game begins, such as an array of zeros. It is then
            called as `act(observation, memory)`, and returns `(action, memory)`. If `batched`, the
            memory is an array or tensor, or a tuple or dict of them, and gets a row for each game.
        name: what results and `info["opponent"]` call it.
    """
    if name is not None and not (isinstance(name, str) and 0 < len(name.strip()) <= MAX_NAME):
        raise InputError(f"An agent's name is 1 to {MAX_NAME} characters, not {show(name)}.")
    if is_model(act):
        if memory is not None:
            raise InputError("memory= is for a function; a recurrent model brings its own.")
        agent = _agent_from_model(act, vars(act).get("env") if env is None else env)
        name = name or type(act).__name__
    elif callable(act):
        _check_parameters(act, memory is not None)
        agent = PolicyAgent(act, batched, env, memory)
    else:
        raise InputError(f"A policy is a function from observation to action, not {show(act)}.")
    if name:
        agent.name = name.strip()
    return agent


def _check_parameters(act: Any, has_memory: bool) -> None:
    masks = ["action_masks"] if takes_masks(act) else []
    if has_memory and not can_take(act, 2, *masks):
        raise InputError("With memory=, the policy must take (observation, memory).")
    if not has_memory and not can_take(act, 1, *masks):
        raise InputError("The policy must take only an observation, unless memory= is given.")


def _agent_from_model(model: Any, env: Any) -> PolicyAgent:
    policy = ModelPolicy.of(model)
    source = f"This {type(model).__name__}"
    if env is None:
        return bare_model_agent(policy, vars(model), source)
    agent = PolicyAgent(policy, True, env, policy.memory, source)
    chain = agent.chain
    assert chain is not None
    seen, action = spaces_of(chain.env)
    picture = isinstance(seen, spaces.Dict) or len(seen.shape or ()) == 3  # It may be transposed.
    if action != model.action_space or not (picture or seen == model.observation_space):
        raise InputError(f"{source} has other spaces than env=, so it had other wrappers.")
    present = [each.as_stamped() for each in chain.transforms]
    for needed in stamp_of(model.observation_space).get("wrappers", []):
        alike = [each["settings"] for each in present if each["name"] == needed["name"]]
        if not alike or needed["settings"] not in (None, *alike):
            raise InputError(
                f"{source} was trained under {needed['name']}, which its environment now lacks or "
                "has with other settings; wrap that as in training."
            )
    normalises = any(is_a(layer, "stable_baselines3:VecNormalize") for layer in chain.layers)
    if not normalises and was_normalised(vars(model)):
        raise InputError(
            f"{source} was trained under VecNormalize, which its environment now lacks; load that "
            "around it, or if only rewards were normalised add VecNormalize(env, norm_obs=False)."
        )
    return agent
