from typing import TYPE_CHECKING

from linkstack.companions.traffic.rows import Day
from linkstack.companions.traffic.sampling import Draw
from linkstack.workflow.jobs.job import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    days, test = map(Day.load, snakemake.input.days), Day.load(snakemake.input.test)
    Draw.of(days, test, **snakemake.params.sampling).save(snakemake.output.dataset)
