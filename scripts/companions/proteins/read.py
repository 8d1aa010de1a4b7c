from typing import TYPE_CHECKING

from linkstack.companions.proteins.inputs import prepare
from linkstack.workflow.jobs.job import input_paths, job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    prepare(input_paths(snakemake), snakemake.params.min_taxon, snakemake.output.dataset)
