"""An agent on this machine that takes a seat in another machine's room."""

import asyncio
import contextlib
import itertools
import json
import re
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed, WebSocketException

from curling_env.agents.base import Agent, check_rules
from curling_env.game.ice import ICE
from curling_env.game.records import GameRecord
from curling_env.game.rules import Rules
from curling_env.game.state import GameState
from curling_env.support.errors import InputError, printable, show
from curling_env.support.files import full_disk, new_file
from curling_env.support.stops import stops_postponed
from curling_env.web.hosted import HostedAgent
from curling_env.web.limits import Limits, Refusal
from curling_env.web.rooms.joined_game import JoinedGame, throws_made
from curling_env.web.rooms.messages import PROTOCOLS
from curling_env.web.rooms.proxies import open_socket
from curling_env.web.seated_game import seat_label, team_of
from curling_env.web.views import Json, shot_view

_HARMLESS = ("stale_turn", "out_of_turn", "game_over", "not_allowed")
_SKIPS = {"clock": "ran out of time", "left": "has left", "failed": "failed to choose a shot"}
_VERBS = {"win": "wins", "loss": "loses", "draw": "draws"}
_RESULT_PAUSE = 5.0
"""Seconds in which watchers see a game's result, before a rematch."""


def read_link(link: str) -> tuple[str, str, Json]:
    """A room's link as the page's address, the socket's address and the first message."""
    link = link.strip()
    if re.search(r"[?&]watch(?![^=&#])", link):
        raise InputError("That link is for watching, and --join takes a seat. Leave out 'watch'.")
    with contextlib.suppress(ValueError):
        parts = urlsplit(link if "://" in link else f"http://{link}")
        query = {key: values[0] for key, values in parse_qs(parts.query).items()}
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            place = f"{parts.netloc}{parts.path.removesuffix('index.html').rstrip('/')}/"
            page_url = f"{parts.scheme}://{place}"
            socket_url = f"{parts.scheme.replace('http', 'ws')}://{place}rooms"
            if "room" in query:
                return page_url, socket_url, {"type": "join", "code": query["room"]}
            if "host" in query and 1 <= int(query["host"]) <= 3:
                hello = {"type": "host", "size": int(query["host"])}
                named = ("game", *Rules.model_fields)
                rules = {name: value for name, value in query.items() if name in named}
                return page_url, socket_url, {**hello, "rules": rules} if rules else hello
    raise InputError(
        "--join takes a room's link, such as http://192.168.1.20:8000/?room=K7QM, or one that "
        f"ends in ?host=1, 2 or 3 to open a room, not {show(link)}."
    )


class RoomClient:
    """Plays a number of games in one room, and takes its seat back if the connection drops.

    Each finished game is saved in the folder `records`, if there is one.
    """

    def __init__(
        self,
        link: str,
        name: str,
        agent: Agent,
        games: int,
        say: Callable[[str], None],
        records: Path | None = None,
    ) -> None:
        self._page, self._url, hello = read_link(link)
        self._agent = agent
        self._hosted = HostedAgent(name, name, "own", agent)
        self._hello = {**hello, "name": name, "hand": str(self._hosted.hand)}
        self._games_left = games
        self._say = lambda text: say(printable(text))
        self._seat = -1  # Until the first welcome.
        self._last_finish = -1  # The turn at which the last game finished.
        self._turn_asked = -1
        self._grace = 0.0
        self._last_heard = 0.0
        self._records = records
        self._rules_checked = False
        self._game: JoinedGame | None = None
        self._log: dict[int, Json] = {}
        self._thinking: asyncio.Task[None] | None = None

    async def play(self) -> None:
        """Return when the games are played, or the others have left."""
        await self._prepare(Rules.parse(self._hello.get("rules", {})))
        while True:
            try:
                async with await open_socket(self._url) as socket:
                    await self._take_seat(socket)
                if self._games_left:
                    self._say(f"Another player has left, with {self._games_left} still to play.")
                return
            except Refusal as refusal:
                if refusal.code == "not_ready":
                    await asyncio.sleep(1)
                elif refusal.code == "protocol" and self._hello["protocol"] < PROTOCOLS[ICE.name]:
                    await self._prepare(Rules.ice())  # A room's link does not say what it plays.
                else:
                    raise
            except (OSError, UnicodeError, WebSocketException) as error:
                if full_disk(error):  # It was our output that failed, and not the connection.
                    raise
                if self._seat < 0:
                    raise InputError(f"Cannot reach a game at {self._page} ({error}).") from None
                if time.monotonic() - self._last_heard > self._grace:
                    raise InputError(f"The server at {self._page} has gone away.") from None
                await asyncio.sleep(1)
            except (KeyError, TypeError, json.JSONDecodeError):
                raise InputError(
                    f"The server at {self._page} is not a curling server of release 0.2.0 or later."
                ) from None

    async def _prepare(self, rules: Rules) -> None:
        """Speak the oldest protocol that a game allows, and compile now, not on the clock."""
        self._hello["protocol"] = PROTOCOLS[rules.game]
        if self._hosted.offer(rules):
            with contextlib.suppress(Refusal):
                await self._hosted.choose(GameState.new(rules), Limits.thinking)

    async def _take_seat(self, socket: ClientConnection) -> None:
        self._turn_asked = -1
        await socket.send(json.dumps(self._hello))
        try:
            staying = True
            while staying:
                message = json.loads(await socket.recv())
                staying = await self._read(socket, message)
        finally:
            self._last_heard = time.monotonic()
            if self._thinking:
                self._thinking.cancel()
            with contextlib.suppress(ConnectionClosed):
                await socket.send(json.dumps({"type": "leave"}))

    async def _read(self, socket: ClientConnection, message: Json) -> bool:
        """Act on a message, and return whether to stay."""
        if message["type"] == "error" and message["code"] not in _HARMLESS:
            if message.get("result") and self._last_finish != message["result"]["game"]["turn"]:
                self._save(message["result"])
            raise Refusal(message["code"], message["message"])
        if message["type"] == "welcome":
            self._log = {entry["turn"]: entry for entry in message["log"]}
            code = message["code"]
            seat = message["seat"]
            if self._seat < 0:
                self._say(f"Seated as {seat_label(seat)} at {self._page}?room={code}")
            self._seat = seat
            self._grace = message["grace"]
            self._hello.pop("size", None)
            self._hello.pop("rules", None)
            self._hello |= {"type": "join", "code": code, "token": message["token"]}
        if message["type"] == "throw":
            self._log[message["turn"]] = message["throw"]
            self._report(message)
        if "room" in message:
            return await self._follow(socket, message["room"])
        return True

    async def _follow(self, socket: ClientConnection, room: Json) -> bool:
        """Throw or ask for a rematch if the room waits for that, and return whether to stay."""
        game = room["game"]
        state = GameState.from_dict(game["position"])
        if not self._rules_checked:
            self._rules_checked = True
            check_rules(self._agent, state.rules)
        first_turn = game["turn"] - throws_made(state)
        if not self._game or self._game.first_turn != first_turn:
            self._game = JoinedGame(first_turn, state)
        self._game.catch_up(state, self._log)
        mine = room["phase"] == "playing" and game["seat"] == self._seat
        if mine and self._turn_asked != game["turn"]:
            if self._thinking:
                self._thinking.cancel()
            self._turn_asked = game["turn"]
            self._thinking = asyncio.create_task(self._throw(socket, self._game, room))
        if room["phase"] != "over":
            # A room goes back to its lobby when a player leaves in place of a rematch.
            return room["phase"] != "lobby" or self._last_finish < 0
        if self._last_finish != game["turn"]:
            self._last_finish = game["turn"]
            self._games_left -= 1
            try:
                self._save(room)
            finally:
                self._say(self._result(room))
            await self._hosted.finish(self._game, Limits.thinking)
            if self._games_left and room["watchers"]:
                await asyncio.sleep(room["ready_in"] + _RESULT_PAUSE)
        if not self._games_left or any(seat["status"] == "left" for seat in room["seats"]):
            return False
        if not room["seats"][self._seat]["rematch"]:
            await socket.send(json.dumps({"type": "rematch"}))
        return True

    async def _throw(self, socket: ClientConnection, game: JoinedGame, room: Json) -> None:
        # People are given time to watch the last throw. Agents among themselves need none.
        watched = room["watchers"] or any(seat["hand"] == "exact" for seat in room["seats"])
        ready = time.monotonic() + (room["ready_in"] if watched else 0)
        turn = room["game"]["turn"]
        with contextlib.suppress(ConnectionClosed):
            try:
                shot = await self._hosted.choose_in(game, Limits.thinking)
            except Refusal as refusal:  # Unless the server is told, its clock skips the stone.
                if refusal.code == "agent_failed":
                    await socket.send(json.dumps({"type": "skip", "turn": turn}))
                return
            await asyncio.sleep(ready - time.monotonic())
            given = shot_view(shot) if self._hello["protocol"] == 1 else {"shot": shot_view(shot)}
            await socket.send(json.dumps({"type": "throw", "turn": turn, **given}))

    def _outcome(self, room: Json) -> str:
        """How a finished game went for this seat: "win", "loss" or "draw"."""
        winner = room["game"]["winner"]
        if winner is None:
            return "draw"
        return "win" if winner == team_of(self._seat) else "loss"

    def _save(self, room: Json) -> None:
        """Write a finished game under the first number that the folder has free."""
        if (folder := self._records) is None:
            return
        record = GameRecord.from_dict(room["record"])
        taken = {path.name.rpartition("-")[0] for path in folder.glob("game-*.json")}
        stems = (f"game-{number:04}" for number in itertools.count(1))
        outcome = self._outcome(room)
        names = (folder / f"{stem}-{outcome}.json" for stem in stems if stem not in taken)
        with stops_postponed(), new_file(names) as file:  # The game cannot be played again.
            record.save(file)
        self._say(f"Wrote {file}")

    def _report(self, message: Json) -> None:
        """Say so if a throw was skipped, or finished an end."""
        room = message["room"]
        if message["skipped"]:
            name = room["seats"][message["seat"]]["name"]
            self._say(f"{name} {_SKIPS[message['skipped']]}, so the stone was skipped.")
        end = len(room["game"]["ends"])
        points = message["throw"]["points"]
        if points == 0:
            self._say(f"End {end}: blank.")
        elif points is not None:
            team = "Coral" if points > 0 else "Mint"
            self._say(f"End {end}: {team} scores {abs(points)}.")

    def _result(self, room: Json) -> str:
        score = room["game"]["position"]["score"]
        verb = _VERBS[self._outcome(room)]
        how = " by forfeit" if room["forfeit"] else ""
        return f"{self._hosted.name} {verb}{how}: Coral {score['coral']}, Mint {score['mint']}."
