"""Storing any agent as one `.agent` file."""

import json
import pickle
import pkgutil
from typing import Any

from curling_env.agents.files.agent_files import AgentFile
from curling_env.agents.files.pickling import pickle_for_file
from curling_env.agents.files.saved_agent import (
    FILES,
    PICKLE,
    PUBLIC_WRAPPERS,
    PYTHON,
    STATISTICS,
    AgentHeader,
    SavedWrapper,
    read_agent_file,
    write_agent_file,
)
from curling_env.agents.files.sb3_model import SB3Player
from curling_env.agents.names.players import Player, origin_of
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.sb3_policy import ModelPolicy
from curling_env.agents.policies.wrapper_kinds import WrapperKind
from curling_env.agents.policies.wrapper_layers import spaces_of
from curling_env.agents.policies.wrapper_views import Layer
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike, user_path

_Contents = tuple[AgentHeader, dict[str, bytes]]


def save_agent(agent: Any, path: PathLike) -> None:
    """Store an agent in one file, which then serves as its name everywhere.

    Loading the file runs pickle, and so its author's code, unless it holds only a built-in name
    or exported weights. A file that is already there is replaced.

    Functions and classes of your own are stored as compiled code. Whoever loads the file needs none
    of your modules, but does need the same Python version, such as 3.12, and the installed packages
    that the agent uses. Data files are not stored. Nor is a model's optimiser, so training cannot
    be resumed from the file.

    Args:
        agent: a Stable-Baselines3 model or what `agent_from_policy` returns, which is stored with
            its wrappers as it is now; any object with `choose`; or an agent's name, whose file is
            stored with all that it imports from beside it.
        path: it must end in `.agent`.
    """
    if not (hasattr(path, "__fspath__") or isinstance(path, str)):
        raise InputError(f"save_agent takes an agent and then a path, not {show(path)}.")
    if user_path(path).suffix.lower() != ".agent":
        raise InputError(f"A saved agent's file must end in .agent, and {path} does not.")
    player = Player.of(agent)
    source, settings = origin_of(player)
    if isinstance(source, str | AgentFile):
        contents = _of_name(source, settings)
    elif isinstance(source, PolicyAgent):
        contents = _of_policy(source)
    elif type(source).__module__.startswith("curling_env."):
        raise InputError(f"This {type(source).__name__} has no name or file to store it by.")
    else:
        contents = _pickled(AgentHeader(kind="object"), source, [])
    write_agent_file(path, *contents)


def _of_name(source: str | AgentFile, settings: dict[str, Any]) -> _Contents:
    try:
        json.dumps(settings, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError(f"Only plain settings can be stored, not {show(settings)}.") from None
    if isinstance(source, str):
        return AgentHeader(kind="built_in", source=source, settings=settings), {}
    if source.suffix == ".agent":
        header, members = read_agent_file(source)
        return header.replace(settings=header.settings | settings), members
    members = {FILES + path: data for _, path, data in source.neighbours}
    members[FILES + source.name] = source.data
    if source.statistics is not None:
        members[STATISTICS] = source.statistics
    neighbours = {module: path for module, path, _ in source.neighbours}
    names = {"source": source.name, "member": source.member, "neighbours": neighbours}
    return AgentHeader.parse({"kind": "file", "settings": settings, **names}), members


def _of_policy(agent: PolicyAgent) -> _Contents:
    wrappers, others = [], []
    for layer in agent.layers:
        if name := _public_name(layer):
            settings = json.loads(json.dumps(layer.wrapper.settings, default=lambda n: n.tolist()))
            wrappers.append(SavedWrapper(kind=layer.kind, name=name, settings=settings))
        else:
            wrappers.append(SavedWrapper(kind=layer.kind))
            others.append((layer.wrapper, spaces_of(layer.wrapper)))
    header = AgentHeader(
        kind="model" if isinstance(agent.act, ModelPolicy) else "function",
        name=vars(agent).get("name"),
        rules=agent.rules,
        any_house_rules=isinstance(agent, SB3Player),
        batched=agent.batched,
        wrappers=tuple(wrappers),
    )
    policy = agent.act.parts() if isinstance(agent.act, ModelPolicy) else agent.act
    return _pickled(header, policy, others)


def _public_name(layer: Layer) -> str | None:
    """The name in `curling_env.wrappers` that makes this layer again, if there is one."""
    if layer.kind != WrapperKind.CURLING:
        return None
    public = getattr(pkgutil.resolve_name(PUBLIC_WRAPPERS), layer.wrapper.wrapper, None)
    same = getattr(public, "transform_class", None) is type(layer.wrapper)
    return layer.wrapper.wrapper if same else None


def _pickled(header: AgentHeader, policy: Any, others: list[Any]) -> _Contents:
    try:
        data = pickle_for_file((policy, others))
    except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"The agent cannot be stored, as pickle refuses it ({error}).") from error
    return header.replace(python=PYTHON if b"CodeType" in data else None), {PICKLE: data}
