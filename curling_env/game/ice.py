"""Curling on ice: its description, and its side of what kernels do differently in each game."""

import math
import numbers
from dataclasses import dataclass

from curling_env.game.description import Game, Look, ShotNumbers, Wording, within_one
from curling_env.game.grids import IceComputerSettings
from curling_env.physics.ice.aiming import rough_draw, rough_speed
from curling_env.physics.ice.sheet import IcePhysics, clamp_delivered, clamp_shot
from curling_env.support.draws import Key, normal_pair, symmetric, uniform
from curling_env.support.errors import InputError, show
from curling_env.support.jit import Struct, inline

_Numbers = tuple[float, ...]


@dataclass(frozen=True, slots=True)
class IceShot(ShotNumbers):
    """A throw on ice. It unpacks, as in `angle, speed, turn = shot`.

    Attributes:
        angle: radians from the centre line, positive to the right.
        speed: metres a second at release. About 2.4 stops on the button.
        turn: 1 to curl to the right, or -1 to curl to the left.
    """

    angle: float
    speed: float
    turn: int

    def __post_init__(self) -> None:
        self._store_finite("angle", "speed")
        if not isinstance(self.turn, numbers.Real) or self.turn not in (1, -1):
            raise InputError(f"A shot's turn must be 1 or -1, not {show(self.turn)}.")
        object.__setattr__(self, "turn", int(self.turn))


ICE = Game(
    name=IcePhysics.game,
    title="Ice Curling",
    place="on ice",
    physics=IcePhysics,
    shot=IceShot,
    wording=(
        Wording("Angle", "{:+z.4f} rad".format),
        Wording("Speed", "{:.3f} m/s".format),
        Wording("Turn", lambda turn: "curls right" if turn > 0 else "curls left"),
    ),
    decimals=3,
    curls=True,
    other_idea=(0.004, 0.1),
    hands={
        "exact": (0.0, 0.0),
        "hard": (0.0018, 0.0076),
        "normal": (0.0045, 0.019),
        "easy": (0.0126, 0.0532),
    },
    normal_errors=True,
    default_rules={
        "stones_per_team": 8,
        "ends": 10,
        "extra_ends": True,
        "hog_rule": True,
        "free_guard_zone": 5,
    },
    benchmark_rules={"ends": 2, "extra_ends": False},
    fixed_rules={"hog_rule": "on ice the hog rule always holds; move physics.hog_line instead"},
    grid=IceComputerSettings,
    analyst="ice-master",
    look=Look(pace=4.0, lines=("back_line",), gauge=False),  # A draw takes 12 s from the hog line.
)


@inline
def deliver(sheet: Struct, shot: _Numbers, hand: tuple[float, float], key: Key) -> _Numbers:
    """The shot that leaves the hand: the intended one with normal errors of angle and speed."""
    angle, speed, turn = clamp_shot(sheet, shot)
    aside, along = normal_pair(key)
    return clamp_delivered(sheet, (angle + hand[0] * aside, speed + hand[1] * along, turn))


@inline
def opening_shot(sheet: Struct, key: Key) -> _Numbers:
    """A throw of the random opening: a draw with either turn, to the house or in front of it."""
    x = 1.2 * symmetric(key, 0)
    y = -5.0 + 6.5 * uniform(key, 1)
    return clamp_shot(sheet, rough_draw(sheet, x, y, math.copysign(1.0, symmetric(key, 2))))


@inline
def action_to_shot(sheet: Struct, action: _Numbers) -> _Numbers:
    """The angle, speed and turn of an action, which is clamped to ±1. The turn is its sign."""
    half = 0.5 * (sheet.max_speed - sheet.min_speed)
    speed = (sheet.max_speed - half) + half * within_one(action[1])
    return sheet.max_angle * within_one(action[0]), speed, -1.0 if action[2] < 0.0 else 1.0


@inline
def shot_to_action(sheet: Struct, shot: _Numbers) -> _Numbers:
    """The action nearest to an angle, a speed and a turn."""
    half = 0.5 * (sheet.max_speed - sheet.min_speed)
    speed = within_one((shot[1] - (sheet.max_speed - half)) / half)
    return within_one(shot[0] / sheet.max_angle), speed, shot[2]


@inline
def bearing_and_range(sheet: Struct, angle: float, length: float) -> _Numbers:
    """The first two numbers of the action for an angle and the speed of a draw of some length."""
    return shot_to_action(sheet, (angle, rough_speed(sheet, length), 1.0))[:2]
