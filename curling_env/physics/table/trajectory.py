"""One throw in time, for drawing: the solver's events and the motion between them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from curling_env.physics.interface import NO_REST
from curling_env.physics.table.detect import length_to_bumper, time_to_slide
from curling_env.physics.table.motion import collide, new_slide
from curling_env.physics.table.sheet import (
    Physics,
    launch_speed,
    pack_sheet,
    slide_length,
)
from curling_env.physics.table.solver import advance, aim, lay, most_events, release
from curling_env.support.errors import InputError
from curling_env.support.jit import Struct, inline, kernel


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A throw as e keyframes: the release, and then the moment after each event.

    Stones are in the order given, with the thrown stone last. Between keyframes each slides in a
    straight line and slows by `deceleration`.

    Attributes:
        times: (e,) seconds since the release.
        positions: (e, n + 1, 2), NaN once out of play.
        velocities: (e, n + 1, 2).
        events: (e - 1, 2) the stone of each event and what it met: another stone's index,
            -1 for its stop, or -2 for a bumper.
    """

    times: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray
    events: np.ndarray
    deceleration: float

    @property
    def duration(self) -> float:
        """Seconds until nothing moves."""
        return float(self.times[-1])

    @property
    def rest(self) -> np.ndarray:
        """(n + 1, 2) final positions, the same as `simulate_throws` gives."""
        return self.positions[-1]

    @property
    def contacts(self) -> np.ndarray:
        """(c, 2) the pairs of stones that collided, in order."""
        return self.events[self.events[:, 1] >= 0]

    def at(self, times: ArrayLike, before: bool = False) -> np.ndarray:
        """Positions at a time, (n + 1, 2), or at an array of times, (..., n + 1, 2).

        With `before`, a stone that leaves play at exactly that time is still at its bumper.
        """
        seconds = np.clip(np.asarray(times, dtype=float), 0.0, self.duration)
        following = np.searchsorted(self.times, seconds, side="left" if before else "right")
        frame = np.maximum(following - 1, 0)
        elapsed = (seconds - self.times[frame])[..., None, None]
        velocity = self.velocities[frame]
        speed = np.maximum(np.linalg.norm(velocity, axis=-1, keepdims=True), 1e-300)
        elapsed = np.minimum(elapsed, speed / self.deceleration)
        slowing = 1 - 0.5 * self.deceleration * elapsed / speed
        return self.positions[frame] + velocity * elapsed * slowing


@inline
def _log(slide: Struct, frame: np.ndarray) -> None:
    for i in range(slide.count + 1):
        frame[i, 0], frame[i, 1] = slide.x[i], slide.y[i]
        if slide.moving >> i & 1:
            frame[i, 2], frame[i, 3] = slide.speed[i] * slide.ux[i], slide.speed[i] * slide.uy[i]


@kernel
def _trace(
    sheets: np.ndarray,
    stones: np.ndarray,
    shot: tuple[float, ...],
    frames: np.ndarray,
    events: np.ndarray,
) -> int:
    """Fill the keyframes and events, and return how many there are, or 0 if they do not fit."""
    sheet = sheets[0]
    slide = new_slide()
    stone = len(stones)
    lay(sheet, slide, stones[:, 0], stones[:, 1], stone)
    angle, weight = shot
    ray = aim(sheet, slide, angle)
    ux, uy, _, length = ray
    speed = launch_speed(sheet, weight)
    slide.x[stone], slide.y[stone] = 0.0, sheet.delivery_y
    slide.moving = 1 << stone
    slide.ux[stone], slide.uy[stone], slide.speed[stone] = ux, uy, speed
    _log(slide, frames[0])
    length = min(length, length_to_bumper(sheet, 0.0, sheet.delivery_y, ux, uy))
    stops = length >= slide_length(sheet, speed)
    seconds = speed / sheet.deceleration if stops else time_to_slide(sheet, speed, length)
    met = release(sheet, slide, ray, weight)
    for row in range(1, len(frames)):
        if met >= 0:
            collide(sheet, slide, stone, met)
        _log(slide, frames[row])
        events[row, 0], events[row, 1], events[row, 2] = seconds, stone, met
        if not slide.moving:
            return row + 1
        seconds, stone, met = advance(sheet, slide)
    return 0


def trace(physics: Physics, stones: np.ndarray, shot: tuple[float, ...]) -> Trajectory:
    """Follow one shot at (n, 2) stones through the solver. Both have been checked."""
    room = 8
    used = 0
    while not used:
        if room > most_events(len(stones)):
            raise InputError(NO_REST)
        room *= 4
        frames, events = np.zeros((room, len(stones) + 1, 4)), np.zeros((room, 3))
        used = _trace(pack_sheet(physics), stones, shot, frames, events)
    return Trajectory(
        times=np.cumsum(events[:used, 0]),
        positions=frames[:used, :, :2],
        velocities=frames[:used, :, 2:],
        events=events[1:used, 1:].astype(np.int64),
        deceleration=physics.deceleration,
    )
