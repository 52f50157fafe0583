"""The web application: the page, its routes and the rooms' socket."""

import asyncio
import contextlib
import itertools
import logging
import mimetypes
import time
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from fastapi import FastAPI, Request, Response, WebSocket
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from curling_env.game.games import DEFAULT_GAME, GAMES, game_named
from curling_env.game.rules import Rules
from curling_env.support.errors import InputError
from curling_env.support.settings import Settings
from curling_env.web.api.games import game_routes
from curling_env.web.api.reading import IsReady, NotReadyError, Reader
from curling_env.web.api.study import study_routes
from curling_env.web.coach import Coach
from curling_env.web.limits import Clock, Limits, RateLimiter, Refusal
from curling_env.web.local_games import LocalGames
from curling_env.web.rooms.connection import Connection
from curling_env.web.rooms.manager import RoomManager
from curling_env.web.roster import Roster
from curling_env.web.security import SecurityMiddleware, refuse, reply
from curling_env.web.sheets import describe

STATIC = Path(__file__).with_name("static")
_TICK = 0.05
_TICKS_A_SWEEP = 20
_log = logging.getLogger(__name__)


class _SeatRequest(Settings):
    code: str
    token: str


def make_app(
    roster: Roster,
    limits: Limits = Limits(),  # noqa: B008 (it is frozen)
    clock: Clock = time.monotonic,
    names: Iterable[str] = (),
    public_url: str | None = None,
    network_url: str | None = None,
    coach: Coach | None = None,
    can_play: IsReady = lambda game: True,
    can_coach: IsReady = lambda game: True,
) -> ASGIApp:
    """The application.

    Args:
        names: the host names to answer to, besides localhost, IP addresses and `public_url`.
        network_url: how other machines reach the server, for the links that players share.
        coach: in place of the usual one.
        can_play: whether a game's kernels are compiled yet. Until then what needs them waits.
        can_coach: the same for the coach's kernels.
    """
    games = LocalGames(limits, clock)
    rooms = RoomManager(roster, limits, clock, can_play)
    reader = Reader(limits, can_play, can_coach)
    requests = RateLimiter(limits.requests_per_address, clock)

    async def run_clocks() -> None:
        for tick in itertools.count():
            await asyncio.sleep(_TICK)
            try:
                rooms.tick()
                if tick % _TICKS_A_SWEEP == 0:
                    for store in (rooms, games, requests):
                        store.sweep()
            except Exception:  # Every room's clock runs on this one task.
                _log.exception("A room's clock failed.")

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        task = asyncio.create_task(run_clocks())
        yield
        task.cancel()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.include_router(game_routes(games, roster, reader, limits))
    app.include_router(study_routes(roster, coach or Coach(limits), reader, limits))

    @app.exception_handler(NotReadyError)
    async def not_ready(_: Request, error: NotReadyError) -> Response:
        return reply({"ready": False}, 202)

    @app.exception_handler(InputError)
    async def refused(_: Request, error: InputError) -> Response:
        return refuse(Refusal.of(error))

    @app.exception_handler(HTTPException)
    async def not_found(_: Request, error: HTTPException) -> Response:
        return refuse(Refusal("bad_request", f"{error.detail}.", error.status_code))

    @app.get("/api/setup")
    async def setup() -> Response:
        sheets = {game: describe(Rules.parse({"game": game})) for game in GAMES}
        return reply({"sheets": sheets, "share_url": public_url or network_url})

    @app.get("/api/ready")
    async def ready(request: Request, game: str | None = None) -> Response:
        await reader.until_ready(game_named(game).name, request)
        return reply({"ready": True})

    @app.post("/api/rooms/seat")
    async def seat(request: Request) -> Response:
        asked = await reader.settings(request, _SeatRequest)
        return reply(rooms.about_seat(asked.code, asked.token))

    @app.get("/api/status")
    async def status() -> Response:
        return reply({"games": len(games), **rooms.counts()})

    @app.websocket("/rooms")
    async def room_socket(socket: WebSocket) -> None:
        await socket.accept()
        await reader.until_ready(DEFAULT_GAME.name)
        connection = Connection(socket, limits, clock)
        rooms.connect(connection)
        try:
            await connection.run(rooms.receive)
        finally:
            rooms.disconnect(connection)

    @app.websocket("/{elsewhere:path}")
    async def no_socket(socket: WebSocket) -> None:
        await socket.close()

    # Some Windows registries call scripts plain text, and browsers then refuse to run them.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return SecurityMiddleware(app, names, public_url, requests)
