"""A run's log for TensorBoard.

Its own writers use a thread, in which a full disk would be a traceback that the run cannot catch.
"""

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from curling_env.support.files import writing


@contextlib.contextmanager
def scalar_log(folder: Path, first_step: int) -> Iterator[Callable[[int, Mapping], None]]:
    """Yield a function that logs named numbers at a step.

    Whatever earlier logs in the folder hold from `first_step` on is hidden.
    """
    from tensorboard.compat.proto.event_pb2 import Event, SessionLog
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.summary.writer.record_writer import RecordWriter

    file = folder / f"events.out.tfevents.{time.time():.6f}"
    with writing(file):
        folder.mkdir(exist_ok=True)
        records = RecordWriter(file.open("xb", buffering=0))

    def write(**fields: Any) -> None:
        with writing(file):
            records.write(Event(wall_time=time.time(), **fields).SerializeToString())

    def log(step: int, numbers: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in numbers.items()]
        write(step=step, summary=Summary(value=values))

    with contextlib.closing(records):
        write(file_version="brain.Event:2")
        write(step=first_step, session_log=SessionLog(status=SessionLog.START))
        yield log
