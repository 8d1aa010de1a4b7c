from linkstack.common.store.arrays import Stored
from linkstack.common.store.datasets import CachedDataset
from linkstack.companions.caching import load_fields
from linkstack.companions.traffic.features import describe
from linkstack.companions.traffic.roads import Roads
from linkstack.companions.traffic.rows import Day
from linkstack.companions.traffic.sampling import Draw
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs = snakemake.input
    day, tallies = Day.load(inputs.day[0]), (Stored(path).values for path in inputs.counted)
    asked = load_fields(Draw, inputs.draw[0]).from_day(day) if inputs.draw else day
    table, columns = describe(day, asked, load_fields(Roads, inputs.roads[0]), tallies, snakemake.params.window)
    aligned_to = {"draw": CachedDataset(inputs.draw[0]).summary["fingerprint"]} if inputs.draw else {}
    CachedDataset(inputs.day[0]).save(snakemake.output[0], table, columns, **aligned_to)
