from pathlib import Path

from linkstack.common.store.files import load_record
from linkstack.split.cache import CachedSplit
from linkstack.split.export import export_training_graph
from linkstack.workflow.jobs.job import job

with job(snakemake):
    inputs, params = snakemake.input, snakemake.params.export
    other_ids = load_record(inputs.titles).get("other_ids", [])
    for number, split in enumerate(map(CachedSplit.open, inputs.splits)):
        asked = [*inputs.pairs[number : number + 1], *(inputs.test if number == params["test"] else [])]
        pairs = (split.pairs(path).values for path in asked)
        export_training_graph(split, pairs, Path(params["folder"], split.name), other_ids)
