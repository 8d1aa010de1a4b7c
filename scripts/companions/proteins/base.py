from typing import TYPE_CHECKING

from linkstack.companions.proteins.dataset import Proteins
from linkstack.companions.proteins.stages import base_scores
from linkstack.core.workflow.fitting import Fitting
from linkstack.core.workflow.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    scope, fitting = snakemake.params.scope, Fitting(**snakemake.params.fitting)
    data = Proteins(snakemake.input.dataset, scope["terms"])
    data.save_scores(
        snakemake.output[0],
        base_scores(data, snakemake.wildcards.base, snakemake.params.settings, scope["folds"], fitting),
    )
