"""Seats' secrets, and what to tell a client whose secret no longer holds a seat."""

import json
import secrets

from curling_env.web.limits import Refusal
from curling_env.web.views import Json, encode


def _outcome(result: Json) -> str:
    game = result["game"]
    score = "Coral {coral}, Mint {mint}".format(**game["position"]["score"])
    if not game["winner"]:
        return f"A draw: {score}."
    how = " by forfeit" if result["forfeit"] else ""
    return f"{game['winner'].title()} won{how}: {score}."


class Tokens:
    """Issues seats' secrets, and remembers the last `kept` that lost their seats.

    Each token begins with a mark of this run of the server, which is how a restart shows.
    """

    def __init__(self, kept: int) -> None:
        self._mark = secrets.token_hex(4)
        self._kept = kept
        self._lost: dict[str, str] = {}

    def issue(self) -> str:
        """A new secret."""
        return f"{self._mark}.{secrets.token_urlsafe(18)}"

    def note_lost(self, lost: dict[str, Json]) -> None:
        """Remember the seats that were lost most recently, even once their rooms have closed."""
        self._lost |= {token: encode(story) for token, story in lost.items()}
        while len(self._lost) > self._kept:
            del self._lost[next(iter(self._lost))]

    def story(self, token: str | None) -> Json | None:
        """The `reason` that a token lost its `seat`, and its game's `result` if there is one."""
        return json.loads(self._lost[token]) if token in self._lost else None

    def refusal(self, token: str, code: str, room_is_open: bool) -> Refusal | None:
        """Why a token holds no seat in a room, if this run or an earlier one can have issued it."""
        mark, dot, _ = token.partition(".")
        error = "seat_lost" if room_is_open else "no_room"
        if story := self.story(token):
            outcome = f" {_outcome(story['result'])}" if story["result"] else ""
            return Refusal(error, story["reason"] + outcome, details=story)
        if room_is_open or not dot:
            return None
        ended = "has closed" if mark == self._mark else "ended when the server restarted"
        reason = f"Room {code} {ended}."
        return Refusal(error, reason, details={"reason": reason})
