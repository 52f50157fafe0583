"""Game records: a starting position and every throw, from which the whole game replays."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import Field, create_model

from curling_env.game.digital_curling import SERVER_TEAMS, team_of
from curling_env.game.engine import SLOTS
from curling_env.game.games import GAMES, game_of
from curling_env.game.numbering import ThrowNumber
from curling_env.game.position import StoredScore, StoredStone
from curling_env.game.rules import MAX_ENDS_PLAYED, Rules
from curling_env.game.shots import AnyShot, Hand
from curling_env.game.state import GameState, Stone, Throw, read_state
from curling_env.game.transcripts import (
    Transcript,
    check_follows,
    check_house,
    playable,
    player_number,
    read_log,
    within_rules,
)
from curling_env.migrations.records import upgrade_about
from curling_env.support.display import painter
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Number, Whole
from curling_env.support.files import PathLike, read_json, write_json
from curling_env.support.settings import Settings, check_format

RECORD_FORMAT = 2
"""It adds a throw's `house` and `foul`. A record that has neither is written as format 1."""
MAX_NAME = 500

_Name = Annotated[str, Field(max_length=MAX_NAME)]


def _stored_form(shot: type) -> type[Settings]:
    """The settings that read one class of shot from JSON."""
    numbers: dict[str, Any] = {
        number.name: Whole if number.type is int else Number for number in fields(shot)
    }
    return create_model(shot.__name__, __base__=Settings, **numbers)


_STORED_SHOTS = {name: _stored_form(game.shot) for name, game in GAMES.items()}


class _StoredThrow(Settings):
    shot: dict[str, Any] | None
    intended: dict[str, Any] | None = None
    opening: bool = False
    after: dict[str, Any] | None = None
    house: Annotated[tuple[StoredStone, ...], Field(max_length=SLOTS)] | None = None
    foul: bool = False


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
        after: the position that it left, if another simulator played it. Ours would drift.
        house: the stones that an end's last throw left in that simulator, where they are known.
        foul: whether that simulator found it to break the free guard zone.
    """

    shot: AnyShot | None
    intended: AnyShot | None = None
    opening: bool = False
    after: GameState | None = None
    house: tuple[Stone, ...] | None = None
    foul: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The throw, ready for JSON."""
        stored: dict[str, Any] = {"shot": self.shot and asdict(self.shot)}
        if self.intended and (self.intended != self.shot or self.after is not None):
            stored["intended"] = asdict(self.intended)
        if self.after is not None:
            stored["after"] = self.after.to_dict()
            del stored["after"]["format"], stored["after"]["rules"]
        if self.house is not None:
            stored["house"] = [{"team": team.value, "x": x, "y": y} for team, x, y in self.house]
        if self.foul:
            stored["foul"] = True
        return {**stored, "opening": True} if self.opening else stored


def _read_shot(stored: dict[str, Any] | None, rules: Rules, source: str) -> AnyShot | None:
    if stored is None:
        return None
    numbers = _STORED_SHOTS[rules.game].parse(stored, source)
    try:
        return game_of(rules).shot(**dict(numbers))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _read_throw(stored: _StoredThrow, rules: Rules, source: str) -> RecordedThrow:
    shot = _read_shot(stored.shot, rules, source)
    intended = _read_shot(stored.intended, rules, f"{source}, as intended")
    after = None
    if stored.after is not None:
        after = GameState.from_dict({**stored.after, "rules": rules}, source)
    house = None
    if stored.house is not None:
        house = tuple(Stone(stone.team, stone.x, stone.y) for stone in stored.house)
        check_house(house, rules, source)
    return RecordedThrow(shot, intended, stored.opening, after, house, stored.foul)


def _as_given(before: GameState, recorded: RecordedThrow, after: GameState) -> Throw:
    """A throw that another simulator played. Only the paths are our solver's."""
    shot = recorded.shot
    ours = before.follow(shot and playable(shot, before.rules))
    stones = after.stones if after.end == before.end else recorded.house
    if stones is None:
        stones = ours.stones
        if ours.after.score != after.score:
            warnings.warn(
                f"The house after end {before.end} is our solver's, and differs from the one that "
                "was scored. The server's is in the shot files that it writes beside its log.",
                stacklevel=3,
            )
    rule_broken = ours.rule_broken if stones == ours.stones else None
    if recorded.foul:
        rule_broken = "free_guard_zone"
    return Throw(before, shot, ours.trajectory, stones, rule_broken, after)


@dataclass(frozen=True, repr=False)
class GameRecord:
    """A game, finished or not, from which every throw can be replayed. A notebook plays it.

    Attributes:
        start: the position before the first throw.
        throws: each has the `shot` as it was delivered, or None if it was skipped.
        coral: the name of Coral's player.
        mint: the name of Mint's player.
        about: anything else worth keeping, such as the seed and the hands, as JSON values.
    """

    start: GameState
    throws: tuple[RecordedThrow, ...]
    coral: str = "Coral"
    mint: str = "Mint"
    about: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", read_state(self.start))

    def __repr__(self) -> str:
        throws = "1 throw" if len(self.throws) == 1 else f"{len(self.throws)} throws"
        return f"<GameRecord of {throws}: {show(self.coral)} against {show(self.mint)}>"

    def _repr_html_(self) -> str:
        return painter().film(self)

    def states(self) -> list[GameState]:
        """The position before each throw, and then the last one."""
        states = [self.start]
        for throw in self.throws:
            number = ThrowNumber.of(states[-1])
            if throw.after is not None:
                check_follows(states[-1], throw.after, str(number))
                states.append(throw.after)
                continue
            try:
                states.append(states[-1].play(throw.shot) if throw.shot else states[-1].skip())
            except InputError as error:
                raise InputError(f"{number}: {error}") from None
        return states

    def replay(self) -> Iterator[Throw]:
        """Each throw with its trajectory."""
        state = self.start
        for recorded in self.throws:
            if recorded.after is None:
                throw = state.follow(recorded.shot)
            else:
                throw = _as_given(state, recorded, recorded.after)
            state = throw.after
            yield throw

    def server_hand(self, state: GameState) -> Hand | None:
        """The hand of the player to throw in a position, if a DigitalCurling server gave it."""
        match self.about.get(state.to_throw.value):
            case {"hands": [str(), str(), str(), str()] as hands}:
                return Hand.parse(hands[player_number(state)])
        return None

    def to_dict(self) -> dict[str, Any]:
        """The record, ready for JSON."""
        plain = all(throw.house is None and not throw.foul for throw in self.throws)
        return {
            "format": 1 if plain else RECORD_FORMAT,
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
        start = GameState.from_dict(stored.start, f"{source}: start")
        start = replace(start, rules=start.rules.in_version(stored.game_version, source))
        throws = tuple(
            _read_throw(throw, start.rules, f"{source}: {ThrowNumber.of(start, made)}")
            for made, throw in enumerate(stored.throws)
        )
        about = upgrade_about(stored.about)
        record = cls(start, throws, stored.players.coral, stored.players.mint, about)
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
    def of_transcript(cls, heard: Transcript) -> "GameRecord":
        """The record of a game that has begun on a DigitalCurling server."""
        start = read_state(heard.start)
        rules = heard.record_rules(start.rules)
        throws = [RecordedThrow(**within_rules(throw, rules)._asdict()) for throw in heard.throws]
        about = dict(heard.about)
        for team in SERVER_TEAMS:
            hands = [str(hand) for hand in heard.hands(team)]
            about[team_of(team).value] = {"hand": hands[-1], "hands": hands}
        return cls(replace(start, rules=rules), tuple(throws), *heard.names, about)

    @classmethod
    def load(cls, path: PathLike) -> "GameRecord":
        """Read a record from a JSON file, or from a DigitalCurling server's `.dcl2` log."""
        if PurePath(path).suffix.lower() == ".dcl2":
            return cls.of_transcript(read_log(path))
        return cls.from_dict(read_json(path), path)

    def save(self, path: PathLike) -> None:
        """Write the record as a JSON file."""
        write_json(path, self.to_dict())
