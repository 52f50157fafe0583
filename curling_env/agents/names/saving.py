"""Storing any player as one `.agent` file."""

import json
import os
from typing import Any

from curling_env.agents.files.agent_files import AgentFile
from curling_env.agents.files.saved_agent import (
    CHANGES,
    FILES,
    PICKLE,
    PYTHON,
    STATISTICS,
    AgentHeader,
    read_agent_file,
    write_agent_file,
)
from curling_env.agents.names.players import Player
from curling_env.agents.policies.pickling import PICKLE_ERRORS, pickle_for_file
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike, user_path

_Contents = tuple[AgentHeader, dict[str, bytes]]


def save_agent(agent: Any, path: PathLike) -> None:
    """Store an agent in one file, which then serves as its name everywhere.

    An object is stored as it is now. So a search that was made for one hand always allows for that
    hand, while a name that is stored allows for whichever hand it is then given.

    Functions and classes of your own are stored as compiled code, with the modules that they import
    as they run. Whoever loads the file needs none of your modules, but does need the same Python
    version, such as 3.12, and the installed packages that the agent uses. Data files are not
    stored. Nor is a model's optimiser, so training cannot be resumed from the file.

    Loading the file may run pickle, and so its author's code. A file that is already there is
    replaced.

    Args:
        agent: a Stable-Baselines3 model or what `agent_from_policy` returns, which is stored with
            its wrappers; any object with `choose`; or an agent's name, whose file is stored with
            all that it imports from beside it.
        path: it must end in `.agent`.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"save_agent takes an agent and then a path, not {show(path)}.")
    if user_path(path).suffix.lower() != ".agent":
        raise InputError(f"A saved agent's file must end in .agent, and {path} does not.")
    write_agent_file(path, *_contents(Player.of(agent)))


def _contents(player: Player) -> _Contents:
    if not isinstance(player.source, str | AgentFile):
        return _with_pickle((AgentHeader(kind="object"), {}), PICKLE, player.source)
    try:
        json.dumps(player.arguments, allow_nan=False)
    except (TypeError, ValueError):
        settings = show(player.arguments)
        raise InputError(f"Only plain settings can be stored, not {settings}.") from None
    header, members = _of_source(player.source)
    hand = player.made_for or header.hand
    header = header.replace(settings=header.settings | player.arguments, hand=hand)
    if player.changes:
        return _with_pickle((header, members), CHANGES, player.changes)
    return header, members


def _of_source(source: str | AgentFile) -> _Contents:
    if isinstance(source, str):
        return AgentHeader(kind="built_in", source=source), {}
    if source.suffix == ".agent":
        return read_agent_file(source)
    members = {FILES + path: data for _, path, data in source.neighbours}
    members[FILES + source.name] = source.data
    if source.statistics is not None:
        members[STATISTICS] = source.statistics
    neighbours = {module: path for module, path, _ in source.neighbours}
    names = {"source": source.name, "member": source.member, "neighbours": neighbours}
    return AgentHeader.parse({"kind": "file", **names}), members


def _with_pickle(contents: _Contents, member: str, value: Any) -> _Contents:
    header, members = contents
    try:
        data = pickle_for_file(value)
    except PICKLE_ERRORS as error:
        raise InputError(
            f"The agent cannot be stored, as pickle refuses it ({error}); put it in a .py file, "
            "and save it by that name."
        ) from error
    has_code = b"CodeType" in data
    return header.replace(python=PYTHON if has_code else None), members | {member: data}
