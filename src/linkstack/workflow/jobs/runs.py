"""Know which runs in a folder are alive, so that the next one can take over from one that was killed.

Each run keeps a file locked, and the system unlocks it when the run dies, however that happens.
"""

import atexit
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile, mkdtemp

from filelock import FileLock

from linkstack.workflow.jobs.orphans import JOBS, RUNS, clear_leftovers


class ThisRun:
    """The run in the working folder. Make it before Snakemake takes its own lock."""

    def __init__(self) -> None:
        RUNS.mkdir(parents=True, exist_ok=True)
        others = [path for path in RUNS.iterdir() if path.is_dir()]
        self._folder = Path(mkdtemp(f"@{socket.gethostname()}", dir=RUNS)).absolute()
        self._lock, self._dead = FileLock(self._folder / "lock"), list[Path]()
        atexit.register(shutil.rmtree, self._folder, ignore_errors=True)
        with suppress(OSError):  # another run is alive, or the file system has no locks and so tells nothing
            self._lock.acquire()
            for other in others:
                with FileLock(other / "lock", timeout=0):
                    pass
            self._dead = others
            if others and all(map(_ran_only_here, others)):
                clear_leftovers(Path())
                _remove_snakemakes_lock()
                self._forget_the_dead()

    def has_started(self, has_remote_jobs: bool) -> None:
        """Call it once Snakemake has its lock, which shows that no dead run's lock is in the way."""
        if has_remote_jobs:
            (self._folder / "remote").touch()
        else:
            (self._folder / "jobs").mkdir()
            os.environ[JOBS] = str(self._folder / "jobs")
        self._forget_the_dead()

    def _forget_the_dead(self) -> None:
        for folder in self._dead:
            shutil.rmtree(folder, ignore_errors=True)


def _ran_only_here(run: Path) -> bool:
    """Jobs on another machine may still be running, and cannot be stopped from here."""
    return run.name.endswith(f"@{socket.gethostname()}") and not (run / "remote").exists()


def _remove_snakemakes_lock() -> None:
    with NamedTemporaryFile(suffix=".smk") as no_rules:
        unlock = "--snakefile", no_rules.name, "--unlock", "--profile", "none", "--workflow-profile", "none"
        subprocess.run([sys.executable, "-m", "snakemake", *unlock], capture_output=True)
