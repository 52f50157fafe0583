"""What a client may send to a room. docs/reference/rooms.md documents both directions."""

import unicodedata
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from curling_env.game.games import game_of
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand
from curling_env.support.errors import InputError, choice, show
from curling_env.support.fields import Number, Whole
from curling_env.support.files import parse_json
from curling_env.support.settings import Settings
from curling_env.web.given_shot import GivenShot
from curling_env.web.limits import Refusal

PROTOCOLS = {"table": 1, "ice": 2}
"""The protocol that each game's rooms need. A client of a later one may enter them too."""
MAX_NAME = 24


def _tidy(name: str) -> str:
    """A name as one short line, without the codes that move a cursor or reverse text."""
    joiners = "\u200c\u200d"
    hidden = ("Cc", "Cf", "Cs")
    kept = "".join(
        sign
        for sign in name
        if sign.isspace() or sign in joiners or unicodedata.category(sign) not in hidden
    )
    return " ".join(kept.split())[:MAX_NAME].strip()


_Name = Annotated[str, AfterValidator(_tidy)]


class HelloMessage(Settings):
    """What the first message of every connection has.

    With `watch` it takes no seat, and with `results` its welcome has the room's finished games.
    """

    protocol: Whole
    name: _Name = ""
    hand: str = Field("exact", max_length=60)
    watch: bool = False
    results: bool = False

    def hand_for(self, rules: Rules) -> Hand:
        """The client's hand, or a refusal if it cannot take part in a game of these rules."""
        if self.protocol < PROTOCOLS[rules.game]:
            message = f"A room {game_of(rules).place} needs protocol {PROTOCOLS[rules.game]}."
            raise Refusal("protocol", message)
        hand = Hand.parse(self.hand)
        hand.in_game(rules.game)  # It refuses the other game's numbers.
        return hand


class HostMessage(HelloMessage):
    """Open a room with `size` players a team. `rules` may name the ice, and change its rules."""

    size: Whole = Field(1, ge=1, le=3)
    rules: dict[str, Any] = Field(default_factory=dict)


class JoinMessage(HelloMessage):
    """Take the next seat in a room, or with a token, one's own seat again."""

    code: str
    token: str | None = None


class ThrowMessage(GivenShot):
    """Throw the stone of a numbered turn."""

    turn: Whole = Field(ge=0, le=2**53)


class SkipMessage(Settings):
    """Give up the stone of a numbered turn, as an agent does that failed to choose a shot."""

    turn: Whole = Field(ge=0, le=2**53)


class AwayMessage(Settings):
    """Say that one is looking elsewhere, or is back, so that a game does not start unseen."""

    away: bool


class HeartbeatMessage(Settings):
    """Ask for heartbeats, or answer one."""


class SaveMessage(Settings):
    """Ask for the record of the game so far."""


class ReactMessage(Settings):
    """Show everyone a reaction."""

    reaction: Literal["Hi", "Nice", "Wow", "Oops", "GG"]


class CallMessage(Settings):
    """Mark a spot for the teammate who is throwing."""

    x: Number
    y: Number


class RenameMessage(Settings):
    """Change one's name."""

    name: _Name


class FillMessage(Settings):
    """As the host, give a seat to one of the server's agents, or with None open it again."""

    seat: Whole = Field(ge=0, le=5)
    agent: str | None


class FreeMessage(Settings):
    """As the host, take the seat of a player who is away, between games."""

    seat: Whole = Field(ge=0, le=5)


class RematchMessage(Settings):
    """Ask to play again."""


class LeaveMessage(Settings):
    """Give up one's seat."""


_TYPES: dict[str, type[Settings]] = {
    "host": HostMessage,
    "join": JoinMessage,
    "throw": ThrowMessage,
    "react": ReactMessage,
    "call": CallMessage,
    "rename": RenameMessage,
    "fill": FillMessage,
    "rematch": RematchMessage,
    "leave": LeaveMessage,
    "skip": SkipMessage,
    "away": AwayMessage,
    "heartbeat": HeartbeatMessage,
    "save": SaveMessage,
    "free": FreeMessage,
}
ACCEPTED = tuple(_TYPES)


def read_message(text: str | None) -> Settings:
    """The message in a frame's text, which is None for a binary frame."""
    data: Any = None if text is None else parse_json(text, "The message")
    if not isinstance(data, dict) or "type" not in data:
        raise InputError("A message is a JSON object with a 'type', sent as text.")
    kind = choice("message type", data.pop("type"), _TYPES)
    # This comes first, since another version's other keys may well be unknown.
    if issubclass(_TYPES[kind], HelloMessage) and data.get("protocol", 1) not in PROTOCOLS.values():
        spoken = " and ".join(map(str, PROTOCOLS.values()))
        message = f"This server speaks protocols {spoken}, not {show(data['protocol'])}."
        raise Refusal("protocol", message)
    return _TYPES[kind].parse(data, f"The {kind} message")
