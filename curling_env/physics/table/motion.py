"""What stones do between events and at a contact."""

import math

from curling_env.support.jit import Struct, inline, scratch, struct

MAX_STONES = 60
"""Sets of stones are the bits of one integer."""

_STONES = ("f8", MAX_STONES + 1)
SLIDE = struct(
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

Mover = tuple[float, float, float, float, float]
"""A sliding stone: its x and y, the two parts of its direction, and its speed."""

_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(11))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(11))


@inline
def series(c: tuple[float, ...], z: float) -> float:
    """The polynomial in z that has eleven coefficients, the constant first."""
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
    return angle * series(_SINE, angle * angle), series(_COSINE, angle * angle)


@inline
def mover(slide: Struct, i: int) -> Mover:
    """One sliding stone."""
    return slide.x[i], slide.y[i], slide.ux[i], slide.uy[i], slide.speed[i]


@inline
def after_gliding(sheet: Struct, stone: Mover, seconds: float) -> tuple[float, float, float]:
    """A sliding stone's place and speed after a time that ends no later than its stop."""
    x, y, ux, uy, speed = stone
    lost = sheet.deceleration * seconds
    length = (speed - 0.5 * lost) * seconds
    return x + length * ux, y + length * uy, speed - lost


@inline
def glide(sheet: Struct, slide: Struct, i: int, seconds: float) -> None:
    """Move a sliding stone on."""
    slide.x[i], slide.y[i], slide.speed[i] = after_gliding(sheet, mover(slide, i), seconds)
    if slide.speed[i] <= 0.0:
        slide.moving &= ~(1 << i)


@inline
def take_out_of_play(slide: Struct, i: int) -> None:
    """Remove a stone from the sheet."""
    slide.x[i] = slide.y[i] = math.nan
    slide.moving &= ~(1 << i)


@inline
def _velocity(slide: Struct, i: int) -> tuple[float, float]:
    if slide.moving >> i & 1:
        return slide.speed[i] * slide.ux[i], slide.speed[i] * slide.uy[i]
    return 0.0, 0.0


@inline
def heading(vx: float, vy: float) -> tuple[float, float, float]:
    """The speed and the direction of a velocity. With no speed the direction is NaN."""
    speed = math.sqrt(vx * vx + vy * vy)
    return speed, vx / speed, vy / speed


@inline
def _set_velocity(slide: Struct, i: int, vx: float, vy: float) -> None:
    slide.speed[i], slide.ux[i], slide.uy[i] = heading(vx, vy)
    slide.moving = slide.moving & ~(1 << i) | (slide.speed[i] > 0.0) << i


@inline
def after_contact(
    sheet: Struct, dx: float, dy: float, ix: float, iy: float, jx: float, jy: float
) -> tuple[float, float, float, float]:
    """The new velocities of touching stones i and j, where j lies at (dx, dy) from i.

    They exchange momentum along the line of centres, and part at the restitution times their
    closing speed, but never slower than `least_parting_speed`. That ends the collapse in which
    pressed stones collide without end, and adds at most a quarter of that speed's square to the
    energy (of stones of unit mass).
    """
    _, nx, ny = heading(dx, dy)
    closing = (ix - jx) * nx + (iy - jy) * ny
    passed = 0.5 * (closing + max(sheet.restitution * closing, sheet.least_parting_speed))
    return ix - passed * nx, iy - passed * ny, jx + passed * nx, jy + passed * ny


@inline
def collide(sheet: Struct, slide: Struct, i: int, j: int) -> None:
    """Resolve the contact of two touching stones."""
    dx, dy = slide.x[j] - slide.x[i], slide.y[j] - slide.y[i]
    (ix, iy), (jx, jy) = _velocity(slide, i), _velocity(slide, j)
    ix, iy, jx, jy = after_contact(sheet, dx, dy, ix, iy, jx, jy)
    _set_velocity(slide, i, ix, iy)
    _set_velocity(slide, j, jx, jy)
    slide.struck |= 1 << i | 1 << j
