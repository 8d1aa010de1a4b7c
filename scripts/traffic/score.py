from typing import TYPE_CHECKING

from linkstack.core.datasets import CachedDataset
from linkstack.core.jobs import job
from linkstack.traffic.models import FoldModels
from linkstack.traffic.roads import Roads
from linkstack.traffic.sampling import Rows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    scores = FoldModels.load(inputs.models).predict(Rows.of_day(*inputs.test), Roads.load(inputs.roads[0]))
    CachedDataset(inputs.test[0]).save(snakemake.output[0], scores)
