"""Progress for a person who waits at a terminal: one line that names the step and its time, and is then erased."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_steps: list[list[str]] = []  # those under way, each within the one before, with how far it has come


@contextmanager
def waiting(step: str) -> Iterator[None]:
    """Steps may be nested, and what they print or log appears above the line. A server's threads show nothing."""
    if not (sys.stderr and sys.stderr.isatty() and threading.current_thread() is threading.main_thread()):
        yield
        return
    _steps.append([step])
    try:
        if len(_steps) > 1:
            yield
        else:
            with _line():
                yield
    finally:
        _steps.pop()


def so_far(text: str) -> None:
    """Say how far the step has come, if one is shown."""
    if _steps:
        _steps[-1][1:] = [text]


@contextmanager
def _line() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    terminal, is_shared = sys.stderr, bool(sys.stdout and sys.stdout.isatty())
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.fields[step]}", markup=False)
    console = Console(stderr=True, soft_wrap=True)
    line = Progress(*columns, console=console, transient=True, redirect_stdout=is_shared, refresh_per_second=4)
    line.add_task("", total=None, step=_LatestStep())
    handlers = [
        each
        for each in (*logging.getLogger("linkstack").handlers, *logging.root.handlers)
        if isinstance(each, logging.StreamHandler) and each.stream is terminal
    ]
    with line:
        console.show_cursor()  # or a kill would leave it hidden
        for handler in handlers:
            handler.setStream(sys.stderr)  # which now prints above the line
        try:
            yield
        finally:
            for handler in handlers:
                handler.setStream(terminal)


class _LatestStep:
    def __str__(self) -> str:
        return "".join(": ".join(step) for step in _steps[-1:])
