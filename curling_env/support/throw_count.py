"""Counting the throws that an agent simulates while it decides.

Whatever simulates on an agent's behalf calls `count_throws`. That does nothing unless someone has
a `ThrowCount` open, as a match has around each call of an agent.
"""

import itertools
import threading
from typing import Self

import numpy as np

_MOST_DECISIONS = 2**32
_blocks = itertools.count()
_open: list["ThrowCount"] = []
_this_thread = threading.local()


class ThrowCount:
    """A `with` block in which an agent makes k decisions, and the throws simulated for each.

    It counts the throws of its own thread, and those of any thread that the agent may have started:
    every one that is not the main thread and has never opened a count itself.
    """

    def __init__(self, decisions: int) -> None:
        self._size = decisions
        self._first = next(_blocks) * _MOST_DECISIONS
        self.thread = threading.get_ident()
        self.notes: list[tuple[int | np.ndarray, np.ndarray | None]] = []

    def __enter__(self) -> Self:
        _this_thread.counts = True
        _open.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _open.remove(self)

    @property
    def decisions(self) -> np.ndarray:
        """(k,) a number for each decision, which no other in this process has."""
        return self._first + np.arange(self._size)

    @property
    def throws(self) -> np.ndarray:
        """(k,) each decision's throws. Those that name none of the k are shared among them all."""
        own = np.zeros(self._size)
        shared = 0
        for throws, decisions in self.notes:
            if decisions is None:
                shared += int(throws)
                continue
            each = np.broadcast_to(throws, decisions.shape)
            rows = decisions - self._first
            known = (rows >= 0) & (rows < self._size)
            own += np.bincount(rows[known], each[known], self._size)
            shared += int(each[~known].sum())
        return own + shared / self._size


def count_throws(throws: int | np.ndarray, decisions: np.ndarray | None = None) -> None:
    """Note some simulated throws: a total, or how many for each of some numbered `decisions`."""
    if not _open:
        return
    counts = _open.copy()
    thread = threading.current_thread()
    if thread is threading.main_thread() or hasattr(_this_thread, "counts"):
        counts = [count for count in counts if count.thread == thread.ident]
    for count in counts:
        count.notes.append((throws, decisions))
