"""Throws at a sheet of either game, outside any rules."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from curling_env.physics.checks import check_stones
from curling_env.physics.games import AnyPhysics, read_physics
from curling_env.physics.ice import simulate as ice_simulate
from curling_env.physics.ice import trajectory as ice_trajectory
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.physics.interface import read_shot, shot_array
from curling_env.physics.table import simulate as table_simulate
from curling_env.physics.table import trajectory as table_trajectory
from curling_env.support.errors import InputError

AnyTrajectory = table_trajectory.Trajectory | ice_trajectory.IceTrajectory


def simulate_throws(
    stones: ArrayLike, shots: ArrayLike, physics: AnyPhysics | None = None
) -> np.ndarray:
    """Throw each shot, separately and without error, at the same stones.

    Args:
        stones: (n, 2) positions. A row of NaN is a stone already out of play.
        shots: (k, 2) angles in radians and weights as fractions, or a list of `Shot`. On ice,
            (k, 3) angles, speeds and turns, or a list of `IceShot`.
        physics: the sheet, if not the original table.

    Returns:
        A new (k, n + 1, 2) array of rest positions: the thrown stone last, NaN when out of play.
    """
    if not isinstance(physics, IcePhysics):
        return table_simulate.simulate_throws(stones, shots, physics)
    stones, rows = check_stones(physics, stones), shot_array(physics, shots)
    if not (legal := physics.delivered_space.contains(rows)).all():
        bad = int(np.argmin(legal))
        physics.check_delivered(tuple(rows[bad]), f"Shot {bad}")
    return ice_simulate.simulate(physics, stones, rows)


def trace_throw(
    stones: ArrayLike,
    angle: float,
    weight: float,
    physics: AnyPhysics | None = None,
    *,
    turn: int | None = None,
) -> Any:
    """Follow one throw at (n, 2) stones through the solver, event by event, as a trajectory.

    On ice `weight` is the speed, and `turn` is needed too.

    Returns:
        A trajectory. Its `at(times)` gives every stone's place at those times, `duration` the
        seconds until nothing moves, and `rest` the final places, with the thrown stone last.
    """
    physics = read_physics(physics)
    if (turn is None) == isinstance(physics, IcePhysics):
        raise InputError("A throw has a turn, 1 or -1, exactly when its physics is IcePhysics.")
    return trace_shot(stones, (angle, weight) if turn is None else (angle, weight, turn), physics)


def trace_shot(stones: ArrayLike, shot: tuple[float, ...], physics: AnyPhysics) -> AnyTrajectory:
    """`trace_throw`, for the numbers of either game's shot."""
    if isinstance(physics, IcePhysics):
        return ice_trajectory.trace(
            physics, check_stones(physics, stones), read_shot(physics, shot)
        )
    return table_trajectory.trace_throw(stones, shot[0], shot[1], physics)
