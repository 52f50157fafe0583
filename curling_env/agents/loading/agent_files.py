"""An agent's file as bytes, for workers that cannot see the file or would see it change."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from curling_env.support.files import read_bytes

MAX_AGENT_BYTES = 1_000_000_000

RUN_WEIGHTS = "best.npz"
"""The file by which a run folder plays."""

_STATISTICS = ("vecnormalize.pkl", "vec_normalize.pkl")


@dataclass(frozen=True)
class AgentFile:
    """A file as it was when it was read. The agent is made from these bytes alone.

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
    def read(cls, path: Path, member: str = "") -> "AgentFile":
        """Read a file, and what belongs with it."""
        data = read_bytes(path, MAX_AGENT_BYTES)
        beside = _find_statistics(path) if path.suffix.lower() == ".zip" else None
        statistics = read_bytes(beside, MAX_AGENT_BYTES) if beside else None
        return cls(os.path.abspath(path), member, data, statistics)  # noqa: PTH100 (keeps links)

    @property
    def name(self) -> str:
        """The last part of the path, whichever system it is from."""
        return re.split(r"[/\\]", self.path)[-1]

    @property
    def suffix(self) -> str:
        """Such as `.py`, in lower case."""
        return Path(self.name).suffix.lower()


def _find_statistics(path: Path) -> Path | None:
    """A model's `VecNormalize` file, where people, `CheckpointCallback` or the Zoo put it."""
    checkpoint = re.sub(r"_(\d+_steps)$", r"_vecnormalize_\1", path.stem)
    names = [f"{path.stem}_{name}" for name in _STATISTICS] + [f"{checkpoint}.pkl", *_STATISTICS]
    found = [path.with_name(name) for name in names]
    found += sorted(path.parent.glob("TableCurling*/vecnormalize.pkl"))
    return next(filter(os.path.isfile, found), None)  # Path's own raises for an overlong name.
