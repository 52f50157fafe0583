"""Throw at random into crowded and touching houses, and check that every throw ends well.

Every throw must end, with no overlap and no stone left beyond a bumper. A sample of each house's
throws is also traced event by event, to see that nothing overlaps on the way or still moves.
"""

import argparse
import json
import math
import sys
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from rich.console import Console
from rich.progress import track

import curling_env as ce
from curling_env.support.counts import parse_whole

TABLE = ce.Physics()
ICE = ce.IcePhysics()
DIAMETER = TABLE.stone_diameter
"""Houses are built for the table, and shrunk for the ice."""
TOLERANCE = 1e-6
SHOTS_A_HOUSE = 1000
TRACED_A_HOUSE = 5

Rng = np.random.Generator


def _grown(rng: Rng, widest_gap: float) -> np.ndarray:
    """Up to 15 stones, each laid beside an earlier one. Places are complex numbers, x + iy."""
    stones = [0j]
    count = rng.integers(6, 16)
    while len(stones) < count:
        reach = DIAMETER + rng.uniform(0, widest_gap)
        place = stones[rng.integers(len(stones))] + reach * np.exp(2j * np.pi * rng.random())
        if abs(place) < 100 and np.abs(np.array(stones) - place).min() >= DIAMETER - 1e-12:
            stones.append(place)
    return np.array(stones)


def _lattice(rng: Rng, columns: int, rows: int, slant: float) -> np.ndarray:
    """Touching rows, half the time square to the sheet, where contacts coincide most."""
    column, row = np.meshgrid(np.arange(columns), np.arange(rows))
    stones = DIAMETER * (column + row * np.exp(1j * slant)).ravel()
    turn = np.exp(2j * np.pi * rng.random()) if rng.random() < 0.5 else 1
    return rng.permutation((stones - stones.mean()) * turn)


HOUSES: dict[str, Callable[[Rng], np.ndarray]] = {
    "crowded": lambda rng: _grown(rng, 15.0),
    "nearly touching": lambda rng: _grown(rng, 10.0 ** rng.uniform(-9, 0)),
    "touching cluster": lambda rng: _grown(rng, 0.0),
    "square pack": lambda rng: _lattice(rng, 3, int(rng.integers(3, 6)), np.pi / 2),
    "triangular pack": lambda rng: _lattice(rng, int(rng.integers(3, 6)), 3, np.pi / 3),
    "line": lambda rng: _lattice(rng, 1, int(rng.integers(3, 9)), np.pi / 2),
}


@numba.njit
def deepest_overlaps(positions: np.ndarray, diameter: float) -> np.ndarray:
    """(k,) the deepest overlap in each of (k, n, 2) sheets, where NaN is out of play."""
    deepest = np.empty(len(positions))
    for k, sheet in enumerate(positions):
        least = diameter * diameter
        for i in range(len(sheet)):
            for j in range(i):
                square = (sheet[i, 0] - sheet[j, 0]) ** 2 + (sheet[i, 1] - sheet[j, 1]) ** 2
                least = square if square < least else least
        deepest[k] = diameter - math.sqrt(least)
    return deepest


class Fault(Exception):
    """A throw that went wrong, with all that it takes to throw it again."""

    def __init__(self, what: str, stones: np.ndarray, shots: np.ndarray) -> None:
        case = {"stones": stones.tolist(), "shots": shots.tolist()}
        super().__init__(f"A throw {what}: {json.dumps(case)}")


def try_house(stones: np.ndarray, shots: np.ndarray, physics: Any = TABLE) -> tuple[float, int]:
    """Throw every shot. Return the deepest overlap, and the most events in a traced throw."""
    try:
        rest = ce.simulate_throws(stones, shots, physics)
    except RuntimeError:
        raise Fault("did not end", stones, shots) from None
    overlaps = deepest_overlaps(rest, physics.stone_diameter)
    x, y = rest[..., 0], rest[..., 1]
    off = (abs(x) >= physics.side_limit) | (y >= physics.top_limit) | (y <= physics.bottom_limit)
    for what, bad in (("overlaps", overlaps > TOLERANCE), ("rests off the sheet", off.any(axis=1))):
        if bad.any():
            raise Fault(what, stones, shots[bad][:1])
    deepest = overlaps.max()
    most = 0
    for k, (angle, weight, *turn) in enumerate(shots[:TRACED_A_HOUSE]):
        trajectory = ce.trace_throw(stones, angle, weight, physics, turn=turn[0] if turn else None)
        if trajectory.velocities[-1].any() or not np.array_equal(trajectory.rest, rest[k], True):
            raise Fault("left a stone moving", stones, shots[[k]])
        on_the_way = deepest_overlaps(trajectory.positions.copy(), physics.stone_diameter)
        deepest = max(deepest, on_the_way.max())
        if deepest > TOLERANCE:
            raise Fault("overlaps on the way", stones, shots[[k]])
        most = max(most, len(trajectory.events))
    return deepest, most


def _table_shots(rng: Rng, stones: np.ndarray, target: np.ndarray, aside: np.ndarray) -> np.ndarray:
    lightest = TABLE.aim_at(0, stones[:, 1].min() - DIAMETER)[1]
    angles = np.arctan2(target[:, 0] + aside, target[:, 1] - TABLE.delivery_y)
    weights = rng.uniform(lightest, 1, len(target))
    return np.column_stack([np.clip(angles, -TABLE.max_angle, TABLE.max_angle), weights])


def _ice_shots(rng: Rng, stones: np.ndarray, target: np.ndarray, aside: np.ndarray) -> np.ndarray:
    front = stones[:, 1].min() - ICE.stone_diameter
    least = ICE.aim_at(0, front)[1]
    known = least + (ICE.max_speed - least) * np.linspace(0, 1, 30) ** 3
    speeds = least + (ICE.max_speed - least) * rng.random(len(target)) ** 3
    allowances = np.interp(speeds, known, [ICE.aim_at(0, front, 1, speed)[0] for speed in known])
    angles = np.arctan2(target[:, 0] + aside, target[:, 1] - ICE.delivery_y)
    turns = rng.choice((-1, 1), len(target))
    return np.column_stack([angles + turns * allowances, speeds, turns])


GAMES: dict[str, Any] = {"table": (TABLE, _table_shots), "ice": (ICE, _ice_shots)}


def stress(throws: int, seed: int, game: str = "table") -> str:
    """Make the throws, a house of each kind in turn, and return the report."""
    rng = np.random.default_rng(seed)
    kinds = list(HOUSES)
    physics, shots_at = GAMES[game]
    scale = physics.stone_diameter / DIAMETER
    results: dict[str, list[tuple[int, float, int]]] = {}
    starts = range(0, throws, SHOTS_A_HOUSE)
    for start in track(starts, "Throwing", console=Console(stderr=True), transient=True):
        kind = kinds[start // SHOTS_A_HOUSE % len(kinds)]
        places = HOUSES[kind](rng) + complex(rng.uniform(-60, 60) * rng.integers(2), 0)
        stones = scale * np.column_stack([places.real, places.imag + rng.uniform(-150, 40)])
        count = min(SHOTS_A_HOUSE, throws - start)
        # Each throw is at some stone, and arrives with anything from no speed to full weight.
        target = stones[rng.integers(len(stones), size=count)]
        aside = scale * rng.uniform(-DIAMETER, DIAMETER, count) * (np.arange(count) % 5 > 0)
        shots = shots_at(rng, stones, target, aside)
        results.setdefault(kind, []).append((count, *try_house(stones, shots, physics)))

    lines = [f"{'House':18}{'Throws':>12}{'Deepest overlap':>18}{'Most events traced':>21}"]
    for kind, rows in results.items():
        counts, overlaps, events = zip(*rows, strict=True)
        lines.append(f"{kind:18}{sum(counts):12,}{max(overlaps):18.1e}{max(events):21,}")
    return "\n".join([*lines, f"All {throws:,} throws ended, at rest and with no overlap."])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--throws", type=parse_whole, default=10_000_000)
    parser.add_argument("--seed", type=parse_whole, default=0)
    parser.add_argument("--game", choices=GAMES, default="table")
    arguments = parser.parse_args()
    if arguments.throws < 1 or arguments.seed < 0:
        parser.error("--throws must be 1 or more, and --seed 0 or more")
    try:
        print(stress(arguments.throws, arguments.seed, arguments.game))
    except Fault as fault:
        sys.exit(str(fault))


if __name__ == "__main__":
    main()
