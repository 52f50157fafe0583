"""Playing a Stable-Baselines3 model whose environment is not at hand, by making that again."""

import pkgutil
from collections.abc import Iterator, Mapping
from typing import Any

import gymnasium as gym

from curling_env.agents.policies.chain import Chain, bare_env
from curling_env.agents.policies.normalising import normaliser_of
from curling_env.agents.policies.observed import (
    could_be_mirrored,
    could_be_ours,
    rules_of_spaces,
)
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.registered import ModelAgent, forms_of, is_aimed, our_ids
from curling_env.agents.policies.sb3_policy import ModelPolicy
from curling_env.agents.policies.stamps import STAMP, stamp_of, stamped_rules
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError


def bare_model_agent(
    policy: ModelPolicy,
    model: Mapping[str, Any],
    source: str,
    statistics: bytes | None = None,
    env_id: str | None = None,
    normalize: bool | None = None,
) -> PolicyAgent:
    """The agent of a model that shows no sign of any wrapper but ours and `VecNormalize`.

    Args:
        model: its attributes.
        statistics: the `VecNormalize` file from beside it.
        env_id: the environment that it is said to have been trained on.
        normalize: whether it is said to need the statistics.
    """
    seen = model["observation_space"]
    note = stamp_of(seen)
    run_rules = stamped_rules(model.get(STAMP), source)  # `curling train` notes these.
    rules = run_rules or stamped_rules(note, source)
    env = _environment(model, source, rules, env_id)
    originals = model.get("_last_original_obs")
    last = model.get("_last_obs") if originals is None else originals
    if could_be_ours(last, seen) is False:
        raise _refusal(source, "the last observations that it saw are none that the game gives")
    if not note and not could_be_mirrored(last):
        raise _refusal(source, "it saw the stones' features without Mirror")
    if normaliser := normaliser_of(model, statistics, source, normalize):
        from stable_baselines3.common.vec_env import DummyVecEnv

        normaliser.set_venv(DummyVecEnv([lambda: env]))
    arguments = (policy, True, normaliser or env, policy.memory, source)
    if run_rules:
        return PolicyAgent(*arguments)
    agent = ModelAgent(*arguments)
    if not (rules or env_id) and rules_of_spaces(seen, model["action_space"]):
        agent.rules = None
        agent.highest = seen.high
    return agent


def _environment(
    model: Mapping[str, Any], source: str, rules: Rules | None, env_id: str | None
) -> gym.Env:
    """The environment that has a model's spaces, and agrees with its stamp and a given id."""
    seen, action = model["observation_space"], model["action_space"]
    note = stamp_of(seen)
    wrappers = note.get("wrappers", [])
    for wrapper in wrappers:
        if wrapper["settings"] is None:
            raise _refusal(source, f"it saw the game through {wrapper['name']}")
    shown = rules or rules_of_spaces(seen, action)
    if env_id:
        candidates = _of_id(env_id, shown, note, source)
    elif shown and "rules" in note:
        candidates = iter([_wrapped(bare_env(shown, **note.get("options", {})), wrappers)])
    elif shown and rules_of_spaces(seen, action):
        plain = bare_env(shown)
        plain.observation_space = seen  # Its sheet may have had another size.
        candidates = iter([_wrapped(plain, wrappers)])
    else:
        aimed = [each for each in our_ids() if is_aimed(each)]
        candidates = (env for each in aimed for env in forms_of(each, rules))
    sign = f"its observation space, a {type(seen).__name__} of shape {seen.shape}, is not ours"
    for env in candidates:
        if env.observation_space == seen and env.action_space == action:
            return env
        if env.observation_space == seen:
            sign = f"its action space is {action}, not {env.action_space}"
    if env_id:
        raise InputError(f"{source} has other spaces than {env_id}, so it was not trained on that.")
    raise _refusal(source, sign)


def _of_id(
    env_id: str, rules: Rules | None, note: Mapping[str, Any], source: str
) -> Iterator[gym.Env]:
    """The forms of an id that have the game and the wrappers which a stamp names."""
    if rules and rules.game != next(forms_of(env_id)).unwrapped.rules.game:  # type: ignore[attr-defined]
        raise InputError(f"{source} was trained on the {rules.game} game, and so not on {env_id}.")
    for env in forms_of(env_id, rules):
        present = [each.as_stamped() for each in Chain(env).transforms]
        if "rules" not in note or present == note.get("wrappers", []):
            yield env
    if "rules" in note:
        names = ", ".join(each["name"] for each in note.get("wrappers", [])) or "no wrapper"
        raise InputError(f"{source} was trained under {names}, and so not on {env_id}.")


def _wrapped(env: gym.Env, wrappers: list[dict[str, Any]]) -> gym.Env:
    for wrapper in wrappers:
        make = pkgutil.resolve_name(f"curling_env.wrappers:{wrapper['name']}")
        env = make(env, **wrapper["settings"])
    return env


def _refusal(source: str, sign: str) -> InputError:
    return InputError(
        f"{source} was trained on another environment or under a wrapper: {sign}; score it "
        "with ce.agent_from_policy(model, env=the_wrapped_env), which ce.save_agent can store."
    )
