"""Table Curling in pymunk, a general engine, set up to be as fast as we could make it.

One space and its bodies are reused. A pivot joint with a force limit is the ice's friction. No
Python callback runs in a step, resting stones sleep, and the solver makes one pass. Nothing tests
for bumpers during a step: Python looks now and then for a stone that still slides on the sheet.
The step is the C function itself, since `Space.step`'s bookkeeping would nearly double the time.
"""

import itertools
import math

import numpy as np
import pymunk
from pymunk._chipmunk_cffi import lib

import curling_env as ce
from benchmarking.timing import Work

_PHYSICS = ce.Physics()
_SIDE, _BOTTOM, _TOP = _PHYSICS.side_limit, _PHYSICS.bottom_limit, _PHYSICS.top_limit
_LOOK_SECONDS = 0.1
_MOST_STONES = 16


class PymunkSheet:
    """Throws with a fixed step, in seconds."""

    def __init__(self, step: float) -> None:
        self._step = step
        self._space = space = pymunk.Space()
        space.iterations = 1
        space.sleep_time_threshold = step
        space.idle_speed_threshold = 1e-3
        space.collision_slop = 0.01
        self._parts = []
        for _ in range(_MOST_STONES):
            body = pymunk.Body(1.0, math.inf)
            shape = pymunk.Circle(body, _PHYSICS.stone_diameter / 2)
            shape.elasticity = math.sqrt(_PHYSICS.restitution)  # pymunk multiplies the pair's.
            ice = pymunk.PivotJoint(space.static_body, body, (0, 0), (0, 0))
            ice.max_bias = 0
            ice.max_force = _PHYSICS.deceleration
            self._parts.append((body, shape, ice))
        self._bodies: list[pymunk.Body] = []

    def _use(self, count: int) -> list[pymunk.Body]:
        for parts in self._parts[count : len(self._bodies)]:
            self._space.remove(*reversed(parts))
        for parts in self._parts[len(self._bodies) : count]:
            self._space.add(*parts)
        self._bodies = [body for body, _, _ in self._parts[:count]]
        return self._bodies

    def throws(self, stones: np.ndarray, shots: np.ndarray) -> np.ndarray:
        """What `simulate_throws` returns."""
        bodies = self._use(len(stones) + 1)
        places = [*map(tuple, stones.tolist()), (0.0, _PHYSICS.delivery_y)]
        step, space, seconds = lib.cpSpaceStep, self._space._space, self._step
        between = range(round(_LOOK_SECONDS / seconds))
        rest = []
        for angle, weight in shots.tolist():
            for body, place in zip(bodies, places, strict=True):
                body.position = place
                body.velocity = (0, 0)
            speed = _PHYSICS.base_speed + _PHYSICS.speed_per_weight * weight
            sliding: pymunk.Body | None = bodies[-1]
            bodies[-1].velocity = (speed * math.sin(angle), speed * math.cos(angle))
            while sliding is not None:
                for _ in between:
                    step(space, seconds)
                if not _slides(sliding):
                    sliding = next(filter(_slides, bodies), None)
            rest.append([_place(body) or (math.nan, math.nan) for body in bodies])
        return np.array(rest)


def _place(body: pymunk.Body) -> tuple[float, float] | None:
    x, y = body.position
    return (x, y) if abs(x) < _SIDE and _BOTTOM < y < _TOP else None


def _slides(body: pymunk.Body) -> bool:
    return body.velocity.length > 1e-3 and _place(body) is not None


def throws(sheets: list[np.ndarray], shots: np.ndarray, step: float) -> Work:
    """The next few of the shots at every sheet."""
    peer = PymunkSheet(step)
    few = itertools.cycle(np.split(shots, len(shots) // 4))
    ordered = sorted(sheets, key=len)  # Then bodies are seldom added or removed.
    return lambda: sum(len(peer.throws(stones, next(few))) for stones in ordered)


def error(sheets: list[np.ndarray], shots: np.ndarray, step: float) -> dict[str, float]:
    """How far pymunk is from the exact rest positions, with the shots shared among the sheets.

    A throw's error is its worst stone's. One whose stones have all left play has none.
    """
    peer = PymunkSheet(step)
    worst = []
    disputed = []
    for stones, some in zip(sheets, np.array_split(shots, len(sheets)), strict=True):
        for exact, stepped in zip(
            ce.simulate_throws(stones, some), peer.throws(stones, some), strict=True
        ):
            disputed.append((np.isnan(exact) != np.isnan(stepped)).any())
            moved = np.append((exact[:-1] != stones).any(axis=1), True)
            distances = np.linalg.norm(exact - stepped, axis=1)
            if not np.isnan(distances[moved]).all():
                worst.append(np.nanmax(distances))
    median, high, most = np.percentile(worst, (50, 95, 100)).round(3).tolist()
    return {"median": median, "p95": high, "max": most, "disputed": int(np.sum(disputed))}
