"""What is compared: agents, runs, groups of seeds and stored curves, from their names."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from curling_env.agents.names.registry import BUILT_IN
from curling_env.experiments.comparison.curves import CurvesFile, LearnerCurves
from curling_env.game.rules import Rules
from curling_env.support.configs import differences
from curling_env.support.errors import InputError, show
from curling_env.support.files import user_path
from curling_env.training.folder import RunFolder
from curling_env.training.runs import Run, read_runs

MAX_ENTRANTS = 50

_LABELLED = re.compile(r"([^=@]+)=(.+)", re.DOTALL)


@dataclass(frozen=True)
class Entrant:
    """A row of a comparison: one agent, or runs that differ only in their seeds.

    Attributes:
        agents: the name of the agent, or of each run's model. Stored curves have none.
        curves: None for an agent that is no run.
    """

    name: str
    agents: Sequence[str] = ()
    runs: Sequence[Run] = ()
    curves: LearnerCurves | None = None

    @classmethod
    def of_runs(cls, name: str, runs: Sequence[Run], last: bool = False) -> "Entrant":
        """A group of seeds, each playing by its best model or its `last`."""
        _check_group(name, runs)
        agents = [os.fspath(run.last_agent if last else run.best_agent) for run in runs]
        return cls(name, agents, runs, LearnerCurves.of(name, runs))


def shared_rules(named: Sequence[tuple[object, Rules]]) -> Rules:
    """The rules of some named runs, or a refusal if they differ. Without any, the original."""
    for name, rules in named[1:]:
        for difference in rules.differences(named[0][1]):
            raise InputError(
                f"{name} has other rules than {named[0][0]} ({difference}), so they cannot be "
                "compared."
            )
    return named[0][1] if named else Rules()


def check_names(names: Sequence[str]) -> None:
    """Refuse too many rows, or two of one name."""
    if len(names) > MAX_ENTRANTS:
        raise InputError(f"A comparison takes at most {MAX_ENTRANTS} rows, not {len(names)}.")
    for name in (name for name in names if names.count(name) > 1):
        raise InputError(f"Two rows are called {show(name)}; give one of them another label.")


def _file_versions(run: Run) -> dict[str, list[str]]:
    """The fingerprints under which a run trained, in order, for each of the user's files."""
    versions: dict[str, list[str]] = {}
    for start in RunFolder(run.path).starts():
        sources = start.get("sources")
        for name, fingerprint in sources.items() if isinstance(sources, dict) else ():
            if fingerprint not in versions.setdefault(name, []):
                versions[name].append(fingerprint)
    return versions


def _check_group(name: str, runs: Sequence[Run]) -> None:
    """An interval over seeds means something only for independent runs of one config."""
    shared_rules([(run.path, run.config.rules) for run in runs])
    seen: dict[int, Run] = {}
    files: dict[str, tuple[Run, list[str]]] = {}
    for run in runs:
        changed = differences(run.config.resolved(), runs[0].config.resolved())
        for key in (key for key, _, _ in changed if key not in ("seed", "threads")):
            raise InputError(
                f"{run.path} and {runs[0].path} differ in {key}, so they are not seeds of one "
                f"learner, {show(name)}; give each on its own."
            )
        for file, versions in _file_versions(run).items():
            first, expected = files.setdefault(file, (run, versions))
            if versions != expected:
                raise InputError(
                    f"{run.path} and {first.path} were trained with different versions of "
                    f"{show(file)}, so they are not seeds of one learner; give each on its own."
                )
        if (twin := seen.setdefault(run.config.seed, run)) is not run:
            raise InputError(f"{run.path} and {twin.path} have the same seed; keep one.")
        if not run.finished:
            warnings.warn(f"The run in {run.path} has not finished.", stacklevel=1)


def read_entrants(names: Iterable[str], last: bool = False) -> list[Entrant]:
    """The entrants of some names. `LABEL=NAME` names a row, and runs with one label are a group."""
    labelled: dict[str, list[str]] = {}
    for text in map(str.strip, names):
        parts = None if os.path.exists(user_path(text)) else _LABELLED.fullmatch(text)  # noqa: PTH110
        label, name = map(str.strip, parts.groups()) if parts else (text.rstrip("/\\"), text)
        labelled.setdefault(label, []).append(name)
    entrants = []
    for label, (name, *more) in labelled.items():
        runs = [[] if one.lower() in BUILT_IN else read_runs(one) for one in (name, *more)]
        if all(runs):
            entrants.append(Entrant.of_runs(label, [run for some in runs for run in some], last))
        elif more:
            raise InputError(f"{show(label)} is given twice, and only runs can form a group.")
        elif name.lower().endswith(".json"):
            prefix = "" if label == name else f"{label} "
            stored = [one.replace(name=prefix + one.name) for one in CurvesFile.load(name).learners]
            entrants += [Entrant(curves.name, curves=curves) for curves in stored]
        else:
            entrants.append(Entrant(label, [name]))
    return entrants


def check_entrants(entrants: Sequence[Entrant]) -> Rules:
    """Refuse entrants that cannot be compared, and return the rules that their runs share."""
    check_names([entrant.name for entrant in entrants])
    return shared_rules([(one.name, one.curves.rules) for one in entrants if one.curves])
