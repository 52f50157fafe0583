"""A Python process that runs pickled calls, and can be given up on and killed.

Unlike a child of `multiprocessing` or pebble, it does not run the caller's script again, and gets
its environment before numpy loads. Unlike one of loky's, it ends when its parent does, fails no
other task when it dies, and is not broken by a `random.py` in the working folder.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from typing import IO, Any

import cloudpickle

from curling_env.parallel.cores import RUNS_TASKS
from curling_env.parallel.watchdog import Watchdog
from curling_env.support.errors import InputError
from curling_env.support.stops import STOP_PASSED_ON

COMPILE_SECONDS = 600.0
"""What a call's time limit becomes once one of our kernels starts to compile in it."""

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_COMPILING = b"compiling"
_STOP = b"stop"
_START = (
    # On Windows, Ctrl-C reaches every process of the console, and is for the parent to act on.
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]\n"
    f"from {__name__} import serve; serve()"
)


class ChildDiedError(Exception):
    """The process ended before it answered. The argument is its exit status."""


def pack_call(function: Callable[[Any], Any], task: Any) -> bytes:
    """Pickle a function and its one argument, for another process to call."""
    try:
        return cloudpickle.dumps((function, task))
    except (pickle.PicklingError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"The work cannot be pickled for a worker ({error}); use one worker, or name an "
            "agent by its file."
        ) from error


def run_call(call: bytes) -> bytes:
    """Make a packed call, and pickle its result or its exception as the reply."""
    RUNS_TASKS.set()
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


def _read_messages(stream: IO[bytes]) -> Iterator[bytes]:
    """The messages on a pipe, until it closes or one is cut short."""
    with contextlib.suppress(Exception), stream:
        while True:
            yield pickle.load(stream)


def _queue_calls(stream: IO[bytes], calls: queue.SimpleQueue[bytes | None]) -> None:
    """Read the parent's pipe in a thread, so that a stop is heard in the middle of a call."""
    for message in _read_messages(stream):
        if message == _STOP:
            STOP_PASSED_ON.set()
        else:
            STOP_PASSED_ON.clear()
            calls.put(message)
    calls.put(None)


def serve() -> None:
    """What a child runs: answer calls until the parent's pipe closes."""
    messages = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    # What a task prints or reads must not touch the pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    if hasattr(os, "register_at_fork"):  # A task's fork would hide this process's death.
        os.register_at_fork(
            after_in_child=lambda: os.dup2(nowhere, replies.fileno(), inheritable=False)
        )
    from curling_env.support import jit

    jit.on_compile.append(lambda _: _send(replies, _COMPILING))
    calls: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    threading.Thread(target=_queue_calls, args=[messages, calls], daemon=True).start()
    try:
        while call := calls.get():
            _send(replies, run_call(call))
    except SystemExit as stop:  # A normal shutdown would wait for any thread that a task left.
        if isinstance(stop.code, int):
            os._exit(stop.code % 256)
        os._exit(0 if stop.code is None else 1)
    finally:
        os._exit(1)


class Child:
    """A new process, to make calls in. With `quiet`, whatever the process prints is discarded."""

    def __init__(self, quiet: bool = False) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env={**os.environ, **_ONE_THREAD},
            process_group=0,
        )
        self._watchdog = Watchdog(self._process.pid)
        assert self._process.stdin and self._process.stdout
        self._calls = self._process.stdin
        self._telling = threading.Lock()
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def _listen(self, stream: IO[bytes]) -> None:
        for reply in _read_messages(stream):
            self._replies.put(reply)
        self._replies.put(None)

    def _tell(self, message: bytes) -> None:
        with self._telling, contextlib.suppress(OSError, ValueError):  # `_listen` reports a death.
            _send(self._calls, message)

    def pass_stop_on(self) -> None:
        """Tell the call in progress that a stop was asked for. Any thread may."""
        self._tell(_STOP)

    def call(self, call: bytes, seconds: float | None = None) -> bytes:
        """The reply to a packed call. `TimeoutError` and `ChildDiedError` end the child."""
        self._tell(call)
        try:
            while (reply := self._replies.get(timeout=seconds)) == _COMPILING:
                if seconds is not None:
                    seconds = max(seconds, COMPILE_SECONDS)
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
