"""Shots, the hands that deliver them, and the openings that are thrown for the players."""

import math
import numbers
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import pydantic

from curling_env.game.rules import Rules
from curling_env.physics.games import by_game
from curling_env.physics.ice import sheet as ice
from curling_env.physics.ice.aiming import rough_draw
from curling_env.physics.table.sheet import clamp_shot
from curling_env.support.draws import Key, normal_pair, symmetric, uniform
from curling_env.support.errors import InputError, choice, show
from curling_env.support.jit import Record, inline


def _store_finite(shot: object, *names: str) -> None:
    for name in names:
        value = getattr(shot, name)
        try:
            number = float(value) if isinstance(value, numbers.Real) else math.nan
        except OverflowError:
            number = math.inf
        if not math.isfinite(number):
            raise InputError(f"A shot's {name} must be a finite number, not {show(value)}.")
        object.__setattr__(shot, name, number)


@dataclass(frozen=True, slots=True)
class Shot:
    """A throw on the table.

    Attributes:
        angle: radians from the centre line, positive to the right.
        weight: how hard it is thrown, from 0.25 to 1. About 0.665 stops on the button.
    """

    angle: float
    weight: float

    def __post_init__(self) -> None:
        _store_finite(self, "angle", "weight")


@dataclass(frozen=True, slots=True)
class IceShot:
    """A throw on ice.

    Attributes:
        angle: radians from the centre line, positive to the right.
        speed: metres a second at release. About 2.4 stops on the button.
        turn: 1 to curl to the right, or -1 to curl to the left.
    """

    angle: float
    speed: float
    turn: int

    def __post_init__(self) -> None:
        _store_finite(self, "angle", "speed")
        if not isinstance(self.turn, numbers.Real) or self.turn not in (1, -1):
            raise InputError(f"A shot's turn must be 1 or -1, not {show(self.turn)}.")
        object.__setattr__(self, "turn", int(self.turn))


AnyShot = Shot | IceShot
GivenShot = Shot | Any
"""Either, as a result's type, so that code for the table needs no test of the game."""


def shot_from(values: Any) -> GivenShot:
    """The `Shot` of two numbers, or the `IceShot` of three."""
    return Shot(*values) if len(values) == 2 else IceShot(*values)


class Hand(NamedTuple):
    """The largest errors of a throw's angle and weight. Each error is uniform on ± its bound.

    On ice they are the standard deviations of normal errors in angle and speed.
    """

    angle: float
    weight: float

    @classmethod
    def parse(cls, hand: Any) -> "Hand":
        """The hand of a name, a pair of bounds, or text such as "0.01,0.02"."""
        if isinstance(hand, _NamedHand):
            return hand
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
        return Hand(angle, weight)

    def __str__(self) -> str:
        """The hand's name, or its bounds. `parse` reads either."""
        names = (name for name, hand in HANDS.items() if hand == self)
        return next(names, f"{self.angle!r},{self.weight!r}")

    def in_game(self, game: str) -> "Hand":
        """The numbers that a game's kernels take. A name stands for other numbers on ice."""
        if game == "table" or not any(self) or (name := str(self)) not in ICE_HANDS:
            return self
        if not isinstance(self, _NamedHand):  # Results would give it the name.
            raise InputError(
                f"The hand {self.angle:g},{self.weight:g} is the table's {name}; on ice give the "
                "name, or other standard deviations."
            )
        return ICE_HANDS[name]


class _NamedHand(Hand):
    """A hand that was given by its name. Its numbers are the table's."""

    __slots__ = ()


HANDS: dict[str, Hand] = {
    "exact": _NamedHand(0.0, 0.0),
    "hard": _NamedHand(0.004, 0.006),
    "normal": _NamedHand(0.011, 0.016),
    "easy": _NamedHand(0.03, 0.045),
}
ICE_HANDS = {
    "hard": Hand(0.0018, 0.0076),
    "normal": Hand(0.0045, 0.019),
    "easy": Hand(0.0126, 0.0532),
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
def _deliver_on_table(
    sheet: Record, shot: tuple[float, ...], hand: tuple[float, float], key: Key
) -> tuple[float, ...]:
    if hand[0] == hand[1] == 0.0 and shot[0] != 0.0:  # An error of 0 can change only a zero's sign.
        return clamp_shot(sheet, shot[0], shot[1])
    angle, weight = shot[0] + hand[0] * symmetric(key, 0), shot[1] + hand[1] * symmetric(key, 1)
    return clamp_shot(sheet, angle, weight)


@inline
def _deliver_on_ice(
    sheet: Record, shot: tuple[float, ...], hand: tuple[float, float], key: Key
) -> tuple[float, ...]:
    (angle, speed, turn), (aside, along) = ice.clamp_shot(sheet, shot), normal_pair(key)
    return ice.clamp_delivered(sheet, (angle + hand[0] * aside, speed + hand[1] * along, turn))


deliver = by_game(_deliver_on_table, _deliver_on_ice)
"""The shot that leaves the hand: the intended one with the errors drawn under a key."""


@inline
def _opening_on_table(sheet: Record, key: Key) -> tuple[float, ...]:
    return clamp_shot(sheet, 0.2 * symmetric(key, 0), 0.45 + 0.33 * uniform(key, 1))


@inline
def _opening_on_ice(sheet: Record, key: Key) -> tuple[float, ...]:
    x, y = 1.2 * symmetric(key, 0), -5.0 + 6.5 * uniform(key, 1)
    return ice.clamp_shot(sheet, rough_draw(sheet, x, y, math.copysign(1.0, symmetric(key, 2))))


opening_shot = by_game(_opening_on_table, _opening_on_ice)
"""A throw of the random opening."""
