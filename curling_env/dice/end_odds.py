"""The exact spread of one end's result, by dynamic programming over houses.

A table counts the falls of the dice that lead to each house, with one team's stones down its rows
and the other's along its columns. A roll changes the two teams' stones independently, so a throw
moves whole rows and columns, and the rules are asked about thousands of sides, not millions of
houses. The counts sum to at most 36**10, which int64 holds exactly.
"""

import functools
from collections import Counter
from collections.abc import Sequence

import numpy as np

from curling_env.dice.game import DiceGame
from curling_env.dice.rules import WAYS, closest, house_points, land, pack_stones, take_out

_points = functools.cache(house_points)


def end_ways(game: DiceGame) -> dict[int, int]:
    """How many falls of this end's remaining dice give each result, as the hammer team sees it."""
    rules = game.rules
    return dict(
        _end_ways(
            pack_stones(game.stones[game.thrower]),
            pack_stones(game.stones[1 - game.thrower]),
            2 * rules.throws - game.thrown,
            rules.guard,
            rules.double_takeout,
        )
    )


def _index(sides: Sequence[int]) -> dict[int, int]:
    """Number the distinct sides in order. A side is one team's stones, packed."""
    return {side: i for i, side in enumerate(dict.fromkeys(sides))}


def _merge(rows: np.ndarray, sides: Sequence[int], index: dict[int, int]) -> np.ndarray:
    """Add each row into the row that `index` gives for its side."""
    merged = np.zeros((len(index), rows.shape[1]), np.int64)
    for row, side in zip(rows, sides, strict=True):
        merged[index[side]] += row
    return merged


def _throw(
    table: np.ndarray, waiting: list[int], throwing: list[int], guard: bool, double_takeout: bool
) -> tuple[np.ndarray, list[int], list[int]]:
    """Advance `table[waiting, throwing]` by one throw, after which the teams swap roles."""
    rolls_by_damage: dict[tuple[int, ...], list[int]] = {}
    for roll in WAYS:
        damaged = tuple(take_out(side, roll, guard, double_takeout) for side in waiting)
        rolls_by_damage.setdefault(damaged, []).append(roll)
    columns = _index([side for damaged in rolls_by_damage for side in damaged])
    landed = {roll: [land(side, roll) for side in throwing] for roll in WAYS}
    rows = _index([side for sides in landed.values() for side in sides])
    after = np.zeros((len(rows), len(columns)), np.int64)
    for damaged, rolls in rolls_by_damage.items():
        part = np.ascontiguousarray(_merge(table, damaged, columns).T)
        for roll in rolls:
            # Different sides stay different when a stone lands, so no row is named twice.
            after[[rows[side] for side in landed[roll]]] += WAYS[roll] * part
    return after, list(rows), list(columns)


def _scores(table: np.ndarray, others: list[int], sides: list[int]) -> Counter[int]:
    """The ways in which the columns' team scores each number of points, one or more."""
    best = [closest(side) for side in others]  # No other stone of theirs bears on its score.
    index = _index(best)
    ways: Counter[int] = Counter()
    for rival, row in zip(index, _merge(table, best, index).tolist(), strict=True):
        for side, count in zip(sides, row, strict=True):
            if count and (points := _points(side, rival)) > 0:
                ways[points] += count
    return ways


@functools.lru_cache(maxsize=4096)
def _end_ways(
    thrower: int, other: int, throws: int, guard: bool, double_takeout: bool
) -> dict[int, int]:
    """The ways to each result after `throws` more throws, from the two teams' packed stones."""
    table = np.ones((1, 1), np.int64)
    waiting = [other]
    throwing = [thrower]
    for _ in range(throws):
        table, waiting, throwing = _throw(table, waiting, throwing, guard, double_takeout)
    # The hammer team threw last, so it now has the rows.
    ways = {-points: count for points, count in _scores(table, waiting, throwing).items()}
    ways |= _scores(table.T, throwing, waiting)
    ways[0] = 36**throws - sum(ways.values())
    return {points: ways[points] for points in sorted(ways) if ways[points]}
