"""A Python process that runs pickled calls, and can be given up on and killed.

Unlike a `multiprocessing` child, it does not run the caller's script again, and gets its
environment before numpy loads. Unlike one of loky's, it ends when its parent does, fails no other
task when it dies, and is not broken by a `random.py` in the working folder.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from typing import IO, Any

import cloudpickle

from curling_env.parallel.watchdog import Watchdog
from curling_env.support.errors import InputError

COMPILE_SECONDS = 600.0
"""What a call's time limit becomes once one of our kernels starts to compile in it."""

_THREADS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
_COMPILING = b""
_START = (
    # On Windows, Ctrl-C reaches every process of the console, and is for the parent to act on.
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]\n"
    f"from {__name__} import serve; serve()"
)


class ChildDiedError(Exception):
    """The process ended before it answered. The argument is its exit status."""


def pack_call(function: Callable[[Any], Any], task: Any) -> bytes:
    """Pickle a call for `run_call`."""
    try:
        return cloudpickle.dumps((function, task))
    except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"The work cannot be pickled for a worker ({error}); use one worker, or name an "
            "agent by its file."
        ) from error


def run_call(call: bytes) -> bytes:
    """Make a packed call, and pickle its result or its exception for `unpack_reply`."""
    try:
        function, task = pickle.loads(call)
        return cloudpickle.dumps((True, function(task)))
    except Exception as error:
        note = f"In the worker:\n{traceback.format_exc()}"
        try:
            error.add_note(note)
            reply = cloudpickle.dumps((False, error))
            pickle.loads(reply)  # An exception with its own __init__ may pickle but not load.
        except Exception:
            reply = pickle.dumps((False, RuntimeError(note)))
        return reply


def unpack_reply(reply: bytes) -> Any:
    """Return a call's result, or raise its exception."""
    succeeded, value = pickle.loads(reply)
    if not succeeded:
        raise value
    return value


def _send(stream: IO[bytes], message: bytes) -> None:
    pickle.dump(message, stream)
    stream.flush()


def serve() -> None:
    """The child's side: answer calls until the parent's pipe closes."""
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a task prints or reads must not touch the pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    if hasattr(os, "register_at_fork"):  # A task's fork would hide this process's death.
        os.register_at_fork(after_in_child=lambda: os.dup2(nowhere, replies.fileno(), False))
    from curling_env.support import jit

    jit.on_compile.append(lambda _: _send(replies, _COMPILING))
    try:
        while True:
            _send(replies, run_call(pickle.load(calls)))
    except SystemExit as stop:  # A normal shutdown would wait for any thread that a task left.
        os._exit(stop.code % 256 if isinstance(stop.code, int) else int(stop.code is not None))
    finally:
        os._exit(1)


class Child:
    """The parent's side. With `quiet`, whatever the process prints is discarded."""

    def __init__(self, quiet: bool = False) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env={**os.environ, **{f"{library}_THREADS": "1" for library in _THREADS}},
            process_group=0,
        )
        self._watchdog = Watchdog(self._process.pid)
        assert self._process.stdin and self._process.stdout
        self._calls = self._process.stdin
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def _listen(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(Exception), stream:  # Its end, or a reply cut short.
            while True:
                self._replies.put(pickle.load(stream))
        self._replies.put(None)

    def call(self, call: bytes, seconds: float | None = None) -> bytes:
        """The reply to a packed call. `TimeoutError` and `ChildDiedError` end the child."""
        with contextlib.suppress(OSError, ValueError):  # The listener reports a death.
            _send(self._calls, call)
        try:
            while (reply := self._replies.get(timeout=seconds)) == _COMPILING:
                seconds = seconds and max(seconds, COMPILE_SECONDS)
        except queue.Empty:
            self.kill()
            raise TimeoutError from None
        if reply is None:
            self.kill()
            raise ChildDiedError(self._process.returncode)
        return reply

    def kill(self) -> None:
        """End the process and all that it has started, whatever they are doing."""
        self._watchdog.kill_now()
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            self._calls.close()
