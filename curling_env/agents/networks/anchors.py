"""What the anchored policy makes of an observation: its inputs, and the shots it starts from.

A good throw is one of a few quite different ideas, and a hit needs an aim within about 0.005 rad.
So the policy does not learn angles from nothing. It picks one of `SHOTS` rough shots at a stone, or
at the house, and corrects it. All of this is plane geometry on the observation; no throw is
simulated. Each sheet is mirrored, if need be, so that its best stone is on the right.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from curling_env.game.encoding import GAME_FEATURES, STONE_FEATURES, observation_size
from curling_env.game.rules import Rules
from curling_env.support.jit import Record, inline, inner, kernel, pack, record

SHOTS = 6
"""At a stone: hit it full, drive it at its partner, glance off it to its partner, draw up to it,
and draw past it on either side. A stone's partner is the best opposing stone other than itself."""

STONE_INPUTS = 20
GAME_INPUTS = 24
WEIGHT_UNIT = 0.25
"""The change in an action's weight for a correction of 1."""

_HOUSE_ANGLES = (0.0, -0.17, 0.17, -0.33, 0.33, 0.0)
_HOUSE_WEIGHTS = (0.1, 0.08, 0.08, 0.1, 0.1, -0.4)
_HOUSE_UNIT = 0.15
_TAKEOUT_WEIGHT, _DRAW_WEIGHT = 0.85, 0.1
_PER_STONE, _PER_GAME = len(STONE_FEATURES), len(GAME_FEATURES)
_SIZES = record(each="i8", diameter="f8", delivery="f8", max_angle="f8")


class Targets(NamedTuple):
    """k observations as t targets: first the k houses, and then the s stones in play.

    Attributes:
        inputs: (k, `input_size`) every slot's stone inputs, and then the game's.
        side: (k,) -1 where the sheet was mirrored, and otherwise 1.
        stones: (s, `STONE_INPUTS`) the inputs of the stones in play.
        rows: (t,) each target's observation.
        slots: (t,) 0 for the house, and otherwise 1 more than the stone's slot.
        anchors: (2, `SHOTS`, t) the rough shots, as actions on the mirrored sheet.
        unit: (t,) the change in an action's angle for a correction of 1: a stone's diameter.
    """

    inputs: np.ndarray
    side: np.ndarray
    stones: np.ndarray
    rows: np.ndarray
    slots: np.ndarray
    anchors: np.ndarray
    unit: np.ndarray


def input_size(rules: Rules) -> int:
    """The width of `Targets.inputs`."""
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


@inner
def _describe_stone(sizes: Record, seen: np.ndarray, side: float, i: int, out: np.ndarray) -> float:
    """Write a stone's inputs, and return its distance from the delivery point."""
    each, at = sizes.each, i * _PER_STONE
    x, y, distance = side * seen[at + 1], seen[at + 2], seen[at + 3]
    length = max(math.sqrt(x * x + (y - sizes.delivery) ** 2), sizes.diameter)
    along_x, along_y = x / length, (y - sizes.delivery) / length
    opposing = (each if i < each else 0) * _PER_STONE
    out[0], out[1] = 1.0, 1.0 if i < each else -1.0
    out[2], out[3], out[4] = 2.0 * x, 1.5 * _clip(y, 2.0), 2.0 * min(distance, 1.5) - 1.0
    out[5] = distance <= 1.0
    out[6] = distance <= 1.0 and (seen[opposing] == 0.0 or distance < seen[opposing + 3])
    partner = partner_of(i, each)
    for j in range(2 * each):
        if j == i or seen[j * _PER_STONE] == 0.0:
            continue
        dx, dy = side * seen[j * _PER_STONE + 1] - x, seen[j * _PER_STONE + 2] - y
        ahead, across = dx * along_x + dy * along_y, dx * along_y - dy * along_x
        # The stone most in line in front of this one is its cover; behind it, its backing.
        k = 7 if ahead < 0.0 else 11
        overlap = 2.0 - abs(across) / sizes.diameter
        if overlap > out[k]:
            out[k], out[k + 1] = overlap, math.copysign(min(overlap, 2.0 - overlap), across)
            out[k + 2], out[k + 3] = 1.0 if j < each else -1.0, min(abs(ahead), 2.0)
        if j == partner:
            gap = max(math.sqrt(dx * dx + dy * dy), 1e-6)
            out[15], out[16], out[17], out[18] = 1.0, across / gap, ahead / gap, min(gap, 2.0)
            out[19] = seen[j * _PER_STONE + 3] <= 1.0
    return length


@inner
def _describe_game(sizes: Record, game: np.ndarray, out: np.ndarray) -> None:
    left, hammer, end, lead, count = game[0], game[2], game[3], game[4], game[5]
    last_end = end == 1.0
    out[0], out[1], out[2] = left, 2.0 * hammer - 1.0, 1.0 if last_end else end - 1.0
    out[3], out[4] = 0.5 * _clip(lead, 4.0), 0.5 * count
    out[5] = _clip(lead + count, 1.0) if last_end else 0.0
    out[6 + 4 * int(hammer > 0.0) + int(min(max(left * sizes.each - 0.5, 0.0), 3.0))] = 1.0
    out[16 + int(_clip(lead, 2.0))] = last_end
    out[21 + int(_clip(count, 2.0))] = 1.0


@inline
def best_is_left(seen: np.ndarray, each: int) -> bool:
    """Whether an observation's nearest stone to the button lies left of the centre line."""
    other = each * _PER_STONE
    own_is_best = seen[0] > 0.0 and (seen[other] == 0.0 or seen[3] < seen[other + 3])
    return seen[1 if own_is_best else other + 1] < 0.0


@kernel
def _fill_inputs(packed: np.ndarray, seen: np.ndarray, inputs: np.ndarray) -> None:
    sizes, slots = packed[0], 2 * packed[0].each
    for row in range(len(seen)):
        _describe_game(sizes, seen[row, slots * _PER_STONE :], inputs[row, slots * STONE_INPUTS :])
        for i in range(slots):
            if seen[row, i * _PER_STONE] != 0.0:
                _describe_stone(sizes, seen[row], 1.0, i, inputs[row, i * STONE_INPUTS :])


@kernel
def _fill_targets(packed: np.ndarray, seen: np.ndarray, out: Targets) -> None:
    sizes, target = packed[0], len(seen)
    slots = 2 * sizes.each
    for row in range(len(seen)):
        view, inputs = seen[row], out.inputs[row]
        side = -1.0 if best_is_left(view, sizes.each) else 1.0
        out.side[row], out.rows[row], out.unit[row] = side, row, _HOUSE_UNIT
        _describe_game(sizes, view[slots * _PER_STONE :], inputs[slots * STONE_INPUTS :])
        for shot in range(SHOTS):
            out.anchors[0, shot, row] = _HOUSE_ANGLES[shot]
            out.anchors[1, shot, row] = _HOUSE_WEIGHTS[shot]
        for i in range(slots):
            if view[i * _PER_STONE] == 0.0:
                continue
            stone = inputs[i * STONE_INPUTS :]
            unit = sizes.diameter / _describe_stone(sizes, view, side, i, stone) / sizes.max_angle
            for k in range(STONE_INPUTS):
                out.stones[target - len(seen), k] = stone[k]
            drive, glance = drive_and_glance(sizes.diameter, stone[16], stone[17], stone[18])
            offsets = (0.0, drive, glance, 0.0, -1.3, 1.3)
            hit, freeze = _TAKEOUT_WEIGHT, view[i * _PER_STONE + 5] - 0.05
            weights = (hit, hit, hit, freeze, _DRAW_WEIGHT, _DRAW_WEIGHT)
            bearing = side * view[i * _PER_STONE + 4]
            for shot in range(SHOTS):
                out.anchors[0, shot, target] = bearing + unit * offsets[shot]
                out.anchors[1, shot, target] = weights[shot]
            out.rows[target], out.slots[target], out.unit[target] = row, i + 1, unit
            target += 1


@functools.lru_cache(maxsize=256)
def _pack_sizes(rules: Rules) -> np.ndarray:
    sheet = rules.physics
    return pack(
        _SIZES,
        each=rules.stones_per_team,
        diameter=sheet.stone_diameter / sheet.counting_radius,
        delivery=sheet.delivery_y / sheet.counting_radius,
        max_angle=sheet.max_angle,
    )


def _checked(rules: Rules, observations: np.ndarray) -> np.ndarray:
    seen, each = np.require(observations, np.float32, ["C", "W"]), rules.stones_per_team
    if seen.shape[1:] != (observation_size(rules),) or not np.isfinite(seen).all():
        raise ValueError(f"Expected finite observations of a game with {each} stones a team.")
    return seen


def describe(rules: Rules, observations: np.ndarray) -> np.ndarray:
    """The (k, `input_size`) inputs of (k, size) observations as they are, unmirrored."""
    seen = _checked(rules, observations)
    inputs = np.zeros((len(seen), input_size(rules)), np.float32)
    _fill_inputs(_pack_sizes(rules), seen, inputs)
    return inputs


def find_targets(rules: Rules, observations: np.ndarray) -> Targets:
    """The targets of (k, size) observations, in new arrays."""
    seen, games = _checked(rules, observations), len(observations)
    stones = np.count_nonzero(seen[:, :-_PER_GAME:_PER_STONE])
    out = Targets(
        inputs=np.zeros((games, input_size(rules)), np.float32),
        side=np.empty(games, np.float32),
        stones=np.empty((stones, STONE_INPUTS), np.float32),
        rows=np.empty(games + stones, np.int64),
        slots=np.zeros(games + stones, np.int64),
        anchors=np.empty((2, SHOTS, games + stones), np.float32),
        unit=np.empty(games + stones, np.float32),
    )
    _fill_targets(_pack_sizes(rules), seen, out)
    return out


def pick(targets: Targets, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each observation, the (k,) shot and (k,) target with the highest (`SHOTS`, t) score."""
    games, count = len(targets.side), len(targets.rows)
    best = np.full((games, targets.slots.max(initial=0) + 1), -np.inf, np.float32)
    index = np.zeros(best.shape, np.int64)
    best[targets.rows, targets.slots] = scores.max(axis=0)
    index[targets.rows, targets.slots] = np.arange(count)
    chosen = index[np.arange(games), best.argmax(axis=1)]
    return scores[:, chosen].argmax(axis=0), chosen
