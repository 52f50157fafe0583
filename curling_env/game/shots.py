"""Shots, the hands that deliver them, and the openings that are thrown for the players."""

import math
import numbers
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import pydantic

from curling_env.game.rules import Rules
from curling_env.physics.table.sheet import clamp_shot
from curling_env.support.draws import Key, symmetric, uniform
from curling_env.support.errors import InputError, choice, show
from curling_env.support.jit import Record, inline


@dataclass(frozen=True, slots=True)
class Shot:
    """A throw: radians from the centre line, positive to the right, and a weight such as 0.66."""

    angle: float
    weight: float

    def __post_init__(self) -> None:
        for name in ("angle", "weight"):
            value = getattr(self, name)
            try:
                number = float(value) if isinstance(value, numbers.Real) else math.nan
            except OverflowError:
                number = math.inf
            if not math.isfinite(number):
                raise InputError(f"A shot's {name} must be a finite number, not {show(value)}.")
            object.__setattr__(self, name, number)


class Hand(NamedTuple):
    """The largest errors of a throw's angle and weight. Each error is uniform on ± its bound."""

    angle: float
    weight: float

    @classmethod
    def parse(cls, hand: Any) -> "Hand":
        """The hand of a name, a pair of bounds, or text such as "0.01,0.02"."""
        if isinstance(hand, str) and "," not in hand:
            return HANDS[choice("hand", hand, HANDS)]
        try:
            angle, weight = map(float, hand.split(",") if isinstance(hand, str) else hand)
        except (TypeError, ValueError, OverflowError):
            angle = weight = math.nan
        if not (0 <= angle <= 1 and 0 <= weight <= 1):
            raise InputError(
                f"A hand is one of {', '.join(HANDS)}, or two bounds from 0 to 1 for the errors "
                f"of angle and weight, not {show(hand)}."
            )
        return cls(angle, weight)

    def __str__(self) -> str:
        """The hand's name, or its bounds. `parse` reads either."""
        names = (name for name, hand in HANDS.items() if hand == self)
        return next(names, f"{self.angle!r},{self.weight!r}")


HANDS = {
    "exact": Hand(0.0, 0.0),
    "hard": Hand(0.004, 0.006),
    "normal": Hand(0.011, 0.016),
    "easy": Hand(0.03, 0.045),
}

HandLike = str | tuple[float, float]
HandSetting = Annotated[Hand, pydantic.PlainValidator(Hand.parse), pydantic.PlainSerializer(str)]
"""A `Settings` field that takes any form of a hand and is stored as text."""

OPENINGS = ("empty", "random", "mixed")
OPENING_THROWS = 2


def check_opening(opening: object, rules: Rules) -> str:
    """Return an opening's name, or refuse one that these rules leave no room for."""
    name = choice("opening", opening, OPENINGS)
    if name != "empty" and rules.stones_per_team == 1:
        raise InputError(
            f"The {name} opening would throw each team's only stone; with one stone a team the "
            "opening must be 'empty'."
        )
    return name


@inline
def deliver(
    sheet: Record, shot: tuple[float, float], hand: tuple[float, float], key: Key
) -> tuple[float, float]:
    """The shot that leaves the hand: the intended one with the errors drawn under a key."""
    if hand[0] == hand[1] == 0.0 and shot[0] != 0.0:  # An error of 0 can change only a zero's sign.
        return clamp_shot(sheet, shot[0], shot[1])
    angle, weight = shot[0] + hand[0] * symmetric(key, 0), shot[1] + hand[1] * symmetric(key, 1)
    return clamp_shot(sheet, angle, weight)


@inline
def opening_shot(sheet: Record, key: Key) -> tuple[float, float]:
    """A throw of the random opening."""
    return clamp_shot(sheet, 0.2 * symmetric(key, 0), 0.45 + 0.33 * uniform(key, 1))
