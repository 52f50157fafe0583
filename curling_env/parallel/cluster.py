"""Running packed calls on a Ray cluster."""

import contextlib
import logging
import socket
import urllib.parse
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from curling_env.parallel.child import run_call
from curling_env.parallel.polling import polling
from curling_env.support.errors import InputError, require_extra, show
from curling_env.support.fingerprint import package_digest
from curling_env.support.stops import STOP_PASSED_ON
from curling_env.support.version import __version__

CONNECT_SECONDS = 5.0

_GRPC_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"


def _check_address(address: str) -> None:
    """Refuse at once a closed port or a web server, which Ray would try for many minutes."""
    try:
        parts = urllib.parse.urlsplit("//" + address.removeprefix("ray://"))
        host = parts.hostname
        port = parts.port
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


def explain_failure(error: Exception) -> str:
    """Why Ray gave a task up. An exception of the task's own comes as a reply instead."""
    from ray import exceptions

    lines = str(error).strip().splitlines() or [""]
    more = "give the nodes more, or start them with a smaller --num-cpus"
    if isinstance(error, exceptions.OutOfMemoryError):
        return f"Ray killed a task because its node ran out of memory; {more}."
    if isinstance(error, exceptions.WorkerCrashedError):
        return f"A Ray worker died at every attempt at a task; if memory ran out, {more}."
    if lines[-1].startswith(("ModuleNotFoundError", "ImportError")):
        return (
            f"A Ray node cannot run curling-env ({lines[-1]}); install the same version on "
            "every node."
        )
    reason = lines[-1] if isinstance(error, exceptions.RayTaskError) else lines[0]
    return f"Ray could not finish a task ({type(error).__name__}: {reason.rstrip('.')})."


def _installed() -> str:
    """This machine's curling-env: its version, and a digest of its files."""
    return f"{__version__} (code {package_digest()[:12]})"


def _run_if_same(expected: str, call: bytes, stops: Any = None) -> bytes | str:
    """On a node: a call's reply, or what the node has installed if that is not as expected.

    `stops` is a Ray queue, into which the caller puts something to ask its calls to stop.
    """
    if _installed() != expected:
        return _installed()
    if stops is None:
        return run_call(call)
    if not stops.empty():
        STOP_PASSED_ON.set()
    try:
        with polling(lambda: not stops.empty(), STOP_PASSED_ON.set):
            return run_call(call)
    finally:
        STOP_PASSED_ON.clear()


class _Future(NamedTuple):
    """A call that was submitted: the arguments of `_run_if_same`, and Ray's reference."""

    arguments: tuple[Any, ...]
    reference: Any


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
        # If it may retry at all, it retries a task killed for memory for ever, so we count instead.
        self._remote = ray.remote(num_cpus=1, max_retries=0)(_run_if_same)
        self._attempts = attempts
        self.count = max(1, int(ray.cluster_resources().get("CPU", 0)))

    def _start(self, *arguments: Any) -> _Future:
        return _Future(arguments, self._remote.remote(*arguments))

    def submit(self, call: bytes) -> _Future:
        """Start a call, or queue it."""
        return self._start(_installed(), call)

    def submit_stoppable(self, calls: Iterable[bytes]) -> tuple[list[_Future], Callable[[], None]]:
        """Submit calls. The function returned asks them to stop, and their replies still come."""
        from ray.util.queue import Queue

        stops = Queue(actor_options={"num_cpus": 0})
        return [self._start(_installed(), call, stops) for call in calls], lambda: stops.put(True)

    def result(self, future: _Future) -> bytes:
        """Wait for a call's reply, and start it again if its worker dies."""
        errors = self._ray.exceptions
        for attempt in range(1, self._attempts + 1):
            try:
                reply = self._ray.get(future.reference)
                break
            except errors.RayError as error:
                if attempt == self._attempts or isinstance(error, errors.RayTaskError):
                    raise InputError(explain_failure(error)) from error
                # It queues behind the others and none is added, so in the end it runs alone.
                future = self._start(*future.arguments)
        if isinstance(reply, str):
            raise InputError(
                f"A Ray node has curling-env {reply}, and this is {_installed()}; "
                "install the same code on every node."
            )
        return reply

    def cancel(self, future: _Future) -> None:
        """Drop a call, or interrupt it."""
        if self._ray.is_initialized():  # Any other call would start a cluster of its own.
            self._ray.cancel(future.reference)

    def close(self) -> None:
        """Leave the cluster, unless the caller had joined it already."""
        if self._ours:
            self._ours = False
            self._ray.shutdown()
