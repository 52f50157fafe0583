"""A game on a DigitalCurling 3 server, put together from its messages or from its log."""

import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from curling_env.game.digital_curling import (
    SERVER_TEAMS,
    TOP_SPEED_LIMIT,
    PlayedMove,
    ServerGame,
    ServerMeta,
    ServerMove,
    ServerNames,
    ServerOrder,
    ServerPlayer,
    ServerUpdate,
    team_of,
)
from curling_env.game.ice import IceShot
from curling_env.game.numbering import ThrowNumber
from curling_env.game.rules import Rules
from curling_env.game.shots import AnyShot, Hand, shot_from
from curling_env.game.state import GameState, Stone
from curling_env.physics.checks import check_stones
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.support.errors import InputError
from curling_env.support.files import PathLike, parse_json, read_json, read_text, user_path

MAX_LOG_BYTES = 50_000_000


class HeardThrow(NamedTuple):
    """A throw as the server played it.

    Attributes:
        shot: as delivered, or None for an end's last stone that was conceded or came too late.
        intended: after the player's speed limit and before the error, if that is known.
        after: the position that the server gave.
        house: the stones that an end's last throw left, if the server gave them.
        foul: whether it broke the free guard zone.
    """

    shot: IceShot | None
    intended: IceShot | None
    after: GameState
    house: tuple[Stone, ...] | None = None
    foul: bool = False


def player_number(state: GameState) -> int:
    """Which of a team's four players is to throw, from 0. Each throws two stones."""
    return state.thrown // 4


def playable(shot: AnyShot, rules: Rules) -> AnyShot:
    """The nearest shot that our solver can throw. A server's players may have no speed limit."""
    return shot_from(rules.physics.delivered_space.clamp(tuple(shot)))


def check_follows(before: GameState, after: GameState, source: str) -> None:
    """Refuse a position that is not one throw on from another."""
    number = ThrowNumber.of(after)
    if before.is_over or number != ThrowNumber.of(before, later=1):
        raise InputError(f"{source}: {number} cannot follow {ThrowNumber.of(before)}.")


def check_house(house: tuple[Stone, ...], rules: Rules, source: object) -> None:
    """Refuse stones that overlap, or lie off the sheet."""
    try:
        check_stones(rules.physics, [(stone.x, stone.y) for stone in house])
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


@dataclass
class Transcript:
    """A game, put together from a server's messages in order.

    Attributes:
        team: whose speed limit the rules have, if it is one team's view.
        folder: where the server's file for each shot may be.
        update: the latest.
        about: the game's `result`, once it has one, and who lost by `forfeit`, if a team did.
    """

    team: str | None = None
    folder: Path | None = None
    game: ServerGame = field(default_factory=ServerGame)
    names: tuple[str, str] = ("Coral", "Mint")
    start: GameState | None = None
    throws: list[HeardThrow] = field(default_factory=list)
    update: ServerUpdate | None = None
    about: dict[str, Any] = field(default_factory=dict)
    _game_id: object = None
    _move: ServerMove | None = None
    _configured: ServerGame | None = None
    _orders: dict[str | None, tuple[int, ...]] = field(default_factory=dict)

    @property
    def state(self) -> GameState | None:
        """The latest position."""
        return self.throws[-1].after if self.throws else self.start

    @property
    def is_finished(self) -> bool:
        """Whether the server has given a result."""
        return "result" in self.about

    def rules(self, source: str, ends: int = 10) -> Rules:
        """The rules that the server gave, with `ends` ends if it left their number out."""
        try:
            return self.game.rules(self.team, ends)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    def record_rules(self, rules: Rules) -> Rules:
        """The game's rules with a speed limit that covers both teams, and all that they meant."""
        players = [player for team in SERVER_TEAMS for player in self._players(team)]
        limits = [player.max_speed for player in players]
        meant = [throw.intended.speed for throw in self.throws if throw.intended]
        fastest = min(round(max(limits + meant), 6), TOP_SPEED_LIMIT)
        physics = IcePhysics(**{**dict(rules.physics), "max_speed": fastest})
        return Rules(**{**dict(rules), "physics": physics})

    def _players(self, team: str) -> list[ServerPlayer]:
        players = self.game.players_of(team)
        return [players[k] for k in self._orders.get(team, range(len(players)))]

    def hands(self, team: str) -> list[Hand]:
        """The hands of a team's four players, in the order in which they throw."""
        return [player.hand for player in self._players(team)]

    def hear(self, message: dict[str, Any], source: str) -> None:
        """Take note of a message from either side. Errors begin with `source`."""
        command = message.get("cmd")
        if command == "dc":
            self._game_id = message.get("game_id")
        elif command == "meta":  # A log has the whole game here, whatever the clients were told.
            self._configured = ServerMeta.parse(message, source).config.game or self._configured
            self.game = self._configured or self.game
        elif command == "is_ready":
            self.game = self._configured or ServerGame.parse(message.get("game") or {}, source)
        elif command == "ready_ok":
            order = ServerOrder.parse(message, source)
            self._orders[order.team] = order.player_order
        elif command == "new_game":
            names = ServerNames.parse(message, source).name
            self.names = names.get("team0", "Coral"), names.get("team1", "Mint")
        elif command == "move":
            self._move = ServerMove.parse(message.get("move"), source)
        elif command == "update":
            self._follow(ServerUpdate.parse(message, source), source)

    def _follow(self, update: ServerUpdate, source: str) -> None:
        before = self.state
        if before is None:
            ends = max(map(len, update.state.scores.values()), default=10)
            self.start = update.state.position(self.rules(source, ends), None, source)
        elif throw := self._throw(before, update, source):
            check_follows(before, throw.after, source)
            self.throws.append(throw)
        self.update = update
        self._move = None
        if result := update.state.game_result:
            winner = team_of(result.winner) if result.winner else None
            self.about["result"] = {"winner": winner and winner.value, "reason": result.reason}
            if winner and result.reason != "score":
                self.about["forfeit"] = winner.other.value

    def _throw(self, before: GameState, update: ServerUpdate, source: str) -> HeardThrow | None:
        """The throw that led to an update, if there was one."""
        played = update.last_move
        if played is None:
            return None
        result = update.state.game_result
        too_late = result is not None and result.reason == "time_limit"
        shot = None if too_late else played.actual_move.shot
        ends_the_end = update.state.end + 1 > before.end
        if shot is None and not ends_the_end:
            return None
        after = update.state.position(before.rules, before, source)
        if shot is None:  # The server still scores the stones as they lie.
            return HeardThrow(None, None, after)
        house = self._house(before, played, source) if ends_the_end else None
        intended = self._intended(before, shot)
        return HeardThrow(shot, intended, after, house, played.free_guard_zone_foul)

    def _intended(self, before: GameState, delivered: IceShot) -> IceShot | None:
        player = self._players(SERVER_TEAMS[before.to_throw.number])[player_number(before)]
        if self._move and (asked := self._move.shot):
            return player.capped(asked)
        return delivered if player.type == "identical" else None

    def _house(
        self, before: GameState, played: PlayedMove, source: str
    ) -> tuple[Stone, ...] | None:
        """What an end's last throw left, from its trajectory or from its file beside the log."""
        if (house := played.house(before)) is not None:
            check_house(house, before.rules, source)
            return house
        if self.folder is None:
            return None
        file = self.folder / f"shot_e{before.end - 1:03}s{before.thrown:02}.json"
        if not file.is_file():
            return None
        try:
            return self._house_in(file, before, played.actual_move)
        except InputError as error:
            warnings.warn(f"{error} That end's last house is left to our solver.", stacklevel=2)
            return None

    def _house_in(
        self, file: Path, before: GameState, move: ServerMove
    ) -> tuple[Stone, ...] | None:
        entry = read_json(file, MAX_LOG_BYTES)
        stored = PlayedMove.parse(entry.get("log") if isinstance(entry, dict) else entry, file)
        other_id = stored.game_id and self._game_id and stored.game_id != self._game_id
        if other_id or stored.actual_move != move:  # Several games' logs may share a folder.
            return None
        house = stored.house(before)
        check_house(house or (), before.rules, file)
        return house


def within_rules(throw: HeardThrow, rules: Rules) -> HeardThrow:
    """A throw under a record's rules, whose `intended` is then a shot that has an action.

    Players throw stones away more slowly or widely than our limits allow. The nearest shot within
    them leaves play untouched too.
    """
    intended = throw.intended
    if intended is not None:
        intended = IceShot(*rules.physics.shot_space.clamp(tuple(intended)))
    return throw._replace(intended=intended, after=replace(throw.after, rules=rules))


def parse_log(text: str, name: object, folder: Path | None = None) -> Transcript:
    """The game in a log's text, as far as it goes. The shots' own files are sought in `folder`."""
    lines = text.rstrip().split("\n")
    transcript = Transcript(folder=folder)
    for number, line in enumerate(lines, 1):
        source = f"{name}, line {number}"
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
        raise InputError(f"{name} holds no game: it has no 'update' message.")
    return transcript


def read_log(path: PathLike) -> Transcript:
    """The game in a `game.dcl2`. One that is cut off gives the throws that it has, and warns."""
    transcript = parse_log(read_text(path, MAX_LOG_BYTES), path, user_path(path).parent)
    if not transcript.is_finished:
        throws = "1 throw" if len(transcript.throws) == 1 else f"{len(transcript.throws)} throws"
        warnings.warn(f"{path} is cut off after {throws}.", stacklevel=3)
    return transcript
