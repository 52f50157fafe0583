"""The policy in an `.agent` file of format 1."""

import pkgutil
from typing import Any

from curling_env.agents.files.sb3_model import SB3Player
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.sb3_policy import ModelPolicy
from curling_env.agents.policies.stand_in import StandIn
from curling_env.agents.policies.wrapper_kinds import WrapperKind
from curling_env.agents.policies.wrapper_views import Layer
from curling_env.game.rules import Rules
from curling_env.support.errors import require_extra


def released_policy(header: dict[str, Any], pickled: tuple[Any, list[Any]]) -> PolicyAgent:
    """The agent of a header of the kind `model` or `function`, and of what its pickle holds."""
    act, others = pickled
    rules = None
    if header.get("rules"):
        rules = Rules.parse(header["rules"]).in_version(header.get("game_version", 0), "The agent")
    if header["kind"] == "model":
        require_extra("train", "Playing a Stable-Baselines3 model")
        act = ModelPolicy.from_parts(act, "The model")
    layers = _layers(header.get("wrappers", ()), iter(others), rules or Rules())
    agent_class = SB3Player if header.get("any_house_rules") else PolicyAgent
    agent = agent_class(act, header.get("batched", True), layers, rules)
    if header.get("name"):
        agent.name = header["name"]
    return agent


def _layers(wrappers: list[dict[str, Any]], others: Any, rules: Rules) -> list[Layer]:
    env, layers = StandIn.for_rules(rules), []
    for saved in wrappers:
        if saved.get("name"):
            make = pkgutil.resolve_name(f"curling_env.wrappers:{saved['name']}")
            wrapper = make(env, **saved.get("settings", {})).transform
            spaces = wrapper.observation_space, wrapper.action_space
        else:
            wrapper, spaces = next(others)
        layers.append(Layer(WrapperKind(saved["kind"]), wrapper))
        seen, action = spaces[0] or env.observation_space, spaces[1] or env.action_space
        env = StandIn(rules, observation_space=seen, action_space=action)
    return layers
