"""Progress on stderr: a bar in a terminal, a line now and then in a log file."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 30
Advance = Callable[[int], None]
"""Is told each number done."""
_is_abandoned: ContextVar[threading.Event | None] = ContextVar("is_abandoned", default=None)


class Abandoned(Exception):
    """Nobody waits for this work any more."""


@contextmanager
def abandoned_when(event: threading.Event) -> Iterator[None]:
    """Once `event` is set, this thread's work raises `Abandoned` before its next batch."""
    token = _is_abandoned.set(event)
    try:
        yield
    finally:
        _is_abandoned.reset(token)


def stop_if_abandoned() -> None:
    if (event := _is_abandoned.get()) and event.is_set():
        raise Abandoned


def no_progress(count: int) -> None:
    """Is told each number done, and shows nothing."""


@contextmanager
def progress(
    title: str, total: int, done: int = 0, *, unit: str = "pairs", shown: bool | None = None
) -> Iterator[Advance]:
    """Yield a function to call with each number done. By default it shows when INFO is logged."""
    if not (log.isEnabledFor(logging.INFO) if shown is None else shown):
        yield no_progress
        return
    console = Console(stderr=True)
    draws_bar = console.is_terminal
    started = last_line = time.monotonic()
    done_before = done
    bar = Progress(title, BarColumn(), "{task.description}", console=console, disable=not draws_bar)
    task = bar.add_task("", total=total, completed=done)

    def advance(count: int) -> None:
        nonlocal done, last_line
        if not count:
            return
        done += count
        now = time.monotonic()
        rate = (done - done_before) / max(now - started, 1e-9)
        left = timedelta(seconds=round((total - done) / rate))
        status = f"{done:,}/{total:,} {unit}, {rate:,.1f} {unit}/s, {left} left"
        bar.update(task, completed=done, description=status)
        if not draws_bar and (done == total or now - last_line > _SECONDS_BETWEEN_LINES):
            last_line = now
            print(f"{title}: {status}", file=sys.stderr)

    with bar if draws_bar else nullcontext():
        yield advance
