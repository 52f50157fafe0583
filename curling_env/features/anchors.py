"""What the anchored policy makes of an observation: its inputs, and the shots it starts from.

A good throw is one of a few quite different ideas, and a hit needs an aim within about 0.005 rad.
So the policy does not learn angles from nothing. It picks one of `SHOTS` rough shots at a stone, or
at the house, and corrects it. All of this is plane geometry on the observation; no throw is
simulated. Each sheet is mirrored, if need be, so that its best stone is on the right.
"""

from typing import NamedTuple

import numpy as np

from curling_env.features.mirror import best_is_left
from curling_env.features.stones import (
    STONE_INPUTS,
    checked_observations,
    describe_game,
    describe_stone,
    drive_and_glance,
    input_size,
    pack_sizes,
)
from curling_env.game.encoding import GAME_FEATURES, STONE_FEATURES
from curling_env.game.rules import Rules
from curling_env.support.jit import kernel

SHOTS = 6
"""At a stone: hit it full, drive it at its partner, glance off it to its partner, draw up to it,
and draw past it on either side. A stone's partner is the best opposing stone other than itself."""

WEIGHT_UNIT = 0.25
"""The change in an action's weight for a correction of 1."""

_HOUSE_ANGLES = (0.0, -0.17, 0.17, -0.33, 0.33, 0.0)
_HOUSE_WEIGHTS = (0.1, 0.08, 0.08, 0.1, 0.1, -0.4)
_HOUSE_UNIT = 0.15
_TAKEOUT_WEIGHT = 0.85
_DRAW_WEIGHT = 0.1
_PER_STONE, _PER_GAME = len(STONE_FEATURES), len(GAME_FEATURES)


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


@kernel
def _fill_targets(packed: np.ndarray, seen: np.ndarray, out: Targets) -> None:
    sizes = packed[0]
    target = len(seen)
    slots = 2 * sizes.each
    for row in range(len(seen)):
        view, inputs = seen[row], out.inputs[row]
        side = -1.0 if best_is_left(view, sizes.each) else 1.0
        out.side[row] = side
        out.rows[row] = row
        out.unit[row] = _HOUSE_UNIT
        describe_game(sizes, view[slots * _PER_STONE :], inputs[slots * STONE_INPUTS :])
        for shot in range(SHOTS):
            out.anchors[0, shot, row] = _HOUSE_ANGLES[shot]
            out.anchors[1, shot, row] = _HOUSE_WEIGHTS[shot]
        for i in range(slots):
            if view[i * _PER_STONE] == 0.0:
                continue
            stone = inputs[i * STONE_INPUTS :]
            unit = sizes.diameter / describe_stone(sizes, view, side, i, stone) / sizes.max_angle
            for k in range(STONE_INPUTS):
                out.stones[target - len(seen), k] = stone[k]
            drive, glance = drive_and_glance(sizes.diameter, stone[16], stone[17], stone[18])
            offsets = (0.0, drive, glance, 0.0, -1.3, 1.3)
            hit = _TAKEOUT_WEIGHT
            freeze = view[i * _PER_STONE + 5] - 0.05
            weights = (hit, hit, hit, freeze, _DRAW_WEIGHT, _DRAW_WEIGHT)
            bearing = side * view[i * _PER_STONE + 4]
            for shot in range(SHOTS):
                out.anchors[0, shot, target] = bearing + unit * offsets[shot]
                out.anchors[1, shot, target] = weights[shot]
            out.rows[target] = row
            out.slots[target] = i + 1
            out.unit[target] = unit
            target += 1


def find_targets(
    rules: Rules,
    observations: np.ndarray,
    shots: int = SHOTS,
    game_extras: int = 0,
    stone_extras: int = 0,
) -> Targets:
    """The targets of (k, size) observations, in new arrays.

    The last three arguments leave room for a caller to fill in more shots and inputs.
    """
    seen = checked_observations(rules, observations)
    games = len(observations)
    stones = np.count_nonzero(seen[:, :-_PER_GAME:_PER_STONE])
    out = Targets(
        inputs=np.zeros((games, input_size(rules) + game_extras), np.float32),
        side=np.empty(games, np.float32),
        stones=np.empty((stones, STONE_INPUTS + stone_extras), np.float32),
        rows=np.empty(games + stones, np.int64),
        slots=np.zeros(games + stones, np.int64),
        anchors=np.empty((2, shots, games + stones), np.float32),
        unit=np.empty(games + stones, np.float32),
    )
    _fill_targets(pack_sizes(rules), seen, out)
    return out


def pick(targets: Targets, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each observation, the (k,) shot and (k,) target with the highest (`SHOTS`, t) score."""
    games = len(targets.side)
    count = len(targets.rows)
    best = np.full((games, targets.slots.max(initial=0) + 1), -np.inf, np.float32)
    index = np.zeros(best.shape, np.int64)
    best[targets.rows, targets.slots] = scores.max(axis=0)
    index[targets.rows, targets.slots] = np.arange(count)
    chosen = index[np.arange(games), best.argmax(axis=1)]
    return scores[:, chosen].argmax(axis=0), chosen
