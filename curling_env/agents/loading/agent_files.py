"""An agent's file as bytes, for workers that cannot see the file or would see it change."""

import os
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curling_env.agents.base import Agent
from curling_env.agents.loading.registry import RUN_WEIGHTS, make_agent
from curling_env.agents.loading.sb3_model import find_statistics
from curling_env.game.shots import Hand
from curling_env.support.errors import InputError
from curling_env.support.files import read_bytes, user_path

MAX_AGENT_BYTES = 200_000_000
SUFFIXES = (".py", ".npz", ".zip")

_CLASS = re.compile(r"(?<=\.py):\w+$", re.IGNORECASE)


@dataclass(frozen=True)
class AgentFile:
    """A `.py`, `.npz` or `.zip` as it was when it was read.

    Attributes:
        path: absolute, on the machine that read it.
        member: `:Name`, or nothing.
        statistics: the `VecNormalize` file from beside a `.zip`.
    """

    path: str
    member: str
    data: bytes = field(repr=False)
    statistics: bytes | None = field(repr=False)

    @classmethod
    def read(cls, name: str) -> "AgentFile | None":
        """The file that an agent's name refers to, or None if there is none."""
        text = _CLASS.sub("", name)
        # Path's own methods raise for an unknown user or an overlong name.
        path = Path(os.path.abspath(user_path(text)))  # noqa: PTH100
        if os.path.isdir(path):  # noqa: PTH112
            path /= RUN_WEIGHTS
        if not (path.suffix.lower() in SUFFIXES and text and os.path.isfile(path)):  # noqa: PTH113
            return None
        beside = find_statistics(path) if path.suffix.lower() == ".zip" else None
        statistics = read_bytes(beside, MAX_AGENT_BYTES) if beside else None
        return cls(str(path), name[len(text) :], read_bytes(path, MAX_AGENT_BYTES), statistics)

    @property
    def name(self) -> str:
        """The last part of the path, whichever system it is from."""
        return re.split(r"[/\\]", self.path)[-1]

    @property
    def is_python(self) -> bool:
        """Whether it is source code."""
        return self.path.lower().endswith(".py")

    def load(self, hand: Hand, settings: dict[str, Any]) -> Agent:
        """Make the agent: in place if the file is still there, so that code finds its own data."""
        if self._is_in_place():
            agent = make_agent(self.path + self.member, hand, **settings)
            if self._is_in_place():  # A run in progress may have just replaced it.
                return agent
        with tempfile.TemporaryDirectory(prefix="curling-") as folder:
            copy = Path(folder, self.name)
            copy.write_bytes(self.data)
            if self.statistics is not None:
                copy.with_name("vecnormalize.pkl").write_bytes(self.statistics)
            try:
                return make_agent(f"{copy}{self.member}", hand, **settings)
            except InputError as error:
                raise InputError(str(error).replace(str(copy), self.path)) from error.__cause__

    def _is_in_place(self) -> bool:
        try:
            return AgentFile.read(self.path + self.member) == self
        except InputError:
            return False
