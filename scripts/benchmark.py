"""Measure speed, start-up and memory, and write docs/performance.md's tables, plot and JSON."""

import argparse
import contextlib
import json
import os
import platform
import re
import sys
from dataclasses import asdict, dataclass
from importlib import metadata, util
from pathlib import Path
from typing import Any

from benchmarking import footprint, learning, report, revisions, workloads
from benchmarking.timing import in_turns, ratio, spread

DOCS = Path(__file__).resolve().parents[1] / "docs"


@dataclass(frozen=True)
class Effort:
    """How much is measured. The defaults are the published run."""

    repeats: int = 9
    seconds: float = 0.4
    growth_repeats: int = 3
    games: int = 8
    error_throws: int = 640
    environments: tuple[int, ...] = tuple(4**power for power in range(9))
    stones: tuple[int, ...] = tuple(range(1, 9))
    memory_steps: int = 10_000_000
    cold: bool = True
    training: bool = True


QUICK = Effort(1, 0.0, 1, 1, 16, (1, 16), (1, 2), 50_000, cold=False, training=False)
_RANDOMIZE = {"deceleration": (170, 210), "restitution": (0.8, 0.95), "hand": ["hard", "easy"]}
_MOST_AGAINST_HARD = 1024
"""The rate is level long before this, and a larger batch only lengthens the run."""


def _say(text: str) -> None:
    print(f"Measuring {text}", file=sys.stderr, flush=True)


def _machine() -> dict[str, Any]:
    processor = platform.processor() or platform.machine()
    with contextlib.suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    versions = {name: metadata.version(name) for name in ("numba", "numpy", "gymnasium", "pymunk")}
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    versions = {"Python": platform.python_version(), **versions}
    return {
        "processor": processor,
        "cores": cores,
        "system": platform.system(),
        "versions": versions,
    }


def _speeds(effort: Effort) -> report.Results:
    from benchmarking import pymunk_sheet

    _say("throws and steps")
    sheets, shots = workloads.sheets(effort.games), workloads.shots(workloads.SHOTS)
    states = workloads.positions(effort.games)
    works = {  # Those that are compared stand side by side.
        "pymunk": pymunk_sheet.throws(sheets, shots, 1 / 120),
        "throws": workloads.throws(sheets),
        "cartpole": workloads.cartpole(),
        "single": workloads.single(),
        "random": workloads.batched(4096, "random"),
        "self_play": workloads.self_play(4096),
        "randomized": workloads.batched(4096, "random", randomize=_RANDOMIZE),
        "loop": workloads.nodes_in_a_loop(states),
        "batch": workloads.nodes_in_a_batch(states),
        "decision": workloads.decisions(),
        "hard": workloads.batched(256, "hard"),
        "threads": workloads.batched(256, "hard", threads=2),
    }
    rates = in_turns(works, effort.repeats, effort.seconds)
    ratios = {name: ratio(rates[name], rates[unit]) for name, (unit, _) in report.UNITS.items()}
    _say("pymunk's error")
    some = shots[: effort.error_throws]
    return {
        "rates": {name: spread(values) for name, values in rates.items()},
        "ratios": ratios,
        "pymunk_error": {f"1/{n}": pymunk_sheet.error(sheets, some, 1 / n) for n in (120, 1200)},
    }


def _growth(effort: Effort) -> report.Results:
    _say("how cost grows")
    works = {}
    for opponent, usual in (("random", 4096), ("hard", 256)):
        for count in effort.environments:
            if opponent == "random" or count <= _MOST_AGAINST_HARD:
                works["environments", opponent, count] = workloads.batched(count, opponent)
        for stones in effort.stones:
            works["stones", opponent, stones] = workloads.batched(usual, opponent, stones=stones)
    growth: report.Results = {}
    rates = in_turns(works, effort.growth_repeats, effort.seconds / 4)
    for (varied, opponent, size), values in rates.items():
        growth.setdefault(varied, {}).setdefault(opponent, {})[str(size)] = spread(values)
    return growth


def against(revision: str, effort: Effort) -> report.Results:
    """The rates of another commit and of this code, in turns."""
    with revisions.checked_out(revision) as (commit, tree):
        _say(f"this code against {commit}")
        theirs, ours = revisions.rates_in_turns(
            [tree, revisions.ROOT], effort.repeats, effort.seconds
        )
        return {
            "commit": commit,
            "theirs": {name: spread(rates) for name, rates in theirs.items()},
            "ours": {name: spread(rates) for name, rates in ours.items()},
            "ratios": {name: ratio(ours[name], theirs[name]) for name in ours},
            "default_run": learning.default_run(tree) if effort.training else None,
        }


def measure(effort: Effort) -> report.Results:
    """Every figure, ready for JSON."""
    results = {"format": 2, "machine": _machine(), "effort": asdict(effort), **_speeds(effort)}
    results["growth"] = _growth(effort)
    _say("memory")
    results["memory"] = {
        "bytes_an_environment": footprint.bytes_an_environment(4096),
        "steps": effort.memory_steps,
        "growth": footprint.growth_in_bytes(effort.memory_steps),
    }
    _say("start-up and compilation")
    ours, floor, cold = footprint.start_up(min(effort.repeats, 5), effort.cold)
    results["start_up"] = {
        "seconds": spread(ours),
        "over_floor": ratio(ours, floor),
        "cold_seconds": cold and round(cold, 1),
    }
    if effort.training:
        _say("the default training run")
        results["default_run"] = learning.default_run(revisions.ROOT)
    return results


def publish(results: report.Results, docs: Path) -> None:
    """Write the JSON, the plot, and the tables in the page, which is begun if it is absent."""
    for folder in ("results", "figures"):
        (docs / folder).mkdir(parents=True, exist_ok=True)
    (docs / "results" / "performance.json").write_text(json.dumps(results, indent=1) + "\n")
    report.plot(results, docs / "figures" / "performance.png")
    page = docs / "performance.md"
    text = page.read_text("utf-8") if page.exists() else f"{report.START}\n{report.STOP}\n"
    page.write_text(report.with_tables(text, report.markdown(results)), "utf-8", newline="\n")


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only show that it runs")
    parser.add_argument("--out", type=Path, help="a folder for the files (docs; none if --quick)")
    parser.add_argument("--against", metavar="REVISION", help="also time this commit, in turns")
    arguments = parser.parse_args(words)
    if not all(map(util.find_spec, ("pymunk", "matplotlib"))):
        sys.exit('The benchmark needs pymunk and matplotlib: run pip install ".[dev]".')
    effort = QUICK if arguments.quick else Effort()
    other = {"against": against(arguments.against, effort)} if arguments.against else {}
    results = measure(effort) | other
    encoding = sys.stdout.encoding or "utf-8"
    print(report.markdown(results).encode(encoding, "replace").decode(encoding))
    if out := arguments.out or (None if arguments.quick else DOCS):
        publish(results, out.expanduser())


if __name__ == "__main__":
    main()
