"""The web application: the page, its routes and the rooms' socket."""

import asyncio
import contextlib
import itertools
import logging
import mimetypes
import time
from collections.abc import AsyncIterator, Callable, Iterable
from pathlib import Path

from fastapi import FastAPI, Request, Response, WebSocket
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from curling_env.game.rules import Rules
from curling_env.support.errors import InputError
from curling_env.web.api import routes
from curling_env.web.coach import Coach
from curling_env.web.limits import Clock, Limits, RateLimiter, Refusal
from curling_env.web.local_games import LocalGames
from curling_env.web.rooms.connection import Connection
from curling_env.web.rooms.manager import RoomManager
from curling_env.web.roster import Roster
from curling_env.web.security import SecurityMiddleware, refuse, reply
from curling_env.web.views import sheet_view

STATIC = Path(__file__).with_name("static")
_TICK = 0.05
_TICKS_A_SWEEP = 20
_log = logging.getLogger(__name__)


def make_app(
    roster: Roster,
    limits: Limits = Limits(),  # noqa: B008 (it is frozen)
    clock: Clock = time.monotonic,
    names: Iterable[str] = (),
    public_url: str | None = None,
    network_url: str | None = None,
    coach: Coach | None = None,
    can_play: Callable[[], bool] = lambda: True,
) -> ASGIApp:
    """The application.

    Args:
        names: the host names to answer to, besides localhost, IP addresses and `public_url`.
        network_url: how other machines reach the server, for the links that players share.
        coach: in place of the usual one.
        can_play: whether the kernels are compiled yet. Until then whatever needs them waits.
    """
    games = LocalGames(limits, clock)
    rooms = RoomManager(roster, limits, clock)
    requests = RateLimiter(limits.requests_per_address, clock)

    async def until_ready() -> None:
        while not can_play():
            await asyncio.sleep(_TICK)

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
    app.include_router(routes(games, rooms, roster, coach or Coach(limits), limits, until_ready))

    @app.exception_handler(InputError)
    async def refused(_: Request, error: InputError) -> Response:
        return refuse(Refusal.of(error))

    @app.exception_handler(HTTPException)
    async def not_found(_: Request, error: HTTPException) -> Response:
        return refuse(Refusal("bad_request", f"{error.detail}.", error.status_code))

    @app.get("/api/setup")
    async def setup() -> Response:
        return reply({"sheet": sheet_view(Rules()), "share_url": public_url or network_url})

    @app.get("/api/ready")
    async def ready() -> Response:
        return reply({"ready": can_play()})

    @app.get("/api/status")
    async def status() -> Response:
        return reply({"games": len(games), **rooms.counts()})

    @app.websocket("/rooms")
    async def room_socket(socket: WebSocket) -> None:
        await socket.accept()
        await until_ready()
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
