"""Either game's shot, the hands that deliver it, and the openings that are thrown for players."""

import functools
import math
from typing import Annotated, Any, NamedTuple

import pydantic

from curling_env.game.games import GAMES, game_named
from curling_env.game.ice import IceShot
from curling_env.game.rules import Rules
from curling_env.game.table import TABLE, Shot
from curling_env.support.errors import InputError, choice, show

AnyShot = Shot | IceShot

_SHOT_OF_SIZE = {len(game.wording): game.shot for game in GAMES.values()}


def shot_from(numbers: Any) -> AnyShot:
    """The `Shot` of two numbers, or the `IceShot` of three."""
    return _SHOT_OF_SIZE[len(numbers)](*numbers)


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
        """Its numbers in a game, such as `rules.game`. A name stands for other numbers on ice."""
        return _numbers_in(game, self)


class _NamedHand(Hand):
    """A hand that was given by its name. Its numbers are the table's."""

    __slots__ = ()


HANDS: dict[str, Hand] = {name: _NamedHand(*errors) for name, errors in TABLE.hands.items()}


@functools.lru_cache(maxsize=1024, typed=True)  # It is asked at every throw.
def _numbers_in(game: str, hand: Hand) -> Hand:
    played = game_named(game)
    name = str(hand)
    errors = played.hands.get(name, hand)
    if errors == hand:
        return hand
    if not isinstance(hand, _NamedHand):  # Results would give it the name.
        raise InputError(
            f"The hand {hand.angle:g},{hand.weight:g} is the table's {name}; {played.place} "
            "give the name, or other standard deviations."
        )
    return Hand(*errors)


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
