"""Reading finished or unfinished runs. It loads no torch, and none of the user's code."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from curling_env.support.errors import InputError
from curling_env.support.files import PathLike, user_path
from curling_env.training.folder import RunFolder
from curling_env.training.progress import Point
from curling_env.training.settings import TrainConfig


@dataclass(frozen=True)
class Run:
    """A run's folder as it was when read. It is a path, and so the name of its best agent.

    Attributes:
        points: the evaluations, each with its `steps`, `cpu_seconds`, `cells`, `worst` and `mean`.
        best: the last of them, unless an earlier model proved better in a play-off.
    """

    path: Path
    config: TrainConfig = field(repr=False)
    points: tuple[Point, ...] = field(repr=False)
    best: Point

    @classmethod
    def read(cls, path: PathLike) -> "Run":
        """Read one run, or refuse a folder that has none."""
        folder = RunFolder(path)
        config = folder.config()
        progress = folder.progress()
        if not progress.points:
            raise InputError(f"The run in {folder.path} has no evaluation yet.")
        return cls(folder.path, config, progress.points, progress.best)

    def __fspath__(self) -> str:
        return str(self.path.absolute())  # A bare `ppo` would name the shipped player.

    @property
    def finished(self) -> bool:
        """Whether it has spent all its steps or CPU minutes."""
        return self.config.is_finished(self.points[-1])

    def agent_at(self, steps: int) -> Path:
        """The file of the agent that was evaluated after some steps."""
        return RunFolder(self.path).agent_at(steps)

    @property
    def best_agent(self) -> Path:
        """The file of the agent by which the run plays."""
        return self.agent_at(self.best.steps)

    @property
    def last_agent(self) -> Path:
        """The file of the latest agent to be evaluated."""
        return self.agent_at(self.points[-1].steps)


def seed_folder(group: PathLike, seed: int) -> Path:
    """Where `--seeds` puts one of its runs."""
    return user_path(group) / f"seed-{seed}"


def seeds_in(group: PathLike) -> list[int]:
    """The seeds whose runs have been started in a folder, in order."""
    names = (file.parent.name for file in user_path(group).glob("seed-*/run.json"))
    matches = (re.fullmatch(r"seed-(0|[1-9][0-9]*)", name) for name in names)
    return sorted(int(match[1]) for match in matches if match)


def read_runs(path: PathLike) -> list[Run]:
    """The run in a folder, or its runs of several seeds. Any other path has none."""
    if RunFolder(path).holds_run:
        return [Run.read(path)]
    return [Run.read(seed_folder(path, seed)) for seed in seeds_in(path)]
