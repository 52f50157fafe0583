"""Progress bars. They go to standard error, which leaves standard output to results."""

import contextlib
import time
from collections.abc import Iterator
from typing import Protocol

from rich import progress
from rich.console import Console

_LOG_SECONDS = 20.0


class Advance(Protocol):
    """Reports that `amount` more of the work is done, with a note such as the current score."""

    def __call__(self, amount: float, note: str | None = None) -> None: ...


@contextlib.contextmanager
def progress_bar(label: str, total: float, done: float = 0, show: bool = True) -> Iterator[Advance]:
    """Show a bar with the time left. Without a terminal, print it as a line now and then."""
    console = Console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=24),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left  {task.fields[note]}", markup=False),
        console=console,
        transient=True,
        disable=not (show and console.is_terminal),
        speed_estimate_period=120,
    )
    task = bar.add_task(label, total=total, completed=int(done), note="")
    logged = time.monotonic()

    def advance(amount: float, note: str | None = None) -> None:
        nonlocal logged
        if note is not None:
            bar.update(task, note=note)
        bar.advance(task, amount)
        if show and not console.is_terminal and time.monotonic() - logged > _LOG_SECONDS:
            logged = time.monotonic()
            console.print(bar.get_renderable())

    with contextlib.nullcontext() if bar.disable else bar:
        yield advance
