from typing import TYPE_CHECKING

from linkstack.core.jobs import job
from linkstack.papers.report.assemble import write_report

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    write_report(snakemake.output[0], snakemake.input, snakemake.params.title, snakemake.params.ratios)
