"""A throw as keyframes, in the seconds in which the page shows it.

A key is `[t, x, y, vx, vy]`. From each, a stone follows the parabola that leaves with that velocity
and arrives at its next key, or at `out_at` when it goes `out`. On the table that is exact.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from curling_env.game.games import game_of
from curling_env.physics.ice.trajectory import IceTrajectory
from curling_env.physics.solvers import AnyPhysics, AnyTrajectory
from curling_env.physics.table.trajectory import Trajectory

_SECONDS_A_KEY = 1.0
_APPROACH_PACE = 20.0
"""The seconds shown in one, until a stone on ice reaches the playing end."""
_FASTEST = 0.75
"""The most lengths of the playing end that a stone crosses in a second, so that a hit is seen."""
_DECIMALS = 4


class Frames(NamedTuple):
    """The moments of a throw that its keys are taken from.

    Attributes:
        times: (e,) seconds as they are shown.
        motion: (e, n, 4) each stone's place and velocity. Its place is NaN once it is out of play.
        keyed: (e, n) whether a stone needs a key then.
        exits: (n, 2) where a stone that left play did so.
    """

    times: np.ndarray
    motion: np.ndarray
    keyed: np.ndarray
    exits: np.ndarray

    def path(self, stone: int) -> dict[str, Any]:
        """One stone's `keys`, and when and where it went `out`, if it did."""
        keys = np.column_stack([self.times, self.motion[:, stone]]).round(_DECIMALS)
        gone = np.isnan(keys[:, 1])
        path = {"keys": keys[self.keyed[:, stone] & ~gone].tolist(), "out": None}
        if not gone.any():
            return path
        out_at = self.exits[stone].round(_DECIMALS).tolist()
        return {**path, "out": float(keys[gone][0, 0]), "out_at": out_at}


def near_edge(physics: AnyPhysics) -> float:
    """The least y that the page draws to scale."""
    return physics.top_edge - physics.sheet_length


def frames_of(trajectory: AnyTrajectory) -> Frames:
    """The frames of a throw of either game."""
    if isinstance(trajectory, IceTrajectory):
        return _sampled(trajectory)
    return _at_events(trajectory)


def _exits(trajectory: AnyTrajectory) -> np.ndarray:
    gone = np.isnan(trajectory.positions[..., 0])
    stones = np.arange(gone.shape[1])
    if not gone.any():
        return np.full((len(stones), 2), math.nan)
    return trajectory.at(trajectory.times[gone.argmax(axis=0)], before=True)[stones, stones]


def _at_events(trajectory: Trajectory) -> Frames:
    """A key at the release, and at each event that a stone takes part in."""
    stones = np.arange(len(trajectory.rest))
    involved = (trajectory.events[:, :, None] == stones).any(axis=1)
    keyed = np.vstack([np.ones(len(stones), bool), involved])
    motion = np.concatenate([trajectory.positions, trajectory.velocities], axis=-1)
    return Frames(trajectory.times, motion, keyed, _exits(trajectory))


def _sampled(trajectory: IceTrajectory) -> Frames:
    """A key every second that a stone moves, and at each event, with the time hurried on."""
    physics = trajectory.physics
    times = np.union1d(np.arange(0, trajectory.duration, _SECONDS_A_KEY), trajectory.times)
    reached = np.fmax.accumulate(trajectory.at(times, before=True)[:, -1, 1])
    arrival = np.interp(near_edge(physics), reached, times)
    times = np.union1d(times, arrival)
    motion = trajectory.motion_at(times)[..., :4]
    speeds = np.nan_to_num(np.linalg.norm(motion[..., 2:], axis=-1))
    limit = _FASTEST * physics.sheet_length
    paces = limit / np.maximum(speeds.max(axis=1), limit / game_of(physics).look.pace)
    paces[times < arrival] = _APPROACH_PACE
    motion[..., 2:] *= paces[:, None, None]
    shown = np.append(0.0, np.cumsum(np.diff(times) / paces[:-1]))
    moving = speeds > 0
    was_moving = np.vstack([np.ones(moving.shape[1], bool), moving[:-1]])
    return Frames(shown, motion, moving | was_moving, _exits(trajectory))
