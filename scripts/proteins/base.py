from typing import TYPE_CHECKING

from linkstack.core.jobs import job
from linkstack.proteins.dataset import Proteins
from linkstack.proteins.stages import Fitting, base_scores

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    fitting = Fitting(**snakemake.params.fitting)
    data = Proteins(snakemake.input.dataset, fitting.terms)
    data.save_scores(
        snakemake.output[0], base_scores(data, snakemake.wildcards.base, snakemake.params.settings, fitting)
    )
