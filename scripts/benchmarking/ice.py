"""Ice curling's yardsticks: the competition's own throws, and the same formulas in pymunk."""

import gzip
import json
import math
from pathlib import Path

import numpy as np
import pymunk
from pymunk._chipmunk_cffi import lib

import curling_env as ce

REFERENCE = Path(__file__).resolve().parents[2] / "tests" / "samples" / "ice-throws.jsonl.gz"
ICE = ce.IcePhysics()
_STEP = 0.001


def reference_throws() -> list[dict]:
    """Throws made in the DigitalCurling simulator: `stones`, `shot`, `contacts` and `rest`."""
    throws = [json.loads(line) for line in gzip.decompress(REFERENCE.read_bytes()).splitlines()]
    for throw in throws:
        throw["stones"] = np.reshape(throw["stones"], (-1, 2))
        throw["rest"] = np.array([place or (math.nan, math.nan) for place in throw["rest"]])
    return throws


def worst_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Between two results of a throw. It is infinite if they differ on a stone being in play."""
    if (np.isnan(first) != np.isnan(second)).any():
        return math.inf
    return float(np.nan_to_num(np.linalg.norm(first - second, axis=1)).max())


def reference_errors() -> list[np.ndarray]:
    """Our distance from the reference throws with no contact, with one, and with more."""
    errors: list[list[float]] = [[], [], []]
    for throw in reference_throws():
        rest = ce.simulate_throws(throw["stones"], [throw["shot"]], ICE)[0]
        errors[min(throw["contacts"], 2)].append(worst_distance(rest, throw["rest"]))
    return [np.array(group) for group in errors]


def _slide(body: pymunk.Body, velocity: pymunk.Vec2d) -> None:
    """Apply one step's slowing, turning and loss of spin."""
    speed, spin = velocity.length, body.angular_velocity
    slowing = 9.80665 * (ICE.slow_friction / (speed + ICE.slow_speed) + ICE.friction)
    turning = math.copysign(ICE.curl * speed**-ICE.curl_power, spin) if spin else 0.0
    body.velocity = velocity.rotated(turning * _STEP) * max(1 - slowing * _STEP / speed, 0.0)
    left = max(abs(spin) - _STEP * ICE.spin_loss / max(speed, 0.001), 0.0)
    body.angular_velocity = math.copysign(left, spin) if body.velocity.length else 0.0


def pymunk_throw(stones: np.ndarray, shot: np.ndarray) -> np.ndarray:
    """What `simulate_throws` gives for one shot, stepping each millisecond.

    pymunk has no such friction, so Python applies it, and only to stones that have been in a
    contact. The step is the C function itself, without `Space.step`'s bookkeeping.
    """
    space = pymunk.Space()
    radius = ICE.stone_diameter / 2
    bodies = []
    space.collision_slop = 0.001
    for x, y in [*stones.tolist(), (0.0, ICE.delivery_y)]:
        body = pymunk.Body(1.0, radius**2 / 2)
        bodies.append(body)
        body.position = (x, y)
        shape = pymunk.Circle(body, radius)
        # pymunk multiplies the pair's.
        shape.elasticity, shape.friction = ICE.restitution**0.5, ICE.stone_friction**0.5
        space.add(body, shape)
    angle, speed, turn = shot
    body.velocity = speed * math.sin(angle), speed * math.cos(angle)
    body.angular_velocity = -turn * ICE.spin
    touched = {body}
    sliding = True
    space.on_collision(begin=lambda arbiter, *_: touched.update(arbiter.bodies))
    while sliding:
        sliding = False
        for body in list(touched):
            if (velocity := body.velocity).length > 1e-6:
                x, y = body.position
                if abs(x) < ICE.side_limit and y < ICE.top_limit:
                    sliding = True
                    _slide(body, velocity)
                else:
                    space.remove(body, *body.shapes)
                    touched.remove(body)
        lib.cpSpaceStep(space._space, _STEP)
    kept = [body.space and body.position.y > ICE.bottom_limit for body in bodies]
    return np.where(np.array(kept, bool)[:, None], [body.position for body in bodies], math.nan)
