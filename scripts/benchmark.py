"""Measure speed, start-up and memory, and fill in docs/results/performance.md."""

import argparse
import sys
from dataclasses import asdict, dataclass
from importlib import util
from pathlib import Path

from benchmarking import first_run, footprint, report, revisions, workloads
from benchmarking.timing import in_turns, ratio, spread
from curling_env.support.files import write_json, write_text
from manual import pages

DOCS = pages.ROOT / "docs"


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


QUICK = Effort(1, 0.0, 1, 1, 16, (1, 16), (1, 2), 50_000, cold=False)
_RANDOMIZE = {"deceleration": (170, 210), "restitution": (0.8, 0.95), "hand": ["hard", "easy"]}
_UNITS = {
    "throws": "pymunk",
    "randomized": "random",
    "self_play": "random",
    "threads": "hard",
    "single": "cartpole",
    "batch": "loop",
    "decision": "master",
}
"""For some works, the one that each is compared with."""
_MOST_AGAINST_HARD = 1024
"""The rate is level long before this, and a larger batch only lengthens the run."""


def _say(text: str) -> None:
    print(f"Measuring {text}", file=sys.stderr, flush=True)


def _speeds(effort: Effort) -> report.Results:
    from benchmarking import pymunk_sheet

    _say("throws and steps")
    sheets = workloads.sheets(effort.games)
    shots = workloads.shots(workloads.SHOTS)
    states = workloads.positions(effort.games)
    works = {  # Those that are compared stand side by side.
        "pymunk": pymunk_sheet.throws(sheets, shots, 1 / 120),
        "throws": workloads.throws(sheets),
        "cartpole": workloads.cartpole(),
        "single": workloads.single(),
        "random": workloads.batched(4096, "random"),
        "self_play": workloads.self_play(4096),
        "randomized": workloads.batched(4096, "random", randomize=_RANDOMIZE),
        "aimed": workloads.aimed(4096),
        "loop": workloads.nodes_in_a_loop(states),
        "batch": workloads.nodes_in_a_batch(states),
        "decision": workloads.decisions(),
        "master": workloads.decisions("master"),
        "hard": workloads.batched(256, "hard"),
        "threads": workloads.batched(256, "hard", threads=2),
        "ice": workloads.on_ice(16),
    }
    rates = in_turns(works, effort.repeats, effort.seconds)
    ratios = {name: ratio(rates[name], rates[unit]) for name, unit in _UNITS.items()}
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
            "first_run": first_run.waits_in_turns([tree, revisions.ROOT]) if effort.cold else None,
        }


def measure(effort: Effort) -> report.Results:
    """Every figure, ready for JSON."""
    machine = report.machine("numba", "numpy", "gymnasium", "pymunk")
    results = {"format": 3, "machine": machine, "effort": asdict(effort), **_speeds(effort)}
    results["growth"] = _growth(effort)
    _say("memory")
    results["memory"] = {
        "bytes_an_environment": footprint.bytes_an_environment(4096),
        "steps": effort.memory_steps,
        "growth": footprint.growth_in_bytes(effort.memory_steps),
    }
    _say("start-up")
    ours, floor = footprint.start_up(min(effort.repeats, 5))
    results["start_up"] = {"seconds": spread(ours), "over_floor": ratio(ours, floor)}
    if effort.cold:
        _say("the first run")
        (results["first_run"],) = first_run.waits_in_turns([revisions.ROOT])
        _say("the commands of Dice Curling")
        results["commands"] = {line: spread(times) for line, times in footprint.commands(3).items()}
    return results


def tables(results: report.Results) -> str:
    """The results as Markdown."""
    return pages.part("results/timings.jinja", "everything", results)


def publish(results: report.Results, folder: Path) -> None:
    """Write the data and the plot. The manual is filled in, and another folder gets the tables."""
    own = {name: part for name, part in results.items() if name != "against"}
    write_json(folder / "results" / "performance.json", own)
    (folder / "figures").mkdir(exist_ok=True)
    report.plot(results, folder / "figures" / "performance.png")
    if folder.resolve() == DOCS:
        pages.fill()
    else:
        write_text(folder / "performance.md", tables(results))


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
    print(tables(results).encode(encoding, "replace").decode(encoding))
    if out := arguments.out or (None if arguments.quick else DOCS):
        publish(results, out.expanduser())


if __name__ == "__main__":
    main()
