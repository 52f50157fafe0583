"""The messages of a DigitalCurling 3 server, as our rules, positions and shots.

team0 is Coral and team1 is Mint. The server measures y from the release point, and counts ends from
0. Keys that we have no use for are passed over, and those that a server may leave out have the
competition's values.
"""

import math
from typing import Annotated, Any, Literal

import pydantic
from pydantic import Field

from curling_env.game.ice import ICE, IceShot
from curling_env.game.rules import TEAMS, Rules, Team
from curling_env.game.shots import HANDS, Hand
from curling_env.game.state import GameState, Score, Stone
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.support.errors import show
from curling_env.support.fields import Number, Whole
from curling_env.support.settings import Settings

_TeamName = Literal["team0", "team1"]
SERVER_TEAMS: tuple[_TeamName, ...] = ("team0", "team1")

TOP_SPEED_LIMIT = 6.0
"""The greatest `max_speed` that our physics takes."""

_EDGE = 1e-4
"""The server's float32 may leave a stone this far past one of our limits."""


def team_of(name: str) -> Team:
    """Our team of the server's `team0` or `team1`."""
    return Team.MINT if name == "team1" else Team.CORAL


class _Message(Settings):
    model_config = pydantic.ConfigDict(extra="ignore")


class _Vector(_Message):
    x: Number
    y: Number


class ServerMove(_Message):
    """A shot or a concession."""

    type: str
    velocity: _Vector = _Vector(x=0, y=0)
    rotation: Literal["cw", "ccw"] = "cw"

    @property
    def shot(self) -> IceShot | None:
        """The shot that the move makes, within our limits or not, or None for a concession."""
        if self.type != "shot":
            return None
        x, y = self.velocity.x, self.velocity.y
        return IceShot(math.atan2(x, y), math.hypot(x, y), 1 if self.rotation == "cw" else -1)


class ServerPlayer(_Message):
    """One of a team's four players. An `identical` one has no error and no speed limit."""

    type: Literal["normal_dist", "identical"] = "normal_dist"
    max_speed: Number = 4.0
    stddev_angle: Number = ICE.hands["hard"][0]
    stddev_speed: Number = ICE.hands["hard"][1]

    @property
    def hand(self) -> Hand:
        """The player's errors, under their name if they have one."""
        if self.type == "identical":
            return HANDS["exact"]
        hand = Hand.parse((round(self.stddev_angle, 7), round(self.stddev_speed, 7)))
        return next((HANDS[name] for name, known in ICE.hands.items() if known == hand), hand)

    def capped(self, shot: IceShot) -> IceShot:
        """The shot to which the player adds an error, when asked for some shot."""
        if self.type == "identical":
            return shot
        return IceShot(shot.angle, min(shot.speed, self.max_speed), shot.turn)


_Four = Annotated[tuple[ServerPlayer, ...], Field(min_length=4, max_length=4)]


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

    def players_of(self, team: str) -> tuple[ServerPlayer, ...]:
        """A team's four players, as the server lists them."""
        return next((p for name, p in self.players.items() if name == team), (ServerPlayer(),) * 4)

    def rules(self, team: str | None, ends: int) -> Rules:
        """The rules, with a speed limit that all of a team keep, or else one that any may reach."""
        teams = [team] if team else SERVER_TEAMS
        limits = [player.max_speed for each in teams for player in self.players_of(each)]
        width = round(self.setting.sheet_width, 6)
        fastest = round(min(limits) if team else max(limits), 6)
        return Rules.ice(
            ends=ends if self.setting.max_end is None else self.setting.max_end,
            free_guard_zone=5 if self.setting.five_rock_rule else 4,
            physics=IcePhysics(sheet_width=width, max_speed=min(fastest, TOP_SPEED_LIMIT)),
        )


class _ServerStone(_Message):
    position: _Vector


_Stones = dict[_TeamName, Annotated[list[_ServerStone | None], Field(max_length=8)]]


def _in_order_thrown(stones: _Stones, first: Team, rules: Rules) -> tuple[Stone, ...]:
    sheet = rules.physics
    by_throw = {}
    for team, name in zip(TEAMS, SERVER_TEAMS, strict=True):
        for k, stone in enumerate(stones.get(name, ())):
            if stone is not None:
                x = _within(stone.position.x, -sheet.side_limit, sheet.side_limit)
                y = stone.position.y + sheet.delivery_y
                y = _within(y, sheet.bottom_limit, sheet.top_limit)
                by_throw[2 * k + (team is not first)] = Stone(team, x, y)
    return tuple(by_throw[throw] for throw in sorted(by_throw))


class _ServerResult(_Message):
    winner: _TeamName | None = None
    reason: str = Field("score", max_length=100)


class _ServerState(_Message):
    end: Whole
    shot: Whole
    hammer: _TeamName | None
    scores: dict[_TeamName, Annotated[list[Whole | None], Field(max_length=255)]]
    extra_end_score: dict[_TeamName, Whole | None] = Field(default_factory=dict)
    stones: _Stones
    thinking_time_remaining: dict[_TeamName, Number] = Field(default_factory=dict)
    game_result: _ServerResult | None = None

    def _total(self, team: _TeamName) -> int:
        ends = [*self.scores.get(team, ()), self.extra_end_score.get(team)]
        return sum(filter(None, ends))

    def _first(self, score: Score, before: GameState | None) -> Team:
        """Who throws first. A finished game names no hammer, so there the last end tells."""
        if self.hammer is not None:
            return team_of(self.hammer).other
        if before is None:
            return Team.CORAL
        scorers = (team for team in TEAMS if score[team] > before.score[team])
        return next(scorers, before.first)

    def position(self, rules: Rules, before: GameState | None, source: str) -> GameState:
        score = Score(*map(self._total, SERVER_TEAMS))
        first = self._first(score, before)
        position = {
            "rules": rules,
            "end": self.end + 1,
            "first": first,
            "thrown": self.shot,
            "score": score.to_dict(),
            "stones": [stone._asdict() for stone in _in_order_thrown(self.stones, first, rules)],
        }
        return GameState.from_dict(position, source)


def _within(value: float, low: float, high: float) -> float:
    near = low - _EDGE < value < high + _EDGE
    return min(max(value, low + 1e-9), high - 1e-9) if near else value


class _Trajectory(_Message):
    finish: _Stones | None = None


class PlayedMove(_Message):
    """The `last_move` of an update, or the `log` of a shot's own file."""

    actual_move: ServerMove
    free_guard_zone_foul: bool = False
    trajectory: _Trajectory | None = None
    game_id: str | None = None

    def house(self, before: GameState) -> tuple[Stone, ...] | None:
        """The stones as the move left them, if the server said."""
        if self.trajectory is None or self.trajectory.finish is None:
            return None
        return _in_order_thrown(self.trajectory.finish, before.first, before.rules)


class ServerUpdate(_Message):
    """An `update` message."""

    state: _ServerState
    next_team: _TeamName | None = None
    last_move: PlayedMove | None = None


class _Config(_Message):
    game: ServerGame | None = None


class ServerMeta(_Message):
    """A log's `meta` message."""

    config: _Config = _Config()


class ServerOrder(_Message):
    """A log's `ready_ok` message."""

    team: _TeamName | None = None
    player_order: tuple[Whole, ...] = (0, 1, 2, 3)

    @pydantic.model_validator(mode="after")
    def _is_an_order(self) -> "ServerOrder":
        if sorted(self.player_order) != [0, 1, 2, 3]:
            raise ValueError("player_order must hold each of 0 to 3 once")
        return self


class ServerNames(_Message):
    """A `new_game` message."""

    name: dict[_TeamName, str] = Field(default_factory=dict)


def move_of(shot: IceShot) -> dict[str, Any]:
    """A shot as the `move` of a message."""
    velocity = {"x": shot.speed * math.sin(shot.angle), "y": shot.speed * math.cos(shot.angle)}
    return {"type": "shot", "velocity": velocity, "rotation": "cw" if shot.turn > 0 else "ccw"}
