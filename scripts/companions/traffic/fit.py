from linkstack.common.components.fitting import Fitting
from linkstack.common.store.datasets import CachedDataset
from linkstack.companions.caching import load_fields
from linkstack.companions.traffic.models import FoldModels
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.settings import Settings
from linkstack.companions.traffic.table import Rows
from linkstack.workflow.jobs.job import job

with job(snakemake):
    rows, roads, params = (
        load_fields(Rows, snakemake.input.dataset),
        load_fields(Roads, snakemake.input.roads[0]),
        snakemake.params,
    )
    kind = snakemake.wildcards.kind
    settings = getattr(Settings(**{kind: params.settings}), kind)
    models, scores = FoldModels.fit(kind, rows, roads, params.folds, settings, Fitting(**params.fitting))
    models.save(snakemake.output.models)
    CachedDataset(snakemake.input.dataset).save(snakemake.output.scores, scores)
