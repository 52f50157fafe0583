"""Where rolls come from: seeded dice, and what people type."""

import re
from typing import Any

import numpy as np

from curling_env.dice.rules import WAYS
from curling_env.support.draws import Key, game_keys, uniform
from curling_env.support.errors import InputError, show
from curling_env.support.jit import inline

_TWO_DICE = re.compile(r"([1-6])(?:\s*\+\s*|\s+)([1-6])")


@inline
def toss(key: Key) -> Any:
    """The team with the first hammer, in the game with this key."""
    return np.int64(2 * uniform(key, 0))


@inline
def fall(key: Key, throw: int) -> tuple[Any, Any]:
    """The two dice of a game's numbered throw, counted from 0 across its ends."""
    way = np.int64(36 * uniform(key, throw + 1))
    return way // 6 + 1, way % 6 + 1


class SeededDice:
    """The coin and dice of one of the games that `simulate` plays under a seed."""

    def __init__(self, seed: int, game: int = 0) -> None:
        self._key: Any = game_keys(seed, game)

    def toss(self) -> int:
        """The team with the first hammer."""
        return toss(self._key).item()

    def fall(self, throw: int) -> tuple[int, int]:
        """The two dice of a numbered throw. Asking again gives the same dice."""
        with np.errstate(over="ignore"):  # The hash wraps round on purpose.
            one, other = fall(self._key, throw)
        return one.item(), other.item()


def parse_roll(text: str) -> tuple[int, ...]:
    """Read `7` as (7,), and `3 4` or `3+4` as (3, 4)."""
    text = text.strip()
    if text in map(str, WAYS):
        return (int(text),)
    if dice := _TWO_DICE.fullmatch(text):
        return int(dice[1]), int(dice[2])
    raise InputError(
        f"{show(text)} is not a roll: type a sum from 2 to 12, or both dice, as 3 4 or 3+4."
    )
