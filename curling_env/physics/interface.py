"""What the rest of the package may ask of a game's physics, whichever game it is.

A solver's compiled side is three functions over its own structs: `lay` sets out the resting stones,
`throw` plays a shot until all is still, and `put_back` undoes that. A shot is a tuple of numbers.
`physics/games.py` gives each such function one name for both games.
"""

import operator
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike

from curling_env.support.errors import InputError, show

ROUNDING = 1e-6
"""A shot this far past a limit, as a float32 can be, is clamped and not refused."""

STOP, BUMPER = -1, -2
"""What a stone meets in an event, where it is not another stone."""

MAX_THROWS = 744
"""The most throws in one sweep, all at the same stones. The table computer's grid fits."""

MAX_EVENTS = 10_000_000
NO_REST = "A throw has too many contacts to follow; raise restitution or least_parting_speed."


def as_rows(values: ArrayLike, width: int, what: str) -> np.ndarray:
    """Convert to the one array type that the kernels are compiled for: (n, width) float64."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiuO":
            raise TypeError
        array = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        rows = "pairs of" if width == 2 else f"rows of {width}"
        raise InputError(f"The {what} must be {rows} numbers, not {show(values)}.") from None
    if array.shape == (0,):
        return np.empty((0, width))
    if array.ndim != 2 or array.shape[1] != width:
        raise InputError(f"The {what} must have shape (n, {width}), not {array.shape}.")
    return array if array.flags.writeable and array.flags.aligned else array.copy()


@dataclass(frozen=True)
class ShotSpace:
    """The legal range of a shot, as `rules.physics.shot_space` gives it for either game.

    Attributes:
        names: the numbers that make a shot: an angle and a weight, or on ice an angle, a speed and
            a turn.
        low, high: the least and the greatest value of each. A turn has no values between the two.
    """

    names: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]

    @property
    def size(self) -> int:
        """How many numbers a shot has."""
        return len(self.names)

    @property
    def example(self) -> str:
        """How a message asks for a shot."""
        return f"a Shot({', '.join(self.names)})"

    def contains(self, shots: ArrayLike, slack: float = ROUNDING) -> np.ndarray:
        """Which of (..., size) shots are legal, or within `slack` of that. NaN is not."""
        shots = self._as_array(shots)
        legal = np.ones(shots.shape[:-1], bool)
        for i, (low, high) in enumerate(zip(self.low, self.high, strict=True)):
            legal &= (shots[..., i] >= low - slack) & (shots[..., i] <= high + slack)
        return legal

    def clamp(self, shots: ArrayLike) -> np.ndarray:
        """The nearest legal (..., size) shots, as a new array."""
        return np.clip(self._as_array(shots), self.low, self.high)

    def _as_array(self, shots: ArrayLike) -> np.ndarray:
        try:
            array = np.asarray(shots)
        except ValueError:
            array = np.asarray(None)
        if array.dtype.kind not in "fiu" or array.shape[-1:] != (self.size,):
            raise InputError(f"Expected shots of shape (..., {self.size}), not {show(shots)}.")
        return array


class GamePhysics(Protocol):
    """The settings of one game's sheet and stones.

    Attributes:
        game: the game's name.
        versions: those that can be played. One covers the physics, the encoding and the levels.
        max_stones: the most that may lie on the sheet before a throw.
        overlap_tolerance: stones that overlap by no more than this are touching.
    """

    game: ClassVar[str]
    versions: ClassVar[tuple[int, ...]]
    max_stones: ClassVar[int]
    overlap_tolerance: ClassVar[float]

    @property
    def shot_space(self) -> ShotSpace:
        """The legal range of a shot: what a player may intend."""
        ...

    @property
    def delivered_space(self) -> ShotSpace:
        """What may leave the hand."""
        ...

    @property
    def stone_diameter(self) -> float:
        """The width of every stone."""
        ...

    @property
    def side_limit(self) -> float:
        """A stone in play has an abs(x) less than this."""
        ...

    @property
    def top_limit(self) -> float:
        """A stone in play has a y less than this."""
        ...

    @property
    def bottom_limit(self) -> float:
        """A stone in play has a y greater than this."""
        ...

    @property
    def counting_radius(self) -> float:
        """A stone counts when its centre is at most this far from the button."""
        ...

    def check_shot(self, shot: tuple[float, ...], name: str = "The shot") -> None:
        """Refuse a shot outside `shot_space`, saying what was probably meant."""
        ...

    def check_delivered(self, shot: tuple[float, ...], name: str = "The shot") -> None:
        """Refuse a shot outside `delivered_space`, which no hand could have thrown."""
        ...


def shot_array(physics: GamePhysics, shots: Any) -> np.ndarray:
    """Shots as a (k, size) array, from rows of numbers or from objects such as `Shot`."""
    space = physics.shot_space
    if isinstance(shots, list | tuple):  # Quicker than numpy's own reading of a `Shot`.
        numbers = operator.attrgetter(*space.names)
        shots = [numbers(shot) if hasattr(shot, space.names[1]) else shot for shot in shots]
    return as_rows(shots, space.size, "shots")


def read_shots(physics: GamePhysics, shots: Any) -> np.ndarray:
    """Return shots as a (k, size) array, or refuse them, naming the first that is illegal."""
    rows = shot_array(physics, shots)
    legal = physics.shot_space.contains(rows)
    if not legal.all():
        row = int(np.argmin(legal))
        physics.check_shot(tuple(rows[row]), f"Shot {row}" if len(rows) > 1 else "The shot")
    return rows


def read_shot(physics: GamePhysics, shot: Any) -> tuple[float, ...]:
    """Return one shot, to be thrown exactly, as numbers within the limits, or refuse it."""
    space = physics.delivered_space
    try:
        numbers = tuple(shot_array(physics, [shot])[0].tolist())
    except InputError:
        raise InputError(f"Expected {space.example}, not {show(shot)}.") from None
    physics.check_delivered(numbers)
    return tuple(map(min, map(max, numbers, space.low), space.high))
