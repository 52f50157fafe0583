"""Reading a request within the limits, and holding it until its game can be played."""

import asyncio
import itertools
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from fastapi import Request
from starlette.requests import ClientDisconnect

from curling_env.support.errors import show
from curling_env.support.files import decode, parse_json
from curling_env.support.settings import Settings
from curling_env.web.limits import Limits, Refusal

IsReady = Callable[[str], bool]
"""Asked with the name of a game."""
_S = TypeVar("_S", bound=Settings)
_UPLOAD_SECONDS = 30
_TICK = 0.05
_TICKS_UNTOLD = 10


class NotReadyError(Exception):
    """A request was not carried out, because its game is still being got ready."""


class Upload(NamedTuple):
    """A file's bytes, its name as messages give it, and whether it is a DigitalCurling log."""

    data: bytes
    source: str
    is_log: bool


class Reader:
    """What every route does before its own work."""

    def __init__(self, limits: Limits, can_play: IsReady, can_coach: IsReady) -> None:
        self._limits = limits
        self._can_play = can_play
        self._can_coach = can_coach

    async def until_ready(
        self, game: str, request: Request | None = None, coach: bool = False
    ) -> None:
        """Wait until a game's stones can be moved, or with `coach` until it can be coached.

        The page prefers to be told of a wait, so that it can say so. It then asks again.
        """
        is_ready = self._can_coach if coach else self._can_play
        impatient = request is not None and request.headers.get("prefer") == "respond-async"
        for tick in itertools.count():
            if is_ready(game):
                return
            if impatient and tick == _TICKS_UNTOLD:
                raise NotReadyError
            await asyncio.sleep(_TICK)

    async def settings(self, request: Request, model: type[_S]) -> _S:
        """A request's JSON, as a model reads it."""
        source = "The request"
        body = await _body(request, self._limits.request_bytes, source)
        return model.parse(parse_json(decode(body, source), source), source)

    async def file(self, request: Request) -> Upload:
        """The file in a request, whose address may give its name."""
        name = request.query_params.get("name")
        source = "The file" if name is None else show(name)
        is_log = (name or "").lower().endswith(".dcl2")
        limit = self._limits.log_bytes if is_log else self._limits.file_bytes
        return Upload(await _body(request, limit, source), source, is_log)


async def _body(request: Request, limit: int, source: str) -> bytes:
    # A form on another site cannot send this type.
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
        raise Refusal("bad_request", "A request's Content-Type must be application/json.", 415)
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    message = f"{source} is larger than the limit of {limit:,} bytes."
                    raise Refusal("too_large", message, 413)
    except (TimeoutError, ClientDisconnect):
        raise Refusal("bad_request", f"{source} did not arrive in full.", 408) from None
    return bytes(body)
