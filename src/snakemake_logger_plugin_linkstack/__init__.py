"""The quiet console of `linkstack run`, as a logger plugin. Snakemake finds it by this package's name.

It shows a progress bar and linkstack's own messages, and Snakemake's only where they explain something.
"""

import logging
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent


class LogHandler(LogHandlerBase):
    """Follows a run by its events. A record with the attribute `from_linkstack` is always shown."""

    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        from linkstack.common.waiting import waiting  # not above, since any Snakemake run imports every plugin

        self.planning = ExitStack()
        if sys.stdout.isatty():  # a listing that goes through a pipe would run into the line
            self.planning.enter_context(waiting("Planning the jobs"))
        self.console = Console(stderr=True)
        self.bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("jobs"),
            TimeElapsedColumn(),
            TextColumn("{task.description}"),
            console=self.console,
            redirect_stdout=False,
            redirect_stderr=False,
            refresh_per_second=2,
        )
        self.task = self.bar.add_task("")
        self.folder: Path | None = None  # the run's, once it has started
        self.running: dict[int, Any] = {}  # the jobs' first records, by id
        self.shown: set[str] = set()
        self.unshown: list[str] = []  # Snakemake's words, which are the answer if no job runs
        self.errors: list[str] = []  # and those that are needed if no job's log explains its failure
        self.has_jobs = self.is_explained = False

    def emit(self, record: Any) -> None:
        event = getattr(record, "event", None)
        if hasattr(record, "from_linkstack"):
            self.is_explained |= record.levelno >= logging.ERROR
            self._show(record.getMessage())
        elif event == LogEvent.WORKFLOW_STARTED:
            self.folder = Path.cwd()  # Snakemake has changed to it, and changes back before the last records arrive
        elif event == LogEvent.RUN_INFO:
            self.bar.update(self.task, total=record.stats["total"])
        elif event == LogEvent.JOB_INFO:
            self.has_jobs, self.running[record.jobid] = True, record
            self.planning.close()
            self.bar.start()
        elif event == LogEvent.JOB_FINISHED:
            self._end_job(record.job_id)
        elif event == LogEvent.JOB_ERROR:
            self._end_job(record.jobid)
            self.errors.append(self.format(record))
        elif event == LogEvent.PROGRESS:
            self.bar.update(self.task, completed=record.done, total=record.total)
            if record.done == record.total:
                self.bar.stop()
        elif record.levelno >= logging.ERROR:
            self.errors.append(self.format(record))
        elif event is None:
            self.unshown.append(self.format(record))
        self.bar.update(self.task, description=self._rules())

    def close(self) -> None:
        self.planning.close()
        if self.bar.live.is_started:
            self.bar.stop()
        if self.is_explained:
            last_words = ["The run stopped. Finished jobs are kept."] if self.has_jobs else []
        elif self.errors or self.has_jobs:
            last_words = self.errors
        else:
            last_words = self.unshown[-1:] if self.folder else self.unshown
        for text in last_words:
            self._show(text)
        self.unshown, self.errors, self.is_explained = [], [], False  # Python closes a handler again as it exits
        super().close()

    def _end_job(self, number: int) -> None:
        from linkstack.workflow.jobs.logs import messages_in

        job = self.running.pop(number, None)
        logs = [Path(self.folder or "", log) for log in job.log] if job else []
        errors = messages_in(logs, "ERROR")
        self.is_explained |= bool(errors)
        for text in [*messages_in(logs, "WARNING"), *errors]:
            if text not in self.shown:
                self._show(text)

    def _rules(self) -> str:
        return ", ".join(dict.fromkeys(job.rule_name for job in self.running.values()))

    def _show(self, text: str) -> None:
        self.planning.close()
        self.shown.add(text)
        self.console.print(text, markup=False, emoji=False, highlight=False, soft_wrap=True)
