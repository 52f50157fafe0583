"""An immutable position, and playing a throw from it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from curling_env.compiling.parts import link
from curling_env.game import engine
from curling_env.game.games import DEFAULT_GAME, game_of
from curling_env.game.house_rules import FAIR, HOUSE_RULES
from curling_env.game.position import POSITION_FORMAT, Position
from curling_env.game.rules import TEAMS, Rules, Team, pack_rules
from curling_env.game.scoring import end_points
from curling_env.game.shots import AnyShot, shot_from
from curling_env.physics.interface import read_shot
from curling_env.physics.solvers import AnyTrajectory
from curling_env.physics.throws import trace_shot
from curling_env.support.display import painter
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike, read_json, write_json
from curling_env.support.jit import kernel
from curling_env.support.throw_count import count_throws

_STONES_LISTED = 3


class Stone(NamedTuple):
    """A stone in play. The button is the origin, x is to the right, and y is up the sheet."""

    team: Team
    x: float
    y: float

    @property
    def distance(self) -> float:
        """From the button to the stone's centre."""
        return math.hypot(self.x, self.y)


@dataclass(frozen=True, slots=True)
class Score:
    """The teams' totals: `score.coral`, or `score[team]`."""

    coral: int = 0
    mint: int = 0

    def __getitem__(self, team: str) -> int:
        return self.mint if Team.parse(team) is Team.MINT else self.coral

    def lead(self, team: Team) -> int:
        """How far a team is ahead, or behind if negative."""
        return self[team] - self[Team.parse(team).other]

    def to_dict(self) -> dict[str, int]:
        """The totals by name."""
        return {"coral": self.coral, "mint": self.mint}


def scoring_stones(stones: Iterable[Stone], rules: Rules) -> tuple[Stone, ...]:
    """The stones that would score if the end finished now, nearest the button first."""
    ranked = sorted([(stone.x * stone.x + stone.y * stone.y, stone) for stone in stones])
    if not ranked:
        return ()
    squares, nearest = zip(*ranked, strict=True)
    teams = [stone.team is Team.MINT for stone in nearest]
    points = end_points(squares, teams, len(ranked), rules.physics.counting_radius**2)
    return nearest[: abs(points)]


def _stones_in(row: np.void) -> tuple[Stone, ...]:
    """The stones in play in a `GAME` or `HOUSE` struct."""
    count = row["count"]
    teams = row["team"][:count].tolist()
    stones = zip(teams, row["x"][:count].tolist(), row["y"][:count].tolist(), strict=True)
    return tuple([Stone(TEAMS[team], x, y) for team, x, y in stones if not math.isnan(x)])


@kernel
def _play(rules: np.ndarray, game: np.ndarray, house: np.ndarray, shot: tuple[float, ...]) -> int:
    return engine.play_into(rules[0], game[0], house[0], shot)


@dataclass(frozen=True, slots=True, repr=False)
class GameState:
    """A position between throws. Make one with `new`, `from_dict` or `load`, which check it.

    It never changes: `play` returns the next position. A notebook shows it as a picture.

    Attributes:
        rules: the game's rules and physics.
        end: the end being played, from 1. It is one past the last in a finished game.
        first: the team that throws first in this end.
        thrown: how many throws have been made in this end.
        score: the teams' totals, as `score.coral` and `score.mint`.
        stones: those in play, in the order thrown. Each has a `team`, an `x` and a `y`.
    """

    rules: Rules
    end: int
    first: Team
    thrown: int
    score: Score
    stones: tuple[Stone, ...]

    @classmethod
    def new(
        cls, rules: Rules | Mapping[str, Any] | None = None, first: str = "coral"
    ) -> "GameState":
        """A game before its first throw."""
        return cls(Rules.or_default(rules), 1, Team.parse(first), 0, Score(), ())

    @classmethod
    def from_dict(cls, position: Mapping[str, Any], source: object = "Position") -> "GameState":
        """Read a position, or refuse one that cannot occur. Errors begin with `source`."""
        read = Position.read(position, source)
        stones = tuple(Stone(stone.team, stone.x, stone.y) for stone in read.stones)
        score = Score(read.score.coral, read.score.mint)
        return cls(read.rules, read.end, read.first, read.throws_made, score, stones)

    def to_dict(self) -> dict[str, Any]:
        """The position, ready for JSON."""
        return {
            "format": POSITION_FORMAT,
            "rules": self.rules.to_dict(),
            "end": self.end,
            "first": self.first.value,
            "thrown": self.thrown,
            "score": self.score.to_dict(),
            "stones": [{"team": team.value, "x": x, "y": y} for team, x, y in self.stones],
        }

    @classmethod
    def load(cls, path: PathLike) -> "GameState":
        """Read a position from a JSON file."""
        return cls.from_dict(read_json(path), path)

    def save(self, path: PathLike) -> None:
        """Write the position as a JSON file."""
        write_json(path, self.to_dict())

    def __repr__(self) -> str:
        game = game_of(self.rules)
        start = "<GameState" if game is DEFAULT_GAME else f"<GameState {game.place}"
        score = f"coral {self.score.coral} mint {self.score.mint}"
        if self.is_over:
            return f"{start}: over, {score}>"
        spec = f"z.{min(game.decimals, 2)}f"
        stones = [f"{team} ({x:{spec}}, {y:{spec}})" for team, x, y in self.stones[:_STONES_LISTED]]
        if more := len(self.stones) - len(stones):
            stones.append(f"and {more} more")
        return (
            f"{start}: end {self.end} of {self.rules.ends}, {score}, {self.to_throw} to make throw "
            f"{self.thrown + 1} of {2 * self.rules.stones_per_team}; "
            f"{', '.join(stones) or 'no stones'}>"
        )

    def _repr_png_(self) -> bytes:
        return painter().png(self)

    @property
    def to_throw(self) -> Team:
        """Whose throw it is."""
        return TEAMS[engine.thrower(self.first.number, self.thrown)]

    @property
    def hammer(self) -> Team:
        """Who has this end's last stone."""
        return self.first.other

    @property
    def is_over(self) -> bool:
        """Whether the game has finished."""
        return engine.is_finished(self.rules, self.end, self.score.coral - self.score.mint)

    @property
    def winner(self) -> Team | None:
        """Who won, or None for a draw or a game still going."""
        lead = self.score.coral - self.score.mint
        return TEAMS[lead < 0] if lead and self.is_over else None

    @property
    def scoring(self) -> tuple[Stone, ...]:
        """The stones that would score if the end finished now, nearest the button first."""
        return scoring_stones(self.stones, self.rules)

    def stones_left(self, team: str) -> int:
        """How many stones a team has still to throw in this end."""
        left = engine.stones_left(
            self.rules, self.first.number, self.thrown, Team.parse(team).number
        )
        return 0 if self.is_over else left

    def play(self, shot: AnyShot) -> "GameState":
        """The position after a shot, thrown exactly. A finished end is scored and cleared."""
        return self._after(read_shot(self.rules.physics, shot))[0]

    def skip(self) -> "GameState":
        """The position after the thrower loses this stone without throwing it."""
        return self._after(None)[0]

    def follow(self, shot: AnyShot | None) -> "Throw":
        """Play a shot, or skip for None, and return the whole throw with its trajectory.

        Its `after` is the next position. A notebook shows it as a picture with the stones' tracks.
        """
        numbers = None if shot is None else read_shot(self.rules.physics, shot)
        after, house, broken = self._after(numbers)
        trajectory = None
        if numbers is not None:
            shot = shot if isinstance(shot, AnyShot) else shot_from(numbers)
            lying = [(stone.x, stone.y) for stone in self.stones]
            trajectory = trace_shot(lying, numbers, self.rules.physics)
        rule = None if broken == FAIR else HOUSE_RULES[broken].name
        return Throw(self, shot, trajectory, _stones_in(house[0]), rule, after)

    def mirrored(self) -> "GameState":
        """The same position with left and right exchanged."""
        return replace(self, stones=tuple(Stone(team, 0.0 - x, y) for team, x, y in self.stones))

    def _after(self, shot: tuple[float, ...] | None) -> tuple["GameState", np.ndarray, int]:
        if self.is_over:
            raise InputError("The game is over, so there is no throw to play.")
        game = to_records([self])
        house = np.zeros(1, engine.HOUSE)
        numbers = shot or (math.nan,) * self.rules.physics.shot_space.size
        link(self.rules.game, engine.play_into)
        broken = _play(pack_rules(self.rules), game, house, numbers)
        if shot is not None:
            count_throws(1)
        return from_record(self.rules, game[0]), house, broken


@dataclass(frozen=True, slots=True, repr=False)
class Throw:
    """One throw from start to finish.

    Attributes:
        before: the position in which it was thrown.
        shot: None if the throw was skipped.
        trajectory: of `before.stones` and then the thrown stone. None if skipped.
        stones: as they lie afterwards, before a finished end is cleared.
        rule_broken: the house rule that removed the thrown stone, if any, such as "hog_rule".
        after: the position that it left.
    """

    before: GameState
    shot: AnyShot | None
    trajectory: AnyTrajectory | None
    stones: tuple[Stone, ...]
    rule_broken: str | None
    after: GameState

    def __repr__(self) -> str:
        return f"<Throw of {self.shot or 'no stone'}, leaving {self.after}>"

    def _repr_png_(self) -> bytes:
        return painter().png(self)

    @property
    def points(self) -> int | None:
        """If this throw finished an end, Coral's points in it, or minus Mint's."""
        if self.after.end == self.before.end:
            return None
        return self.after.score.lead(Team.CORAL) - self.before.score.lead(Team.CORAL)


def read_state(position: Any) -> GameState:
    """Pass a `GameState` through, read one from its dict, or refuse anything else."""
    if isinstance(position, GameState):
        return position
    if not isinstance(position, Mapping):
        raise InputError(f"A position is a GameState or its dict, not {show(position)}.")
    return GameState.from_dict(position)


def to_records(states: list[GameState]) -> np.ndarray:
    """A new array with each state's `GAME` struct. Keys are zero, and openings empty."""
    games = np.zeros(len(states), engine.GAME)
    xs, ys, teams = games["x"], games["y"], games["team"]
    for row, state in enumerate(states):
        for slot, (team, x, y) in enumerate(state.stones):
            xs[row, slot], ys[row, slot] = x, y
            teams[row, slot] = team.number
    games["count"] = [len(state.stones) for state in states]
    games["end"] = [state.end for state in states]
    games["first"] = [state.first.number for state in states]
    games["thrown"] = [state.thrown for state in states]
    games["score"] = np.reshape([(s.score.coral, s.score.mint) for s in states], (-1, 2))
    games["over"] = [state.is_over for state in states]
    return games


def from_record(rules: Rules, game: np.void) -> GameState:
    """The state that one `GAME` struct holds."""
    score = Score(*game["score"].tolist())
    first = TEAMS[game["first"]]
    return GameState(rules, int(game["end"]), first, int(game["thrown"]), score, _stones_in(game))
