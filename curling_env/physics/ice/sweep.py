"""Many throws at one sheet of ice, with their results laid out as the table's sweep has them."""

from curling_env.physics.ice.solver import MAX_STONES, put_back, throw
from curling_env.physics.table.one_contact import whole_vectors
from curling_env.physics.table.sweep import MAX_THROWS
from curling_env.support.jit import Record, inline, record

_ROOM = whole_vectors(MAX_THROWS + 1)
SWEEP = record(
    x=("f8", (MAX_STONES + 1, _ROOM)),  # By stone, the thrown one last, and by throw.
    y=("f8", (MAX_STONES + 1, _ROOM)),
    hit=("i8", _ROOM),  # Whether the throw touched a stone.
    count="i8",
    hit_count="i8",
)


@inline
def add_shot(sheet: Record, slide: Record, sweep: Record, shot: tuple[float, ...]) -> None:
    """Make a throw at the stones that were laid, and keep its result."""
    throw(sheet, slide, shot)
    k = sweep.count
    for i in range(slide.count + 1):
        sweep.x[i, k], sweep.y[i, k] = slide.x[i], slide.y[i]
    sweep.hit[k], sweep.count = slide.struck != 0, k + 1
    if slide.struck:
        put_back(sheet, slide, slide.laid_x, slide.laid_y)


@inline
def finish_sweep(sheet: Record, slide: Record, sweep: Record) -> None:
    """Fill the last vector, as leftover bytes might be denormal numbers, which are slow."""
    for i in range(slide.count + 1):
        for k in range(sweep.count, whole_vectors(sweep.count)):
            sweep.x[i, k] = sweep.y[i, k] = 0.0
