"""One client's WebSocket, with a queue of its own so that a slow reader delays only itself."""

import asyncio
import contextlib
from collections.abc import Callable

from starlette.websockets import WebSocket, WebSocketDisconnect

from curling_env.web.limits import Clock, Limits, RateLimiter, Refusal
from curling_env.web.security import address_of
from curling_env.web.views import encode

_NORMAL_CLOSURE = 1000
_POLICY_VIOLATION = 1008
_CLOSING_SECONDS = 10


class Connection:
    """A connection. Sending never waits: a client that falls too far behind is cut off."""

    def __init__(self, socket: WebSocket, limits: Limits, clock: Clock) -> None:
        self.address = address_of(socket.scope)
        self.started = clock()
        self.closing = False
        self._socket = socket
        self._limits = limits
        self._limiter = RateLimiter(limits.messages, clock)
        self._unsent: asyncio.Queue[str | int] = asyncio.Queue()
        self._aborted = asyncio.get_running_loop().create_future()
        self._close_timer: asyncio.TimerHandle | None = None
        self._wants_heartbeats = asyncio.Event()
        self._unanswered = 0

    def start_heartbeats(self) -> None:
        """From now on, end the connection within a few seconds if the client stops answering."""
        self._wants_heartbeats.set()

    def send(self, text: str) -> None:
        """Queue a message."""
        if self.closing:
            return
        if self._unsent.qsize() < self._limits.unsent_messages:
            self._unsent.put_nowait(text)
        else:
            self.closing = True
            self._aborted.cancel()

    def refuse(self, refusal: Refusal) -> None:
        """Queue an error."""
        error = {"type": "error", "code": refusal.code, "message": str(refusal)}
        self.send(encode({**error, **refusal.details}))

    def fail(self, refusal: Refusal) -> None:
        """Queue an error, and close the connection after it."""
        self.refuse(refusal)
        self.close(_POLICY_VIOLATION)

    def close(self, code: int = _NORMAL_CLOSURE) -> None:
        """End the connection once all that is queued has gone, or soon if it will not go."""
        if not self.closing:
            self.closing = True
            self._unsent.put_nowait(code)
            loop = self._aborted.get_loop()
            self._close_timer = loop.call_later(_CLOSING_SECONDS, self._aborted.cancel)

    async def run(self, receive: Callable[["Connection", str | None], None]) -> None:
        """Carry messages both ways until the connection ends."""
        jobs = (self._read(receive), self._write(), self._beat())
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            done, _ = await asyncio.wait([*tasks, self._aborted], return_when="FIRST_COMPLETED")
            for task in done - {self._aborted}:
                task.result()
        finally:
            self.closing = True
            for task in tasks:
                task.cancel()
            if self._close_timer:
                self._close_timer.cancel()

    async def _read(self, receive: Callable[["Connection", str | None], None]) -> None:
        while (frame := await self._socket.receive())["type"] == "websocket.receive":
            self._unanswered = 0
            if self._limiter.spend():
                receive(self, frame.get("text"))
            else:
                self.fail(Refusal("too_fast", "Too many messages at once; slow down."))
            await asyncio.sleep(0)  # Frames that came together must not keep the others waiting.

    async def _beat(self) -> None:
        # The server leads, since a hidden tab's timers are slowed but its answers are not.
        await self._wants_heartbeats.wait()
        while self._unanswered < self._limits.missed_heartbeats:
            self._unanswered += 1
            self.send('{"type":"heartbeat"}')
            await asyncio.sleep(self._limits.heartbeat)

    async def _write(self) -> None:
        # Which of these a closed socket raises depends on who noticed first.
        with contextlib.suppress(WebSocketDisconnect, RuntimeError, OSError):
            while isinstance(item := await self._unsent.get(), str):
                await self._socket.send_text(item)
            await self._socket.close(item)
