"""What is compared: agents, runs, groups of seeds and stored curves, from their names."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from curling_env.agents.names.registry import BUILT_IN
from curling_env.experiments.comparison.curves import CurvesFile, LearnerCurves
from curling_env.experiments.words import in_a_list
from curling_env.game.rules import Rules
from curling_env.support.configs import differences
from curling_env.support.errors import InputError, printable, show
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
        model: which of each run's models plays, `best` or `last`.
        note: what a reader must know to trust the row, such as that a run has not finished.
    """

    name: str
    agents: Sequence[str] = ()
    runs: Sequence[Run] = ()
    curves: LearnerCurves | None = None
    model: str = ""
    note: str = ""

    @classmethod
    def of_runs(cls, name: str, runs: Sequence[Run], last: bool = False) -> "Entrant":
        """A group of seeds, each playing by its best model or its `last`."""
        _check_group(name, runs)
        runs, note = _runs_that_count(runs)
        if note:
            warnings.warn(f"{printable(name)}: {note}.", stacklevel=1)
        agents = [os.fspath(run.last_agent if last else run.best_agent) for run in runs]
        model = "last" if last else "best"
        return cls(name, agents, runs, LearnerCurves.of(name, runs), model, note)


def shared_rules(named: Sequence[tuple[object, Rules]]) -> Rules:
    """The rules of some named runs, or a refusal if they differ. There must be at least one."""
    (first, first_rules), *others = named
    for name, rules in others:
        if changed := rules.differences(first_rules):
            raise InputError(
                f"{name} has other rules than {first} ({changed[0]}), so they cannot be compared."
            )
    return first_rules


def check_names(names: Sequence[str]) -> None:
    """Refuse too many rows, or two of one name."""
    if len(names) > MAX_ENTRANTS:
        raise InputError(f"A comparison takes at most {MAX_ENTRANTS} rows, not {len(names)}.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"Two rows are called {show(repeated[0])}; give one of them another label."
        )


def _file_versions(run: Run) -> dict[str, list[str]]:
    """The fingerprints under which a run trained, in order, for each of the user's files."""
    versions: dict[str, list[str]] = {}
    for start in RunFolder(run.path).starts():
        sources = start.get("sources")
        if not isinstance(sources, dict):
            continue
        for name, fingerprint in sources.items():
            if fingerprint not in versions.setdefault(name, []):
                versions[name].append(fingerprint)
    return versions


def _check_group(name: str, runs: Sequence[Run]) -> None:
    """Refuse runs that are not independent seeds of one config, as their interval would mislead."""
    shared_rules([(run.path, run.config.rules) for run in runs])
    seen: dict[int, Run] = {}
    files: dict[str, tuple[Run, list[str]]] = {}
    for run in runs:
        changed = differences(run.config.resolved(), runs[0].config.resolved())
        keys = [one.key for one in changed if one.key not in ("seed", "threads")]
        if keys:
            raise InputError(
                f"{run.path} and {runs[0].path} differ in {keys[0]}, so they are not seeds of one "
                f"learner, {show(name)}; give each on its own."
            )
        for file, versions in _file_versions(run).items():
            first, expected = files.setdefault(file, (run, versions))
            if versions != expected:
                raise InputError(
                    f"{run.path} and {first.path} were trained with different versions of "
                    f"{show(file)}, so they are not seeds of one learner; give each on its own."
                )
        twin = seen.setdefault(run.config.seed, run)
        if twin is not run:
            raise InputError(f"{run.path} and {twin.path} have the same seed; keep one.")


def _runs_that_count(runs: Sequence[Run]) -> tuple[list[Run], str]:
    """The runs of a group that make its mean, and a note if those are not all of them, finished.

    Runs that stopped early would drag down the mean of finished ones, so they count only if none
    has finished. A run that has never trained does not count at all.
    """
    trained = [run for run in runs if run.points[-1].steps > 0]
    if not trained:
        raise InputError(f"The run in {runs[0].path} has not trained yet; resume it first.")
    finished = [run for run in trained if run.finished]
    counted = finished or trained
    notes = []
    if not finished:
        steps = sorted({run.points[-1].steps for run in counted})
        reached = f"{steps[0]:,}" if len(steps) == 1 else f"{steps[0]:,} to {steps[-1]:,}"
        notes.append(f"has not finished, at {reached} steps")
    left_out = [str(run.config.seed) for run in runs if run not in counted]
    if len(left_out) == 1:
        notes.append(f"seed {left_out[0]} has not finished, and is left out")
    elif left_out:
        notes.append(f"seeds {in_a_list(left_out)} have not finished, and are left out")
    return counted, "; ".join(notes)


def read_entrants(names: Iterable[str], last: bool = False) -> list[Entrant]:
    """The entrants of some names. `LABEL=NAME` names a row, and runs with one label are a group."""
    labelled: dict[str, list[str]] = {}
    for text in map(str.strip, names):
        parts = None if os.path.exists(user_path(text)) else _LABELLED.fullmatch(text)  # noqa: PTH110
        label = parts[1].strip() if parts else text.rstrip("/\\")
        name = parts[2].strip() if parts else text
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


def check_entrants(entrants: Sequence[Entrant]) -> Rules | None:
    """Refuse entrants that cannot be compared. Return the rules of their runs, if they have any."""
    check_names([entrant.name for entrant in entrants])
    trained = [(entrant.name, entrant.curves.rules) for entrant in entrants if entrant.curves]
    return shared_rules(trained) if trained else None
