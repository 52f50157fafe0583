"""The arrays that a single environment reuses at every step.

Most of its step is spent in Python, and numpy takes some tenths of a microsecond to read or write
even one number. So single numbers go through `struct` and `memoryview`, which are quicker.
"""

import functools
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from curling_env.envs.batch import NO_ACTIONS, EnvBatch, Outputs
from curling_env.envs.layout import NEW

_CODES = {"b1": "?", "i1": "b", "i4": "i", "i8": "q", "f8": "d"}
"""What `struct` calls numpy's types."""


def _reader(records: np.ndarray, *names: str) -> Callable[[], tuple[Any, ...]]:
    """A function that reads some fields of the first record. They must be named in their order."""
    fields: Any = records.dtype.fields
    layout = "="
    for name in names:
        kind, offset, *_ = fields[name]
        layout += f"{offset - struct.calcsize(layout)}x{_CODES[kind.str[1:]]}"
    return functools.partial(struct.Struct(layout).unpack_from, records.view(np.uint8).data)


class Buffers:
    """The action, report and observation of a batch of one. A copy of the batch needs new ones.

    Attributes:
        observation, shots, score, drawn: views, which the next step overwrites.
        summary, finish, teams: each reads some fields of the report.
    """

    def __init__(self, batch: EnvBatch) -> None:
        self._batch = batch
        self._outputs = reports, observations, *_ = batch.new_outputs()
        self._actions = np.zeros(batch.action_shape, np.float32)
        self._pack_action = struct.Struct(f"={self._actions.size}f").pack_into
        self._action_bytes = self._actions.view(np.uint8).data
        self._report_bytes = reports.view(np.uint8).data
        self._blank_report = bytes(reports.nbytes)
        self._stage = batch.envs["stage"]
        self._throw: Callable[[], object] | None = None
        self._begin_game: Callable[[], object] | None = None
        self.action_shape = batch.action_shape[1:]
        self.observation = observations[0]
        self.shots = reports["shots"][0]
        self.score = reports["score"][0]
        self.drawn = batch.drawn_views()
        self.summary = _reader(reports, "reward", "end_points", "finished", "scored", "replies")
        self.finish = _reader(reports, "opponent", "success")
        self.teams = _reader(reports, "thrower", "team")

    def unbind(self) -> None:
        """Forget the calls that are tied to the batch's arrays, as `configure` replaces some."""
        self._throw = self._begin_game = None

    def throw(self, action: list[float]) -> tuple[Any, ...]:
        """Step with an action of finite float32 numbers, and return the `summary`."""
        throw = self._throw
        if throw is None:
            throw = self._throw = self._batch.bind(self._actions, self._outputs)
        self._pack_action(self._action_bytes, 0, *action)
        self._report_bytes[:] = self._blank_report
        throw()
        return self.summary()

    def begin_game(self) -> None:
        """Start the next game under the present seed."""
        saved = self._batch.save()
        self._stage[0] = NEW
        self._report_bytes[:] = self._blank_report
        if saved:
            self._batch.advance(NO_ACTIONS, self._outputs, saved)
            return
        if self._begin_game is None:
            self._begin_game = self._batch.bind(NO_ACTIONS, self._outputs)
        self._begin_game()

    def take(self, outputs: Outputs) -> None:
        """Copy what the batch wrote elsewhere."""
        self._report_bytes[:] = outputs.reports.tobytes()
        self.observation[:] = outputs.observations[0]
