"""Know which runs in a folder are alive, so that the next one can take over from one that was killed.

Each run keeps a file locked, and the system unlocks it when the run dies, however that happens.
"""

import atexit
import fcntl
import os
import socket
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import psutil

RUNS, LOCKS = Path(".snakemake/runs"), Path(".snakemake/locks")


class ThisRun:
    """The run in the working folder. Make it before Snakemake takes its own lock."""

    def __init__(self) -> None:
        RUNS.mkdir(parents=True, exist_ok=True)
        self._mark = NamedTemporaryFile("w", dir=RUNS, buffering=1)  # noqa: SIM115
        atexit.register(self._mark.close)
        with suppress(OSError):  # a file system without locks tells nothing
            fcntl.flock(self._mark, fcntl.LOCK_EX)
            self._mark.write(_here())
            self._take_over()

    def has_remote_jobs(self) -> None:
        """Note that its jobs may outlive it on other machines."""
        self._mark.write("and others\n")

    def _take_over(self) -> None:
        others = {path: path.read_text() for path in RUNS.iterdir() if path.name != Path(self._mark.name).name}
        if not others or any(map(_is_held, others)):
            return
        if set(others.values()) <= {_here(), ""}:
            clear_leftovers(Path())
            for lock in LOCKS.glob("*.lock"):
                lock.unlink()
        if not any(LOCKS.glob("*.lock")):
            for path in others:
                path.unlink()


def clear_leftovers(folder: Path) -> None:
    """Kill the jobs that still run in a run's folder, and delete its partial files.

    Jobs outlive a Snakemake that is killed, and a killed job leaves its partial file.
    """
    scripts = str(folder.resolve() / ".snakemake/scripts") + os.sep
    jobs = [
        job for job in psutil.process_iter(["cmdline"]) if any(scripts in word for word in job.info["cmdline"] or [])
    ]
    for job in jobs:
        with suppress(psutil.NoSuchProcess):
            job.kill()
    psutil.wait_procs(jobs, timeout=2)
    for outputs in ("cached_scores", "submissions"):
        for partial in (folder / outputs).rglob(".*.part"):
            partial.unlink()


def _here() -> str:
    return f"{socket.gethostname()}\n"


def _is_held(path: Path) -> bool:
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
