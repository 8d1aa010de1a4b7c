"""Know which runs in a folder are alive, so that the next one can take over from one that was killed.

Each run keeps a file locked, and the system unlocks it when the run dies, however that happens.
"""

import atexit
import fcntl
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import psutil

RUNS = Path(".snakemake/runs")


class ThisRun:
    """The run in the working folder. Make it before Snakemake takes its own lock."""

    def __init__(self) -> None:
        RUNS.mkdir(parents=True, exist_ok=True)
        self._mark = NamedTemporaryFile("w", dir=RUNS, buffering=1)  # noqa: SIM115
        self._dead: list[Path] = []
        atexit.register(self._mark.close)
        with suppress(OSError):  # a file system without locks tells nothing
            fcntl.flock(self._mark, fcntl.LOCK_EX)
            self._mark.write(_here())
            self._take_over()

    def has_started(self, has_remote_jobs: bool) -> None:
        """Call it once Snakemake has its lock, which shows that no dead run's lock is in the way."""
        if has_remote_jobs:  # which may outlive it on other machines
            self._mark.write("and others\n")
        for path in self._dead:
            path.unlink(missing_ok=True)

    def _take_over(self) -> None:
        others = {path: path.read_text() for path in RUNS.iterdir() if path.name != Path(self._mark.name).name}
        if not others or any(map(_is_held, others)):
            return
        self._dead = list(others)
        if set(others.values()) <= {_here(), ""}:
            clear_leftovers(Path())
            with NamedTemporaryFile(suffix=".smk") as no_rules:
                unlock = "--snakefile", no_rules.name, "--unlock", "--profile", "none", "--workflow-profile", "none"
                subprocess.run([sys.executable, "-m", "snakemake", *unlock], capture_output=True)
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
