from linkstack.common.store.datasets import CachedDataset
from linkstack.companions.air.dataset import Air
from linkstack.companions.air.features import history_features, usual_levels
from linkstack.companions.caching import load_fields
from linkstack.workflow.jobs.job import job

with job(snakemake):
    air, cached = load_fields(Air, snakemake.input.dataset), CachedDataset(snakemake.input.dataset)
    cached.save(snakemake.output[0], *history_features(air))
    cached.save(snakemake.output[1], usual_levels(air))
