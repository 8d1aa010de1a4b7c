from pathlib import Path

from linkstack.split.cache import CachedSplit
from linkstack.split.export import export_training_graph
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params.export
    for number, split in enumerate(map(CachedSplit.open, inputs.splits)):
        asked = [*inputs.pairs[number : number + 1], *(inputs.test if number == params["test"] else [])]
        export_training_graph(split, (split.pairs(path).values for path in asked), Path(params["folder"], split.name))
