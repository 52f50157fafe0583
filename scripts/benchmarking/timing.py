"""Timing several pieces of work in turns, so that a change in the machine's speed hits them all."""

import statistics
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypedDict, TypeVar

Work = Callable[[], int]
"""Does a little work, and returns how many throws or steps that was."""
Clock = Callable[[], float]

_K = TypeVar("_K", bound=Hashable)


class Spread(TypedDict):
    """The median of some repeats, and the least and greatest of them."""

    median: float
    low: float
    high: float


def spread(values: Iterable[float]) -> Spread:
    """Summarise repeats, to four figures."""
    ordered = sorted(values)
    figures = (statistics.median(ordered), ordered[0], ordered[-1])
    median, low, high = (float(f"{figure:.4g}") for figure in figures)
    return {"median": median, "low": low, "high": high}


def ratio(values: list[float], units: list[float]) -> Spread:
    """Each repeat over the unit that was timed in the same turn."""
    return spread(value / unit for value, unit in zip(values, units, strict=True))


def rate(work: Work, seconds: float, clock: Clock = time.perf_counter) -> float:
    """How much of a work is done a second, over at least so many."""
    start = clock()
    done = work()
    while (elapsed := clock() - start) < seconds:
        done += work()
    return done / elapsed


def in_turns(
    works: Mapping[_K, Work], repeats: int, seconds: float, clock: Clock = time.perf_counter
) -> dict[_K, list[float]]:
    """Each work's rate a second in each turn, after one untimed call to warm it up."""
    for work in works.values():
        work()
    turns = [
        {name: rate(work, seconds, clock) for name, work in works.items()} for _ in range(repeats)
    ]
    return {name: [turn[name] for turn in turns] for name in works}
