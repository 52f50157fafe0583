"""What an agent spends on its decisions: simulated throws, and CPU time."""

import threading
import time
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from curling_env.agents.sides import Side, SideWrapper
from curling_env.game.batch import GameBatch
from curling_env.support.clock import loading_seconds
from curling_env.support.throw_count import ThrowCount


class PerDecision(NamedTuple):
    """How much of something a decision took: the `mean`, and the `max` of any one."""

    mean: float
    max: float

    def to_dict(self, name: str) -> dict[str, float]:
        """The two numbers, as `NAME_mean` and `NAME_max`."""
        return {f"{name}_mean": self.mean, f"{name}_max": self.max}

    @classmethod
    def pooled(cls, parts: Sequence["PerDecision"], decisions: Sequence[int]) -> "PerDecision":
        """Over several parts together, which have some numbers of decisions."""
        total = sum(part.mean * count for part, count in zip(parts, decisions, strict=True))
        return cls(total / max(sum(decisions), 1), max(part.max for part in parts))


def in_ms(seconds: float) -> str:
    """Seconds as a number of milliseconds, to three significant digits."""
    return np.format_float_positional(1000 * seconds, 3, fractional=False, trim="-")


class Spending(NamedTuple):
    """Some decisions' throws and CPU seconds: in all, and the most that any one took.

    Under one seed the throws repeat exactly, and the seconds do not.
    """

    decisions: int = 0
    all_throws: int = 0
    most_throws: int = 0
    all_seconds: float = 0.0
    most_seconds: float = 0.0

    @classmethod
    def total(cls, parts: Iterable["Spending"]) -> "Spending":
        """The decisions of several spendings together."""
        decisions, throws, most_throws, seconds, most_seconds = zip(cls(), *parts, strict=True)
        return cls(sum(decisions), sum(throws), max(most_throws), sum(seconds), max(most_seconds))

    @property
    def throws(self) -> PerDecision:
        """The simulated throws a decision."""
        return PerDecision(self.all_throws / max(self.decisions, 1), self.most_throws)

    @property
    def cpu_seconds(self) -> PerDecision:
        """The CPU time a decision."""
        return PerDecision(self.all_seconds / max(self.decisions, 1), self.most_seconds)


def times_of(spent: Mapping[str, Spending]) -> dict[str, dict[str, float]]:
    """Each named agent's CPU time a decision, ready for JSON."""
    return {name: own.cpu_seconds.to_dict("cpu_seconds") for name, own in spent.items()}


class _Token:
    """Lives as long as a thread that has used a meter."""


_tokens: weakref.WeakSet[_Token] = weakref.WeakSet()
_this_thread = threading.local()


class Meter(ThrowCount):
    """A `with` block around a call of an agent, which counts its throws and its CPU time.

    The time is the whole process's, so that it includes any threads that the agent uses. Where
    several threads play matches, it is only this thread's. Compiling and loading kernels are left
    out, as only a first decision would pay for them.

    Attributes:
        seconds: the CPU time, once the block has ended.
    """

    def __enter__(self) -> Self:
        if not hasattr(_this_thread, "token"):
            _this_thread.token = _Token()
            _tokens.add(_this_thread.token)
        self._clock = time.process_time if len(_tokens) == 1 else time.thread_time
        self._began = self._clock() - loading_seconds()
        return super().__enter__()

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        self.seconds = max(self._clock() - loading_seconds() - self._began, 0.0)


class CountedSide(SideWrapper):
    """A side whose throws and time are counted.

    What it spends between decisions, as on being told of a throw, belongs to that game's next
    decision. What it spends after a game's last decision is in the totals, but in no maximum. The
    time of one call is shared evenly among the games that the call was about.
    """

    def __init__(self, side: Side) -> None:
        super().__init__(side)
        self._calls: list[tuple[np.ndarray, float]] = []
        self._unpaid: dict[int, tuple[float, float]] = {}

    def start(self, rows: np.ndarray, games: GameBatch, teams: np.ndarray) -> None:
        """Begin games on the inner side."""
        with Meter(len(rows)) as meter:
            self._side.start(rows, games, teams)
        self._hold_over(rows, meter)

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        """The inner side's (k, size) shots."""
        meter = Meter(len(rows))
        if len(rows) > 1:
            games = replace(games, decisions=meter.decisions)
        with meter:
            shots = self._side.choose(rows, games)
        if self.remembers:
            self._hold_over(rows, meter)
            for row in rows.tolist():
                throws, seconds = self._unpaid.pop(row)
                self._calls.append((np.array([throws]), seconds))
        else:
            self._calls.append((meter.throws, self._side.seconds_spent(meter.seconds)))
        return shots

    def inform(
        self, rows: np.ndarray, before: GameBatch, shots: np.ndarray, after: GameBatch
    ) -> None:
        """Tell the inner side of one throw in each game."""
        with Meter(len(rows)) as meter:
            self._side.inform(rows, before, shots, after)
        self._hold_over(rows, meter)

    def _hold_over(self, rows: np.ndarray, meter: Meter) -> None:
        seconds = self._side.seconds_spent(meter.seconds) / len(rows)
        for row, throws in zip(rows.tolist(), meter.throws.tolist(), strict=True):
            earlier_throws, earlier_seconds = self._unpaid.get(row, (0.0, 0.0))
            self._unpaid[row] = earlier_throws + throws, earlier_seconds + seconds

    @property
    def spending(self) -> Spending:
        """All that it has spent so far."""
        if not self._calls:
            return Spending()
        throws = np.concatenate([throws for throws, _ in self._calls])
        unpaid_throws, unpaid_seconds = np.reshape(list(self._unpaid.values()), (-1, 2)).sum(axis=0)
        return Spending(
            decisions=len(throws),
            all_throws=round(throws.sum() + unpaid_throws),
            most_throws=round(throws.max()),
            all_seconds=sum(seconds for _, seconds in self._calls) + float(unpaid_seconds),
            most_seconds=max(seconds / len(each) for each, seconds in self._calls),
        )
