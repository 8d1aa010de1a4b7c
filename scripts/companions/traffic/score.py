from linkstack.common.store.datasets import CachedDataset
from linkstack.companions.caching import load_fields
from linkstack.companions.traffic.models import FoldModels
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.table import Rows
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs = snakemake.input
    scores = FoldModels.load(inputs.models).predict(Rows.of_day(*inputs.test), load_fields(Roads, inputs.roads[0]))
    CachedDataset(inputs.test[0]).save(snakemake.output[0], scores)
