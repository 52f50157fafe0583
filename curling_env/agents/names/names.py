"""What an agent's name refers to. It means the same in Python, in configs and in commands."""

import os
import re
from os.path import exists, isdir, isfile  # Path's own methods raise for an overlong name.
from typing import Any

from curling_env.agents.files.agent_files import RUN_MODELS, AgentFile, run_model
from curling_env.agents.names.registry import BUILT_IN, FILE_TYPES
from curling_env.support.errors import InputError, show, suggest
from curling_env.support.files import PathLike, user_path
from curling_env.support.yaml_files import parse_yaml

_SETTING = re.compile(r"@(\w+)=([^@/\\]*)$")
_MEMBER = re.compile(r"(?<=\.py):\w+$", re.IGNORECASE)


def split_settings(name: str) -> tuple[str, dict[str, Any]]:
    """Take the settings off `hard@angles=41@guard_bonus=0`, unless it is a path."""
    settings: dict[str, Any] = {}
    while not exists(name) and (match := _SETTING.search(name)):  # noqa: PTH110
        if match[1] in settings:
            raise InputError(f"The setting {show(match[1])} is given twice; keep one.")
        settings = {match[1]: parse_yaml(match[2], f"The setting {match[1]}"), **settings}
        name = name[: match.start()]
    return name, settings


def resolve(name: PathLike) -> tuple[str | AgentFile, dict[str, Any]]:
    """The built-in name or the file that a name stands for, and the settings that follow it.

    A path object is only ever a path. No code from the file is run.
    """
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"An agent's name is text or a path, not {show(name)}.")
    if not isinstance(name, str):
        return _read_file(os.fspath(name).strip()), {}
    text, settings = split_settings(name.strip())
    return text.lower() if text.lower() in BUILT_IN else _read_file(text), settings


def _read_file(name: str) -> AgentFile:
    text = _MEMBER.sub("", name)
    path = user_path(text)
    if text and isdir(path):  # noqa: PTH112
        if not (model := run_model(path)):
            missing = " or ".join(RUN_MODELS)
            raise InputError(f"{text} is not a run with a saved model: it has no {missing}.")
        return AgentFile.read(model)
    if path.suffix.lower() in FILE_TYPES:
        return AgentFile.read(path, name[len(text) :])
    if isfile(path):  # noqa: PTH113
        raise InputError(f"{text} is not an agent: those are {', '.join(FILE_TYPES)} files.")
    if len(path.parts) > 1:
        raise InputError(f"There is no run folder or agent file at {text}.")
    raise InputError(f"Unknown agent {show(text)}; {suggest(text, BUILT_IN)}")
