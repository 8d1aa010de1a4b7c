from typing import TYPE_CHECKING

from linkstack.companions.traffic.features import describe
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.rows import Day
from linkstack.core.store.arrays import Stored
from linkstack.core.store.datasets import CachedDataset
from linkstack.core.workflow.jobs import job

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    tallies = (Stored(path).values for path in inputs.counted)
    table, columns = describe(Day.load(inputs.day[0]), Roads.load(inputs.roads[0]), tallies, snakemake.params.window)
    CachedDataset(inputs.day[0]).save(snakemake.output[0], table, columns)
