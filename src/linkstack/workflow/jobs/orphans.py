"""Jobs outlive a Snakemake that is killed. Each job records its process, so that a later run can stop it."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

RUNS = Path(".snakemake/runs")  # it has a folder for each run that has not ended by itself
JOBS = "LINKSTACK_JOBS"  # the variable that names the folder in which a run's jobs record themselves


def record_job() -> None:
    """Record this process by its id and its start time, since the system gives an id out again."""
    if jobs := os.environ.get(JOBS):
        try:
            Path(jobs, f"{os.getpid()} {psutil.Process().create_time()}").touch()
        except FileNotFoundError:
            sys.exit("error: the run that started this job is over")


def clear_leftovers(folder: Path) -> None:
    """Kill the recorded jobs that still run in a run's folder, and delete the partial files that killed jobs leave."""
    killed = []
    for jobs in list((folder / RUNS).glob("*/jobs")):
        # After the rename, a job that is only now starting cannot record itself, and so stops.
        for record in jobs.rename(jobs.with_name("stopped")).iterdir():
            pid, started = record.name.split()
            with suppress(psutil.NoSuchProcess):
                if (job := psutil.Process(int(pid))).create_time() == float(started):
                    job.kill()
                    killed.append(job)
    psutil.wait_procs(killed, timeout=2)
    for outputs in ("cached_scores", "submissions"):
        for partial in (folder / outputs).rglob(".*.part"):
            partial.unlink()
