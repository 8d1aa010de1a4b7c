"""Spare Snakemake two chores that no option turns off, and that hold up each of our many short jobs."""

from typing import Any


def speed_up_scheduling(workflow: Any, file_class: Any) -> None:
    """Call it before the first job, with Snakemake's class of files. The package itself never imports Snakemake."""
    # The limiter starts one more endless timer with each job, and each tick looks at every waiting job's files.
    workflow.scheduler.job_rate_limiter = None
    # For each output of a job, Snakemake looks at every input's size, even where it is to take no checksums.
    if workflow.dag.max_checksum_file_size == 0:
        file_class.is_checksum_eligible = _never


async def _never(self: Any, threshold: Any) -> bool:
    return False
