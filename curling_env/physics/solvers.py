"""Each game's solver as Python calls it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from curling_env.physics.ice import sheet as ice_sheet
from curling_env.physics.ice import simulate as ice_simulate
from curling_env.physics.ice import trajectory as ice_trajectory
from curling_env.physics.table import sheet as table_sheet
from curling_env.physics.table import simulate as table_simulate
from curling_env.physics.table import trajectory as table_trajectory

AnyPhysics = table_sheet.Physics | ice_sheet.IcePhysics
AnyTrajectory = table_trajectory.Trajectory | ice_trajectory.IceTrajectory


class Solver(NamedTuple):
    """The ways into one game's compiled physics. Each function takes that game's physics first.

    Attributes:
        sheet: the type of the struct in which kernels get the physics.
        pack_sheet: gives that struct.
        simulate: gives the rest positions after each of many shots at the same stones.
        trace: follows one shot, event by event.
    """

    sheet: np.dtype
    pack_sheet: Callable[[Any], np.ndarray]
    simulate: Callable[[Any, np.ndarray, np.ndarray], np.ndarray]
    trace: Callable[[Any, np.ndarray, tuple[float, ...]], AnyTrajectory]


SOLVERS = {
    "table": Solver(
        table_sheet.SHEET, table_sheet.pack_sheet, table_simulate.simulate, table_trajectory.trace
    ),
    "ice": Solver(
        ice_sheet.SHEET, ice_sheet.pack_sheet, ice_simulate.simulate, ice_trajectory.trace
    ),
}
"""Each game's solver, by the `game` of a physics."""

_TABLE = table_sheet.Physics()


def read_physics(given: Any) -> AnyPhysics:
    """Pass either game's physics through. None or a mapping is read as the table's."""
    if given is None:
        return _TABLE
    return given if isinstance(given, AnyPhysics) else table_sheet.Physics.parse(given)
