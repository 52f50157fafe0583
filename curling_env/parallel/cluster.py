"""Running packed calls on a Ray cluster. Ray itself starts a task again when its worker dies."""

import contextlib
import logging
import socket
import urllib.parse
from typing import Any

from curling_env.parallel.child import run_call
from curling_env.support.errors import InputError, require_extra, show
from curling_env.support.version import __version__

CONNECT_SECONDS = 5.0

_GRPC_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"


def _check_address(address: str) -> None:
    """Refuse at once what Ray would go on trying for many minutes."""
    try:
        parts = urllib.parse.urlsplit("//" + address.removeprefix("ray://"))
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port):
        raise InputError(f"A Ray address is HOST:PORT or auto, not {show(address)}.")
    try:
        connection = socket.create_connection((host, port), CONNECT_SECONDS)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"No Ray cluster answers at {address} ({reason}).") from None
    with connection, contextlib.suppress(OSError):
        connection.sendall(_GRPC_GREETING)
        if connection.recv(1) in (b"H", b"<"):  # A status line or an error page.
            raise InputError(
                f"{address} is a web server, such as Ray's dashboard; give the address that "
                "`ray start --head` printed, usually with port 6379."
            )


def _run_if_same(version: str, call: bytes) -> bytes | str:
    """The reply, or this node's version if that is not the caller's."""
    return run_call(call) if version == __version__ else __version__


class Cluster:
    """A connection to a running cluster. One that the caller has already made is used and kept."""

    def __init__(self, address: str, attempts: int) -> None:
        require_extra("cluster", "A Ray cluster")
        address = str(address).strip()
        if address != "auto":
            _check_address(address)
        import ray

        self._ray = ray
        self._ours = not ray.is_initialized()
        if self._ours:
            try:
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except Exception as error:  # Of many kinds: versions, tokens, missing packages.
                reason = str(error).strip().partition("\n")[0]
                raise InputError(f"Cannot join a Ray cluster at {address}: {reason}") from None
        # Ray sets OMP_NUM_THREADS to a task's CPUs, which holds BLAS to one thread.
        self._remote = ray.remote(num_cpus=1, max_retries=attempts - 1)(_run_if_same)
        self.count = max(1, int(ray.cluster_resources().get("CPU", 0)))

    def submit(self, call: bytes) -> Any:
        return self._remote.remote(__version__, call)

    def result(self, future: Any) -> bytes:
        try:
            reply = self._ray.get(future)
        except self._ray.exceptions.RayError as error:
            reason = str(error).strip().rpartition("\n")[2]
            raise InputError(
                f"Ray could not finish a task; does every node have curling-env? ({reason})"
            ) from error
        if isinstance(reply, str):
            raise InputError(
                f"A Ray node has curling-env {reply}, and this is {__version__}; "
                "install the same version on every node."
            )
        return reply

    def cancel(self, future: Any) -> None:
        if self._ray.is_initialized():  # Any other call would start a cluster of its own.
            self._ray.cancel(future)

    def close(self) -> None:
        if self._ours:
            self._ours = False
            self._ray.shutdown()
