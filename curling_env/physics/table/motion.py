"""What stones do between events and at a contact."""

import math

from curling_env.support.jit import Record, inline, record, scratch

MAX_STONES = 60
"""Sets of stones are the bits of one integer."""

_STONES = ("f8", MAX_STONES + 1)
SLIDE = record(
    x=_STONES,  # NaN when out of play.
    y=_STONES,
    ux=_STONES,  # The direction and speed mean something only while a stone is moving.
    uy=_STONES,
    speed=_STONES,
    count="i8",  # The stones lying on the sheet. The thrown stone has this index.
    moving="i8",  # A bit set.
    struck="i8",  # The bit set of stones that have been in a contact.
    aimed="f8",  # The angle of the last throw at these stones, or NaN. The next four are its ray.
    aimed_x="f8",
    aimed_y="f8",
    target="i8",
    target_length="f8",
)
new_slide = scratch(SLIDE)

_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(11))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(11))


@inline
def _series(c: tuple[float, ...], z: float) -> float:
    z2 = z * z
    z4 = z2 * z2
    middle = (c[3] + c[4] * z) + (c[5] + c[6] * z) * z2
    tail = (c[7] + c[8] * z) + (c[9] + c[10] * z) * z2
    return c[0] + z * ((c[1] + c[2] * z) + z2 * (middle + tail * z4))


@inline
def direction(angle: float) -> tuple[float, float]:
    """The sine and cosine of an angle within ±1.5, to the last bit or two.

    A series is quicker than the C library, and gives the same bits on every platform, so a game
    record replays the same everywhere.
    """
    return angle * _series(_SINE, angle * angle), _series(_COSINE, angle * angle)


@inline
def glide(sheet: Record, slide: Record, i: int, seconds: float) -> None:
    """Move a sliding stone on by a time that ends no later than its stop."""
    lost = sheet.deceleration * seconds
    length = (slide.speed[i] - 0.5 * lost) * seconds
    slide.x[i] += length * slide.ux[i]
    slide.y[i] += length * slide.uy[i]
    slide.speed[i] -= lost
    if slide.speed[i] <= 0.0:
        slide.moving &= ~(1 << i)


@inline
def take_out_of_play(slide: Record, i: int) -> None:
    """Remove a stone from the sheet."""
    slide.x[i] = slide.y[i] = math.nan
    slide.moving &= ~(1 << i)


@inline
def _velocity(slide: Record, i: int) -> tuple[float, float]:
    if slide.moving >> i & 1:
        return slide.speed[i] * slide.ux[i], slide.speed[i] * slide.uy[i]
    return 0.0, 0.0


@inline
def _set_velocity(slide: Record, i: int, vx: float, vy: float) -> None:
    speed = math.sqrt(vx * vx + vy * vy)
    slide.speed[i] = speed
    if speed > 0.0:
        slide.ux[i], slide.uy[i] = vx / speed, vy / speed
        slide.moving |= 1 << i
    else:
        slide.moving &= ~(1 << i)


@inline
def collide(sheet: Record, slide: Record, i: int, j: int) -> None:
    """Exchange momentum along the line of centres of two touching stones.

    They part at the restitution times their closing speed, but never slower than
    `least_parting_speed`. That ends the collapse in which pressed stones collide without end, and
    adds at most a quarter of that speed's square to the energy (of stones of unit mass).
    """
    dx, dy = slide.x[j] - slide.x[i], slide.y[j] - slide.y[i]
    distance = math.sqrt(dx * dx + dy * dy)
    nx, ny = dx / distance, dy / distance
    ix, iy = _velocity(slide, i)
    jx, jy = _velocity(slide, j)
    closing = (ix - jx) * nx + (iy - jy) * ny
    passed = 0.5 * (closing + max(sheet.restitution * closing, sheet.least_parting_speed))
    _set_velocity(slide, i, ix - passed * nx, iy - passed * ny)
    _set_velocity(slide, j, jx + passed * nx, jy + passed * ny)
    slide.struck |= 1 << i | 1 << j
