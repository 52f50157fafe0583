"""An agent's file as bytes, for workers that cannot see the file or would see it change."""

import functools
import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from curling_env.agents.files.companions import (
    STATISTICS,
    find_statistics,
    weights_beside,
    zoo_model,
)
from curling_env.agents.files.neighbours import (
    Neighbour,
    neighbours_of_model,
    neighbours_of_source,
)
from curling_env.support.files import PathLike, read_bytes, user_path

MAX_AGENT_BYTES = 1_000_000_000

RUN_WEIGHTS = "best.npz"
RUN_MODELS = (RUN_WEIGHTS, "best.agent")
"""A run folder plays by the first of these that it has."""

_NEIGHBOURS = {".py": neighbours_of_source, ".zip": neighbours_of_model, ".onnx": weights_beside}


@dataclass(frozen=True)
class AgentFile:
    """A file and what belongs with it, as they were when read. The agent is made from these.

    Attributes:
        path: absolute, on the machine that read it.
        member: `:Name`, or nothing.
        statistics: the `VecNormalize` file from beside a `.zip`.
        neighbours: the modules that it imports from beside it, or an `.onnx` file's weights.
    """

    path: str
    member: str
    data: bytes = field(repr=False)
    statistics: bytes | None = field(default=None, repr=False)
    neighbours: tuple[Neighbour, ...] = field(default=(), repr=False)

    @classmethod
    def read(cls, path: PathLike, member: str = "") -> "AgentFile":
        """Read a file, and what belongs with it. None of it is run."""
        data = read_bytes(path, MAX_AGENT_BYTES)
        file = Path(os.path.abspath(user_path(path)))  # noqa: PTH100 (it keeps a link's name)
        suffix = file.suffix.lower()
        beside = find_statistics(file) if suffix == ".zip" else None
        statistics = read_bytes(beside, MAX_AGENT_BYTES) if beside else None
        neighbours = _NEIGHBOURS[suffix](file, data) if suffix in _NEIGHBOURS else ()
        return cls(str(file), member, data, statistics, neighbours)

    @property
    def name(self) -> str:
        """The last part of the path, whichever system it is from."""
        return re.split(r"[/\\]", self.path)[-1]

    @property
    def suffix(self) -> str:
        """The file's suffix in lower case, such as `.py`."""
        return Path(self.name).suffix.lower()

    @property
    def beside(self) -> dict[str, str]:
        """The SHA-256 of each file that belongs with it."""
        files = {file: source for _, file, source in self.neighbours}
        if self.statistics is not None:
            files[STATISTICS[0]] = self.statistics
        return {file: hashlib.sha256(data).hexdigest() for file, data in files.items()}

    @functools.cached_property
    def sha256(self) -> str:
        """The file's SHA-256, or if others belong with it, one over them all."""
        own = hashlib.sha256(self.data).hexdigest()
        if not self.beside:
            return own
        return hashlib.sha256(json.dumps([own, self.beside]).encode()).hexdigest()


def run_model(folder: Path) -> Path | None:
    """The file by which a run folder plays, if it has one."""
    own = filter(os.path.isfile, (folder / name for name in RUN_MODELS))
    return next(own, None) or zoo_model(folder)
