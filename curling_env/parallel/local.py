"""Running packed calls in several processes on this machine."""

import contextlib
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from curling_env.parallel.child import Child, ChildDiedError
from curling_env.support.errors import InputError


class LocalPool:
    """Threads that each drive one child, which a thread starts when it first has a call."""

    def __init__(self, count: int, attempts: int) -> None:
        self._threads = ThreadPoolExecutor(count)
        self._attempts = attempts
        self._children: dict[int, Child] = {}
        self._lock = threading.Lock()
        self._closed = False

    def _run(self, call: bytes) -> bytes:
        thread = threading.get_ident()
        for _ in range(self._attempts):
            with self._lock:
                if self._closed:
                    raise RuntimeError("The workers were closed.")
                if thread not in self._children:
                    self._children[thread] = Child()
                child = self._children[thread]
            try:
                return child.call(call)
            except ChildDiedError as death:
                status = death.args[0]
                with self._lock:
                    del self._children[thread]
        raise InputError(
            f"A worker died {self._attempts} times on the same task (exit status {status}); "
            "if memory ran out, use fewer workers."
        )

    def submit(self, call: bytes) -> Future[bytes]:
        """Start a call, or queue it."""
        return self._threads.submit(self._run, call)

    def submit_stoppable(
        self, calls: Iterable[bytes]
    ) -> tuple[list[Future[bytes]], Callable[[], None]]:
        """Submit calls. The function returned cancels those queued and asks the rest to stop."""
        futures = [self.submit(call) for call in calls]

        def pass_stop_on() -> None:
            for future in futures:
                future.cancel()
            with self._lock:
                children = list(self._children.values())
            for child in children:
                child.pass_stop_on()

        return futures, pass_stop_on

    def result(self, future: Future[bytes]) -> bytes:
        """Wait for a call's reply."""
        while True:  # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
            with contextlib.suppress(TimeoutError):
                return future.result(1.0)

    def cancel(self, future: Future[bytes]) -> None:
        """Drop a call that has not started."""
        future.cancel()

    def close(self) -> None:
        """Kill the children, whatever they are doing."""
        with self._lock:
            self._closed = True
            children = list(self._children.values())
        for child in children:
            child.kill()
        self._threads.shutdown(cancel_futures=True)
