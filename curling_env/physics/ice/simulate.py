"""Many throws at one sheet of ice."""

import numpy as np

from curling_env.compiling.parts import link
from curling_env.physics.ice.sheet import IcePhysics, clamp_delivered, pack_sheet
from curling_env.physics.ice.solver import lay, new_slide, put_back, throw
from curling_env.support.jit import kernel


@kernel
def _simulate(sheets: np.ndarray, stones: np.ndarray, shots: np.ndarray, rest: np.ndarray) -> None:
    sheet = sheets[0]
    slide = new_slide()
    count = len(stones)
    lay(sheet, slide, stones[:, 0], stones[:, 1], count)
    for k in range(len(shots)):
        if slide.struck:
            put_back(sheet, slide, stones[:, 0], stones[:, 1])
        throw(sheet, slide, clamp_delivered(sheet, (shots[k, 0], shots[k, 1], shots[k, 2])))
        for i in range(count + 1):
            rest[k, i, 0], rest[k, i, 1] = slide.x[i], slide.y[i]


def simulate(physics: IcePhysics, stones: np.ndarray, shots: np.ndarray) -> np.ndarray:
    """The (k, n + 1, 2) rest positions after (k, 3) shots at (n, 2) stones that were checked."""
    legal = physics.delivered_space.contains(shots)
    if not legal.all():
        illegal = int(np.argmin(legal))
        physics.check_delivered(tuple(shots[illegal]), f"Shot {illegal}")
    link(physics.game, throw)
    rest = np.empty((len(shots), len(stones) + 1, 2))
    _simulate(pack_sheet(physics), stones, shots, rest)
    return rest
