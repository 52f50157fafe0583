"""Many throws at one sheet."""

import numpy as np
from numpy.typing import ArrayLike

from curling_env.physics.checks import check_stones
from curling_env.physics.interface import shot_array
from curling_env.physics.table.motion import new_slide
from curling_env.physics.table.sheet import Physics, clamp_shot, is_legal, pack_sheet
from curling_env.physics.table.solver import lay, put_back, throw
from curling_env.support.jit import kernel

_DEFAULT = Physics()


@kernel
def _simulate(sheets: np.ndarray, stones: np.ndarray, shots: np.ndarray, rest: np.ndarray) -> int:
    """Fill `rest`, and return the index of the first illegal shot, or -1."""
    sheet, slide, count = sheets[0], new_slide(), len(stones)
    lay(sheet, slide, stones[:, 0], stones[:, 1], count)
    for k in range(len(shots)):
        if not is_legal(sheet, shots[k, 0], shots[k, 1]):
            return k
        if slide.struck:
            put_back(sheet, slide, stones[:, 0], stones[:, 1])
        throw(sheet, slide, clamp_shot(sheet, shots[k, 0], shots[k, 1]))
        for i in range(count + 1):
            rest[k, i, 0], rest[k, i, 1] = slide.x[i], slide.y[i]
    return -1


def simulate_throws(
    stones: ArrayLike, shots: ArrayLike, physics: Physics | None = None
) -> np.ndarray:
    """Throw each shot, separately and without error, at the same stones.

    Args:
        stones: (n, 2) positions. A row of NaN is a stone already out of play.
        shots: (k, 2) angles in radians and weights as fractions, or a list of `Shot`.
        physics: the sheet, if not the original.

    Returns:
        A new (k, n + 1, 2) array of rest positions: the thrown stone last, NaN when out of play.
    """
    physics = _DEFAULT if physics is None else Physics.parse(physics)
    stones, shots = check_stones(physics, stones), shot_array(physics, shots)
    rest = np.empty((len(shots), len(stones) + 1, 2))
    bad = _simulate(pack_sheet(physics), stones, shots, rest)
    if bad >= 0:
        physics.check_shot(tuple(shots[bad]), f"Shot {bad}")
    return rest
