"""What Ctrl-C and SIGTERM do while there is something to save or to clear away."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

STOP_PASSED_ON = threading.Event()
"""Set in a worker while the process that gave it its task has been asked to stop."""

_ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextlib.contextmanager
def _handling(numbers: Iterable[int], handler: Callable[[int, Any], None]) -> Iterator[None]:
    """Use a handler for some signals. Outside the main thread, where Python allows none, don't."""
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


class StopRequest:
    """Whether this process, or the one that it works for, has been asked to stop."""

    def __init__(self) -> None:
        self._signalled = False

    def is_set(self) -> bool:
        """True once it has been asked."""
        return self._signalled or STOP_PASSED_ON.is_set()

    def on_signal(self, *_: object) -> None:
        """Note the first signal, and raise at the second."""
        if self._signalled:
            raise KeyboardInterrupt
        self._signalled = True


@contextlib.contextmanager
def stop_requests() -> Iterator[StopRequest]:
    """Let the block choose when to stop: the first Ctrl-C or SIGTERM only sets the request.

    A second raises `KeyboardInterrupt` at once. A stop that is passed on to a worker does not count
    as one of the two, as a cluster's scheduler signals the workers too.
    """
    request = StopRequest()
    with _handling([signal.SIGINT, signal.SIGTERM], request.on_signal):
        yield request


@contextlib.contextmanager
def cleanup_before_exit() -> Iterator[None]:
    """Run the block's `finally` clauses before SIGTERM or SIGHUP ends the process.

    A signal that the program handles or ignores is left to the program.
    """
    received = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    fatal = [number for number in _ENDING if signal.getsignal(number) == signal.SIG_DFL]
    try:
        with _handling(fatal, unwind):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


@contextlib.contextmanager
def stops_postponed() -> Iterator[None]:
    """Finish a brief block before Ctrl-C, SIGTERM or SIGHUP takes effect."""
    received: list[int] = []
    try:
        with _handling([signal.SIGINT, *_ENDING], lambda number, _: received.append(number)):
            yield
    finally:
        for number in received:
            signal.raise_signal(number)
