from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.companions.traffic.encodings import tally
from linkstack.companions.traffic.rows import Day
from linkstack.companions.traffic.settings import Clock
from linkstack.workflow.jobs.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    day = Day.read(Path(snakemake.input[0]), Clock(**snakemake.params.clock), snakemake.params.labelled)
    day.save(snakemake.output.dataset, tally=tally(day))
