"""Acting on a condition while the main thread is busy or waiting."""

import contextlib
import threading
from collections.abc import Callable, Iterator

POLL_SECONDS = 0.2


@contextlib.contextmanager
def polling(condition: Callable[[], bool], action: Callable[[], object]) -> Iterator[None]:
    """During the block, a thread tests `condition` again and again, and acts whenever it holds."""
    finished = threading.Event()

    def poll() -> None:
        while not finished.wait(POLL_SECONDS):
            if condition():
                action()

    thread = threading.Thread(target=poll, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
