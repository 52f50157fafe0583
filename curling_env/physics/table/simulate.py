"""Many throws at one sheet."""

import numpy as np

from curling_env.physics.table.motion import new_slide
from curling_env.physics.table.sheet import Physics, clamp_shot, is_legal, pack_sheet
from curling_env.physics.table.solver import lay, put_back, throw
from curling_env.support.jit import kernel


@kernel
def _simulate(sheets: np.ndarray, stones: np.ndarray, shots: np.ndarray, rest: np.ndarray) -> int:
    """Fill `rest`, and return the index of the first illegal shot, or -1."""
    sheet = sheets[0]
    slide = new_slide()
    count = len(stones)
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


def simulate(physics: Physics, stones: np.ndarray, shots: np.ndarray) -> np.ndarray:
    """The (k, n + 1, 2) rest positions after (k, 2) shots at (n, 2) stones that were checked."""
    rest = np.empty((len(shots), len(stones) + 1, 2))
    illegal = _simulate(pack_sheet(physics), stones, shots, rest)
    if illegal >= 0:
        physics.check_shot(tuple(shots[illegal]), f"Shot {illegal}")
    return rest
