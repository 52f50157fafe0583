"""Many throws at one sheet of ice, with their results side by side for vector loops to read."""

from curling_env.physics.ice.solver import MAX_STONES, put_back, throw
from curling_env.physics.interface import MAX_THROWS
from curling_env.support.jit import Struct, inline, struct, whole_vectors

_ROOM = whole_vectors(MAX_THROWS + 1)
SWEEP = struct(
    x=("f8", (MAX_STONES + 1, _ROOM)),  # By stone, the thrown one last, and by throw.
    y=("f8", (MAX_STONES + 1, _ROOM)),
    hit=("i8", _ROOM),  # Whether the throw touched a stone.
    count="i8",
)


@inline
def begin_sweep(sheet: Struct, sweep: Struct) -> None:
    """Empty a sweep."""
    sweep.count = 0


@inline
def was_hogged(sheet: Struct, sweep: Struct, thrown: int, k: int) -> bool:
    """Whether a hogged stone of throw k is still to be removed. None is, as the solver does it."""
    return False


@inline
def add_shot(sheet: Struct, slide: Struct, sweep: Struct, shot: tuple[float, ...]) -> None:
    """Make a throw at the stones that were laid, and keep its result."""
    throw(sheet, slide, shot)
    k = sweep.count
    for i in range(slide.count + 1):
        sweep.x[i, k], sweep.y[i, k] = slide.x[i], slide.y[i]
    sweep.hit[k] = slide.struck != 0
    sweep.count = k + 1
    if slide.struck:
        put_back(sheet, slide, slide.laid_x, slide.laid_y)


@inline
def finish_sweep(sheet: Struct, slide: Struct, sweep: Struct) -> None:
    """Fill the last vector, as leftover bytes might be denormal numbers, which are slow."""
    for i in range(slide.count + 1):
        for k in range(sweep.count, whole_vectors(sweep.count)):
            sweep.x[i, k] = sweep.y[i, k] = 0.0
