"""What every request passes first, so that no other site's page can drive the server."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from curling_env.support.errors import show
from curling_env.web.limits import RateLimiter, Refusal
from curling_env.web.views import encode

_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


def reply(data: object, status: int = 200) -> Response:
    """A JSON response. Going back in a browser's history would reuse one that it had stored."""
    return Response(encode(data), status, {"cache-control": "no-store"}, "application/json")


def refuse(refusal: Refusal) -> Response:
    """A refusal as a response."""
    return reply({"code": refusal.code, "message": str(refusal)}, refusal.status)


def address_of(scope: Scope) -> str:
    """The client's address, as a trusted proxy reports it if there is one."""
    return str(scope["client"][0]) if scope.get("client") else ""


class SecurityMiddleware:
    """Refuses a foreign Host or Origin, and a flood from one address.

    Checking the Host stops a site that points its own name at this machine. A bare IP address is
    nobody's name, so any is accepted.
    """

    def __init__(
        self, app: ASGIApp, names: Iterable[str], public_url: str | None, requests: RateLimiter
    ) -> None:
        self._app = app
        self._requests = requests
        public = urlsplit((public_url or "").lower())
        self._names = {"localhost", *(name.lower() for name in names), public.hostname} - {None}
        self._public_origin = public_url and f"{public.scheme}://{public.netloc}"

    def _is_ours(self, host: str) -> bool:
        """Whether a Host header holds one of our names, or an IP address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self._names:
                ipaddress.ip_address(name)
        except ValueError:
            return False
        return True

    def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        origin = headers.get("origin")
        if not self._is_ours(host):
            message = f"This server does not answer to {show(host)}; start it with --public-url."
            raise Refusal("foreign_site", message, 403)
        ours = (f"http://{host}", f"https://{host}", self._public_origin)
        # A link from another site may open the page, but nothing else may come from one.
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        opens_page = headers.get("sec-fetch-dest") == "document"
        embedded = scope["type"] == "http" and from_elsewhere and not opens_page
        if embedded or (origin is not None and origin.lower() not in ours):
            message = "Another site's page may not use this server. A proxy needs --public-url."
            raise Refusal("foreign_site", message, 403)
        if not self._requests.spend(address_of(scope)):
            raise Refusal("too_fast", "Too many requests from your address; slow down.", 429)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        try:
            self._check(scope)
        except Refusal as refusal:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await refuse(refusal)(scope, receive, with_headers)
        await self._app(scope, receive, with_headers if scope["type"] == "http" else send)
