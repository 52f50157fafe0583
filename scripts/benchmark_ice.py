"""Measure the ice solver's speed and its agreement with the competition's simulator."""

import argparse
import itertools
import sys
import time
from importlib import util
from pathlib import Path

import numpy as np

import curling_env as ce
from benchmarking import report
from benchmarking.timing import in_turns, ratio, spread
from benchmarking.workloads import SHOTS
from curling_env.game.shots import HANDS
from curling_env.support.files import write_json
from manual import pages

DATA = pages.ROOT / "docs" / "results" / "ice" / "solver.json"
MOST_STONES = 11


def agreement() -> list[report.Results]:
    """Our errors on the reference throws, by their number of contacts."""
    from benchmarking import ice

    return [
        {
            "contacts": contacts,
            "throws": len(errors),
            "median_mm": round(1000 * float(np.median(errors)), 2),
            "within_1_cm": int((errors < 0.01).sum()),
            "within_5_cm": int((errors < 0.05).sum()),
        }
        for contacts, errors in zip(("0", "1", "2 or more"), ice.reference_errors(), strict=True)
    ]


def speed(repeats: int, seconds: float, shots: int) -> report.Results:
    """Throws a CPU-second at the reference throws' houses, in turns with pymunk."""
    from benchmarking import ice

    throws = [throw for throw in ice.reference_throws() if len(throw["stones"]) <= MOST_STONES]
    rng = np.random.default_rng(0)
    hand = HANDS["hard"].in_game("ice")
    errors = rng.normal(0, (*hand, 0), (shots, 3))
    own = [throw["shot"] + errors for throw in throws]
    mixed = rng.choice([throw["shot"] for throw in throws], shots) + errors
    next_throw = itertools.cycle(throws)
    misses = []

    def ours(batches: list[np.ndarray]) -> int:
        pairs = zip(throws, batches, strict=True)
        return sum(len(ce.simulate_throws(t["stones"], batch, ice.ICE)) for t, batch in pairs)

    def peer() -> int:
        throw = next(next_throw)
        rest = ice.pymunk_throw(throw["stones"], throw["shot"])
        misses.append(ice.worst_distance(rest, throw["rest"]))
        return 1

    works = {"mixed": lambda: ours([mixed] * len(throws)), "own": lambda: ours(own), "pymunk": peer}
    rates = in_turns(works, repeats, seconds, time.process_time)
    return {
        "houses": len(throws),
        "most_stones": MOST_STONES,
        "contacts": round(float(np.mean([throw["contacts"] for throw in throws])), 2),
        "shots": shots,
        "repeats": repeats,
        "rates": {name: spread(values) for name, values in rates.items()},
        "over_pymunk": ratio(rates["own"], rates["pymunk"]),
        "pymunk": {"throws": len(misses), "median_mm": round(1000 * float(np.median(misses)), 2)},
    }


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only show that it runs")
    parser.add_argument("--out", type=Path, help="a JSON file (the manual's; none if --quick)")
    arguments = parser.parse_args(words)
    if not util.find_spec("pymunk"):
        sys.exit('The benchmark needs pymunk: run pip install ".[dev]".')
    results = {
        "format": 1,
        "machine": report.machine("numba", "numpy", "pymunk"),
        "agreement": agreement(),
        "speed": speed(1, 0.0, 4) if arguments.quick else speed(5, 1.0, SHOTS),
    }
    print(pages.part("results/ice.jinja", "solver", results))
    if arguments.out:
        write_json(arguments.out.expanduser(), results)
    elif not arguments.quick:
        write_json(DATA, results)
        pages.fill()


if __name__ == "__main__":
    main()
