"""A game as the page is told of it: the sheet, its units and hands, and the paths of free throws.

The page draws and aims from these alone, so it knows no physics.
"""

import functools
import itertools
import math

import numpy as np

from curling_env.game.games import game_of
from curling_env.game.rules import Rules
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.physics.solvers import AnyPhysics
from curling_env.physics.table.sheet import Physics, launch_speed, slide_length
from curling_env.physics.throws import trace_shot
from curling_env.web.paths import near_edge
from curling_env.web.views import Json

_RULES = ("ends", "stones_per_team", "free_guard_zone", "extra_ends", "hog_rule", "no_tick")
_APPROACH = 0.22
"""The length, as a share of the sheet's width, in which the ice before the hog line is drawn."""
_STRENGTHS = 76
_POINTS_A_PATH = 24
_HITS = {"Control": 0.19, "Normal": 0.37, "Peel": 0.75}
"""The share of the way from a draw's speed to the greatest: 10.5, 9 and 7 s from hog to hog."""


def describe(rules: Rules) -> Json:
    """All that the page needs to draw a game's sheet. It takes no compiled code."""
    game = game_of(rules)
    physics = rules.physics
    space = physics.shot_space
    usual = Rules.parse({"game": game.name})
    squeezed = physics.delivery_y < near_edge(physics)
    return {
        "game": game.name,
        "title": game.title,
        "physics": physics.changed(),
        "curls": game.curls,
        "decimals": game.decimals,
        "unit": "m" if game.curls else "",
        "width": physics.sheet_width,
        "top": physics.top_edge,
        "near": near_edge(physics),
        "approach": _APPROACH * physics.sheet_width if squeezed else 0,
        "delivery": physics.delivery_y,
        "hog_line": physics.hog_line,
        "lines": [getattr(physics, line) for line in game.look.lines],
        "house_radius": physics.house_radius,
        "stone_diameter": physics.stone_diameter,
        "in_play": {
            "side": physics.side_limit,
            "top": physics.top_limit,
            "bottom": physics.bottom_limit,
        },
        "shots": {
            "max_angle": space.high[0],
            "strength": space.names[1],
            "least": space.low[1],
            "most": space.high[1],
        },
        "hands": dict(game.hands),
        "normal_errors": game.normal_errors,
        "usual_rules": {name: getattr(usual, name) for name in _RULES},
        "fixed_rules": list(game.fixed_rules),
    }


@functools.lru_cache(maxsize=16)
def free_throws(physics: AnyPhysics) -> Json:
    """The paths of throws down the centre line of empty ice without edges, and the named weights.

    `paths` has one for each of `strengths`. Each is as many points, aside and ahead of the release,
    and curls to the right. Any other free throw is one of these, mirrored and turned. `reaches`
    has how far from the release each of them finishes.
    """
    free = _straight(physics) if isinstance(physics, Physics) else _curled(physics)
    return {**free, "reaches": [round(math.hypot(*path[-1]), 4) for path in free["paths"]]}


def _straight(physics: Physics) -> Json:
    weights = np.linspace(physics.min_weight, 1.0, _STRENGTHS).round(6).tolist()
    lengths = [slide_length(physics, launch_speed(physics, weight)) for weight in weights]
    paths = [[[0, 0], [0, round(length, 3)]] for length in lengths]
    return {"strengths": weights, "paths": paths, "weights": []}


def _curled(physics: IcePhysics) -> Json:
    # Speeds are closest among the draws, where a little more carries a stone much further.
    least = physics.aim_at(0, near_edge(physics))[1]
    least = float(np.clip(least, physics.min_speed, physics.max_speed))
    rising = least + (physics.max_speed - least) * np.linspace(0, 1, _STRENGTHS) ** 2
    speeds = np.unique(np.append(physics.min_speed, rising).round(5))
    open_ice = physics.replace(sheet_width=20, back_line=6)
    paths = np.array([_curled_path(open_ice, speed) for speed in speeds])
    return {
        "strengths": speeds.tolist(),
        "paths": paths.round(3).tolist(),
        "weights": _named_weights(physics, speeds, paths[:, -1, 1] + physics.delivery_y),
    }


def _curled_path(open_ice: IcePhysics, speed: float) -> np.ndarray:
    """(n, 2) points, closest together near the stop, where a stone curls most."""
    slide = trace_shot([], (0.0, speed, 1), open_ice)
    times = slide.duration * (1 - np.linspace(1, 0, _POINTS_A_PATH) ** 1.3)
    return slide.at(times, before=True)[:, 0] - (0, open_ice.delivery_y)


def _named_weights(physics: IcePhysics, speeds: np.ndarray, rests: np.ndarray) -> list[Json]:
    """Curlers' names for speeds. Each has the speed that it means, and the most that it covers.

    A weight that `stops` leaves its stone in play.
    """

    def speed_to(y: float) -> float:
        return float(np.interp(y, np.maximum.accumulate(rests), speeds))

    front = -physics.counting_radius
    draw = speed_to(0)
    named = {
        "Guard": speed_to(0.75 * front + 0.25 * physics.hog_line),
        "Draw": draw,
        "Hack": speed_to(physics.back_line + physics.house_radius),
        **{name: draw + share * (physics.max_speed - draw) for name, share in _HITS.items()},
    }
    hits = list(named.values())[2:]
    between = [(slower + faster) / 2 for slower, faster in itertools.pairwise(hits)]
    limits = [speed_to(front), speed_to(physics.top_limit), *between, physics.max_speed]
    return [
        {"name": name, "strength": round(speed, 3), "up_to": limit, "stops": speed <= draw}
        for (name, speed), limit in zip(named.items(), limits, strict=True)
    ]
