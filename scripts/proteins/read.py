from typing import TYPE_CHECKING

from linkstack.core.jobs import input_paths, job
from linkstack.proteins.inputs import prepare

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    prepare(input_paths(snakemake), snakemake.params.min_taxon, snakemake.output.dataset)
