"""The rules of Dice Curling. Play, the compiled simulation and the exact odds all call these.

One team's stones are packed in an integer, with four bits for the count on each ring.
"""

from collections.abc import Iterable
from typing import Annotated, Any

import pydantic

from curling_env.game.scoring import end_points, next_first
from curling_env.support.fields import Whole
from curling_env.support.jit import inline, inner
from curling_env.support.settings import Settings

OUTER_RING = GUARD_RING = 5
PLACED_RING = 6
TAKEOUT_ROLL = 11
BUTTON = 12
RINGS = range(OUTER_RING, BUTTON + 1)
MAX_ENDS = 20
MAX_STONES = 12
"""The most stones in the house at once: five thrown and one placed for each team."""

WAYS = {roll: 6 - abs(roll - 7) for roll in range(2, 13)}
"""How many of the 36 falls of two dice give each sum."""


class DiceRules(Settings):
    """The variations in play, and the length of a game. They may be combined.

    Attributes:
        guard: a stone on ring 5 is a guard. A take-out against its team removes one guard and
            nothing else, even if it is a double. A guard scores like any other stone.
        double_takeout: a 12 removes the other team's two closest stones, or its only one.
        mixed_doubles: each team starts an end with an ordinary stone on ring 6, and throws five.
        skins: each end is played for one prize, which any score takes, and a blank carries it to
            the next end. Most prizes wins. An extra end is played only if prizes are level, for one
            prize and any carried into it. Otherwise prizes still carried go to nobody.
        ends: regular ends, from 1 to 20.
        until_decided: play extra ends until one is scored. Otherwise a level game gets one extra
            end, and is drawn if that is blank.
    """

    guard: bool = False
    double_takeout: bool = False
    mixed_doubles: bool = False
    skins: bool = False
    ends: Annotated[Whole, pydantic.Field(ge=1, le=MAX_ENDS)] = 6
    until_decided: bool = False

    @property
    def throws(self) -> int:
        """How many stones each team throws in an end."""
        return 5 if self.mixed_doubles else 4

    @property
    def placed(self) -> tuple[int, ...]:
        """The rings of the stones that each team starts an end with."""
        return (PLACED_RING,) if self.mixed_doubles else ()


@inline
def _one_on(ring: int) -> int:
    return 1 << 4 * (ring - OUTER_RING)


@inline
def _count_on(stones: int, ring: int) -> int:
    return stones >> 4 * (ring - OUTER_RING) & 15


def pack_stones(rings: Iterable[int]) -> int:
    """Pack a team's stones, given by their rings."""
    return sum(_one_on(ring) for ring in rings)


def unpack_stones(stones: int) -> tuple[int, ...]:
    """The rings of a team's stones, closest first."""
    return tuple(ring for ring in reversed(RINGS) for _ in range(_count_on(stones, ring)))


@inline
def closest(stones: int) -> int:
    """A team's closest stone alone, or no stones where it has none."""
    for ring in range(BUTTON, OUTER_RING - 1, -1):
        if _count_on(stones, ring):
            return _one_on(ring)
    return 0


@inline
def land(stones: int, roll: int) -> int:
    """The thrower's stones after a roll."""
    return stones + _one_on(roll) if roll >= OUTER_RING else stones


@inline
def take_out(stones: int, roll: int, guard: bool, double_takeout: bool) -> int:
    """The other team's stones after a roll."""
    if roll < TAKEOUT_ROLL:
        return stones
    if guard and _count_on(stones, GUARD_RING):
        return stones - _one_on(GUARD_RING)
    stones -= closest(stones)
    if double_takeout and roll == BUTTON:
        stones -= closest(stones)
    return stones


@inner
def count_house(stones_0: int, stones_1: int, distances: Any, teams: Any) -> int:
    """The points that lie, positive for team 0. The arrays are scratch, `MAX_STONES` long."""
    count = 0
    for team in range(2):
        stones = stones_1 if team else stones_0
        distance = BUTTON - OUTER_RING
        while stones:
            for _ in range(stones & 15):
                distances[count] = distance
                teams[count] = team
                count += 1
            stones >>= 4
            distance -= 1
    return end_points(distances, teams, count, BUTTON - OUTER_RING)


def house_points(stones_0: int, stones_1: int) -> int:
    """The points that lie, positive for team 0, from each team's packed stones."""
    return count_house(stones_0, stones_1, [0] * MAX_STONES, [0] * MAX_STONES)


@inline
def settle(points: int, hammer: int, carried: int, skins: bool) -> tuple[int, int, int]:
    """Close an end: the gain in score (positive for team 0), the next hammer, prizes carried."""
    hammer = 1 - next_first(1 - hammer, points)
    if not skins:
        return points, hammer, 0
    if points == 0:
        return 0, hammer, carried + 1
    prizes = carried + 1
    return prizes if points > 0 else -prizes, hammer, 0


@inline
def is_over(ends_played: int, lead: int, ends: int, until_decided: bool) -> bool:
    """Whether a game stops after this many ends."""
    if ends_played < ends:
        return False
    return lead != 0 or (ends_played > ends and not until_decided)
