"""Table Curling: its description, and its side of what kernels do differently in each game."""

from dataclasses import dataclass

from curling_env.game.description import Game, Look, ShotNumbers, Wording, within_one
from curling_env.game.grids import ComputerSettings
from curling_env.physics.table.sheet import Physics, clamp_shot, weight_to_slide
from curling_env.support.draws import Key, symmetric, uniform
from curling_env.support.jit import Struct, inline

_Numbers = tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Shot(ShotNumbers):
    """A throw on the table. It unpacks, as in `angle, weight = shot`.

    Attributes:
        angle: radians from the centre line, positive to the right.
        weight: how hard it is thrown, from 0.25 to 1. About 0.665 stops on the button.
    """

    angle: float
    weight: float

    def __post_init__(self) -> None:
        self._store_finite("angle", "weight")


TABLE = Game(
    name=Physics.game,
    title="Table Curling",
    place="on the table",
    physics=Physics,
    shot=Shot,
    wording=(Wording("Angle", "{:+z.3f} rad".format), Wording("Weight", "{:.1%}".format)),
    decimals=1,
    curls=False,
    other_idea=(0.025, 0.06),
    hands={
        "exact": (0.0, 0.0),
        "hard": (0.004, 0.006),
        "normal": (0.011, 0.016),
        "easy": (0.03, 0.045),
    },
    normal_errors=False,
    default_rules={},
    benchmark_rules={},
    fixed_rules={},
    grid=ComputerSettings,
    analyst="master",
    look=Look(pace=1.0, lines=(), gauge=True),
)


@inline
def deliver(sheet: Struct, shot: _Numbers, hand: tuple[float, float], key: Key) -> _Numbers:
    """The shot that leaves the hand: the intended one with even errors, clamped to the limits."""
    if hand[0] == hand[1] == 0.0 and shot[0] != 0.0:  # An error of 0 can change only a zero's sign.
        return clamp_shot(sheet, shot[0], shot[1])
    angle = shot[0] + hand[0] * symmetric(key, 0)
    weight = shot[1] + hand[1] * symmetric(key, 1)
    return clamp_shot(sheet, angle, weight)


@inline
def opening_shot(sheet: Struct, key: Key) -> _Numbers:
    """A throw of the random opening, which stops in the house or in front of it."""
    return clamp_shot(sheet, 0.2 * symmetric(key, 0), 0.45 + 0.33 * uniform(key, 1))


@inline
def action_to_shot(sheet: Struct, action: _Numbers) -> _Numbers:
    """The angle and weight of an action, which is clamped to ±1."""
    half = 0.5 * (1.0 - sheet.min_weight)
    return sheet.max_angle * within_one(action[0]), (1.0 - half) + half * within_one(action[1])


@inline
def shot_to_action(sheet: Struct, shot: _Numbers) -> _Numbers:
    """The action nearest to an angle and a weight."""
    half = 0.5 * (1.0 - sheet.min_weight)
    return within_one(shot[0] / sheet.max_angle), within_one((shot[1] - (1.0 - half)) / half)


@inline
def bearing_and_range(sheet: Struct, angle: float, length: float) -> _Numbers:
    """The action of the draw that slides some length at an angle."""
    return shot_to_action(sheet, (angle, weight_to_slide(sheet, length)))
