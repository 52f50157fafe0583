"""The ice's numbers, as settings and as the struct that kernels read.

Units are metres and seconds, and the axes are the table's. A shot is an angle, a speed and a turn,
which is +1 for clockwise from above, curling right, and -1 for the other way.
"""

import functools
import math
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from curling_env.physics.ice.aiming import curl_by, draw_to, polar
from curling_env.physics.ice.curve import CURVE, slowing, tabulate
from curling_env.physics.interface import ROUNDING, ShotSpace
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Number
from curling_env.support.jit import Struct, inline, inner, kernel, pack, tagged
from curling_env.support.settings import Settings

_HEADROOM = 1.1
"""A hand's error may add a tenth to the greatest speed."""
_MOST_TURNING = 1.2
"""Radians, over a whole slide. The solver's bounds need less than a right angle."""


@dataclass(frozen=True)
class IceShotSpace(ShotSpace):
    """Shots whose last number is a turn, which has no values between its two."""

    @property
    def example(self) -> str:
        """How a message asks for a shot."""
        return f"an IceShot({', '.join(self.names)})"

    def check(self, shot: tuple[float, ...], name: str) -> None:
        """Refuse a shot that is outside."""
        (angle, speed, turn) = shot
        (_, slowest, _) = self.low
        (widest, fastest, _) = self.high
        if not abs(angle) <= widest + ROUNDING:
            raise InputError(f"{name} has angle {angle:g}, outside ±{widest:g} radians.")
        if not slowest - ROUNDING <= speed <= fastest + ROUNDING:
            raise InputError(f"{name} has speed {speed:g}, outside {slowest:g} to {fastest:g} m/s.")
        if turn not in (1, -1):
            raise InputError(f"{name} has turn {turn}; that must be 1 or -1.")

    def contains(self, shots: ArrayLike, slack: float = ROUNDING) -> np.ndarray:
        """Which of (..., 3) shots are legal. NaN is not."""
        return super().contains(shots, slack) & (np.abs(np.asarray(shots)[..., 2]) == 1)

    def clamp(self, shots: ArrayLike) -> np.ndarray:
        """The nearest legal (..., 3) shots."""
        clamped = super().clamp(shots)
        clamped[..., 2] = np.where(clamped[..., 2] < 0, -1.0, 1.0)
        return clamped


class IcePhysics(Settings):
    """The sheet and the motion of stones on ice, in metres and seconds.

    The axes are the table's. The defaults are the FCV1 model of the DigitalCurling simulator.

    Attributes:
        sheet_width: from one side to the other.
        stone_diameter: the same for every stone.
        delivery_y: the y at which a stone is released, on the centre line.
        hog_line: the y that a stone must wholly pass to stay in play.
        back_line: a stone that is wholly past this y leaves play.
        house_radius: a stone counts if it touches this circle round the button.
        max_angle: the widest legal angle to either side, in radians.
        min_speed: the least speed that a player may intend.
        max_speed: the greatest speed that a player may intend.
        friction: at speed v a stone slows by `g * (friction + slow_friction / (v + slow_speed))`.
        slow_friction: see `friction`.
        slow_speed: see `friction`.
        curl: a spinning stone's path turns by `curl / v**curl_power` radians a second.
        curl_power: see `curl`.
        spin: radians a second at release.
        spin_loss: at speed v the spin falls by `spin_loss / v` each second.
        restitution: the speed at which two stones part, as a share of that at which they met.
        stone_friction: the coefficient of friction between two stones as they collide.
        least_parting_speed: they part at least this fast, so that no throw goes on for ever.
    """

    game: ClassVar[str] = "ice"
    versions: ClassVar[tuple[int, ...]] = (0,)
    max_stones: ClassVar[int] = 16
    # The competition's simulator leaves overlaps of some millimetres. Ours adds none.
    overlap_tolerance: ClassVar[float] = 0.01

    sheet_width: Number = Field(4.75, ge=2, le=20)
    stone_diameter: Number = Field(0.29, ge=0.1, le=0.6)
    delivery_y: Number = Field(-38.405, ge=-60, le=-15)
    hog_line: Number = Field(-6.401, ge=-12, le=-1)
    back_line: Number = Field(1.829, ge=0, le=6)
    house_radius: Number = Field(1.829, ge=0.3, le=6)
    max_angle: Number = Field(0.12, ge=0.01, le=0.5)
    min_speed: Number = Field(2.0, ge=0.1, le=6)
    max_speed: Number = Field(4.0, ge=1, le=6)
    friction: Number = Field(0.00626286, ge=0.003, le=0.03)
    slow_friction: Number = Field(0.00200985, ge=0, le=0.005)
    slow_speed: Number = Field(0.06385782, ge=0.03, le=1)
    curl: Number = Field(0.0082, ge=0, le=0.05)
    curl_power: Number = Field(0.8, ge=0, le=0.9)
    spin: Number = Field(math.pi / 2, ge=0, le=5)
    spin_loss: Number = Field(0.025, ge=0.001, le=1)
    restitution: Number = Field(1.0, ge=0, le=1)
    stone_friction: Number = Field(0.2, ge=0, le=1)
    least_parting_speed: Number = Field(0.001, ge=0.0001, le=0.02)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if self.min_speed >= self.max_speed:
            raise ValueError("min_speed must be less than max_speed")
        power = 1 - self.curl_power
        span = self.top_speed**power
        speeds = (span * (np.arange(64) + 0.5) / 64) ** (1 / power)
        turning = self.curl * span / power * np.mean(1 / slowing(self, speeds))
        if turning > _MOST_TURNING:
            raise ValueError(
                f"a stone would turn through {turning:.2f} rad as it slid, past the limit of "
                f"{_MOST_TURNING:g}; lower curl or raise friction"
            )
        return self

    @property
    def side_limit(self) -> float:
        """A stone whose abs(x) reaches this touches a side and leaves play."""
        return (self.sheet_width - self.stone_diameter) / 2

    @property
    def top_limit(self) -> float:
        """A stone whose y rises to this is wholly past the back line and leaves play."""
        return self.back_line + self.stone_diameter / 2

    @property
    def bottom_limit(self) -> float:
        """A stone that rests at this y or less is not wholly past the hog line and is removed."""
        return self.hog_line + self.stone_diameter / 2

    @property
    def counting_radius(self) -> float:
        """A stone counts when its centre is at most this far from the button: just biting."""
        return self.house_radius + self.stone_diameter / 2 - 1e-12

    @property
    def top_speed(self) -> float:
        """No stone moves faster, even with all the thrown one's spin turned into speed."""
        return _HEADROOM * self.max_speed + 0.5 * self.stone_diameter * self.spin

    @property
    def top_edge(self) -> float:
        """Where pictures of the playing end stop."""
        return self.top_limit + 1.5 * self.stone_diameter

    @property
    def sheet_length(self) -> float:
        """The length of the playing end in pictures, which begins just before the hog line."""
        return self.top_edge - self.hog_line + 2 * self.stone_diameter

    @property
    def shot_space(self) -> IceShotSpace:
        """The legal range of a shot, which is an angle, a speed and a turn."""
        low, high = (-self.max_angle, self.min_speed, -1.0), (self.max_angle, self.max_speed, 1.0)
        return IceShotSpace(("angle", "speed", "turn"), low, high)

    @property
    def delivered_space(self) -> IceShotSpace:
        """What may leave the hand, whose error is not clamped to `shot_space`."""
        low, high = (-math.pi, 0.0, -1.0), (math.pi, _HEADROOM * self.max_speed, 1.0)
        return IceShotSpace(("angle", "speed", "turn"), low, high)

    def check_shot(self, shot: tuple[float, ...], name: str = "The shot") -> None:
        """Refuse an angle, speed and turn that a player may not intend."""
        self.shot_space.check(shot, name)

    def check_delivered(self, shot: tuple[float, ...], name: str = "The shot") -> None:
        """Refuse an angle, speed and turn that cannot leave the hand."""
        self.delivered_space.check(shot, name)

    def aim_at(
        self, x: float, y: float, turn: int = 1, speed: float | None = None
    ) -> tuple[float, float, int]:
        """The angle, speed and turn of the free throw that curls onto a point, legal or not.

        With no `speed` it is the draw that stops there, and otherwise it passes through.
        """
        try:
            target = (float(x), float(y))
            given = math.nan if speed is None else float(speed)
        except (TypeError, ValueError):
            raise InputError(f"Expected numbers to aim with, not {show((x, y, speed))}.") from None
        self.check_delivered((0, 0 if speed is None else given, turn), "The aim")
        angle, needed, curled = _aim(pack_sheet(self), *target, given)
        if not needed < self.top_speed or given < needed - ROUNDING:
            throw = "No throw reaches" if speed is None else f"A speed of {given:g} never reaches"
            raise InputError(f"{throw} ({target[0]:g}, {target[1]:g}).")
        return angle - turn * curled, needed if speed is None else given, int(turn)


_LIMITS = ("side_limit", "top_limit", "bottom_limit", "counting_radius", "top_speed")
SHEET = tagged(
    IcePhysics.game,
    **dict.fromkeys((*IcePhysics.model_fields, *_LIMITS), "f8"),
    button_curl="f8",  # The angle that a draw to the button curls through, and its speed.
    button_speed="f8",
    curve=CURVE,
)

_side_limit, _top_limit, _bottom_limit, _counting_radius, _top_speed = (
    inline(vars(IcePhysics)[name].fget) for name in _LIMITS
)


@inner
def complete_sheet(sheet: Struct) -> None:
    """Work out all that follows from the settings in a struct."""
    sheet.counting_radius = _counting_radius(sheet)
    sheet.side_limit = _side_limit(sheet)
    sheet.top_limit, sheet.bottom_limit = _top_limit(sheet), _bottom_limit(sheet)
    sheet.top_speed = _top_speed(sheet)
    tabulate(sheet, sheet.top_speed)
    sheet.button_curl, sheet.button_speed = draw_to(sheet, -sheet.delivery_y)


@kernel
def _complete(sheets: np.ndarray) -> None:
    complete_sheet(sheets[0])


@functools.lru_cache(maxsize=256)
def pack_sheet(physics: IcePhysics) -> np.ndarray:
    """The `SHEET` struct of an `IcePhysics`. It is shared, so nobody may change it."""
    sheets = pack(SHEET, **dict(physics))
    _complete(sheets)
    return sheets


@kernel
def _aim(sheets: np.ndarray, x: float, y: float, speed: float) -> tuple[float, float, float]:
    """A point's bearing, the speed of a draw to it, and the curl of that or of a given speed."""
    bearing, length = polar(sheets[0], x, y)
    if not length < math.inf:
        return bearing, math.nan, math.nan
    curled, needed = draw_to(sheets[0], length)
    return bearing, needed, curled if math.isnan(speed) else curl_by(sheets[0], length, speed)


@inline
def in_play(sheet: Struct, x: float, y: float) -> bool:
    """Whether a stone may rest here. NaN may not."""
    return (abs(x) < sheet.side_limit) & (y < sheet.top_limit) & (y > sheet.bottom_limit)


@inline
def clamp_shot(sheet: Struct, shot: tuple[float, ...]) -> tuple[float, float, float]:
    """The nearest shot that a player may intend."""
    angle = min(max(shot[0], -sheet.max_angle), sheet.max_angle)
    speed = min(max(shot[1], sheet.min_speed), sheet.max_speed)
    return angle, speed, -1.0 if shot[2] < 0.0 else 1.0


@inline
def clamp_delivered(sheet: Struct, shot: tuple[float, ...]) -> tuple[float, float, float]:
    """The nearest shot that may leave the hand."""
    angle = min(max(shot[0], -math.pi), math.pi)
    return angle, min(max(shot[1], 0.0), _HEADROOM * sheet.max_speed), shot[2]
