"""What is said of a game: all that differs between Table Curling and curling on ice.

`game/table.py` and `game/ice.py` each fill in one `Game`, and `game/games.py` lists them.
"""

import math
import numbers
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from curling_env.game.grids import ComputerSettings, IceComputerSettings
from curling_env.physics.solvers import AnyPhysics
from curling_env.support.errors import InputError, show
from curling_env.support.jit import inline


class ShotNumbers:
    """Lets a shot, which is a dataclass, be read as its numbers: `angle, weight = shot`."""

    __slots__ = ()
    __match_args__: ClassVar[tuple[str, ...]]

    def __len__(self) -> int:
        return len(self.__match_args__)

    def __iter__(self) -> Iterator[float]:
        return (getattr(self, name) for name in self.__match_args__)

    def __getitem__(self, index: int) -> float:
        return tuple(self)[index]

    def _store_finite(self, *names: str) -> None:
        for name in names:
            value = getattr(self, name)
            try:
                number = float(value) if isinstance(value, numbers.Real) else math.nan
            except OverflowError:
                number = math.inf
            if not math.isfinite(number):
                raise InputError(f"A shot's {name} must be a finite number, not {show(value)}.")
            object.__setattr__(self, name, number)


@inline
def within_one(number: float) -> float:
    """A number clamped to ±1, which is the range of an action."""
    return min(max(number, -1.0), 1.0)


class Wording(NamedTuple):
    """How one of a shot's numbers is shown to people: its label, and its text with the unit."""

    label: str
    text: Callable[[float], str]


class Look(NamedTuple):
    """How a game is drawn.

    Attributes:
        pace: the seconds of a slide that are shown in one.
        lines: the names of the physics' numbers at which a further line crosses the sheet.
        gauge: whether a shot's strength is a share of the most, and so is drawn as a bar too.
    """

    pace: float
    lines: tuple[str, ...]
    gauge: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """One of the games. Code asks this what differs, and never tests which game it has.

    Attributes:
        name: as files and `--game` give it. It is also the tag by which kernels choose.
        title: as a heading gives it.
        place: words for where it is played, such as "on ice".
        physics: the class of its sheet's settings.
        shot: the class of its shots, whose first two numbers are an angle and a strength.
        wording: how each of a shot's numbers is shown.
        decimals: how many a stone's place needs, in the game's unit of length.
        curls: whether a shot has a turn and a path is curved. If not, a stone's cover is whatever
            lies on the straight line to it.
        other_idea: shots this far apart, in angle or in strength, are different ideas.
        hands: the errors of angle and strength that each hand's name stands for.
        normal_errors: whether those are standard deviations, or else the bounds of even errors.
        default_rules: where its rules differ from the defaults of `Rules`' fields.
        benchmark_rules: where the rules that `--game` names differ from its default rules.
        fixed_rules: the rules that cannot be changed, each with the reason.
        grid: the class of the computer's settings.
        analyst: the shipped search that judges positions by default.
        look: how it is drawn.
    """

    name: str
    title: str
    place: str
    physics: type[AnyPhysics]
    shot: type[Any]
    wording: tuple[Wording, ...]
    decimals: int
    curls: bool
    other_idea: tuple[float, float]
    hands: Mapping[str, tuple[float, float]]
    normal_errors: bool
    default_rules: Mapping[str, Any]
    benchmark_rules: Mapping[str, Any]
    fixed_rules: Mapping[str, str]
    grid: type[ComputerSettings | IceComputerSettings]
    analyst: str
    look: Look

    def in_words(self, shot: ShotNumbers) -> list[str]:
        """The text of each of a shot's numbers, such as "+0.012 rad" and "66.5%"."""
        return [wording.text(number) for wording, number in zip(self.wording, shot, strict=True)]
