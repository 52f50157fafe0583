"""The `.agent` file: a zip archive of a JSON header and what the header names.

Loading one runs its author's code, through pickle or as the source that it holds.
"""

import io
import json
import sys
import zipfile
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import Field

from curling_env.agents.base import Agent
from curling_env.agents.files.agent_files import AgentFile
from curling_env.agents.files.sb3_model import check_unpacked_size
from curling_env.agents.policies.pickling import unpickle, unpickle_agent
from curling_env.agents.policies.policy_agent import PolicyAgent
from curling_env.agents.trained import refuse_settings
from curling_env.game.shots import Hand, HandSetting
from curling_env.migrations import agent_files
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Whole
from curling_env.support.files import MAX_TEXT_BYTES, PathLike, atomic, parse_json
from curling_env.support.settings import Settings, check_format

AGENT_FORMAT = 2
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

HEADER = "agent.json"
PICKLE = "agent.pkl"
"""The member of the zip that holds the agent itself."""
CHANGES = "changes.pkl"
"""The attributes that were set on a built-in agent, or one from weights, after it was made."""
STATISTICS = "vecnormalize.pkl"
FILES = "files/"

Loader = Callable[[str | AgentFile, Hand, dict[str, Any]], Agent]


class AgentHeader(Settings):
    """What an `.agent` file says about itself.

    Attributes:
        kind: `object` is in the pickle, `built_in` is a name, and `file` is another agent file
            with its neighbours.
        python: the version that it needs, if a pickle holds compiled code.
        source, member, settings: the name or file, as `source:member@settings`.
        hand: the one that it allows for, if that was settled when it was made.
        neighbours: each module's path among the files.
    """

    format: Whole = AGENT_FORMAT
    kind: Literal["object", "built_in", "file"]
    python: str | None = None
    source: str = ""
    member: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    hand: HandSetting | None = None
    neighbours: dict[str, str] = Field(default_factory=dict)


def write_agent_file(path: PathLike, header: AgentHeader, members: Mapping[str, bytes]) -> None:
    """Write the file atomically. The same contents give the same bytes."""
    fields = json.dumps({"format": header.format, **header.changed()}, indent=1)
    with atomic(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, data in {HEADER: fields.encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def read_agent_file(file: AgentFile) -> tuple[AgentHeader, dict[str, bytes]]:
    """The header and the other members, in today's format. Nothing is run."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            check_unpacked_size(archive, file.path)
            members = {name: archive.read(name) for name in archive.namelist()}
        text = members.pop(HEADER)[:MAX_TEXT_BYTES]
    except InputError:
        raise
    except Exception:  # zipfile and zlib raise a dozen kinds between them.
        raise InputError(f"{file.path} is damaged, or was not written by save_agent.") from None
    fields = parse_json(text, file.path)
    if check_format(fields, AGENT_FORMAT, file.path) < AGENT_FORMAT:
        fields, members = agent_files.upgrade(fields, members)
    return AgentHeader.parse(fields, file.path), members


def load_saved_agent(
    load_other: Loader, file: AgentFile, hand: Hand, settings: dict[str, Any]
) -> Agent:
    """The agent in an `.agent` file. `load_other` makes one of a built-in name or a file."""
    header, members = read_agent_file(file)
    if header.python not in (None, PYTHON):
        raise InputError(
            f"{file.path} holds code compiled by Python {show(header.python)}, and this is "
            f"{PYTHON}; load it with that version, or save it again with this one."
        )
    try:
        if header.kind == "object":
            refuse_settings(file.path, settings)
            return _unpickled(file, members[PICKLE])
        source = header.source if header.kind == "built_in" else _held(file, header, members)
        agent = load_other(source, header.hand or hand, header.settings | settings)
        return _changed(agent, members[CHANGES], settings) if CHANGES in members else agent
    except ModuleNotFoundError as error:
        module = show(error.name)
        raise InputError(f"{file.path} needs the module {module}, which is missing.") from None
    except (InputError, ImportError):
        raise
    except Exception as error:  # Whatever pickle, and the code that it runs, may raise.
        cause = show(f"{type(error).__name__}: {error}")
        raise InputError(f"{file.path} is damaged, or needs other packages ({cause}).") from error


def _unpickled(file: AgentFile, data: bytes) -> Agent:
    agent = unpickle_agent(data)
    if isinstance(agent, PolicyAgent):
        agent.source = file.path
    return agent


def _held(file: AgentFile, header: AgentHeader, members: dict[str, bytes]) -> AgentFile:
    """The file inside, as if it lay beside the archive, where it may look for its data."""
    name = PurePosixPath(header.source).name
    if name.lower().endswith(".agent"):
        raise ValueError("an .agent file holds another")
    path = file.path.removesuffix(file.name) + name
    neighbours = tuple((key, own, members[FILES + own]) for key, own in header.neighbours.items())
    statistics = members.get(STATISTICS)
    return AgentFile(path, header.member, members[FILES + name], statistics, neighbours)


def _changed(agent: Agent, data: bytes, settings: Mapping[str, Any]) -> Agent:
    """An agent with its stored changes, apart from any that a setting now overrules."""
    changes, modules = unpickle(data)
    vars(agent).update({name: value for name, value in changes.items() if name not in settings})
    return modules.around(agent)
