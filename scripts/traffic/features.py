from typing import TYPE_CHECKING

from linkstack.core.arrays import Stored
from linkstack.core.datasets import CachedDataset
from linkstack.core.jobs import job
from linkstack.traffic.features import describe
from linkstack.traffic.roads import Roads
from linkstack.traffic.rows import Day

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

with job(snakemake):
    inputs = snakemake.input
    tallies = (Stored(path).values for path in inputs.counted)
    table, columns = describe(Day.load(inputs.day[0]), Roads.load(inputs.roads[0]), tallies, snakemake.params.window)
    CachedDataset(inputs.day[0]).save(snakemake.output[0], table, columns)
