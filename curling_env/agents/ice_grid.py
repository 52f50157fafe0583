"""The computer's grid on ice: aims across the house, by speeds, by both turns.

An aim is where a free throw stops or, if it is a hit, where it crosses the button's line. So the
grid covers the same spots whatever the curl.
"""

from typing import Annotated, Self

from pydantic import Field, model_validator

from curling_env.physics.ice.aiming import curl_by, draw_to
from curling_env.physics.ice.sheet import clamp_shot
from curling_env.support.fields import Number, Whole
from curling_env.support.jit import Record, inline, inner
from curling_env.support.settings import Settings

MAX_GRID = 8192

Rating = Annotated[Number, Field(ge=-1e6, le=1e6)]
Line = tuple[float, float, float]
"""What a speed's throws share: the speed, how far ahead they are aimed, and the angle curled."""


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


@inner
def line_of(sheet: Record, computer: Record, row: int) -> Line:
    """The draws, from the shortest, and then hits whose extra speed grows as a square."""
    if row < computer.draws:
        step = (computer.longest - computer.shortest) / (computer.draws - 1)
        ahead = computer.shortest + step * row - sheet.delivery_y
        curled, speed = draw_to(sheet, ahead)
        return speed, ahead, curled
    share = (row + 1 - computer.draws) / computer.hits
    speed = sheet.button_speed + (sheet.max_speed - sheet.button_speed) * share * share
    return speed, -sheet.delivery_y, curl_by(sheet, -sheet.delivery_y, speed)


@inline
def shot_on(sheet: Record, computer: Record, line: Line, place: int) -> tuple[float, ...]:
    """One of a line's throws: each aim from the left, with turn -1 and then +1."""
    (speed, ahead, curled), turn = line, 2.0 * (place % 2) - 1.0
    # Counting from the middle makes the grid exactly symmetric.
    aim = computer.max_aim * (2 * (place // 2) - (computer.aims - 1)) / (computer.aims - 1)
    return clamp_shot(sheet, (aim / ahead - turn * curled, speed, turn))


@inline
def grid_shot(sheet: Record, computer: Record, index: int) -> tuple[float, ...]:
    """A throw of the grid, which runs line by line."""
    each = 2 * computer.aims
    return shot_on(sheet, computer, line_of(sheet, computer, index // each), index % each)
