"""Spare Snakemake two chores that no option turns off, and that hold up each of our many short jobs."""

from typing import Any

from snakemake.io import _IOFile


def speed_up_scheduling(workflow: Any) -> None:
    """Call it before the first job."""
    # The limiter starts one more endless timer with each job, and each tick looks at every waiting job's files.
    workflow.scheduler.job_rate_limiter = None
    # For each output of a job, Snakemake looks at every input's size, even where none can be small enough.
    if workflow.dag.max_checksum_file_size == 0:
        _IOFile.is_checksum_eligible = _never


async def _never(self: Any, threshold: Any) -> bool:
    return False
