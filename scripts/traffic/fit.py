from typing import TYPE_CHECKING

from linkstack.core.datasets import CachedDataset
from linkstack.core.jobs import job
from linkstack.traffic.models import Fitting, FoldModels
from linkstack.traffic.roads import Roads
from linkstack.traffic.sampling import Rows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    rows, roads, params = Rows.load(snakemake.input.dataset), Roads.load(snakemake.input.roads[0]), snakemake.params
    models, scores = FoldModels.fit(snakemake.wildcards.kind, rows, roads, params.folds, Fitting(**params.fitting))
    models.save(snakemake.output.models)
    CachedDataset(snakemake.input.dataset).save(snakemake.output.scores, scores)
