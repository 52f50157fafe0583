"""Stone features: what lies in front of each stone and behind it, worked out from an observation.

It is plane geometry, and simulates nothing. `StoneFeatures` lists what each number means. A stone's
partner is the best opposing stone other than itself.
"""

import functools
import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from curling_env.game.encoding import STONE_FEATURES, observation_size
from curling_env.game.rules import Rules
from curling_env.support.jit import Struct, inline, inner, kernel, pack, struct

STONE_INPUTS = 20
GAME_INPUTS = 24

_PER_STONE = len(STONE_FEATURES)
_X, _Y, _DISTANCE = (np.uint64(STONE_FEATURES.index(name)) for name in ("x", "y", "distance"))
_COVER, _BACKING, _PARTNER = 7, 11, 15
"""Where the inputs of each begin."""
_SIZES = struct(each="i8", diameter="f8", delivery="f8", max_angle="f8")


def input_size(rules: Rules) -> int:
    """How many numbers describe a position: every slot's, and then the game's."""
    return 2 * rules.stones_per_team * STONE_INPUTS + GAME_INPUTS


def input_bound(rules: Rules) -> float:
    """No input is larger than this, either way."""
    sheet = rules.physics
    return max(3.0, sheet.sheet_width / sheet.counting_radius, 0.5 * rules.stones_per_team)


@inline
def _clip(value: float, bound: float) -> float:
    return min(max(value, -bound), bound)


@inline
def partner_of(slot: int, each: int) -> int:
    """The slot of the best opposing stone other than this one, with `each` slots a team."""
    return each + (slot == each)


@inline
def drive_and_glance(
    diameter: float, across: float, ahead: float, gap: float
) -> tuple[float, float]:
    """The offsets, in diameters, that send a stone or else the shooter at the stone's partner.

    `across` and `ahead` are the direction of the partner, against the line of the throw. Where
    there is none the `gap` is 0, and the offsets are half a stone to either side.
    """
    if gap == 0.0:
        return -0.5, 0.5
    # The shooter leaves along a tangent, one diameter from the stone's centre.
    sine = min(diameter / gap, 1.0)
    cosine = ahead * math.sqrt(1.0 - sine * sine) + abs(across) * sine
    glance = math.copysign(min(max(cosine, 0.15), 0.9), across)
    return _clip(-across, 0.85) if ahead > 0.0 else -0.5, glance


@inline
def _slots_in_use(sizes: Struct, seen: np.ndarray) -> int:
    """The bit set of the slots that hold a stone."""
    slots = 0
    for i in range(2 * sizes.each):
        slots |= (seen[i * _PER_STONE] != 0.0) << i
    return slots


@inline
def _describe_among(
    sizes: Struct, seen: np.ndarray, slots: int, side: float, i: int, out: np.ndarray
) -> float:
    """`describe_stone`, given `_slots_in_use`. It spares branches, which cost more than sums."""
    each = sizes.each
    at = np.uint64(i * _PER_STONE)  # An unsigned index needs no test for counting from the end.
    x, y = side * seen[at + _X], seen[at + _Y]
    distance = seen[at + _DISTANCE]
    length = max(math.sqrt(x * x + (y - sizes.delivery) ** 2), sizes.diameter)
    along_x, along_y = x / length, (y - sizes.delivery) / length
    opposing = np.uint64((i < each) * each * _PER_STONE)
    out[0] = 1.0
    out[1] = 2 * (i < each) - 1
    out[2] = 2.0 * x
    out[3] = 1.5 * _clip(y, 2.0)
    out[4] = 2.0 * min(distance, 1.5) - 1.0
    out[5] = distance <= 1.0
    out[6] = (distance <= 1.0) & ((seen[opposing] == 0.0) | (distance < seen[opposing + _DISTANCE]))
    others = slots & ~(1 << i)
    while others:
        j = trailing_zeros(others)
        others &= others - 1
        at = np.uint64(j * _PER_STONE)
        dx, dy = side * seen[at + _X] - x, seen[at + _Y] - y
        ahead, across = dx * along_x + dy * along_y, dx * along_y - dy * along_x
        # The stone most in line in front of this one is its cover; behind it, its backing.
        k = _BACKING - (ahead < 0.0) * (_BACKING - _COVER)
        overlap = 2.0 - abs(across) / sizes.diameter
        # Any other goes where the partner will be written.
        k = _PARTNER - (overlap > out[np.uint64(k)]) * (_PARTNER - k)
        in_line = out[np.uint64(k) :]
        in_line[0], in_line[1] = overlap, math.copysign(min(overlap, 2.0 - overlap), across)
        in_line[2], in_line[3] = 2 * (j < each) - 1, min(abs(ahead), 2.0)
    partner = partner_of(i, each)
    if not slots >> partner & 1:
        out[15] = out[16] = out[17] = out[18] = 0.0
        return length
    at = np.uint64(partner * _PER_STONE)
    dx, dy = side * seen[at + _X] - x, seen[at + _Y] - y
    gap = max(math.sqrt(dx * dx + dy * dy), 1e-6)
    out[15] = 1.0
    out[16] = (dx * along_y - dy * along_x) / gap
    out[17] = (dx * along_x + dy * along_y) / gap
    out[18] = min(gap, 2.0)
    out[19] = seen[at + _DISTANCE] <= 1.0
    return length


@inner
def describe_stone(sizes: Struct, seen: np.ndarray, side: float, i: int, out: np.ndarray) -> float:
    """Write a stone's inputs over zeros, and return its distance from the delivery point."""
    return _describe_among(sizes, seen, _slots_in_use(sizes, seen), side, i, out)


@inner
def describe_game(sizes: Struct, game: np.ndarray, out: np.ndarray) -> None:
    """Write the inputs for the whole game, from the numbers that end an observation."""
    left, hammer, end, lead, count = game[0], game[2], game[3], game[4], game[5]
    last_end = end == 1.0
    out[0] = left
    out[1] = 2.0 * hammer - 1.0
    out[2] = 1.0 if last_end else end - 1.0
    out[3] = 0.5 * _clip(lead, 4.0)
    out[4] = 0.5 * count
    out[5] = _clip(lead + count, 1.0) if last_end else 0.0
    out[6 + 4 * int(hammer > 0.0) + int(min(max(left * sizes.each - 0.5, 0.0), 3.0))] = 1.0
    out[16 + int(_clip(lead, 2.0))] = last_end
    out[21 + int(_clip(count, 2.0))] = 1.0


@kernel
def _fill_inputs(packed: np.ndarray, seen: np.ndarray, inputs: np.ndarray) -> None:
    sizes = packed[0]
    slots = 2 * packed[0].each
    for row in range(len(seen)):
        for k in range(inputs.shape[1]):
            inputs[row, k] = 0.0
        describe_game(sizes, seen[row, slots * _PER_STONE :], inputs[row, slots * STONE_INPUTS :])
        left = in_use = _slots_in_use(sizes, seen[row])
        while left:
            i = trailing_zeros(left)
            left &= left - 1
            _describe_among(sizes, seen[row], in_use, 1.0, i, inputs[row, i * STONE_INPUTS :])


@functools.lru_cache(maxsize=256)
def pack_sizes(rules: Rules) -> np.ndarray:
    """The struct of the few sizes that describing needs, with lengths in counting radii."""
    sheet = rules.physics
    return pack(
        _SIZES,
        each=rules.stones_per_team,
        diameter=sheet.stone_diameter / sheet.counting_radius,
        delivery=sheet.delivery_y / sheet.counting_radius,
        max_angle=sheet.max_angle,
    )


def checked_observations(rules: Rules, observations: np.ndarray) -> np.ndarray:
    """(k, size) observations as the array that kernels take, or a refusal of another shape."""
    seen = np.require(observations, np.float32, ["C", "W"])
    each = rules.stones_per_team
    if seen.shape[1:] != (observation_size(rules),) or not np.isfinite(seen).all():
        raise ValueError(f"Expected finite observations of a game with {each} stones a team.")
    return seen


def describe(rules: Rules, observations: np.ndarray) -> np.ndarray:
    """The (k, `input_size`) inputs of (k, size) observations as they are, unmirrored."""
    seen = checked_observations(rules, observations)
    inputs = np.empty((len(seen), input_size(rules)), np.float32)
    _fill_inputs(pack_sizes(rules), seen, inputs)
    return inputs
