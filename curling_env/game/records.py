"""Game records: a starting position and every throw, from which the whole game replays."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field

from curling_env.game.engine import SLOTS
from curling_env.game.position import StoredScore
from curling_env.game.rules import MAX_ENDS_PLAYED
from curling_env.game.shots import Shot
from curling_env.game.state import GameState, Throw, read_state
from curling_env.support.errors import InputError
from curling_env.support.fields import Number, Whole
from curling_env.support.files import PathLike, read_json, write_json
from curling_env.support.settings import Settings, check_format

RECORD_FORMAT = 1
MAX_NAME = 500

_Name = Annotated[str, Field(max_length=MAX_NAME)]


class _StoredShot(Settings):
    angle: Number
    weight: Number

    def shot(self) -> Shot:
        return Shot(self.angle, self.weight)


class _StoredThrow(Settings):
    shot: _StoredShot | None
    intended: _StoredShot | None = None
    opening: bool = False


class _StoredPlayers(Settings):
    coral: _Name = "Coral"
    mint: _Name = "Mint"


class _StoredRecord(Settings):
    format: Whole = RECORD_FORMAT
    game_version: Whole = 0
    players: _StoredPlayers = _StoredPlayers()
    about: dict[str, Any] = Field(default_factory=dict)
    start: dict[str, Any]
    throws: tuple[_StoredThrow, ...] = Field(max_length=SLOTS * MAX_ENDS_PLAYED)
    score: StoredScore | None = None


@dataclass(frozen=True, slots=True)
class RecordedThrow:
    """One throw of a record.

    Attributes:
        shot: as delivered, or None for a skipped throw.
        intended: before the hand's error, where that is known.
        opening: whether it was thrown for the player.
    """

    shot: Shot | None
    intended: Shot | None = None
    opening: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The throw, ready for JSON."""
        stored: dict[str, Any] = {"shot": self.shot and _shot_dict(self.shot)}
        if self.intended not in (None, self.shot) and self.intended:
            stored["intended"] = _shot_dict(self.intended)
        return {**stored, "opening": True} if self.opening else stored


def _shot_dict(shot: Shot) -> dict[str, float]:
    return {"angle": shot.angle, "weight": shot.weight}


@dataclass(frozen=True)
class GameRecord:
    """A game, finished or not.

    Attributes:
        coral, mint: the players' names.
        about: anything else worth keeping, such as the seed and the hands, as JSON values.
    """

    start: GameState
    throws: tuple[RecordedThrow, ...]
    coral: str = "Coral"
    mint: str = "Mint"
    about: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", read_state(self.start))

    def states(self) -> list[GameState]:
        """The position before each throw, and then the last one."""
        states = [self.start]
        for number, throw in enumerate(self.throws, 1):
            try:
                states.append(states[-1].play(throw.shot) if throw.shot else states[-1].skip())
            except InputError as error:
                raise InputError(f"throw {number}: {error}") from None
        return states

    def replay(self) -> Iterator[Throw]:
        """Each throw with its trajectory."""
        state = self.start
        for recorded in self.throws:
            throw = state.follow(recorded.shot)
            state = throw.after
            yield throw

    def to_dict(self) -> dict[str, Any]:
        """The record, ready for JSON."""
        return {
            "format": RECORD_FORMAT,
            "game_version": self.start.rules.version,
            "players": {"coral": self.coral[:MAX_NAME], "mint": self.mint[:MAX_NAME]},
            "about": dict(self.about),
            "start": self.start.to_dict(),
            "throws": [throw.to_dict() for throw in self.throws],
            "score": self.states()[-1].score.to_dict(),
        }

    @classmethod
    def from_dict(cls, data: Any, source: object = "Game record") -> "GameRecord":
        """Read a record, and refuse one whose throws do not give its score."""
        check_format(data, RECORD_FORMAT, source)
        if "throws" not in data:
            raise InputError(f"{source} is not a game record: it has no 'throws'.")
        stored = _StoredRecord.parse(data, source)
        throws = tuple(
            RecordedThrow(
                throw.shot.shot() if throw.shot else None,
                throw.intended.shot() if throw.intended else None,
                throw.opening,
            )
            for throw in stored.throws
        )
        start = GameState.from_dict(stored.start, f"{source}: start")
        start = replace(start, rules=start.rules.in_version(stored.game_version, source))
        record = cls(start, throws, stored.players.coral, stored.players.mint, stored.about)
        try:
            score = record.states()[-1].score
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        if stored.score is not None and dict(stored.score) != score.to_dict():
            raise InputError(
                f"{source} is damaged: its throws give {score.coral} to {score.mint}, "
                f"but it says {stored.score.coral} to {stored.score.mint}."
            )
        return record

    @classmethod
    def load(cls, path: PathLike) -> "GameRecord":
        """Read a record from a JSON file."""
        return cls.from_dict(read_json(path), path)

    def save(self, path: PathLike) -> None:
        """Write the record as a JSON file."""
        write_json(path, self.to_dict())
