"""A quiet console for a run: a progress bar, our own messages, and Snakemake's only if they explain something."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from linkstack.core.workflow.progress import OUR_MARK, QUIET

TOTAL, DONE = re.compile(r"total +(\d+)"), re.compile(r"(\d+) of (\d+) steps \(.*\) done")
STARTED, FINISHED = re.compile(r"(?:local)?rule (\w+):"), re.compile(r"Finished jobid: \d+ \(Rule: (\w+)\)")
FROM_A_JOB = re.compile(r"\[[^]]+\] ((warning|error): .*)")
FROM_A_LIBRARY = re.compile(r"\S+:\d+: (\w*Warning: .*)")
NOTHING_TO_DO, LOG = "Nothing to be done", re.compile(r"Complete log\(s\): (.*)")
KEPT_LINES = 200


class _Filter:
    """Reads a run's messages line by line, and shows those that matter."""

    def __init__(self, console: Console) -> None:
        columns = (
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("jobs"),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
        )
        self.bar = Progress(
            *columns, console=console, redirect_stdout=False, redirect_stderr=False, refresh_per_second=2
        )
        self.task, self.console = self.bar.add_task(""), console
        self.running: list[str] = []
        self.unshown: deque[str] = deque(maxlen=KEPT_LINES)
        self.shown: set[str] = set()
        self.has_jobs = self.explained = self.in_error = False
        self.log = ""

    def take(self, line: str) -> None:
        if line.startswith(OUR_MARK):
            self._show(line.removeprefix(OUR_MARK))
        elif found := FROM_A_JOB.fullmatch(line) or FROM_A_LIBRARY.fullmatch(line):
            self.explained |= found[1].startswith("error")
            self._show(found[1], once=True)
        else:
            self.unshown.append(line)
            self._follow(line)

    def finish(self, failed: bool) -> None:
        self.bar.stop() if self.bar.live.is_started else None
        if any(line.startswith(NOTHING_TO_DO) for line in self.unshown) and not failed:
            self._show("Everything is up to date.")
        elif (failed and not self.explained) or not self.has_jobs:
            self._show("\n".join(self.unshown)) if self.unshown else None
        elif failed:
            self._show(f"The run stopped. Finished jobs are kept. Snakemake's own log: {self.log}")

    def _follow(self, line: str) -> None:
        if (found := TOTAL.fullmatch(line.strip())) and not self.has_jobs:
            self.bar.update(self.task, total=int(found[1]))
        elif found := STARTED.fullmatch(line):
            self.has_jobs = True
            self.running.append(found[1])
            self.bar.start()
        elif (found := FINISHED.fullmatch(line)) and found[1] in self.running:
            self.running.remove(found[1])
        elif found := DONE.fullmatch(line):
            self.bar.update(self.task, completed=int(found[1]), total=int(found[2]))
            self.bar.stop() if found[1] == found[2] else None
        elif found := LOG.fullmatch(line):
            self.log = found[1]
        if line.endswith("the job failed") or line.startswith("Error in rule"):
            if not self.in_error:  # keep the failure and what follows it, but not the jobs before
                self.unshown = deque(list(self.unshown)[-(1 if line.startswith("[") else 30) :])
            self.in_error = True
        self.bar.update(self.task, description=", ".join(dict.fromkeys(self.running)))

    def _show(self, text: str, once: bool = False) -> None:
        if not (once and text in self.shown):
            self.shown.add(text)
            self.console.print(text, markup=False, emoji=False, highlight=False, soft_wrap=True)


@contextmanager
def quiet_console() -> Iterator[None]:
    """Filter all that this process and its children write to standard error."""
    terminal, (source, sink) = os.dup(2), os.pipe()
    messages = _Filter(Console(file=os.fdopen(terminal, "w", errors="replace")))

    def read() -> None:
        with os.fdopen(source, errors="replace") as lines:
            for line in lines:
                messages.take(line.rstrip("\n"))

    reader, failed = Thread(target=read, daemon=True), True
    reader.start()
    os.environ[QUIET] = "1"
    os.dup2(sink, 2)
    os.close(sink)
    try:
        yield
        failed = False
    except SystemExit as stop:
        failed = bool(stop.code)
        if isinstance(stop.code, str):  # one of our errors, which Python prints on the way out
            messages.explained, messages.has_jobs, failed = True, True, False
        raise
    finally:
        sys.stderr.flush()
        os.dup2(terminal, 2)
        reader.join(5)  # a job that outlives Snakemake keeps the pipe open
        messages.finish(failed)
