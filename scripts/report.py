from typing import TYPE_CHECKING

from linkstack.core.workflow.jobs import job
from linkstack.papers.report.assemble import write_report

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    params = snakemake.params
    write_report(snakemake.output[0], snakemake.input, params.title, params.ratios, params.about)
