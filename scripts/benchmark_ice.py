"""Measure the ice's solver: its agreement with the competition's simulator, and its speed."""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable

import numpy as np

import curling_env as ce
from benchmarking import ice

MOST_STONES = 11


def agreement() -> str:
    """The table of errors against the reference throws."""
    lines = [f"{'Contacts':10}{'Throws':>8}{'Median error':>15}{'Within 1 cm':>14}{'5 cm':>8}"]
    for name, errors in zip(("0", "1", "2 or more"), ice.reference_errors(), strict=True):
        shares = f"{np.mean(errors < 0.01):14.0%}{np.mean(errors < 0.05):8.0%}"
        lines.append(f"{name:10}{len(errors):8}{1000 * np.median(errors):12.1f} mm{shares}")
    return "\n".join(lines)


def _rate(work: Callable[[], int], seconds: float) -> float:
    start, done = time.process_time(), work()
    while (spent := time.process_time() - start) < seconds:
        done += work()
    return done / spent


def speed(repeats: int, seconds: float) -> str:
    """Throws a CPU second: the reference shots at the reference houses, in turns with pymunk."""
    throws = ice.reference_throws()
    shots = np.tile([throw["shot"] for throw in throws], (3, 1))
    few = [throw for throw in throws if len(throw["stones"]) <= MOST_STONES]
    # Nearly all of the reference shots hit their own houses, and many miss another's.
    jitter = np.random.default_rng(0).normal(0, (0.0018, 0.0076, 0), (len(shots), 3))
    mixed = shots + jitter
    own, one, errors = [throw["shot"] + jitter for throw in few], itertools.cycle(few), []

    def ours(each: list[np.ndarray]) -> int:
        pairs = zip(few, each, strict=True)
        return sum(len(ce.simulate_throws(t["stones"], some, ice.ICE)) for t, some in pairs)

    def peer() -> int:
        throw = next(one)
        rest = ice.pymunk_throw(throw["stones"], throw["shot"])
        errors.append(ice.worst_distance(rest, throw["rest"]))
        return 1

    works = {
        "curling-env, every shot at every house": lambda: ours([mixed] * len(few)),
        "curling-env, each house's own shot with the hand's error": lambda: ours(own),
        "pymunk, each house's own shot": peer,
    }
    ours(own)
    turns = [[_rate(work, seconds) for work in works.values()] for _ in range(repeats)]
    lines = [
        f"{name}: {statistics.median(rates):,.0f} a second ({min(rates):,.0f} to {max(rates):,.0f})"
        for name, rates in zip(works, zip(*turns, strict=True), strict=True)
    ]
    check = f"pymunk's median error in {len(errors)} throws: {1000 * np.median(errors):.1f} mm"
    return "\n".join([*lines, check])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.5)
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be 1 or more")
    print(agreement(), speed(arguments.repeats, arguments.seconds), sep="\n\n")


if __name__ == "__main__":
    main()
