"""A scripted guard strategy: get a stone counting, cover it, and hit whatever beats it.

    curling evaluate agents/guard.py:Guard
    curling evaluate agents/guard.py:Guard --set guards=false    # the same script, never guarding

It simulates nothing. Each choice comes from the lines between the delivery point and the stones.
"""

import math

import numpy as np

import curling_env as ce

Point = tuple[float, float]


class Guard:
    """Throws the first of these that applies.

    1. If the other team lies, a take-out on its best stone, when that can be seen.
    2. If we lie with a stone that can be seen, and the other team throws again, a guard for it.
    3. A draw to the best spot that has a clear path.
    4. With no such spot, a take-out on the stone in the way.

    Args:
        guards: whether rule 2 applies.
        guard_gap: how far in front of its stone a guard stops, in sheet units.
    """

    def __init__(
        self, guards: bool = True, guard_gap: float = 130.0, takeout_weight: float = 0.95
    ) -> None:
        self.guards, self.guard_gap, self.takeout_weight = guards, guard_gap, takeout_weight

    def choose(self, state: ce.GameState, rng: np.random.Generator) -> ce.Shot:
        """The shot that we intend."""
        me = state.to_throw
        physics = state.rules.physics
        if not isinstance(physics, ce.Physics):
            raise ce.InputError("Guard plays only Table Curling.")
        if counting := state.scoring:
            best = counting[0].x, counting[0].y
            exposed = not in_the_way(state, best, ignore=best)
            if exposed and counting[0].team != me:
                return towards(physics, best, self.takeout_weight)
            if exposed and self.guards and state.stones_left(me.other):
                return towards(physics, self.guard_spot(physics, best))
        theirs = [stone.distance for stone in state.stones if stone.team != me]
        reach = min([physics.house_radius, *theirs])
        for spot in draw_spots(reach):
            if not in_the_way(state, spot):
                return towards(physics, spot)
        if counting and counting[0].team == me:  # Nothing to gain, so keep clear of our count.
            return ce.Shot(physics.max_angle, 1.0)
        blockers = in_the_way(state, (counting[0].x, counting[0].y) if counting else (0.0, 0.0))
        return towards(physics, blockers[0] if blockers else (0.0, 0.0), self.takeout_weight)

    def guard_spot(self, physics: ce.Physics, stone: Point) -> Point:
        """On the line to a stone, and past the hog line in case the rules ask for that."""
        x, y = stone
        guard_y = max(y - self.guard_gap, physics.hog_line + physics.stone_diameter)
        return x * (guard_y - physics.delivery_y) / (y - physics.delivery_y), guard_y


def draw_spots(reach: float) -> list[Point]:
    """Spots within `reach` of the button, the nearest first, and in front before behind."""
    return [
        (radius * math.sin(turn), -radius * math.cos(turn))
        for radius in range(0, int(reach), 12)
        for turn in ((0.0, 0.8, -0.8, 1.6, -1.6) if radius else (0.0,))
    ]


def in_the_way(state: ce.GameState, spot: Point, ignore: Point | None = None) -> list[Point]:
    """The stones that a throw would touch on its way to a spot, in the order it would meet them."""
    physics = state.rules.physics
    dx, dy = spot[0], spot[1] - physics.delivery_y
    met = []
    for _, x, y in state.stones:
        ahead = y - physics.delivery_y
        along = min(max((x * dx + ahead * dy) / (dx * dx + dy * dy), 0.0), 1.0)
        if (x, y) != ignore and math.hypot(
            x - along * dx, ahead - along * dy
        ) < physics.stone_diameter:
            met.append((along, (x, y)))
    return [stone for _, stone in sorted(met)]


def towards(physics: ce.Physics, spot: Point, weight: float | None = None) -> ce.Shot:
    """The legal shot nearest to one that stops on a spot, or that passes it at a given weight."""
    angle, stopping = physics.aim_at(*spot)
    return ce.Shot(
        min(max(angle, -physics.max_angle), physics.max_angle),
        min(max(stopping if weight is None else weight, physics.min_weight), 1.0),
    )
