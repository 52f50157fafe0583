"""The `randomize` option: numbers of the physics, and the hand, drawn anew for each game.

The environments and matches both draw with `draw_conditions`, from the game's key, so game n of a
seed meets the same conditions wherever it is played.
"""

import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from numba import literal_unroll
from pydantic import TypeAdapter, ValidationError

from curling_env.game import engine
from curling_env.game.rules import RULES, Rules, pack_rules
from curling_env.game.shots import Hand
from curling_env.game.state import GameState
from curling_env.physics.table.checks import check_stones
from curling_env.physics.table.sheet import Physics
from curling_env.support.draws import Key
from curling_env.support.errors import InputError, choice, show
from curling_env.support.fields import Listed, Number, Shares
from curling_env.support.jit import Record, inline, inner, kernel, pack, record

MAX_HANDS = 100

RANGES = record(
    low=RULES,
    high=RULES,
    hands=("f8", (MAX_HANDS, 2)),
    share_up_to=("f8", MAX_HANDS),  # Of games, those with this hand or an earlier one.
)
DRAWN = record(rules=RULES, hand=("f8", 2))
"""One game's own rules and hand."""

_Bounds = Annotated[tuple[Number, ...], Listed]
_NUMBERS = tuple(Physics.model_fields)
_HAND_DRAW = 32
"""The set-up draw of the hand. Each number has one of the next, whichever others are drawn."""

_side_limit, _top_limit, _bottom_limit, _counting_radius = (
    inline(vars(Physics)[name].fget)
    for name in ("side_limit", "top_limit", "bottom_limit", "counting_radius")
)


@inner
def draw_conditions(ranges: Record, key: Key, drawn: Record) -> None:
    """Draw a game's physics and hand into a `DRAWN` record that already holds the other rules."""
    sheet, low, high, index = drawn.rules.sheet, ranges.low.sheet, ranges.high.sheet, _HAND_DRAW
    for name in literal_unroll(_NUMBERS):
        index += 1
        if low[name] < high[name]:
            sheet[name] = low[name] + (high[name] - low[name]) * engine.set_up_draw(key, index)
        else:
            sheet[name] = low[name]
    sheet.side_limit, sheet.counting_radius = _side_limit(sheet), _counting_radius(sheet)
    sheet.top_limit, sheet.bottom_limit = _top_limit(sheet), _bottom_limit(sheet)
    draw, pick = engine.set_up_draw(key, _HAND_DRAW), 0
    while draw >= ranges.share_up_to[pick]:
        pick += 1
    drawn.hand[0], drawn.hand[1] = ranges.hands[pick, 0], ranges.hands[pick, 1]


@kernel
def _draw_all(ranges: np.ndarray, keys: np.ndarray, drawn: np.ndarray) -> None:
    for row in range(len(keys)):
        draw_conditions(ranges[0], keys[row], drawn[row])


def undrawn(rules: Rules, count: int) -> np.ndarray:
    """`DRAWN` records that are ready for `draw_conditions`."""
    return np.repeat(pack(DRAWN, rules=pack_rules(rules)), count)


def drawn_rules(rules: Rules, drawn: np.void) -> Rules:
    """Some rules with the physics of a `DRAWN` record."""
    numbers = drawn["rules"]["sheet"].item()[: len(_NUMBERS)]
    return _with_numbers(rules, numbers)


def widest_rules(rules: Rules, drawn: np.ndarray) -> Rules:
    """Some rules, changed to allow every shot that they or some `DRAWN` records do."""
    sheets, physics = drawn["rules"]["sheet"], rules.physics
    angle = float(sheets["max_angle"].max(initial=physics.max_angle))
    weight = float(sheets["min_weight"].min(initial=physics.min_weight))
    if (angle, weight) == (physics.max_angle, physics.min_weight):
        return rules
    return rules.replace(physics=physics.replace(max_angle=angle, min_weight=weight))


@functools.lru_cache(maxsize=4096)
def _with_numbers(rules: Rules, numbers: tuple[float, ...]) -> Rules:
    return rules.replace(physics=Physics(**dict(zip(_NUMBERS, numbers, strict=True))))


def _read_range(name: str, value: Any) -> tuple[float, float]:
    listed = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    try:
        bounds = TypeAdapter(_Bounds).validate_python(listed)
    except ValidationError:
        bounds = ()
    if len(bounds) not in (1, 2) or not bounds[0] <= bounds[-1]:
        raise InputError(
            f"randomize: {name} must be a number, or the least and the greatest, not {show(value)}."
        )
    return bounds[0], bounds[-1]


def _read_hands(value: Any) -> tuple[tuple[Hand, float], ...]:
    try:
        if isinstance(value, Mapping):
            value = {str(Hand.parse(hand)): share for hand, share in value.items()}
        elif isinstance(value, list | tuple):
            value = [str(Hand.parse(hand)) for hand in value]
        shares = TypeAdapter(Shares).validate_python(value)
        return tuple((Hand.parse(hand), share) for hand, share in shares.items())
    except (ValidationError, InputError):
        raise InputError(
            f"randomize: hand must be a list of 1 to {MAX_HANDS} hands or a dict of their shares, "
            f"such as ['hard', 'easy', (0.01, 0.02)], not {show(value)}."
        ) from None


@dataclass(frozen=True)
class Randomization:
    """What is drawn for each game. It is false if nothing is.

    Attributes:
        ranges: a number of the physics, with its least and greatest value. It is uniform between.
        hands: each hand with its share of the games.
    """

    ranges: tuple[tuple[str, float, float], ...] = ()
    hands: tuple[tuple[Hand, float], ...] = ()

    @classmethod
    def parse(cls, given: Any) -> Self:
        """Read `{"deceleration": (170, 210), "hand": ["hard", "easy"]}`, or None."""
        if isinstance(given, cls):
            return given
        if not isinstance(given, Mapping | None):
            raise InputError(
                "randomize must be a dict such as {'deceleration': (170, 210)}, "
                f"not {show(given)}."
            )
        named = {
            choice("key of randomize", key, (*_NUMBERS, "hand")): value
            for key, value in (given or {}).items()
        }
        if len(named) != len(given or {}):
            raise InputError(f"randomize names a key twice: {show(list(given or {}))}.")
        ranges = tuple((key, *_read_range(key, named[key])) for key in _NUMBERS if key in named)
        return cls(ranges, _read_hands(named["hand"]) if "hand" in named else ())

    def __bool__(self) -> bool:
        return bool(self.ranges or self.hands)

    def to_dict(self) -> dict[str, Any]:
        """What `parse` reads, ready for JSON."""
        hands: dict[str, float] = {}
        for hand, share in self.hands:
            hands[str(hand)] = hands.get(str(hand), 0.0) + share
        ranges = {name: [low, high] for name, low, high in self.ranges}
        return {**ranges, "hand": hands} if hands else ranges

    def extremes(self, rules: Rules) -> tuple[Rules, ...]:
        """The rules at every corner of the ranges, which is refused if any is impossible."""
        return _corners(self.ranges, rules)

    def check_position(self, state: GameState) -> None:
        """Refuse a position whose stones would not fit on every sheet that can be drawn."""
        for physics in _sheets(self.ranges, state.rules) if self.ranges else ():
            try:
                check_stones(physics, [(stone.x, stone.y) for stone in state.stones])
            except InputError as error:
                raise InputError(f"On a sheet that randomize can draw: {error}") from None

    def packed(self, rules: Rules, hand: Hand) -> np.ndarray:
        """The `RANGES` record. Whatever is not drawn comes from `rules` and `hand`."""
        corners = self.extremes(rules)
        hands, shares = zip(*(self.hands or [(hand, 1.0)]), strict=True)
        ranges = pack(RANGES, low=pack_rules(corners[0]), high=pack_rules(corners[-1]))
        ranges["hands"][0, : len(hands)] = hands
        ranges["share_up_to"][0, : len(hands)] = np.cumsum(shares) / np.cumsum(shares)[-1]
        return ranges

    def draw(self, rules: Rules, hand: Hand, keys: np.ndarray) -> np.ndarray:
        """The `DRAWN` record of each of the games that have some keys."""
        drawn = undrawn(rules, len(keys))
        _draw_all(self.packed(rules, hand), keys, drawn)
        return drawn

    def values(self, drawn: np.ndarray) -> dict[str, np.ndarray]:
        """A view, by key, of what was drawn in some `DRAWN` records. A hand is two bounds."""
        values = {name: drawn["rules"]["sheet"][name] for name, _, _ in self.ranges}
        return {**values, "hand": drawn["hand"]} if self.hands else values


@functools.lru_cache(maxsize=8)
def _corners(ranges: tuple[tuple[str, float, float], ...], rules: Rules) -> tuple[Rules, ...]:
    # What Physics demands is linear in its numbers, so all between the corners is possible too.
    ends = [[(name, end) for end in dict.fromkeys((low, high))] for name, low, high in ranges]
    base = dict(rules.physics)
    return tuple(
        rules.replace(physics=Physics.parse({**base, **dict(corner)}, "randomize"))
        for corner in itertools.product(*ends)
    )


@functools.lru_cache(maxsize=8)
def _sheets(ranges: tuple[tuple[str, float, float], ...], rules: Rules) -> tuple[Physics, ...]:
    """One physics for each size of sheet and stone among the corners."""
    every = (corner.physics for corner in _corners(ranges, rules))
    sizes = {(p.side_limit, p.top_limit, p.bottom_limit, p.stone_diameter): p for p in every}
    return tuple(sizes.values())
