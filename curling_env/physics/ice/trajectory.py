"""One throw on ice in time, for drawing: the solver's paths after each contact."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from curling_env.physics.ice.detect import NEVER, exit_time
from curling_env.physics.ice.paths import motion_at, spin_at
from curling_env.physics.ice.sheet import IcePhysics, pack_sheet
from curling_env.physics.ice.solver import (
    MAX_STONES,
    SLIDE,
    begin,
    finish,
    lay,
    new_slide,
    next_contact,
    resolve,
)
from curling_env.physics.interface import BUMPER, STOP
from curling_env.support.jit import kernel, struct

_STAGE = struct(slide=SLIDE, exits=("f8", MAX_STONES + 1), time="f8", pair=("i8", 2))
"""The paths from the release, or from a contact, and when each would leave the sheet."""


@kernel
def _trace(
    sheets: np.ndarray, stones: np.ndarray, shot: tuple[float, ...], stages: np.ndarray
) -> int:
    """Fill the stages, and return how many there are, or 0 if they do not fit."""
    sheet = sheets[0]
    slide = new_slide()
    lay(sheet, slide, stones[:, 0], stones[:, 1], len(stones))
    now = begin(sheet, slide, shot)
    contact = (0.0, 0, 0)
    for row in range(len(stages)):
        stage = stages[row]
        stage.time, stage.pair[0], stage.pair[1] = contact
        for i in range(slide.count + 1):
            stage.slide.paths[i] = slide.paths[i]
            stage.exits[i] = exit_time(sheet, slide.paths[i], NEVER)
        contact = next_contact(sheet, slide, now)
        now = contact[0]
        if now == NEVER:
            finish(sheet, slide)
            for i in range(slide.count + 1):
                stage.slide.x[i], stage.slide.y[i] = slide.x[i], slide.y[i]
            return row + 1
        resolve(sheet, slide, contact)
    return 0


@kernel
def _follow(
    sheets: np.ndarray, stages: np.ndarray, rows: np.ndarray, times: np.ndarray, out: np.ndarray
) -> None:
    """Fill (t, n, 5) with each stone's place, velocity and spin at each time, in its stage."""
    for k in range(len(times)):
        for i in range(out.shape[1]):
            path = stages[rows[k]].slide.paths[i]
            motion = motion_at(sheets[0], path, times[k])
            out[k, i, 0], out[k, i, 1], out[k, i, 2], out[k, i, 3] = motion
            out[k, i, 4] = spin_at(sheets[0], path, times[k], motion)


@dataclass(frozen=True, eq=False)
class IceTrajectory:
    """A throw as e keyframes: the release, and then the moment after each event.

    Paths between keyframes are curved, so draw them with `at`. Stones are in the order given, with
    the thrown stone last.

    Attributes:
        times: (e,) seconds since the release.
        events: (e - 1, 2) the stone of each event and what it met: another stone's index,
            -1 for its stop, or -2 as it leaves play. Hogged stones leave when all is still.
        rest: (n + 1, 2) final positions, the same as `simulate_throws` gives.
    """

    physics: IcePhysics
    times: np.ndarray
    events: np.ndarray
    rest: np.ndarray
    _stages: np.ndarray

    @property
    def duration(self) -> float:
        """Seconds until nothing moves."""
        return float(self.times[-1])

    @property
    def contacts(self) -> np.ndarray:
        """(c, 2) the pairs of stones that collided, in order."""
        return self.events[self.events[:, 1] >= 0]

    @cached_property
    def positions(self) -> np.ndarray:
        """(e, n + 1, 2), NaN once out of play."""
        return self.at(self.times)

    @cached_property
    def velocities(self) -> np.ndarray:
        """(e, n + 1, 2), zero once out of play."""
        return np.nan_to_num(self.motion_at(self.times)[..., 2:4])

    def at(self, times: ArrayLike, before: bool = False) -> np.ndarray:
        """Positions at a time, (n + 1, 2), or at an array of times, (..., n + 1, 2).

        With `before`, a stone that leaves play at exactly that time is still there.
        """
        return self.motion_at(times, before)[..., :2]

    def motion_at(self, times: ArrayLike, before: bool = False) -> np.ndarray:
        """Five numbers a stone at each time: its place, its velocity and its anticlockwise spin.

        With `before`, a stone that leaves play at exactly that time is still there.
        """
        seconds = np.clip(np.asarray(times, dtype=float), 0.0, self.duration).reshape(-1)
        following = np.searchsorted(self._stages["time"], seconds, "left" if before else "right")
        out = np.empty((len(seconds), len(self.rest), 5))
        _follow(pack_sheet(self.physics), self._stages, np.maximum(following - 1, 0), seconds, out)
        for time, (i, met) in zip(self.times[1:], self.events, strict=True):
            if met == BUMPER:
                out[seconds > time if before else seconds >= time, i] = np.nan
        return out.reshape(*np.shape(times), len(self.rest), 5)


def _events(stages: np.ndarray, removed: np.ndarray) -> np.ndarray:
    """(e, 3) the time, the stone and what it met. `removed` is a mask of the stones."""
    count = len(removed)
    starts = stages["time"][:, None]
    stops, exits = stages["slide"]["paths"]["stop"][:, :count], stages["exits"][:, :count]
    ends = np.minimum(stops, exits)
    kinds = np.where(exits == NEVER, STOP, BUMPER)
    in_stage = (ends > starts) & (ends <= np.append(starts[1:], NEVER)[:, None])
    events = [(stage["time"], *stage["pair"]) for stage in stages[1:]]
    events += [(ends[k, i], i, kinds[k, i]) for k, i in np.argwhere(in_stage)]
    events.sort(key=lambda event: event[0])
    last = events[-1][0] if events else 0.0
    hogged = removed & ~(in_stage & (kinds == BUMPER)).any(axis=0)
    return np.reshape(events + [(last, i, BUMPER) for i in np.flatnonzero(hogged)], (-1, 3))


def trace(physics: IcePhysics, stones: np.ndarray, shot: tuple[float, ...]) -> IceTrajectory:
    """Follow one shot at (n, 2) stones through the solver. Both have been checked."""
    room = 2
    used = 0
    while not used:
        room *= 4
        stages = np.zeros(room, _STAGE)
        used = _trace(pack_sheet(physics), stones, shot, stages)
    stages = stages[:used]
    last = stages["slide"][used - 1]
    rest = np.column_stack([last["x"], last["y"]])[: len(stones) + 1]
    events = _events(stages, np.isnan(rest[:, 0]) & np.append(~np.isnan(stones[:, 0]), True))
    times = np.append(0.0, events[:, 0])
    return IceTrajectory(physics, times, events[:, 1:].astype(np.int64), rest, stages)
