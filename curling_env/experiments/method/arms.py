"""An arm of a comparison: a kind of shot that is forced or forbidden, and the best shot of it."""

import math
import re
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import pydantic

from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.search.rounds import ON_ICE, RANDOM, SearchPlan, wide_shots
from curling_env.game.batch import GameBatch
from curling_env.game.games import game_of
from curling_env.game.rules import Rules
from curling_env.game.shot_kinds import KINDS, NAMES, TURNS, foresee
from curling_env.game.state import GameState
from curling_env.support.errors import InputError, choice, show
from curling_env.support.fields import Listed, Number
from curling_env.support.settings import Settings

TRIES = 16
"""The searches of one position after which an arm has no shot there."""
WIDEST_SCATTER = 64
"""The most times its usual number of shots that a search draws, to find those of one arm."""


class Spread(NamedTuple):
    """How an arm's candidates are spread out in one game.

    Attributes:
        plan: whose first scatter they are drawn from.
        close: how far apart, in angle or strength, those that vary the best shots lie.
        far: the same for those that are other ideas.
    """

    plan: SearchPlan
    close: np.ndarray
    far: np.ndarray


SPREADS = {
    "table": Spread(RANDOM, np.array([0.006, 0.012]), np.array([0.04, 0.07])),
    "ice": Spread(ON_ICE, np.array([0.001, 0.012]), np.array([0.008, 0.08])),
}


def scattered(games: GameBatch, count: int) -> np.ndarray:
    """(k, count, size): draws, guards and hits of every kind."""
    return wide_shots(games, count, SPREADS[games.rules.game].plan)


def _as_pair(value: Any) -> Any:
    if not isinstance(value, list | tuple):
        return value, value
    if len(value) != 2:
        raise ValueError(f"it should be one number or [least, most], not {show(value)}")
    return value


def _in_order(span: tuple[float | None, float | None]) -> tuple[float | None, float | None]:
    if span[0] is not None and span[1] is not None and span[0] > span[1]:
        raise ValueError(f"the least comes first, so [{span[1]:g}, {span[0]:g}]")
    return span


def _letters(word: Any) -> str:
    """A word without its case, spaces and hyphens, and in British spelling."""
    return re.sub(r"[\s_-]", "", str(word).lower()).replace("center", "centre")


def _kind(word: Any) -> str:
    spelt = {_letters(name): name for name in NAMES}
    return spelt.get(_letters(word)) or choice("kind of shot", word, NAMES)


def _turn(word: Any) -> int:
    if word in (1, -1) and not isinstance(word, bool):
        return int(word)
    for turn, name in TURNS.items():
        if _letters(word) in (_letters(name), name.removesuffix("-turn")):
            return turn
    raise ValueError(f"a turn is in-turn (1) or out-turn (-1), not {show(word)}")


def _if_given() -> Any:
    """The default of a key that a stored recipe leaves out unless it is given."""
    return pydantic.Field(None, exclude_if=lambda value: value is None)


Span = Annotated[
    tuple[Number | None, Number | None],
    pydantic.BeforeValidator(_as_pair),
    pydantic.AfterValidator(_in_order),
]
"""One number, or the least and the most, of which either may be null."""

Turn = Annotated[int, pydantic.BeforeValidator(_turn)]

Kinds = Annotated[
    tuple[Annotated[str, pydantic.BeforeValidator(_kind)], ...],
    Listed,
    pydantic.Field(min_length=1),
]


def within(values: np.ndarray, span: tuple[float | None, float | None] | None) -> np.ndarray:
    """Which values lie in a span. NaN lies in none, and no span at all passes everything."""
    if span is None:
        return np.ones(values.shape, bool)
    low = -math.inf if span[0] is None else span[0]
    high = math.inf if span[1] is None else span[1]
    return (values >= low) & (values <= high)


class Condition(NamedTuple):
    """One key of an arm, tried on some shots or stones.

    Attributes:
        name: the key and its value, as a user writes them.
        met: which of them meet it.
        values: their own numbers, if the key is a range.
    """

    name: str
    met: np.ndarray
    values: np.ndarray | None = None


def _bounds(key: str, span: tuple[float | None, float | None], values: np.ndarray) -> Condition:
    low, high = ("null" if bound is None else f"{bound:g}" for bound in span)
    written = low if low == high else f"[{low}, {high}]"
    return Condition(f"{key}: {written}", within(values, span), values)


class Place(Settings):
    """Where a stone must lie, in sheet units, or in metres on ice.

    Attributes:
        x: to the right of the centre line.
        y: beyond the button.
        aside: its distance from the centre line.
        distance: from the button.
        cover: 1 is covered and 0 is exposed.
    """

    x: Span | None = None
    y: Span | None = None
    aside: Span | None = None
    distance: Span | None = None
    cover: Span | None = None

    @pydantic.model_validator(mode="after")
    def _cover_is_a_share(self) -> Self:
        if any(bound is not None and not 0 <= bound <= 1 for bound in self.cover or ()):
            raise ValueError("cover is a share, from 0 to 1")
        return self

    def conditions(self, key: str, places: np.ndarray) -> list[Condition]:
        """Each range, tried on some `PLACE` records. With none, there need only be a stone."""
        x, y = places["x"], places["y"]
        distance = np.sqrt(x * x + y * y)
        values = {"x": x, "y": y, "aside": abs(x), "distance": distance, "cover": places["cover"]}
        ranges = [_bounds(f"{key}.{name}", span, values[name]) for name, span in self if span]
        return ranges or [Condition(f"{key}: {{}}", ~np.isnan(x), x)]

    def holds(self, places: np.ndarray) -> np.ndarray:
        """Which of some `PLACE` records fit."""
        return np.all([condition.met for condition in self.conditions("", places)], axis=0)


class FixedShot(Settings):
    """An angle in radians, and a weight as a fraction, or on ice a speed and a turn."""

    angle: Number
    weight: Number | None = _if_given()
    speed: Number | None = _if_given()
    turn: Turn | None = _if_given()

    def numbers(self, rules: Rules) -> tuple[float, ...]:
        """The shot as the rules' game takes it. One that is for the other game is refused."""
        names = rules.physics.shot_space.names
        if set(self.changed()) != set(names):
            raise InputError(f"a shot {game_of(rules).place} has the keys {', '.join(names)}")
        return tuple(getattr(self, name) for name in names)


class Arm(Settings):
    """The shots that, thrown exactly, meet every condition given. With none it is a free choice.

    Attributes:
        kind: one or more of `draw`, `guard`, `take-out`, `raise`, `freeze` and `throw-away`, or
            of the finer `centre guard`, `corner guard`, `come-around`, `tap`, `hit and roll`,
            `peel`, `tick`, `run-back` and `double take-out`.
        weight: on the table, a range of fractions, such as `[0.78, 0.82]`.
        speed: on ice, a range in metres a second, such as `[2.8, 3.2]`.
        turn: on ice, `in-turn` or `out-turn`.
        lies: the points that the thrower then lies, or minus the opponent's.
        thrown: where the thrown stone stops.
        best: where the thrower's best counting stone then lies.
        hit: where the first stone that the thrown one moves lay.
        touches: whether the thrown stone meets another.
        forbid: allow every shot but these.
        shot: `{angle: A, weight: W}`, or on ice `{angle: A, speed: S, turn: T}`: this very shot,
            with no search and no other key.
        agent: whatever this agent would throw, with no search and no other key.
    """

    kind: Kinds | None = None
    weight: Span | None = None
    speed: Span | None = _if_given()
    turn: Turn | None = _if_given()
    lies: Span | None = None
    thrown: Place | None = None
    best: Place | None = None
    hit: Place | None = _if_given()
    touches: bool | None = None
    forbid: bool = False
    shot: FixedShot | None = None
    agent: Annotated[str, pydantic.Field(min_length=1)] | None = None

    @pydantic.model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.shot and len(self.changed()) > 1:
            raise ValueError("an arm with a fixed shot takes no other key")
        if self.agent and len(self.changed()) > 1:
            raise ValueError("an arm that is an agent's own choice takes no other key")
        if list(self.changed()) == ["forbid"]:
            raise ValueError("forbid needs something to forbid, such as kind: guard")
        if any(bound is not None and not 0 <= bound <= 1 for bound in self.weight or ()):
            raise ValueError("a weight is a fraction, so 80% is 0.8, and on ice the key is speed")
        if self.weight and self.weight[0] == self.weight[1]:
            raise ValueError("a search needs a range of weights, such as [0.78, 0.82]")
        if self.speed and self.speed[0] == self.speed[1]:
            raise ValueError("a search needs a range of speeds, such as [2.8, 3.2]")
        return self

    def check(self, rules: Rules, name: str) -> None:
        """Refuse a key that is for the other game, and a fixed shot that is not legal."""
        own = rules.physics.shot_space.names
        for key in ("weight", "speed", "turn"):
            if getattr(self, key) is not None and key not in own:
                raise InputError(
                    f"the arm {show(name)} gives a {key}, but a shot {game_of(rules).place} has "
                    f"the keys {', '.join(own)}"
                )
        if self.shot:
            rules.physics.check_shot(self.shot.numbers(rules), f"the arm {show(name)}")

    @property
    def is_free(self) -> bool:
        """Whether it allows every shot."""
        return not self.changed()

    @property
    def is_searched(self) -> bool:
        """Whether its shot has to be found, and is not given."""
        return not (self.shot or self.agent)

    def conditions(self, shots: np.ndarray, outcomes: np.ndarray) -> list[Condition]:
        """Each of the arm's keys, tried on (k, m, size) shots and their `OUTCOME`s."""
        found = []
        if self.kind:
            met = np.array([kind in self.kind for kind in KINDS])[outcomes["kind"]]
            met |= np.array([name in self.kind for name in NAMES])[outcomes["name"]]
            found.append(Condition(f"kind: {', '.join(self.kind)}", met))
        if self.touches is not None:
            met = outcomes["touches"] == self.touches
            found.append(Condition(f"touches: {str(self.touches).lower()}", met))
        for key in ("weight", "speed"):
            if span := getattr(self, key):
                found.append(_bounds(key, span, shots[..., 1]))
        if self.turn:
            found.append(Condition(f"turn: {TURNS[self.turn]}", shots[..., 2] == self.turn))
        if self.lies:
            found.append(_bounds("lies", self.lies, outcomes["lies"]))
        for key in ("thrown", "best", "hit"):
            if place := getattr(self, key):
                found += place.conditions(key, outcomes[key])
        return found

    def allows(self, games: GameBatch, shots: np.ndarray) -> np.ndarray:
        """(k, m): which of (k, m, size) legal shots belong to this arm."""
        fits = np.ones(shots.shape[:2], bool)
        for condition in self.conditions(shots, foresee(games, shots)):
            fits &= condition.met
        return fits != self.forbid

    def propose(self, games: GameBatch, count: int) -> np.ndarray:
        """(k, count, size): a search's first scatter, drawn until that many belong to this arm.

        Otherwise a rare kind, such as a covering guard, would lose for want of being tried. Where
        `WIDEST_SCATTER` holds too few, other shots fill the places, and the search skips them.
        """
        shots = scattered(games, count)
        found = self.allows(games, shots).sum(axis=1)
        most = WIDEST_SCATTER * count
        for row in np.flatnonzero(found < count):
            game = games.take([row])
            drawn = count
            while found[row] < count and drawn < most:
                drawn = min(math.ceil(1.25 * drawn * count / max(found[row], 1)), most)
                wider = scattered(game, drawn)
                fits = self.allows(game, wider)[0]
                found[row] = fits.sum()
                shots[row] = wider[0, np.argsort(~fits, kind="stable")[:count]]
        return shots

    def limit(self, search: SearchPlayer) -> SearchPlayer:
        """A search player that keeps to this arm, and begins with a full scatter of its shots."""
        return search if self.is_free else search.limited_to(self.allows, self.propose)

    def best_shots(self, games: GameBatch, search: SearchPlayer) -> np.ndarray:
        """(k, size): the best shot that a search finds in each game, or NaN where it finds none."""
        return self.limit(search).search(games)[0].shots[:, 0]

    def has_a_shot(self, state: GameState, search: SearchPlayer) -> bool:
        """Whether any of a few searches finds a shot in a position."""
        games = GameBatch.of([state] * TRIES, np.arange(TRIES))
        return not np.isnan(self.best_shots(games, search)).all()
