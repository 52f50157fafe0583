"""Where the server listens, and the address by which other machines reach it."""

import contextlib
import errno
import ipaddress
import os
import socket
import struct
import sys
from urllib.parse import urlsplit

from curling_env.support.errors import InputError, show

_SIOCGIFADDR = 0x8915


def listen(host: str, port: int) -> socket.socket:
    """A listening socket, or one sentence on why there is none."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(found, key=lambda f: f[0] != socket.AF_INET)
    except (OSError, UnicodeError):
        raise InputError(f"The host {show(host)} is not an address of this machine.") from None
    # asyncio turns Nagle's delay off only for sockets that name their protocol.
    listener = socket.socket(family, kind, protocol or socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(2048)
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is already in use; choose another with --port."
            ) from None
        raise InputError(f"Cannot listen on {show(host)}, port {port}: {error.strerror}.") from None
    return listener


def check_public_url(url: str) -> str:
    """An http or https address as browsers write it, ending in a slash."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(url.strip())
        if (usual := {"http": 80, "https": 443}.get(parts.scheme)) and parts.hostname:
            place = parts.netloc.removesuffix(f":{usual}") if parts.port else parts.netloc
            return f"{parts.scheme}://{place.lower()}{parts.path.rstrip('/')}/"
    raise InputError(f"--public-url must be like https://curling.example.org, not {show(url)}.")


def own_names() -> list[str]:
    """The names that this machine goes by on a local network."""
    name = socket.gethostname()
    return [name, f"{name.split('.')[0]}.local"]


def _interface_addresses() -> list[str]:
    found = []
    if sys.platform == "linux":  # Where the machine's own name often resolves to loopback.
        import fcntl

        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            for _, name in socket.if_nameindex():
                with contextlib.suppress(OSError):
                    answer = fcntl.ioctl(probe, _SIOCGIFADDR, struct.pack("256s", name.encode()))
                    found.append(socket.inet_ntoa(answer[20:24]))
    else:
        with contextlib.suppress(OSError):
            found = socket.gethostbyname_ex(socket.gethostname())[2]
    return [address for address in found if not address.startswith(("127.", "169.254."))]


def urls(host: str, port: int) -> tuple[str, str | None]:
    """For a bound IP address: the URL for this machine, and that for others if they can connect."""
    address = ipaddress.ip_address(host)
    if address.is_unspecified:
        outward = next(iter(_interface_addresses() if address.version == 4 else ()), own_names()[1])
        return f"http://localhost:{port}/", f"http://{outward}:{port}/"
    url = f"http://[{host}]:{port}/" if address.version == 6 else f"http://{host}:{port}/"
    return url, None if address.is_loopback else url
