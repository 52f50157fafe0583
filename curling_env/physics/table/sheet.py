"""The sheet's numbers, as settings and as the struct that kernels read.

The origin is the button. x runs to the thrower's right and y away from the thrower. Angles are
radians from the centre line, positive to the right, and weight is a fraction.
"""

import functools
import math
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from curling_env.physics.interface import ROUNDING, ShotSpace
from curling_env.physics.table.motion import MAX_STONES
from curling_env.support.errors import InputError
from curling_env.support.fields import Number
from curling_env.support.jit import Struct, inline, pack, tagged
from curling_env.support.settings import Settings


class Physics(Settings):
    """The table's sheet and the motion of its stones, in sheet units and seconds.

    The button is the origin, x runs to the thrower's right, and y away from the thrower.

    Attributes:
        sheet_width: from one side bumper to the other.
        sheet_length: from the near bumper to the far one.
        top_edge: the y of the far bumper.
        stone_diameter: the same for every stone.
        delivery_y: the y at which a stone is released, on the centre line.
        hog_line: the y that a stone must pass under `Rules.hog_rule`.
        house_radius: a stone counts if it touches this circle round the button.
        base_speed: the speed at release is `base_speed + speed_per_weight * weight`.
        speed_per_weight: see `base_speed`.
        min_weight: the lightest legal weight. The heaviest is 1.
        max_angle: the widest legal angle to either side, in radians.
        deceleration: the constant slowing of a sliding stone.
        restitution: the speed at which two stones part, as a share of that at which they met.
        least_parting_speed: they part at least this fast, so that no throw goes on for ever.
    """

    game: ClassVar[str] = "table"
    versions: ClassVar[tuple[int, ...]] = (0,)
    max_stones: ClassVar[int] = MAX_STONES
    overlap_tolerance: ClassVar[float] = 1e-6

    sheet_width: Number = Field(360.0, ge=100, le=2000)
    sheet_length: Number = Field(660.0, ge=200, le=5000)
    top_edge: Number = Field(160.0, gt=0)
    stone_diameter: Number = Field(26.0, ge=5, le=60)
    delivery_y: Number = Field(-420.0, lt=0)
    hog_line: Number = Field(-280.0, lt=0)
    house_radius: Number = Field(102.0, ge=10, le=1000)
    base_speed: Number = Field(120.0, ge=1, le=2000)
    speed_per_weight: Number = Field(420.0, ge=1, le=2000)
    min_weight: Number = Field(0.25, ge=0, lt=1)
    max_angle: Number = Field(0.65, ge=0.01, le=1.5)
    deceleration: Number = Field(190.0, ge=10, le=2000)
    restitution: Number = Field(0.88, ge=0, le=1)
    least_parting_speed: Number = Field(0.1, ge=0.01, le=2)

    @field_validator("min_weight", mode="before")
    @classmethod
    def _is_not_a_percentage(cls, weight: object) -> object:
        if isinstance(weight, int | float) and 1 < weight < 100:
            raise ValueError(f"it is a fraction; did you mean {weight / 100:g}?")
        return weight

    @model_validator(mode="after")
    def _delivery_is_on_the_sheet(self) -> Self:
        if not self.bottom_limit < self.delivery_y < self.hog_line < 0 < self.top_limit:
            raise ValueError(
                "the delivery point, the hog line and the button must lie on the sheet, "
                "in that order"
            )
        return self

    @property
    def side_limit(self) -> float:
        """A stone whose abs(x) reaches this touches a bumper and leaves play."""
        return (self.sheet_width - self.stone_diameter) / 2

    @property
    def top_limit(self) -> float:
        """A stone whose y rises to this leaves play."""
        return self.top_edge - self.stone_diameter / 2

    @property
    def bottom_limit(self) -> float:
        """A stone whose y falls to this leaves play."""
        return self.top_edge - self.sheet_length + self.stone_diameter / 2

    @property
    def counting_radius(self) -> float:
        """A stone counts when its centre is at most this far from the button."""
        return self.house_radius + self.stone_diameter / 2

    @property
    def shot_space(self) -> ShotSpace:
        """The legal range of a shot, which is an angle and a weight."""
        low, high = (-self.max_angle, self.min_weight), (self.max_angle, 1.0)
        return ShotSpace(("angle", "weight"), low, high)

    @property
    def delivered_space(self) -> ShotSpace:
        """What may leave the hand. Its error is clamped to what a player may intend."""
        return self.shot_space

    def check_delivered(self, shot: tuple[float, ...], name: str = "The shot") -> None:
        """Refuse a delivered shot outside the limits, which are those of an intended one."""
        self.check_shot(shot, name)

    def check_shot(self, shot: tuple[float, ...], name: str = "The shot") -> None:
        """Refuse an angle and weight outside the limits."""
        angle, weight = shot
        if is_legal(self, angle, weight):
            return
        if not abs(angle) <= self.max_angle + ROUNDING:
            hint = " (angles are in radians)" if 1.5 < abs(angle) <= 90 else ""
            raise InputError(f"{name} has angle {angle:g}, outside ±{self.max_angle:g}{hint}.")
        hint = f"; did you mean {weight / 100:g}?" if 2 < weight <= 100 else "."
        raise InputError(f"{name} has weight {weight:g}, outside {self.min_weight:g} to 1{hint}")

    def aim_at(self, x: float, y: float) -> tuple[float, float]:
        """The angle and weight of the free throw that stops at a point, legal or not."""
        ahead = y - self.delivery_y
        return math.atan2(x, ahead), float(weight_to_slide(self, math.hypot(x, ahead)))


_LIMITS = ("side_limit", "top_limit", "bottom_limit", "counting_radius")
_NUMBERS = (*Physics.model_fields, *_LIMITS)
SHEET = tagged(Physics.game, **dict.fromkeys(_NUMBERS, "f8"))

_side_limit, _top_limit, _bottom_limit, _counting_radius = (
    inline(vars(Physics)[name].fget) for name in _LIMITS
)


@inline
def complete_sheet(sheet: Struct) -> None:
    """Work out the limits that follow from the settings in a struct."""
    sheet.counting_radius = _counting_radius(sheet)
    sheet.side_limit = _side_limit(sheet)
    sheet.top_limit, sheet.bottom_limit = _top_limit(sheet), _bottom_limit(sheet)


@functools.lru_cache(maxsize=256)
def pack_sheet(physics: Physics) -> np.ndarray:
    """The `SHEET` struct of a `Physics`. It is shared, so nobody may change it."""
    return pack(SHEET, **{name: getattr(physics, name) for name in _NUMBERS})


@inline
def launch_speed(sheet: Struct, weight: float) -> float:
    """The speed at which a stone leaves the delivery point."""
    return sheet.base_speed + sheet.speed_per_weight * weight


@inline
def slide_length(sheet: Struct, speed: float) -> float:
    """How far a stone slides from a speed if it meets nothing."""
    return speed * speed / (2.0 * sheet.deceleration)


@inline
def weight_to_slide(sheet: Struct, length: float) -> float:
    """The weight of the free throw that slides a length. Arrays work from Python."""
    return (np.sqrt(2.0 * sheet.deceleration * length) - sheet.base_speed) / sheet.speed_per_weight


@inline
def in_play(sheet: Struct, x: float, y: float) -> bool:
    """Whether a stone centred here is clear of every bumper. NaN is not."""
    return (abs(x) < sheet.side_limit) & (y < sheet.top_limit) & (y > sheet.bottom_limit)


@inline
def is_legal(sheet: Struct, angle: float, weight: float) -> bool:
    """Whether a shot is within the limits. NaN is not."""
    heavy_enough = weight >= sheet.min_weight - ROUNDING
    return (abs(angle) <= sheet.max_angle + ROUNDING) & heavy_enough & (weight <= 1.0 + ROUNDING)


@inline
def clamp_shot(sheet: Struct, angle: float, weight: float) -> tuple[float, float]:
    """The nearest legal shot."""
    angle = min(max(angle, -sheet.max_angle), sheet.max_angle)
    return angle, min(max(weight, sheet.min_weight), 1.0)
