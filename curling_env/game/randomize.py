"""The `randomize` option: numbers of the physics, and the hand, drawn anew for each game.

The environments and matches both draw with `draw_conditions`, from the game's key, so game n of a
seed meets the same conditions wherever it is played.
"""

import functools
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numba
import numpy as np
from numba import literal_unroll
from pydantic import TypeAdapter, ValidationError

from curling_env.compiling.parts import link, part
from curling_env.game import engine
from curling_env.game.games import GAMES, game_of
from curling_env.game.rules import RULES, Rules, pack_rules
from curling_env.game.shots import HANDS, Hand
from curling_env.game.state import GameState
from curling_env.physics.checks import check_stones
from curling_env.physics.ice import sheet as ice
from curling_env.physics.solvers import AnyPhysics
from curling_env.physics.table import sheet as table
from curling_env.support.draws import CONDITIONS, Key
from curling_env.support.errors import InputError, choice, show
from curling_env.support.fields import Listed, Number, Shares
from curling_env.support.jit import Struct, by_game, inner, kernel, pack, struct

MAX_HANDS = 100
MAX_RANGES = 14
"""Every corner of the ranges is checked, and there are two to the power of their number."""

RANGES = {
    game: struct(
        low=rules,
        high=rules,
        hands=("f8", (MAX_HANDS, 2)),
        share_up_to=("f8", MAX_HANDS),  # Of games, those with this hand or an earlier one.
    )
    for game, rules in RULES.items()
}
DRAWN = {game: struct(rules=rules, hand=("f8", 2)) for game, rules in RULES.items()}
"""One game's own rules and hand."""

_Bounds = Annotated[tuple[Number, ...], Listed]
_NUMBERS = {name: tuple(game.physics.model_fields) for name, game in GAMES.items()}
_KEYS = tuple(dict.fromkeys(itertools.chain(*_NUMBERS.values())))


def _drawing(numbers: tuple[str, ...], complete_sheet: Callable[[Struct], None]) -> Any:
    """Make the function that draws one game's conditions, from the names of its numbers."""

    @inner
    def draw(ranges: Struct, key: Key, drawn: Struct) -> None:
        sheet = drawn.rules.sheet
        low, high = ranges.low.sheet, ranges.high.sheet
        index = CONDITIONS
        for name in literal_unroll(numbers):
            index += 1
            if low[name] < high[name]:
                sheet[name] = low[name] + (high[name] - low[name]) * engine.set_up_draw(key, index)
            else:
                sheet[name] = low[name]
        complete_sheet(sheet)
        share = engine.set_up_draw(key, CONDITIONS)
        pick = 0
        while share >= ranges.share_up_to[pick]:
            pick += 1
        drawn.hand[0], drawn.hand[1] = ranges.hands[pick, 0], ranges.hands[pick, 1]

    return draw


_draw = by_game(
    table=_drawing(tuple(table.Physics.model_fields), table.complete_sheet),
    ice=_drawing(tuple(ice.IcePhysics.model_fields), ice.complete_sheet),
)


@part({game: (RANGES[game], numba.uint64, DRAWN[game]) for game in RULES})
def draw_conditions(ranges: Struct, key: Key, drawn: Struct) -> None:
    """Draw a game's physics and hand into a `DRAWN` struct that already holds the other rules."""
    _draw(ranges, key, drawn)


@kernel
def _draw_all(ranges: np.ndarray, keys: np.ndarray, drawn: np.ndarray) -> None:
    for row in range(len(keys)):
        draw_conditions(ranges[0], keys[row], drawn[row])


def undrawn(rules: Rules, count: int) -> np.ndarray:
    """`DRAWN` structs that are ready for `draw_conditions`."""
    if not count:  # Packing a sheet may have to compile.
        return np.zeros(0, DRAWN[rules.game])
    return np.repeat(pack(DRAWN[rules.game], rules=pack_rules(rules)), count)


def drawn_rules(rules: Rules, drawn: np.void) -> Rules:
    """Some rules with the physics of a `DRAWN` struct."""
    numbers = drawn["rules"]["sheet"].item()[: len(_NUMBERS[rules.game])]
    return _with_numbers(rules, numbers)


def widest_rules(rules: Rules, drawn: np.ndarray) -> Rules:
    """Some rules, changed to allow every shot that they or some `DRAWN` structs do."""
    sheets = drawn["rules"]["sheet"]
    physics = rules.physics
    limits = {}
    for name, value in physics:
        if name.startswith(("min_", "max_")):
            widest = np.min if name.startswith("min_") else np.max
            limits[name] = float(widest(sheets[name], initial=value))
    if all(getattr(physics, name) == limit for name, limit in limits.items()):
        return rules
    return rules.replace(physics=physics.replace(**limits))


@functools.lru_cache(maxsize=4096)
def _with_numbers(rules: Rules, numbers: tuple[float, ...]) -> Rules:
    named = dict(zip(_NUMBERS[rules.game], numbers, strict=True))
    return rules.replace(physics=game_of(rules).physics(**named))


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


def _as_given(hand: Any) -> str:
    """A hand as text. Numbers stay numbers, as on ice they are not a name's."""
    parsed = Hand.parse(hand)
    return str(parsed) if parsed is HANDS.get(str(parsed)) else ",".join(map(repr, parsed))


def _read_hands(value: Any) -> tuple[tuple[Hand, float], ...]:
    try:
        if isinstance(value, Mapping):
            value = {_as_given(hand): share for hand, share in value.items()}
        elif isinstance(value, list | tuple):
            value = [_as_given(hand) for hand in value]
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
            choice("key of randomize", key, (*_KEYS, "hand")): value
            for key, value in (given or {}).items()
        }
        if len(named) != len(given or {}):
            raise InputError(f"randomize names a key twice: {show(list(given or {}))}.")
        ranges = tuple((key, *_read_range(key, named[key])) for key in _KEYS if key in named)
        return cls(ranges, _read_hands(named["hand"]) if "hand" in named else ())

    def __bool__(self) -> bool:
        return bool(self.ranges or self.hands)

    def to_dict(self) -> dict[str, Any]:
        """The ranges and the hands' shares, as the `randomize` option takes them, for JSON."""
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
        if not self.ranges:
            return
        for physics in _sheets(self.ranges, state.rules):
            try:
                check_stones(physics, [(stone.x, stone.y) for stone in state.stones])
            except InputError as error:
                raise InputError(f"On a sheet that randomize can draw: {error}") from None

    def packed(self, rules: Rules, hand: Hand) -> np.ndarray:
        """The `RANGES` struct. Whatever is not drawn comes from `rules` and `hand`."""
        corners = self.extremes(rules)
        hands, shares = zip(*(self.hands or [(hand, 1.0)]), strict=True)
        ranges = pack(RANGES[rules.game], low=pack_rules(corners[0]), high=pack_rules(corners[-1]))
        ranges["hands"][0, : len(hands)] = [hand.in_game(rules.game) for hand in hands]
        ranges["share_up_to"][0, : len(hands)] = np.cumsum(shares) / np.cumsum(shares)[-1]
        return ranges

    def draw(self, rules: Rules, hand: Hand, keys: np.ndarray) -> np.ndarray:
        """The `DRAWN` struct of each of the games that have some keys."""
        drawn = undrawn(rules, len(keys))
        link(rules.game, draw_conditions)
        _draw_all(self.packed(rules, hand), keys, drawn)
        return drawn

    def values(self, drawn: np.ndarray) -> dict[str, np.ndarray]:
        """A view, by key, of what was drawn in some `DRAWN` structs. A hand is two bounds."""
        values = {name: drawn["rules"]["sheet"][name] for name, _, _ in self.ranges}
        return {**values, "hand": drawn["hand"]} if self.hands else values


@functools.lru_cache(maxsize=8)
def _corners(ranges: tuple[tuple[str, float, float], ...], rules: Rules) -> tuple[Rules, ...]:
    for name, _, _ in ranges:
        choice(f"key of randomize in the {rules.game} game", name, _NUMBERS[rules.game])
    if sum(low < high for _, low, high in ranges) > MAX_RANGES:
        raise InputError(f"randomize can draw at most {MAX_RANGES} numbers of the physics.")
    # What a physics demands is hardest to meet at a corner, so all between is possible too.
    ends = [[(name, end) for end in dict.fromkeys((low, high))] for name, low, high in ranges]
    base = dict(rules.physics)
    return tuple(
        rules.replace(physics=game_of(rules).physics.parse({**base, **dict(corner)}, "randomize"))
        for corner in itertools.product(*ends)
    )


@functools.lru_cache(maxsize=8)
def _sheets(ranges: tuple[tuple[str, float, float], ...], rules: Rules) -> tuple[AnyPhysics, ...]:
    """One physics for each size of sheet and stone among the corners."""
    every = (corner.physics for corner in _corners(ranges, rules))
    sizes = {(p.side_limit, p.top_limit, p.bottom_limit, p.stone_diameter): p for p in every}
    return tuple(sizes.values())
