from pathlib import Path
from typing import TYPE_CHECKING

from linkstack.api import Run
from linkstack.core.workflow.jobs import job
from linkstack.papers.report.assemble import write_report

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    run, params = Run(Path(snakemake.input.scorer).parent), snakemake.params
    write_report(snakemake.output[0], snakemake.input, params.title, params.ratios, params.components, run.recommend)
