"""The messages of a DigitalCurling 3 server, and its logs, as our rules, positions and shots.

team0 is Coral and team1 is Mint. The server measures y from the release point, and counts ends from
0. Keys that we have no use for are passed over, and those that a server may leave out have the
competition's values.
"""

import math
import warnings
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

import pydantic
from pydantic import Field

from curling_env.game.ice import ICE, IceShot
from curling_env.game.numbering import ThrowNumber
from curling_env.game.rules import TEAMS, Rules
from curling_env.game.shots import HANDS, Hand
from curling_env.game.state import GameState
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Number, Whole
from curling_env.support.files import PathLike, parse_json, read_text
from curling_env.support.settings import Settings

MAX_LOG_BYTES = 50_000_000

_TeamName = Literal["team0", "team1"]
SERVER_TEAMS: tuple[_TeamName, ...] = ("team0", "team1")

_EDGE = 1e-4
"""The server's float32 may leave a stone this far past one of our limits."""


class _Message(Settings):
    model_config = pydantic.ConfigDict(extra="ignore")


class _Vector(_Message):
    x: Number
    y: Number


class _ServerMove(_Message):
    type: str
    velocity: _Vector = _Vector(x=0, y=0)
    rotation: Literal["cw", "ccw"] = "cw"

    def shot(self, rules: Rules) -> IceShot | None:
        """The shot that the move makes, or None for a concession."""
        x, y = self.velocity.x, self.velocity.y
        turn = 1 if self.rotation == "cw" else -1
        numbers = rules.physics.delivered_space.clamp([math.atan2(x, y), math.hypot(x, y), turn])
        return IceShot(*numbers) if self.type == "shot" else None


class _ServerPlayer(_Message):
    type: Literal["normal_dist", "identical"] = "normal_dist"
    max_speed: Number = 4.0
    stddev_angle: Number = ICE.hands["hard"][0]
    stddev_speed: Number = ICE.hands["hard"][1]

    @property
    def hand(self) -> Hand:
        if self.type == "identical":
            return HANDS["exact"]
        hand = Hand.parse((round(self.stddev_angle, 7), round(self.stddev_speed, 7)))
        return next((HANDS[name] for name, known in ICE.hands.items() if known == hand), hand)


_Four = Annotated[tuple[_ServerPlayer, ...], Field(min_length=4, max_length=4)]


class _ServerSetting(_Message):
    max_end: Whole | None = None
    five_rock_rule: bool = True
    sheet_width: Number = 4.75


class _Simulator(_Message):
    type: str = "fcv1"


class ServerGame(_Message):
    """The `game` of an `is_ready` message."""

    rule: str = "normal"
    setting: _ServerSetting = _ServerSetting()
    simulator: _Simulator = _Simulator()
    players: dict[_TeamName, _Four] = Field(default_factory=dict)

    @pydantic.model_validator(mode="after")
    def _is_known(self) -> "ServerGame":
        if self.simulator.type != "fcv1":
            raise ValueError(f"its simulator is {show(self.simulator.type)}, and ours is 'fcv1'")
        if self.rule != "normal":
            raise ValueError(f"its rule is {show(self.rule)}, and only 'normal' is played here")
        return self

    def _players(self, team: str) -> tuple[_ServerPlayer, ...]:
        return next((p for name, p in self.players.items() if name == team), (_ServerPlayer(),) * 4)

    def hands(self, team: str) -> list[Hand]:
        """The hands of a team's four players, who throw two stones each."""
        return [player.hand for player in self._players(team)]

    def rules(self, team: str | None, ends: int) -> Rules:
        """The rules, with a speed limit that all of a team keep, or else one that any may reach."""
        limits = [
            p.max_speed for each in ([team] if team else SERVER_TEAMS) for p in self._players(each)
        ]
        width = round(self.setting.sheet_width, 6)
        fastest = (min if team else max)(limits)
        return Rules.ice(
            ends=ends if self.setting.max_end is None else self.setting.max_end,
            free_guard_zone=5 if self.setting.five_rock_rule else 4,
            physics=IcePhysics(sheet_width=width, max_speed=min(round(fastest, 6), 6.0)),
        )


class _ServerStone(_Message):
    position: _Vector


class _ServerResult(_Message):
    winner: _TeamName | None = None
    reason: str = Field("score", max_length=100)


class _ServerState(_Message):
    end: Whole
    shot: Whole
    hammer: _TeamName | None
    scores: dict[_TeamName, Annotated[list[Whole | None], Field(max_length=255)]]
    extra_end_score: dict[_TeamName, Whole | None] = Field(default_factory=dict)
    stones: dict[_TeamName, Annotated[list[_ServerStone | None], Field(max_length=8)]]
    thinking_time_remaining: dict[_TeamName, Number] = Field(default_factory=dict)
    game_result: _ServerResult | None = None

    def position(self, rules: Rules, source: str) -> GameState:
        sheet = rules.physics
        first = int(self.hammer == "team0")
        stones = {}  # By the order in which they were thrown.
        score = {}
        for team, name in zip(TEAMS, SERVER_TEAMS, strict=True):
            ends = [*self.scores.get(name, ()), self.extra_end_score.get(name)]
            score[team.value] = sum(filter(None, ends))
            for k, stone in enumerate(self.stones.get(name, ())):
                if stone is not None:
                    x = _within(stone.position.x, -sheet.side_limit, sheet.side_limit)
                    y = stone.position.y + sheet.delivery_y
                    y = _within(y, sheet.bottom_limit, sheet.top_limit)
                    stones[2 * k + (team.number != first)] = {"team": team, "x": x, "y": y}
        position = {"rules": rules, "end": self.end + 1, "first": TEAMS[first], "score": score}
        position |= {"thrown": self.shot, "stones": [stones[k] for k in sorted(stones)]}
        return GameState.from_dict(position, source)


def _within(value: float, low: float, high: float) -> float:
    near = low - _EDGE < value < high + _EDGE
    return min(max(value, low + 1e-9), high - 1e-9) if near else value


class _LastMove(_Message):
    actual_move: _ServerMove


class ServerUpdate(_Message):
    """An `update` message."""

    state: _ServerState
    next_team: _TeamName | None = None
    last_move: _LastMove | None = None


class _Config(_Message):
    game: ServerGame | None = None


class _Meta(_Message):
    config: _Config = _Config()


class _NewGame(_Message):
    name: dict[_TeamName, str] = Field(default_factory=dict)


def move_of(shot: IceShot) -> dict[str, Any]:
    """A shot as the `move` of a message."""
    velocity = {"x": shot.speed * math.sin(shot.angle), "y": shot.speed * math.cos(shot.angle)}
    return {"type": "shot", "velocity": velocity, "rotation": "cw" if shot.turn > 0 else "ccw"}


class HeardThrow(NamedTuple):
    """A throw as delivered, as intended if that is known, and the position that the server gave."""

    shot: IceShot
    intended: IceShot | None
    after: GameState


@dataclass
class Transcript:
    """A game, put together from a server's messages in order.

    Attributes:
        team: whose speed limit the rules have, if it is one team's view.
        update: the latest.
        about: the game's `result`, once it has one, and who lost by `forfeit`, if a team did.
    """

    team: str | None = None
    game: ServerGame = field(default_factory=ServerGame)
    names: tuple[str, str] = ("Coral", "Mint")
    start: GameState | None = None
    throws: list[HeardThrow] = field(default_factory=list)
    update: ServerUpdate | None = None
    about: dict[str, Any] = field(default_factory=dict)
    _move: _ServerMove | None = None
    _configured: ServerGame | None = None

    @property
    def state(self) -> GameState | None:
        """The latest position."""
        return self.throws[-1].after if self.throws else self.start

    def rules(self, source: str, ends: int = 10) -> Rules:
        """The rules that the server gave, with `ends` ends if it left their number out."""
        try:
            return self.game.rules(self.team, ends)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    def hear(self, message: dict[str, Any], source: str) -> None:
        """Take note of a message from either side. Errors begin with `source`."""
        command = message.get("cmd")
        if command == "meta":  # A log has the whole game here, whatever the clients were told.
            self._configured = _Meta.parse(message, source).config.game or self._configured
        elif command == "is_ready":
            self.game = self._configured or ServerGame.parse(message.get("game") or {}, source)
        elif command == "new_game":
            names = _NewGame.parse(message, source).name
            self.names = names.get("team0", "Coral"), names.get("team1", "Mint")
        elif command == "move":
            self._move = _ServerMove.parse(message.get("move"), source)
        elif command == "update":
            self._follow(ServerUpdate.parse(message, source), source)

    def _follow(self, update: ServerUpdate, source: str) -> None:
        before = self.state
        move = self._move
        self.update = update
        self._move = None
        if before is None:
            ends = max(map(len, update.state.scores.values()), default=10)
            self.start = update.state.position(self.rules(source, ends), source)
        elif update.last_move and (shot := update.last_move.actual_move.shot(before.rules)):
            after = update.state.position(before.rules, source)
            check_follows(before, after, source)
            self.throws.append(HeardThrow(shot, move.shot(before.rules) if move else None, after))
        if result := update.state.game_result:
            winner = result.winner and TEAMS[SERVER_TEAMS.index(result.winner)].value
            self.about["result"] = {"winner": winner, "reason": result.reason}
            if result.winner and result.reason != "score":
                self.about["forfeit"] = TEAMS[1 - SERVER_TEAMS.index(result.winner)].value


def check_follows(before: GameState, after: GameState, source: str) -> None:
    """Refuse a position that is not one throw on from another."""
    number = ThrowNumber.of(after)
    if before.is_over or number != ThrowNumber.of(before, later=1):
        raise InputError(f"{source}: {number} cannot follow {ThrowNumber.of(before)}.")


def read_log(path: PathLike) -> Transcript:
    """The game in a `game.dcl2`. One that is cut off gives the throws that it has, and warns."""
    lines = read_text(path, MAX_LOG_BYTES).rstrip().split("\n")
    transcript = Transcript()
    for number, line in enumerate(lines, 1):
        source = f"{path}, line {number}"
        try:
            entry = parse_json(line, source) if line.strip() else {"log": {}}
        except InputError:
            if 1 < number == len(lines):
                break
            raise
        if not (isinstance(entry, dict) and "log" in entry):
            raise InputError(f"{source} has no 'log', so this is not a DigitalCurling log.")
        if isinstance(entry["log"], dict):
            transcript.hear(entry["log"], source)
    if transcript.start is None:
        raise InputError(f"{path} holds no game: it has no 'update' message.")
    if "result" not in transcript.about:
        throws = "1 throw" if len(transcript.throws) == 1 else f"{len(transcript.throws)} throws"
        warnings.warn(f"{path} is cut off after {throws}.", stacklevel=3)
    return transcript
