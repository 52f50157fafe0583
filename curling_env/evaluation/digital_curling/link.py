"""The connection to a server: one JSON object a line, over TCP."""

import contextlib
import json
import socket
from typing import Any
from urllib.parse import urlsplit

from curling_env.support.errors import InputError, show
from curling_env.support.files import parse_json

MAX_LINE_BYTES = 8_000_000
"""A server may be set to send every stone's trajectory with each update."""
GREETING_SECONDS = 30.0


def parse_address(address: str) -> tuple[str, int]:
    """The host and port of `HOST:PORT`."""
    text = address.strip()
    with contextlib.suppress(ValueError):
        parts = urlsplit(f"//{text}")
        if parts.netloc == text and "@" not in text and parts.hostname and parts.port:
            return parts.hostname, parts.port
    raise InputError(f"Expected HOST:PORT, such as localhost:10000, not {show(address)}.")


class ServerLink:
    """An open connection. Whatever goes wrong with it is an `InputError`."""

    def __init__(self, address: str) -> None:
        self.name = f"The server at {address}"
        try:
            self._socket = socket.create_connection(parse_address(address), GREETING_SECONDS)
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot connect to {address}: {reason}.") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._lines = self._socket.makefile("rb")

    def receive(self, *commands: str) -> dict[str, Any]:
        """The next message, which must be one of some commands. Only the first has a time limit."""
        try:
            line = self._lines.readline(MAX_LINE_BYTES + 1)
        except TimeoutError:
            raise InputError(f"{self.name} said nothing for {GREETING_SECONDS:g} s.") from None
        except OSError:
            line = b""
        self._socket.settimeout(None)
        if len(line) > MAX_LINE_BYTES:
            raise InputError(f"{self.name} sent a line past the limit of {MAX_LINE_BYTES:,} bytes.")
        if not line.endswith(b"\n"):
            raise self._hung_up()
        message = parse_json(line.decode(errors="replace"), f"{self.name} sent a line that")
        command = message.get("cmd") if isinstance(message, dict) else message
        if not isinstance(message, dict) or command not in commands:
            raise InputError(f"{self.name} sent {show(command)} where {commands[0]!r} was due.")
        return message

    def send(self, message: dict[str, Any]) -> None:
        """Send a message as one line of JSON."""
        try:
            self._socket.sendall(json.dumps(message).encode() + b"\n")
        except OSError:
            raise self._hung_up() from None

    def _hung_up(self) -> InputError:
        return InputError(f"{self.name} hung up before the game was over.")

    def close(self) -> None:
        """Hang up."""
        self._lines.close()
        self._socket.close()
