"""The `.agent` file: a zip archive of a JSON header and what the header names.

Loading one runs its author's code, through pickle or as the source that it holds.
"""

import io
import json
import pickle
import pkgutil
import sys
import zipfile
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import Field

from curling_env.agents.base import Agent
from curling_env.agents.files.agent_files import AgentFile
from curling_env.agents.files.sb3_model import SB3Player, check_unpacked_size
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.policies.sb3_policy import ModelPolicy
from curling_env.agents.policies.stand_in import StandIn
from curling_env.agents.policies.wrapper_kinds import WrapperKind
from curling_env.agents.policies.wrapper_views import Layer
from curling_env.agents.trained import refuse_settings
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.support.errors import InputError, require_extra, show
from curling_env.support.fields import Whole
from curling_env.support.files import MAX_TEXT_BYTES, PathLike, atomic, decode, parse_json
from curling_env.support.settings import Settings, check_format

AGENT_FORMAT = 1
HEADER, PICKLE, STATISTICS, FILES = "agent.json", "agent.pkl", "vecnormalize.pkl", "files/"
PUBLIC_WRAPPERS = "curling_env.wrappers"
PYTHON = "{}.{}".format(*sys.version_info)


class SavedWrapper(Settings):
    """One layer. Ours has its public name and settings; any other is the next in the pickle."""

    kind: WrapperKind
    name: str | None = Field(None, pattern=r"^[A-Z]\w*$")
    settings: dict[str, Any] = Field(default_factory=dict)


class AgentHeader(Settings):
    """What an `.agent` file says about itself.

    Attributes:
        kind: `model` (Stable-Baselines3), `function` and `object` are in the pickle, with their
            wrappers. `built_in` is a name, and `file` is another agent file with its neighbours.
        python: the version that it needs, if the pickle holds compiled code.
        rules, game_version: what a policy was trained for, if that is known.
        any_house_rules: it is held only to the rules that shape its observation.
        wrappers: from the inside out.
        source, member, settings: the name or file, as `source:member@settings`.
        neighbours: each module's path among the files.
    """

    format: Whole = AGENT_FORMAT
    kind: Literal["model", "function", "object", "built_in", "file"]
    name: str | None = None
    python: str | None = None
    rules: Rules | None = None
    game_version: Whole = 0
    any_house_rules: bool = False
    batched: bool = True
    wrappers: tuple[SavedWrapper, ...] = ()
    source: str = ""
    member: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    neighbours: dict[str, str] = Field(default_factory=dict)


def write_agent_file(path: PathLike, header: AgentHeader, members: Mapping[str, bytes]) -> None:
    """Write the file atomically. The same contents give the same bytes."""
    fields = {"format": header.format, **header.changed()}
    if header.rules:
        fields |= {"rules": header.rules.to_dict(), "game_version": header.rules.version}
    with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, data in {HEADER: json.dumps(fields, indent=1).encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def read_agent_file(file: AgentFile) -> tuple[AgentHeader, dict[str, bytes]]:
    """The header and the other members. Nothing is run."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            check_unpacked_size(archive, file.path)
            members = {name: archive.read(name) for name in archive.namelist()}
        text = members.pop(HEADER)[:MAX_TEXT_BYTES]
    except InputError:
        raise
    except Exception:  # zipfile and zlib raise a dozen kinds between them.
        raise InputError(f"{file.path} is damaged, or was not written by save_agent.") from None
    fields = parse_json(decode(text, f"The header of {file.path}"), file.path)
    check_format(fields, AGENT_FORMAT, file.path)
    return AgentHeader.parse(fields, file.path), members


def load_saved_agent(
    load_other: Callable[[str | AgentFile, Hand, dict[str, Any]], Agent],
    file: AgentFile,
    hand: Hand,
    settings: dict[str, Any],
) -> Agent:
    """The agent in an `.agent` file. `load_other` makes one of a built-in name or a file."""
    header, members = read_agent_file(file)
    try:
        if header.kind in ("built_in", "file"):
            held = header.source if header.kind == "built_in" else _held(file, header, members)
            return load_other(held, hand, header.settings | settings)
        refuse_settings(file.path, settings)
        return _unpickled(file.path, header, members[PICKLE])
    except ModuleNotFoundError as error:
        module = show(error.name)
        raise InputError(f"{file.path} needs the module {module}, which is missing.") from None
    except (InputError, ImportError):
        raise
    except Exception as error:  # Whatever pickle, and the code that it runs, may raise.
        cause = show(f"{type(error).__name__}: {error}")
        raise InputError(f"{file.path} is damaged, or needs other packages ({cause}).") from error


def _held(file: AgentFile, header: AgentHeader, members: dict[str, bytes]) -> AgentFile:
    """The file inside, as if it lay beside the archive, where it may look for its data."""
    name = PurePosixPath(header.source).name
    if name.lower().endswith(".agent"):
        raise ValueError("an .agent file holds another")
    neighbours = [(key, path, members[FILES + path]) for key, path in header.neighbours.items()]
    path, data = file.path.removesuffix(file.name) + name, members[FILES + name]
    return AgentFile(path, header.member, data, members.get(STATISTICS), tuple(neighbours))


def _unpickled(path: str, header: AgentHeader, data: bytes) -> Agent:
    if header.python not in (None, PYTHON):
        raise InputError(
            f"{path} holds code compiled by Python {show(header.python)}, and this is {PYTHON}; "
            "load it with that version, or save it again with this one."
        )
    if header.kind == "model":
        require_extra("train", "Playing a Stable-Baselines3 model")
    rules = header.rules and header.rules.in_version(header.game_version, path)
    policy, others = pickle.loads(data)
    if header.kind == "object":
        return policy
    act = ModelPolicy.from_parts(policy, path) if header.kind == "model" else policy
    layers = _layers(header.wrappers, iter(others), rules or Rules())
    agent_class = SB3Player if header.any_house_rules else PolicyAgent
    agent = agent_class(act, header.batched, layers, rules, path)
    if header.name:
        agent.name = header.name
    return agent


def _layers(wrappers: tuple[SavedWrapper, ...], others: Any, rules: Rules) -> list[Layer]:
    """Ours are made again by their public names, as Gymnasium makes those of an `EnvSpec`."""
    env, layers = StandIn.for_rules(rules), []
    for saved in wrappers:
        if saved.name:
            make = pkgutil.resolve_name(f"{PUBLIC_WRAPPERS}:{saved.name}")
            wrapper = make(env, **saved.settings).transform
            spaces = wrapper.observation_space, wrapper.action_space
        else:
            wrapper, spaces = next(others)
        layers.append(Layer(saved.kind, wrapper))
        seen, action = spaces[0] or env.observation_space, spaces[1] or env.action_space
        env = StandIn(rules, observation_space=seen, action_space=action)
    return layers
