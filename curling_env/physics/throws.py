"""Throws at a sheet of either game, outside any rules."""

import numpy as np
from numpy.typing import ArrayLike

from curling_env.physics.checks import check_stones
from curling_env.physics.interface import read_shot, shot_array
from curling_env.physics.solvers import SOLVERS, AnyPhysics, AnyTrajectory, read_physics
from curling_env.support.errors import InputError
from curling_env.support.throw_count import count_throws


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
    physics = read_physics(physics)
    simulate = SOLVERS[physics.game].simulate
    rest = simulate(physics, check_stones(physics, stones), shot_array(physics, shots))
    count_throws(len(rest))
    return rest


def trace_throw(
    stones: ArrayLike,
    angle: float,
    weight: float,
    physics: AnyPhysics | None = None,
    *,
    turn: int | None = None,
) -> AnyTrajectory:
    """Follow one throw at (n, 2) stones through the solver, event by event, as a trajectory.

    On ice `weight` is the speed, and `turn` is needed too.

    Returns:
        A trajectory. Its `at(times)` gives every stone's place at those times, `duration` the
        seconds until nothing moves, and `rest` the final places, with the thrown stone last.
    """
    physics = read_physics(physics)
    shot = (angle, weight) if turn is None else (angle, weight, turn)
    if len(shot) != physics.shot_space.size:
        raise InputError("A throw has a turn, 1 or -1, exactly when its physics is IcePhysics.")
    trajectory = trace_shot(stones, shot, physics)
    count_throws(1)
    return trajectory


def trace_shot(stones: ArrayLike, shot: tuple[float, ...], physics: AnyPhysics) -> AnyTrajectory:
    """Follow the numbers of either game's shot at (n, 2) stones, event by event."""
    trace = SOLVERS[physics.game].trace
    return trace(physics, check_stones(physics, stones), read_shot(physics, shot))
