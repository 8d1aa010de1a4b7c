from typing import TYPE_CHECKING

from linkstack.core.jobs import job
from linkstack.proteins.dataset import Proteins
from linkstack.proteins.settings import GCNSettings
from linkstack.proteins.stages import Fitting, stacked_scores

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    fitting = Fitting(**snakemake.params.fitting)
    data = Proteins(snakemake.input.dataset, fitting.terms)
    bases = [data.load_scores(path) for path in snakemake.input.bases]
    data.save_scores(
        snakemake.output[0], stacked_scores(data, bases, GCNSettings(**snakemake.params.settings), fitting)
    )
