"""Opening a room's socket: directly on a local network, and otherwise through any proxy.

Left to itself, websockets sends even 127.0.0.1 through the proxy.
"""

import asyncio
import ipaddress
import socket
import urllib.request
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidProxy

from curling_env.support.errors import InputError


def is_local(host: str) -> bool:
    """Whether a host is, or names only, loopback and private addresses, which no proxy reaches."""
    if host.rstrip(".").rpartition(".")[2] in ("localhost", "local"):
        return True
    try:
        found = [ipaddress.ip_address(host)]
    except ValueError:
        try:
            found = [ipaddress.ip_address(info[4][0]) for info in socket.getaddrinfo(host, None)]
        except (OSError, UnicodeError):
            return False  # The proxy may know a name that this machine does not.
    return not any((getattr(one, "ipv4_mapped", None) or one).is_global for one in found)


def uses_proxy(url: str) -> bool:
    """Whether the system names a proxy, and this `ws` or `wss` address is to go through it."""
    parts = urlsplit(url)
    schemes = {parts.scheme, "socks", "https"}
    if parts.scheme == "ws":
        schemes.add("http")
    if schemes.isdisjoint(urllib.request.getproxies()):
        return False
    return not (urllib.request.proxy_bypass(parts.netloc) or is_local(parts.hostname or ""))


async def open_socket(url: str) -> ClientConnection:
    """Connect. An unusable proxy is refused, and a failure that may pass raises as it is."""
    proxied = await asyncio.to_thread(uses_proxy, url)
    try:
        return await connect(
            url,
            proxy=True if proxied else None,
            compression=None,
            ping_interval=2,
            ping_timeout=5,
            close_timeout=2,
        )
    except Exception as error:
        if not proxied:
            raise
        around = f"or add {urlsplit(url).hostname} to no_proxy"
        if isinstance(error, ImportError):
            raise InputError(
                f'A SOCKS proxy needs a package: run pip install "python-socks[asyncio]", {around}.'
            ) from None
        if isinstance(error, InvalidProxy | ValueError):  # Its text may hold a password.
            raise InputError(
                f"The proxy's address is not like http://HOST:PORT; correct it, {around}."
            ) from None
        raise ConnectionError(f"through the proxy: {error}") from error
