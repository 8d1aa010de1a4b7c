from typing import TYPE_CHECKING

from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.settings import GCNSettings
from linkstack.companions.proteins.stages import stacked_scores
from linkstack.core.workflow.fitting import Fitting
from linkstack.core.workflow.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    scope, fitting = snakemake.params.scope, Fitting(**snakemake.params.fitting)
    data = Proteins(snakemake.input.dataset, scope["terms"])
    bases = [data.load_scores(path) for path in snakemake.input.bases]
    data.save_scores(
        snakemake.output[0],
        stacked_scores(data, bases, GCNSettings(**snakemake.params.settings), scope["folds"], fitting),
    )
