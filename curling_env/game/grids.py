"""The settings of the computer's grid and rating, in each game's units."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from curling_env.support.fields import Number, Whole
from curling_env.support.settings import Settings

MAX_GRID = 8192

Rating = Annotated[Number, Field(ge=-1e6, le=1e6)]


class ComputerSettings(Settings):
    """The computer's grid and rating.

    Attributes:
        angles: how many angles the grid has, evenly spaced.
        weights: how many weights the grid has, evenly spaced.
        max_angle: the grid's widest angle to either side, in radians.
        min_weight: the grid's lightest weight.
        max_weight: the grid's heaviest weight.
        own_stone: the gain for each stone that it would score.
        other_stone: the loss for each stone that the other team would score.
        other_stone_late: that loss on an end's last two throws.
        closeness_bonus: for its nearest counting stone: all of it on the button, and none at the
            edge of the house.
        guard_bonus: for each of its guards, except on an end's last two throws.
        guard_half_width: a guard is at most this far from the centre line.
        guard_front: the least y of a guard.
        guard_back: the greatest y of a guard.
    """

    angles: Whole = Field(31, ge=2)
    weights: Whole = Field(23, ge=2)
    max_angle: Number = Field(0.30, gt=0, le=1.5)
    min_weight: Number = Field(0.46, ge=0, le=1)
    max_weight: Number = Field(0.90, ge=0, le=1)
    own_stone: Rating = 10.0
    other_stone: Rating = 9.0
    other_stone_late: Rating = 14.0
    closeness_bonus: Rating = 2.0
    guard_bonus: Rating = 1.5
    guard_half_width: Number = Field(40.0, ge=0)
    guard_front: Number = -200.0
    guard_back: Number = -115.0

    @property
    def size(self) -> int:
        """The number of throws in the grid."""
        return self.angles * self.weights

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.size > MAX_GRID:
            raise ValueError(f"the grid may have at most {MAX_GRID:,} throws")
        if self.min_weight > self.max_weight or self.guard_front > self.guard_back:
            raise ValueError("min_weight may not pass max_weight, nor guard_front guard_back")
        return self


class IceComputerSettings(Settings):
    """The computer's grid and rating on ice, in metres.

    Attributes:
        aims: how many places across the sheet it aims at, each with both turns.
        draws: how many of its speeds stop a stone between `shortest` and `longest`.
        hits: how many faster speeds it tries, up to the greatest.
        max_aim: the widest of those places, from the centre line.
        shortest: the y at which its lightest draw stops.
        longest: the y at which its heaviest draw stops.
        own_stone: the gain for each stone that it would score.
        other_stone: the loss for each stone that the other team would score.
        other_stone_late: that loss on an end's last two throws.
        closeness_bonus: for its nearest counting stone: all of it on the button, and none at the
            edge of the house.
        guard_bonus: for each of its guards, except on an end's last two throws.
        guard_half_width: a guard is at most this far from the centre line.
        guard_front: the least y of a guard.
        guard_back: the greatest y of a guard.
    """

    aims: Whole = Field(25, ge=2)
    draws: Whole = Field(14, ge=2)
    hits: Whole = Field(6, ge=0)
    max_aim: Number = Field(1.5, gt=0, le=10)
    shortest: Number = Field(-4.0, ge=-12, le=6)
    longest: Number = Field(1.2, ge=-12, le=6)
    own_stone: Rating = 10.0
    other_stone: Rating = 9.0
    other_stone_late: Rating = 14.0
    closeness_bonus: Rating = 2.0
    guard_bonus: Rating = 1.5
    guard_half_width: Number = Field(0.7, ge=0)
    guard_front: Number = -4.2
    guard_back: Number = -1.974

    @property
    def size(self) -> int:
        """The number of throws in the grid."""
        return 2 * self.aims * (self.draws + self.hits)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.size > MAX_GRID:
            raise ValueError(f"the grid may have at most {MAX_GRID:,} throws")
        if self.shortest > self.longest or self.guard_front > self.guard_back:
            raise ValueError("shortest may not pass longest, nor guard_front guard_back")
        return self
