"""Where the server listens, and the address by which other machines reach it."""

import contextlib
import errno
import ipaddress
import os
import socket
from urllib.parse import urlsplit

import ifaddr

from curling_env.support.errors import InputError, show

_USUAL_PORTS = {"http": 80, "https": 443}


def listen(host: str, port: int) -> socket.socket:
    """A listening socket, or one sentence on why there is none."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        ipv4 = [one for one in found if one[0] == socket.AF_INET]
        family, kind, protocol, _, address = (ipv4 or found)[0]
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
        if parts.scheme in _USUAL_PORTS and parts.hostname:
            place = parts.netloc
            if parts.port == _USUAL_PORTS[parts.scheme]:
                place = place.rpartition(":")[0]
            return f"{parts.scheme}://{place.lower()}{parts.path.rstrip('/')}/"
    raise InputError(f"--public-url must be like https://curling.example.org, not {show(url)}.")


def _local_name() -> str:
    return socket.gethostname().split(".")[0] + ".local"


def own_names() -> list[str]:
    """The names that this machine goes by on a local network."""
    return [socket.gethostname(), _local_name()]


def _network_address() -> str | None:
    """This machine's first IPv4 address that other machines can reach, if it has one."""
    for adapter in ifaddr.get_adapters():
        for found in adapter.ips:
            if found.is_IPv4:
                address = ipaddress.IPv4Address(found.ip)
                if not (address.is_loopback or address.is_link_local):
                    return str(address)
    return None


def urls(host: str, port: int) -> tuple[str, str | None]:
    """For a bound IP address: the URL for this machine, and that for others if they can connect."""
    address = ipaddress.ip_address(host)
    if address.is_unspecified:
        outward = _network_address() if address.version == 4 else None
        return f"http://localhost:{port}/", f"http://{outward or _local_name()}:{port}/"
    url = f"http://[{host}]:{port}/" if address.version == 6 else f"http://{host}:{port}/"
    return url, None if address.is_loopback else url
